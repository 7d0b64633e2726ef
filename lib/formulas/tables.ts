/** A rank-2 matrix by type of block: on-site (αα; ββ), cross (αα; βγ) and bond (αβ; γδ). */
import { leastSquares, overlaps } from "../core/algebra.ts";
import { dot, pairsOf, range, sum } from "../core/numbers.ts";
import { type Basis, tuples } from "../features/basis.ts";
import type { Coefficients } from "./coefficients.ts";

/** The mean over on-site pairs of spins, or over bonds, of a symmetric tensor's correlation. */
function averaged(basis: Basis, isBond: boolean, tensor: number[]): Float64Array {
  const pairs = isBond ? pairsOf(basis.spins) : range(basis.spins).map((spin) => [spin, spin]);
  const vector = new Float64Array(basis.size);
  for (const pair of pairs)
    for (const [feature, x] of basis.functional(pair, tensor)) vector[feature] += x / pairs.length;
  return vector;
}

/** γ: the weight of δ_ab δ_a′b′ in the bond blocks over that in the cross blocks. */
export async function bondRatio(C: Coefficients, basis: Basis): Promise<number> {
  const scalar = tuples(basis.axes, 2).map(([a, b]) => Number(a === b));
  const [site, bond] = [false, true].map((isBond) => averaged(basis, isBond, scalar));
  const [image] = await C.apply([bond]);
  return dot(bond, image) / dot(site, image);
}

// oxfmt-ignore
const COMPONENTS: Record<number, Record<string, number[]>> = {
  1: { "S S": [1] },
  2: { "x²+y²": [1, 0, 0, 1], "x²−y²": [1, 0, 0, -1], "xy+yx": [0, 1, 1, 0] },
  3: {
    "x²+y²+z²": [1, 0, 0, 0, 1, 0, 0, 0, 1], "z²": [0, 0, 0, 0, 0, 0, 0, 0, 1],
    "x²+y²": [1, 0, 0, 0, 1, 0, 0, 0, 0], "x²−y²": [1, 0, 0, 0, -1, 0, 0, 0, 0],
    "xy+yx": [0, 1, 0, 1, 0, 0, 0, 0, 0], "yz+zy": [0, 0, 0, 0, 0, 1, 0, 1, 0], "zx+xz": [0, 0, 1, 0, 0, 0, 1, 0, 0],
  },
};

/** For each quadratic component Q, the least-squares weight of Q ⊗ Q in each type of block. */
export interface BlockWeights {
  components: string[];
  site: number[];
  cross: number[];
  bond: number[];
  /** Null where a weight is too small for the ratio to mean anything. */
  crossOverSite: (number | null)[];
  bondOverCross: (number | null)[];
}

export async function blockWeights(C: Coefficients, basis: Basis): Promise<BlockWeights> {
  const slots = tuples(basis.axes, 2);
  const units = slots.map(([a, b]) =>
    slots.map(([c, d]) => (Number(a === c && b === d) + Number(a === d && b === c)) / 2),
  );
  const [sites, bonds] = [false, true].map((isBond) => units.map((unit) => averaged(basis, isBond, unit)));
  const patterns = Object.values(COMPONENTS[basis.axes]).map((Q) => Q.flatMap((x) => Q.map((y) => x * y)));
  const fit = async (left: Float64Array[], right: Float64Array[]): Promise<number[]> => {
    const block = await overlaps(C.context, left, await C.apply(right));
    return Array.from(
      await leastSquares(
        C.context,
        patterns,
        block.flatMap((row) => Array.from(row)),
      ),
    );
  };
  const [site, cross, bond] = [await fit(sites, sites), await fit(sites, bonds), await fit(bonds, bonds)];
  const least = 0.01 * Math.max(...[site, cross, bond].map((weights) => sum(weights.map(Math.abs)) / 2));
  const ratios = (top: number[], bottom: number[]): (number | null)[] =>
    top.map((x, k) => (Math.abs(bottom[k]) > least ? x / bottom[k] : null));
  return {
    components: Object.keys(COMPONENTS[basis.axes]),
    site,
    cross,
    bond,
    crossOverSite: ratios(cross, site),
    bondOverCross: ratios(bond, cross),
  };
}
