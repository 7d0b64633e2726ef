/** A magnet that fills only part of its box. */
import { range } from "../core/numbers.ts";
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
  const size = high.map((x, axis) => x - low[axis] + 1);
  const sites = cellsOf(size).flatMap((cell) => lattice.basis.map((_, b) => siteAt(lattice, cell, low, b)));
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
