/** The smallest and least skewed cell of a crystal, so that no result depends on the cell that a study chose. */
import * as m from "../core/numbers.ts";
import { GEOMETRY_TOLERANCE, type Lattice, shifted, type Site } from "./lattice.ts";
import { firstIndependent } from "./magnetic-cell.ts";
import type { LatticeOperation } from "./operations.ts";

export interface Primitive {
  /** One periodic cell, which has every operation of the infinite crystal. */
  lattice: Lattice;
  /** Each of the study's vectors, in units of the primitive ones. */
  cell: m.Matrix;
  /** Where each of the study's sublattices lies. */
  sites: Site[];
}

/** The shortest independent vectors of a lattice, which in up to three dimensions are a basis of it. */
function shortestBasis({ vectors }: Lattice, translations: number[][]): m.Matrix {
  const length = (vector: number[]): number => m.norm(m.apply(m.transpose(vectors), vector));
  const candidates = m
    .combinations(vectors.map(() => [0, 1, -1, 2, -2, 3, -3]))
    .flatMap((offset) => translations.map((translation) => shifted([...translation, 0], offset).slice(0, -1)))
    .map((vector) => ({ vector, size: m.rounded(length(vector), 6) }))
    .toSorted((a, b) => a.size - b.size);
  const basis = firstIndependent(candidates.map(({ vector }) => vector));
  const own = m.identity(vectors.length);
  return m.product(own.map(length)) < (1 + GEOMETRY_TOLERANCE) * m.product(basis.map(length)) ? own : basis;
}

/** `translations` are those within the study's cell that the model has. They form a group. */
export function primitiveOf(lattice: Lattice, translations: LatticeOperation[]): Primitive {
  const { basis, vectors, unbonded } = lattice;
  const count = translations.length;
  const steps = translations.map(({ images: [{ sublattice, shift }] }) =>
    basis[sublattice].map((x, k) => Math.round((x + shift[k] - basis[0][k]) * count) / count),
  );
  const shortest = shortestBasis(lattice, steps);
  const cell = m.inverse(shortest).map((row) => row.map((x) => Math.round(x) + 0));
  const positions: m.Matrix = [];
  const sites = m.times(basis, cell).map((position) => {
    const offsets = positions.map((other) => position.map((x, k) => x - other[k]));
    const same = offsets.findIndex((offset) => m.largest(offset.map(m.folded)) < count * GEOMETRY_TOLERANCE);
    return same < 0 || count === 1
      ? [...position.map(() => 0), positions.push(position) - 1]
      : [...offsets[same].map((x) => Math.round(x) + 0), same];
  });
  const [size, periodic] = [vectors.map(() => 1), vectors.map(() => true)];
  return {
    lattice: { vectors: m.times(shortest, vectors), basis: positions, unbonded, size, periodic },
    cell,
    sites,
  };
}

export function toPrimitive({ cell, sites }: Primitive, site: Site): Site {
  return shifted(sites[site.at(-1)!], m.apply(m.transpose(cell), site.slice(0, -1)));
}

export function toStudy({ cell, sites }: Primitive, site: Site): Site {
  const inverse = m.transpose(m.inverse(cell));
  const cells = sites.map((own) => m.apply(inverse, shifted(site, own, -1).slice(0, -1)));
  const sublattice = sites.findIndex(
    (own, b) => own.at(-1) === site.at(-1) && m.largest(cells[b].map(m.folded)) < 1e-9,
  );
  return [...cells[sublattice].map((x) => Math.round(x) + 0), sublattice];
}

/** A wave vector in the study's reciprocal vectors. On a larger cell than the primitive one, its image nearest to 0. */
export function studyWave({ lattice, cell }: Primitive, q: number[]): number[] {
  const shifts = m.isClose(cell, m.identity(q.length), 0) ? [0] : [0, 1];
  const images = m.combinations(q.map((x) => shifts.map((shift) => x - shift)));
  const length = (image: number[]): number => m.norm(m.apply(m.inverse(lattice.vectors), image));
  const negatives = (image: number[]): number => m.apply(cell, image).filter((x) => x < -1e-9).length;
  const nearest = m.best(images, (image) => -length(image) - 1e-3 * negatives(image));
  return m.apply(cell, nearest).map((x) => (Math.abs(x) < 1e-12 ? 0 : m.rounded(x, 12)));
}
