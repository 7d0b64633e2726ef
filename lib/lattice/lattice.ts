import {
  apply,
  combinations,
  groupBy,
  inverse,
  modulo,
  norm,
  product,
  range,
  transpose,
} from "../core/numbers.ts";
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

export const spinCount = (lattice: Lattice): number => siteCount(lattice) - (lattice.empty?.length ?? 0);

/** The share of the sites that hold a spin. */
export const fillingOf = (lattice: Lattice): number => spinCount(lattice) / siteCount(lattice);

const masks = new WeakMap<number[], Set<number>>();

export function isEmpty({ empty }: Lattice, site: number): boolean {
  return empty !== undefined && masks.getOrInsertComputed(empty, () => new Set(empty)).has(site);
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

/** The bonds of one cell that are no longer than `radius`, each once and with its length, the shortest first. */
function bondsWithin(crystal: Crystal, radius: number): { bond: Bond; length: number }[] {
  const [{ basis }, toSpace] = [crystal, transpose(crystal.vectors)];
  // A bond crosses the lattice planes of an axis at most as often as this.
  const reach = inverse(toSpace).map((reciprocal) => radius * norm(reciprocal));
  return combinations([range(basis.length), range(basis.length)])
    .filter(([from, to]) => from <= to)
    .flatMap(([from, to]) => {
      const apart = basis[to].map((x, axis) => x - basis[from][axis]);
      const offsets = apart.map((x, axis) => {
        const least = Math.ceil(-reach[axis] - x);
        return range(Math.floor(reach[axis] - x) - least + 1).map((k) => least + k + 0);
      });
      return combinations(offsets).map((offset) => ({
        bond: { from, to, offset },
        length: norm(
          apply(
            toSpace,
            offset.map((x, axis) => x + apart[axis]),
          ),
        ),
      }));
    })
    .filter(({ bond, length }) => isForward(bond) && length <= radius)
    .toSorted((a, b) => a.length - b.length);
}

/** The bonds of one cell to its `shell`-th nearest neighbours, each bond once. */
export function shellBonds(crystal: Crystal, shell: number): Bond[] {
  let shells: ReturnType<typeof bondsWithin>[] = [];
  // The outermost shell within a radius may be cut by it.
  for (
    let radius = Math.min(...crystal.vectors.map(norm)) / crystal.basis.length;
    shells.length <= shell;
    radius *= 1.5
  ) {
    let inner = 0;
    shells = groupBy(bondsWithin(crystal, radius), ({ length }) =>
      length > inner * (1 + GEOMETRY_TOLERANCE) ? (inner = length) : inner,
    );
  }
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

/** Up to this many cells across, the shape of a lattice shows in the energy of its bonds. */
const THIN = 4;

/** For each axis, whether it is the short one of a ladder or a slab. */
export const thinAxes = (size: number[]): boolean[] =>
  size.map((cells) => cells <= THIN && 2 * cells <= Math.max(...size));
