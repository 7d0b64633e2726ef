import { apply, combinations, groupBy, modulo, norm, product, range, transpose } from "../core/numbers.ts";
import type { Crystal } from "./catalog.ts";

/** A finite lattice. Sites are numbered with the sublattice fastest, then x, y and z. */
export interface Lattice extends Crystal {
  /** Cells along each axis. */
  size: number[];
  periodic: boolean[];
  /** The sites that hold no spin, such as those around a disk in a box. */
  empty?: number[];
}

/** A site's cell, and then its sublattice. */
export type Site = number[];

export const shifted = (site: Site, offset: number[], factor = 1): Site =>
  site.map((x, k) => (k < site.length - 1 ? x + factor * offset[k] : x));

/** From a sublattice to a sublattice of the cell that lies `offset` away. */
export interface Bond {
  from: number;
  to: number;
  offset: number[];
}

/** Distances this close, relatively, are equal: people type 0.866 and 0.333. */
export const GEOMETRY_TOLERANCE = 4e-3;

export const siteCount = (lattice: Lattice): number => product(lattice.size) * lattice.basis.length;

const masks = new WeakMap<number[], Set<number>>();

export function isEmpty({ empty }: Lattice, site: number): boolean {
  return empty !== undefined && (masks.get(empty) ?? masks.set(empty, new Set(empty)).get(empty)!).has(site);
}

export const periodicCell = (lattice: Lattice, size: number[]): Lattice => ({
  ...lattice,
  size,
  periodic: size.map(() => true),
  empty: undefined,
});

/** For each site, its number within a block of these periods that is repeated over the lattice. */
export function sitesWithin(lattice: Lattice, periods: number[]): Uint32Array {
  const [block, origin, count] = [periodicCell(lattice, periods), periods.map(() => 0), lattice.basis.length];
  const firsts = cellsOf(lattice.size).map((cell) => siteAt(block, cell, origin, 0));
  return new Uint32Array(siteCount(lattice)).map(
    (_, site) => firsts[Math.floor(site / count)] + (site % count),
  );
}

/** Whether a pattern of this period fits along an axis. */
export const fitsAxis = ({ size, periodic }: Lattice, axis: number, period: number): boolean =>
  periodic[axis] ? size[axis] % period === 0 : period <= size[axis];

/** The coordinates of all cells of a block, x running fastest. */
export function cellsOf(size: number[]): number[][] {
  return combinations(size.toReversed().map(range)).map((cell) => cell.toReversed());
}

/** The number of a site of the cell at `cell + offset`, or −1 beyond an open boundary. */
export function siteAt(lattice: Lattice, cell: number[], offset: number[], sublattice: number): number {
  let index = 0;
  for (let axis = lattice.size.length - 1; axis >= 0; axis--) {
    const [size, x] = [lattice.size[axis], cell[axis] + offset[axis]];
    if (!lattice.periodic[axis] && (x < 0 || x >= size)) return -1;
    index = index * size + modulo(x, size);
  }
  return index * lattice.basis.length + sublattice;
}

export function position(crystal: Crystal, cell: number[], sublattice: number): number[] {
  return apply(
    transpose(crystal.vectors),
    cell.map((x, axis) => x + crystal.basis[sublattice][axis]),
  );
}

export function reversed({ from, to, offset }: Bond): Bond {
  return { from: to, to: from, offset: offset.map((x) => 0 - x) };
}

export const bondName = ({ from, to, offset }: Bond): string => `${from} → ${to} [${offset.join(", ")}]`;

/** Whether this, and not its reverse, is the direction in which a bond is listed. */
export function isForward({ from, to, offset }: Bond): boolean {
  return from === to ? (offset.find((x) => x !== 0) ?? 0) > 0 : from < to;
}

/** The bonds of one cell to its `shell`-th nearest neighbours, each bond once. */
export function shellBonds(crystal: Crystal, shell: number): Bond[] {
  const lengths = crystal.vectors.map(norm);
  const reach = lengths.map((length) => Math.ceil((shell * Math.min(...lengths)) / length) + 2);
  const offsets = combinations(reach.map((r) => range(2 * r + 1).map((k) => k - r)));
  const sublattices = range(crystal.basis.length);
  const origin = offsets[0].map(() => 0);
  const candidates = combinations([sublattices, sublattices])
    .flatMap(([from, to]) => offsets.map((offset) => ({ from, to, offset })))
    .filter(isForward)
    .map((bond) => {
      const start = position(crystal, origin, bond.from);
      return { bond, length: norm(position(crystal, bond.offset, bond.to).map((x, k) => x - start[k])) };
    })
    .toSorted((a, b) => a.length - b.length);
  let inner = 0;
  const shells = groupBy(candidates, ({ length }) =>
    length > inner * (1 + GEOMETRY_TOLERANCE) ? (inner = length) : inner,
  );
  const unbonded = shell === 1 ? crystal.unbonded : undefined;
  return shells[shell - 1]
    .map(({ bond }) => bond)
    .filter(({ from, to }) => from !== unbonded?.[0] || to !== unbonded[1])
    .toSorted((a, b) => (bondName(a) < bondName(b) ? -1 : 1));
}

/** The two sites of every bond of the lattice, and its index among the bonds of one cell. */
export function bondTable(lattice: Lattice, bonds: Bond[]): Uint32Array {
  const [cells, origin] = [cellsOf(lattice.size), lattice.size.map(() => 0)];
  const table = new Uint32Array(3 * cells.length * bonds.length);
  let filled = 0;
  for (const cell of cells)
    for (const [index, { from, to, offset }] of bonds.entries()) {
      const end = siteAt(lattice, cell, offset, to);
      if (end >= 0) table.set([siteAt(lattice, cell, origin, from), end, index], 3 * filled++);
    }
  return table.subarray(0, 3 * filled);
}
