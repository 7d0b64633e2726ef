/** Applies trained machines to other samples. */
import { eigenpairs, stack } from "../core/algebra.ts";
import { range } from "../core/numbers.ts";
import type { Features } from "../features/features.ts";
import type { Coefficients } from "./coefficients.ts";

/** Numbers in one product. */
const PIECE = 2 ** 22;

/** f = Σ weight (v·φ)ⁿ, through the eigenvectors of C or through the support vectors, whichever are fewer. */
async function termsOf(
  C: Coefficients,
): Promise<{ weights: ArrayLike<number>; vector: (k: number) => Float64Array | Float32Array }> {
  const { context, features, machine } = C;
  if (features.probe.kernel === "linear") {
    const w = await context.workers.combine(features, machine.rows, machine.coefficients);
    return { weights: [1], vector: () => w };
  }
  const d = features.dimension;
  if (d > machine.rows.length)
    return {
      weights: machine.coefficients,
      vector: (k) => features.values.subarray(machine.rows[k] * d, (machine.rows[k] + 1) * d),
    };
  const pairs = await eigenpairs(context, await C.compact());
  return { weights: pairs.map(({ value }) => value), vector: (k) => pairs[k].vector };
}

/** The decision function of every row of `features`: −1 on the margin of A, and 1 on that of B. */
export async function decide(C: Coefficients, features: Features): Promise<Float64Array> {
  const { weights, vector } = await termsOf(C);
  const isLinear = features.probe.kernel === "linear";
  const decisions = new Float64Array(features.values.length / features.dimension).fill(-C.machine.rho!);
  const perPiece = Math.ceil(PIECE / features.dimension);
  for (let first = 0; first < weights.length; first += perPiece) {
    const count = Math.min(perPiece, weights.length - first);
    const vectors = stack(range(count).map((k) => vector(first + k)));
    for (let start = 0, step = Math.ceil(PIECE / count); start < decisions.length; start += step) {
      const rows = new Uint32Array(Math.min(step, decisions.length - start)).map((_, k) => start + k);
      const overlaps = await C.context.workers.project(features, rows, vectors);
      for (let row = 0; row < rows.length; row++)
        for (let k = 0; k < count; k++)
          decisions[start + row] +=
            weights[first + k] * overlaps[row * count + k] * (isLinear ? 1 : overlaps[row * count + k]);
    }
  }
  return decisions;
}
