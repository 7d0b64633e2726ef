/** Linear algebra on lists of long vectors, done by the addon. */
import type { Context } from "./context.ts";
import { range, type Vector } from "./numbers.ts";

export function stack(rows: readonly Vector[]): Float64Array {
  const matrix = new Float64Array(rows.length * (rows[0]?.length ?? 0));
  rows.forEach((row, index) => matrix.set(row, index * row.length));
  return matrix;
}

export function unstack(matrix: Float64Array, width: number): Float64Array[] {
  return range(matrix.length / width).map((row) => matrix.subarray(row * width, (row + 1) * width));
}

/** The dot product of each of `left` with each of `right`. */
export async function overlaps(
  { workers }: Context,
  left: Vector[],
  right: Vector[],
): Promise<Float64Array[]> {
  if (left.length === 0 || right.length === 0) return left.map(() => new Float64Array(0));
  return unstack(await workers.multiply(stack(left), stack(right), left[0].length, true), right.length);
}

/** A linear combination of `vectors` for each row of `weights`. */
export async function mix(
  { workers }: Context,
  weights: Vector[],
  vectors: Vector[],
): Promise<Float64Array[]> {
  if (weights.length === 0) return [];
  return unstack(
    await workers.multiply(stack(weights), stack(vectors), vectors.length, false),
    vectors[0].length,
  );
}

/** Σ v vᵀ, which projects on the span of orthonormal `vectors`. */
export function projectorOn(context: Context, vectors: Vector[]): Promise<Float64Array[]> {
  const columns = range(vectors[0].length).map((k) => vectors.map((vector) => vector[k]));
  return mix(context, columns, vectors);
}

export interface Eigenpair {
  value: number;
  vector: Float64Array;
}

/** Of a symmetric matrix, the largest eigenvalue first. */
export async function eigenpairs({ workers }: Context, matrix: Vector[]): Promise<Eigenpair[]> {
  const { values, vectors } = await workers.eigen(stack(matrix));
  return unstack(vectors, values.length)
    .map((vector, k) => ({ value: values[k], vector }))
    .toReversed();
}

/** The eigenpairs of Σ v vᵀ over `vectors` whose eigenvalue is not zero: an orthonormal basis of their span. */
export async function principal(context: Context, vectors: Vector[]): Promise<Eigenpair[]> {
  if (vectors.length === 0) return [];
  const pairs = await eigenpairs(context, await overlaps(context, vectors, vectors));
  const kept = pairs.filter(({ value }) => value > 1e-13 * pairs[0].value);
  const basis = await mix(
    context,
    kept.map(({ value, vector }) => vector.map((x) => x / Math.sqrt(value))),
    vectors,
  );
  return kept.map(({ value }, k) => ({ value, vector: basis[k] }));
}

export const vectorsOf = (pairs: Eigenpair[]): Float64Array[] => pairs.map(({ vector }) => vector);

/** `vectors` less their parts along an orthonormal `basis`. */
export async function deflate(
  context: Context,
  vectors: Float64Array[],
  basis: Vector[],
): Promise<Float64Array[]> {
  if (basis.length === 0) return vectors;
  const parts = await mix(context, await overlaps(context, vectors, basis), basis);
  return vectors.map((vector, k) => vector.map((x, i) => x - parts[k][i]));
}

/** The x that brings Σ xₖ patterns[k] closest to `target`. */
export async function leastSquares(
  context: Context,
  patterns: Vector[],
  target: Vector,
): Promise<Float64Array> {
  const pairs = await eigenpairs(context, await overlaps(context, patterns, patterns));
  const [along] = await overlaps(context, await overlaps(context, [target], patterns), vectorsOf(pairs));
  const weights = along.map((x, k) => (pairs[k].value > 1e-12 * pairs[0].value ? x / pairs[k].value : 0));
  return (await mix(context, [weights], vectorsOf(pairs)))[0];
}
