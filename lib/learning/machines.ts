import type { Context } from "../core/context.ts";
import { keyOf } from "../core/keys.ts";
import { groupBy, pairsOf } from "../core/numbers.ts";
import { type Features, rowsOf } from "../features/features.ts";

/**
 * - `resolved`: converged, and the classes differ on samples that were not trained on.
 * - `indistinguishable`: they do not, or their reduced hulls overlap. There is no ρ.
 * - `not converged`: the solver ran out of steps, and ρ is approximate.
 */
export type Status = "resolved" | "indistinguishable" | "not converged";

export interface Bias {
  status: Status;
  /** For the pair (A | B): 1 if A is the disordered side, −1 if B is. */
  rho: number | null;
}

/** d(φ) = Σₖ coefficients[k] K(φ of rows[k], φ) − ρ: −1 on A's margin and 1 on B's. */
export interface Machine extends Bias {
  /** The Frobenius norm of C. */
  norm: number;
  rows: Uint32Array;
  coefficients: Float64Array;
}

/** The largest violation of the optimality conditions, relative to the margin. */
const TOLERANCE = 2e-4;

export async function train(
  { workers }: Context,
  features: Features,
  classes: Uint32Array[],
  pairs: number[][],
  { nu, support }: { nu: number; support: boolean },
): Promise<Machine[]> {
  const used = [...new Set(pairs.flat())];
  const place = new Map(used.map((index, k) => [index, k]));
  const machines = await workers.train(features, {
    classes: used.map((index) => classes[index]),
    pairs: Uint32Array.from(pairs.flat(), (index) => place.get(index)!),
    linear: features.probe.kernel === "linear",
    nu,
    tolerance: TOLERANCE,
    support,
  });
  const none = { rows: new Uint32Array(0), coefficients: new Float64Array(0) };
  return machines.map(({ status, rho, norm, rows = none.rows, coefficients = none.coefficients }) => ({
    status,
    rho: Number.isNaN(rho) ? null : rho,
    norm,
    rows,
    coefficients,
  }));
}

/** Pairs of points that are trained, cached and shared out together. */
export interface PairBlock {
  features: Features;
  pairs: [number, number][];
}

/** Squares of the pair matrix, so that a class is prepared once for many pairs. */
export function pairBlocks(features: Features, pairs: [number, number][]): PairBlock[] {
  const side = features.dimension > 1000 ? 8 : 32;
  return groupBy(pairs, (pair) => pair.map((point) => Math.floor(point / side)).join()).map((block) => ({
    features,
    pairs: block,
  }));
}

export async function trainBlocks(context: Context, blocks: PairBlock[], nu: number): Promise<Bias[][]> {
  const cost = ({ features, pairs }: PairBlock): number => pairs.length * (features.dimension + 30);
  const advance = context.stage(
    "pairwise machines",
    blocks.reduce((total, block) => total + cost(block), 0),
  );
  return context.map(blocks, 2 + Math.floor(context.threads / 16), async (block) => {
    const { features, pairs } = block;
    const key = keyOf(
      pairs.map((pair) => pair.map((point) => features.keys[point])),
      features.probe.kernel,
      nu,
      TOLERANCE,
    );
    const { biases } = await context.remember("pairs", key, async () => {
      const machines = await train(context, features, features.rows, pairs, { nu, support: false });
      return { biases: machines.map(({ status, rho }) => ({ status, rho })) };
    });
    advance(cost(block));
    return biases;
  });
}

/** A machine for each pair of pools of points, in the order of `pairsOf`. */
export async function trainPools(
  context: Context,
  features: Features,
  pools: number[][],
  nu: number,
): Promise<Machine[]> {
  const classes = pools.map((points) => rowsOf(features, points));
  // The cached machines hold row numbers, so the key holds those too.
  const contents = pools.map((points) =>
    points.map((point) => [features.keys[point], features.rows[point][0], features.rows[point].at(-1)]),
  );
  const { machines } = await context.remember(
    "machines",
    keyOf(contents, features.probe.kernel, nu, TOLERANCE),
    async () => ({
      machines:
        pools.length > 1
          ? await train(context, features, classes, pairsOf(pools.length), { nu, support: true })
          : [],
    }),
  );
  return machines;
}
