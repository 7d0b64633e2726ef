import { range } from "../core/numbers.ts";
import { clusterSites } from "../lattice/clusters.ts";
import { cellsOf, type Lattice, position, shellBonds } from "../lattice/lattice.ts";
import type { Probe } from "../study/probes.ts";
import { COLOURS, type Figure } from "./render.ts";

const MOST_NUMBERED = 64;

/** A patch of the lattice with its nearest neighbours joined, and one cluster marked. */
export function clusterFigure(lattice: Lattice, probe: Probe): Figure {
  const axes = lattice.size.length;
  const sites = clusterSites(lattice, probe.cluster);
  const ends = range(axes).map((axis) => sites.map((site) => site[axis]));
  const isSmall = sites.length <= 12;
  const low = ends.map((xs) => Math.min(...xs) - Number(isSmall && axes < 3));
  const size = ends.map((xs, axis) => Math.max(...xs) + 1 + Number(isSmall) - low[axis]);
  const cells = cellsOf(size).map((cell) => cell.map((x, axis) => x + low[axis]));
  const place = (cell: number[], sublattice: number): { x: number; y: number } => {
    const [x, y = 0, z = 0] = position(lattice, cell.slice(0, axes), sublattice);
    return axes === 3 ? { x: x + 0.42 * y, y: z + 0.27 * y } : { x, y };
  };

  const all = cells.flatMap((cell) => lattice.basis.map((_, sublattice) => place(cell, sublattice)));
  const nearest = shellBonds(lattice, 1);
  const bonds = cells.flatMap((cell) =>
    nearest.flatMap(({ from, to, offset }) => {
      const target = cell.map((x, axis) => x + offset[axis]);
      return target.every((x, axis) => x >= low[axis] && x < low[axis] + size[axis])
        ? [{ ...place(cell, from), end: place(target, to) }]
        : [];
    }),
  );
  const marked = sites.map((site, k) => ({ ...place(site, site[axes]), number: k + 1 }));
  const domains = (["x", "y"] as const).map((key) => [
    Math.min(...all.map((site) => site[key])) - 0.25,
    Math.max(...all.map((site) => site[key])) + 0.25,
  ]);
  const [wide, high] = domains.map(([from, to]) => to - from);
  const unit = Math.min((isSmall ? 340 : 460) / wide, 320 / high);
  const [x, y] = domains.map((domain, k) => ({
    field: "xy"[k],
    type: "quantitative",
    axis: null,
    scale: { domain, nice: false, zero: false },
  }));
  const isNumbered = sites.length <= MOST_NUMBERED;
  const layer = [
    {
      data: { values: bonds },
      mark: { type: "rule", color: "#999" },
      encoding: { x, y, x2: { field: "end.x" }, y2: { field: "end.y" } },
    },
    {
      data: { values: all },
      mark: { type: "circle", color: "#777", opacity: 1, size: isNumbered ? 36 : 8 },
      encoding: { x, y },
    },
    {
      data: { values: marked },
      mark: { type: "circle", color: COLOURS[0], opacity: 1, size: isNumbered ? 420 : 30 },
      encoding: { x, y },
    },
    {
      data: { values: isNumbered ? marked : [] },
      mark: { type: "text", color: "white", fontSize: 11 },
      encoding: { x, y, text: { field: "number" } },
    },
  ];
  const shape = probe.name.replace(/-\d+$/, "");
  const caption = `The lattice and the cluster “${shape}”${isNumbered ? ", with the numbers that its spins have in formulas and matrices" : ""}.`;
  return {
    name: `cluster-${shape}`,
    caption,
    spec: { width: Math.round(wide * unit), height: Math.round(high * unit), view: { stroke: null }, layer },
  };
}
