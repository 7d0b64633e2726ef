/** Tensors on spin components. Each has all axesⁿ entries, the last index running fastest. */
import { deflate, principal, vectorsOf } from "../core/algebra.ts";
import type { Context } from "../core/context.ts";
import { groupBy, type Matrix, range } from "../core/numbers.ts";
import { tuples } from "./basis.ts";

/** An orthonormal basis of the symmetric traceless tensors of a rank. */
export async function harmonics(context: Context, axes: number, rank: number): Promise<Float64Array[]> {
  const slots = tuples(axes, rank).map((tuple) => tuple.toSorted().join(""));
  const symmetric = (weights: Map<string, number>): Float64Array =>
    Float64Array.from(slots, (slot) => weights.get(slot) ?? 0);
  const counts = new Map(groupBy(slots, String).map((same) => [same[0], same.length]));
  const monomials = [...counts.keys()].map((slot) => symmetric(new Map([[slot, 1]])));
  if (rank < 2) return monomials;
  // δ ⊗ X, symmetrised, for each symmetric X of rank n − 2.
  const traces = [...new Set(tuples(axes, rank - 2).map((tuple) => tuple.toSorted().join("")))].map(
    (rest) => {
      const raised = range(axes).map((a) => [...`${rest}${a}${a}`].toSorted().join(""));
      return symmetric(new Map(raised.map((slot) => [slot, 1 / counts.get(slot)!])));
    },
  );
  const remainder = await deflate(context, monomials, vectorsOf(await principal(context, traces)));
  return vectorsOf((await principal(context, remainder)).filter(({ value }) => value > 1e-6));
}

/** The sign of a permutation, or 0 if an index is there twice. */
export const sign = (indices: number[]): number =>
  indices.reduce((total, a, k) => indices.slice(k + 1).reduce((s, b) => s * Math.sign(b - a), total), 1);

/** Every ascending tuple, strictly so if `strict`. */
export function ascending(count: number, length: number, strict: boolean, from = 0): number[][] {
  if (length === 0) return [[]];
  return range(Math.max(0, count - from)).flatMap((k) =>
    ascending(count, length - 1, strict, from + k + Number(strict)).map((rest) => [from + k, ...rest]),
  );
}

/** The tensors of S₁·S₂, of each component of S₁×S₂, or of S₁·(S₂×S₃). None if the spins have too few axes. */
export function invariantTensors(axes: number, form: "dot" | "cross" | "triple"): number[][] {
  if (form === "dot") return [tuples(axes, 2).map(([a, b]) => Number(a === b))];
  if (form === "triple") return axes === 3 ? [tuples(3, 3).map(sign)] : [];
  return [[], [2], [0, 1, 2]][axes - 1].map((c) => tuples(axes, 2).map((indices) => sign([...indices, c])));
}

/** The tensor with R applied to each of its indices. */
export function turned(tensor: Float64Array, rank: number, R: Matrix): Float64Array {
  const axes = Math.round(tensor.length ** (1 / rank));
  return range(rank).reduce((last, slot) => {
    const stride = axes ** slot;
    return last.map((_, k) => {
      const a = Math.floor(k / stride) % axes;
      let total = 0;
      for (let b = 0; b < axes; b++) total += R[a][b] * last[k + (b - a) * stride];
      return total;
    });
  }, tensor);
}
