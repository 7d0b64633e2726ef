/** A magnet that fills only part of its box. */
import { product, range } from "../core/numbers.ts";
import { cellsOf, siteAt, siteCount } from "../lattice/lattice.ts";
import type { Space } from "../study/space.ts";
import { gather, unreadable } from "./container.ts";

export interface Shape {
  /** The lattice of the files, with its empty sites. */
  box: Space;
  /** The smallest box that holds the magnet, so that ξ/L refers to the magnet's size. Its edges are open. */
  space: Space;
  /** From samples of the first to those of the second. */
  cropped(spins: Float32Array): Float32Array;
}

/** The next length, at most half as much again, that the most short periods divide. */
function commensurate(length: number): number {
  const period = [12, 6, 2, 1].find((own) => own === 1 || 2 * own <= length)!;
  return Math.ceil(length / period) * period;
}

export function shapeOf(where: string, space: Space, empty: number[]): Shape {
  if (empty.length === 0) return { box: space, space, cropped: (spins) => spins };
  const { lattice, dimension } = space;
  const [isEmpty, count] = [new Set(empty), lattice.basis.length];
  const filled = cellsOf(lattice.size).filter((_, cell) =>
    lattice.basis.some((_site, b) => !isEmpty.has(cell * count + b)),
  );
  if (filled.length === 0)
    throw unreadable(`${where}, sample 0`, "every spin has length 0. Remove this sample.");
  const [low, high] = [Math.min, Math.max].map((end) =>
    lattice.size.map((_, axis) => filled.reduce((top, cell) => end(top, cell[axis]), filled[0][axis])),
  );
  const extent = high.map((x, axis) => x - low[axis] + 1);
  // The side lobes of a shape can outdo a peak that falls between the wave vectors of the grid.
  const size = filled.length === product(extent) ? extent : extent.map(commensurate);
  const sites = cellsOf(size).flatMap((cell) =>
    lattice.basis.map((_, b) =>
      cell.every((x, axis) => x < extent[axis]) ? siteAt(lattice, cell, low, b) : empty[0],
    ),
  );
  const left = range(sites.length).filter((site) => isEmpty.has(sites[site]));
  const places = new Uint32Array(sites.length * dimension).map(
    (_, k) => sites[Math.floor(k / dimension)] * dimension + (k % dimension),
  );
  const width = siteCount(lattice) * dimension;
  return {
    box: { ...space, lattice: { ...lattice, empty } },
    space: {
      ...space,
      lattice: { ...lattice, size, periodic: size.map(() => false), ...(left.length > 0 && { empty: left }) },
    },
    cropped: (spins) =>
      gather(new Float32Array((spins.length / width) * places.length), spins, places, width),
  };
}
