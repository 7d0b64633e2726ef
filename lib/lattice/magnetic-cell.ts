/** The cell of a state with some commensurate wave vectors. */
import * as m from "../core/numbers.ts";
import type { Crystal } from "./catalog.ts";

/** The smallest n for which n q is a reciprocal vector. */
export function periodOf(q: number[]): number {
  let period = 1;
  while (m.largest(q.map((x) => m.folded(period * x))) > 1e-7) period++;
  return period;
}

/** The first few independent vectors of a list: as many as each has components. */
export function firstIndependent(vectors: number[][]): m.Matrix {
  const basis: m.Matrix = [];
  for (const vector of vectors) {
    const more = [...basis, vector];
    if (more.length <= vector.length && m.determinant(m.padded(m.times(more, m.transpose(more)), 1)) > 1e-9)
      basis.push(vector);
  }
  return basis;
}

/** One translation of each kind, as far as these waves can tell them apart. The first is by nothing. */
export function translationsFor(waves: number[][]): number[][] {
  const periods = m.transpose(waves).map(periodOf);
  const phases = (cell: number[]): string =>
    waves.map((q) => m.modulo(Math.round(m.product(periods) * m.dot(q, cell)), m.product(periods))).join();
  return m.groupBy(m.combinations(periods.map(m.range)), phases).map(([cell]) => cell);
}

/** Its shortest edges, their lengths in words such as "√3 × √3", and one of each of the lattice's cells in it. */
export function magneticCell(
  { vectors }: Crystal,
  waves: number[][],
  unit = m.norm(vectors[0]),
): { edges: m.Matrix; size: string; cells: number[][] } {
  const length = (edge: number[]): number => m.norm(m.apply(m.transpose(vectors), edge));
  const reach = m.transpose(waves).map(periodOf);
  const edges = firstIndependent(
    m
      .combinations(reach.map((cells) => m.range(2 * cells + 1).map((k) => cells - k)))
      .filter((cell) => waves.every((q) => Math.abs(m.folded(m.dot(q, cell))) < 1e-7))
      .toSorted((a, b) => m.rounded(length(a), 6) - m.rounded(length(b), 6)),
  );
  const inWords = (edge: number[]): string => {
    const square = m.rounded((length(edge) / unit) ** 2, 3);
    return Number.isInteger(square) && !Number.isInteger(Math.sqrt(square))
      ? `√${square}`
      : String(m.rounded(Math.sqrt(square), 3));
  };
  return { edges, size: edges.map(inWords).join(" × "), cells: translationsFor(waves) };
}
