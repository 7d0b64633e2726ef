/** Applies trained machines to other samples. */
import { stack } from "../core/algebra.ts";
import { range, type Vector } from "../core/numbers.ts";
import type { Features } from "../features/features.ts";
import type { Coefficients } from "./coefficients.ts";

/** Numbers in one product. */
const PIECE = 2 ** 22;

/** f(φ) = Σₖ (vₖ·φ) × factor, where the factor may depend on k, on vₖ·φ and on the sample's row. */
interface Terms {
  count: number;
  vector(k: number): Vector;
  factor(k: number, overlap: number, row: number): number;
}

/** Through the rows of C or through the support vectors, whichever are fewer. */
async function termsOf(C: Coefficients, target: Features): Promise<Terms> {
  const { context, features } = C;
  const [{ rows, coefficients }, d] = [C.machine, features.dimension];
  if (features.probe.kernel === "linear") {
    const w = await context.workers.combine(features, rows, coefficients);
    return { count: 1, vector: () => w, factor: () => 1 };
  }
  if (d > rows.length)
    return {
      count: rows.length,
      vector: (k) => features.values.subarray(rows[k] * d, (rows[k] + 1) * d),
      factor: (k, overlap) => coefficients[k] * overlap,
    };
  const compact = await C.compact();
  return { count: d, vector: (k) => compact[k], factor: (k, _, row) => target.values[row * d + k] };
}

/** The decision function of every row of `features`: −1 on the margin of A, and 1 on that of B. */
export async function decide(C: Coefficients, features: Features): Promise<Float64Array> {
  const { count: total, vector, factor } = await termsOf(C, features);
  const decisions = new Float64Array(features.values.length / features.dimension).fill(-C.machine.rho!);
  const perPiece = Math.ceil(PIECE / features.dimension);
  for (let first = 0; first < total; first += perPiece) {
    const count = Math.min(perPiece, total - first);
    const vectors = stack(range(count).map((k) => vector(first + k)));
    for (let start = 0, step = Math.ceil(PIECE / count); start < decisions.length; start += step) {
      const rows = new Uint32Array(Math.min(step, decisions.length - start)).map((_, k) => start + k);
      const overlaps = await C.context.workers.project(features, rows, vectors);
      for (let row = 0; row < rows.length; row++)
        for (let k = 0; k < count; k++)
          decisions[start + row] +=
            overlaps[row * count + k] * factor(first + k, overlaps[row * count + k], start + row);
    }
  }
  return decisions;
}
