/**
 * How far correlations reach. Near a peak S(k) = 1 / (a + b (k − k₀)²), with k in steps of the grid, and
 * a / b = (L / 2πξ)². Three neighbouring values fix all three numbers. A perfect wave that falls between
 * the grid's points, on an open lattice or one with a domain wall, has exactly this shape with a = 0.
 */
import { estimateOf } from "../core/replicas.ts";
import { SIGNIFICANT } from "./criteria.ts";

/** S at a peak, at its stronger neighbour along one direction, and at the opposite one. */
export type Profile = [centre: number, near: number, far: number];

/** The directions along which the decay is measured: this many with the most weight beside the peak, and that with the least. */
export const DIRECTIONS = 3;

/** Beyond these, ξ/L says no more than "none" and "endless". */
const [SHORTEST, LONGEST] = [0.05, 10];

const decayAt = (length: number): number => 1 / (2 * Math.PI * length) ** 2;
const lengthAt = (decay: number): number => 1 / (2 * Math.PI * Math.sqrt(Math.max(decay, decayAt(LONGEST))));

/** a / b, and the distance k₀ of the true peak towards `near`. */
export function lorentzian([centre, near, far]: Profile): { decay: number; offset: number } {
  const [inner, outer] = [near, far].map((side) => centre / Math.max(side, 1e-9 * centre));
  const b = (inner + outer) / 2 - 1;
  if (!(centre > 0 && b > 0)) return { decay: decayAt(SHORTEST), offset: 0 };
  const offset = Math.max(-0.5, Math.min(0.5, (outer - inner) / (4 * b)));
  return { decay: Math.min(decayAt(SHORTEST), 1 / b - offset ** 2), offset };
}

/** ξ/L, and the interval that its error allows. */
export interface Reach {
  value: number;
  low: number;
  high: number;
}

/**
 * `folds` holds, for independent sets of samples, the summed profile of each direction. Choosing each
 * sample's peak among many lifts it by `luck` times the background.
 *
 * ξ/L is that of the worst direction, so that ordered rows which ignore each other are no order.
 * A wave that is free to turn has fronts that bend at almost no cost, and is always worse along them.
 * It gets the geometric mean with its best direction, where that counts as no longer than the lattice.
 */
export function reachOf(folds: Profile[][], luck: number, isFree: boolean): Reach {
  const decayOf = (some: Profile[][]): number => {
    const decays = some[0].map((_, direction) => {
      let [centre, near, far] = [0, 0, 0];
      for (const { [direction]: profile } of some) {
        centre += profile[0];
        near += profile[1];
        far += profile[2];
      }
      return lorentzian([centre - luck * Math.min(near, far), near, far]).decay;
    });
    // The faintest direction is never taken for the worst: across a peak that is off the grid on two axes, it is no Lorentzian.
    const [worst, best] = [Math.max(...decays.slice(0, DIRECTIONS)), Math.max(decayAt(1), decays.at(-1)!)];
    return isFree && worst > best ? Math.sqrt(worst * best) : worst;
  };
  const replicas = [folds, ...folds.map((left) => folds.filter((fold) => fold !== left))].map(decayOf);
  const { mean: decay, error } = estimateOf(replicas);
  const margin = SIGNIFICANT * error;
  return { value: lengthAt(decay), low: lengthAt(decay + margin), high: lengthAt(decay - margin) };
}

/**
 * In two dimensions, correlations that decay as r^(−η) give S(q + δ) / S(q) = η / 2π, and fall off from
 * δ to 2δ by 2^(2 − η). Returns η if that fits S at q, q ± δ and q ± 2δ better than the Lorentzian does.
 */
export function algebraicExponent([centre, first, second]: number[], cellsAlong: number): number | undefined {
  const eta = (2 * Math.PI * first) / centre;
  // On a lattice, k becomes 2 sin(k / 2).
  const stretch = 2 * Math.cos(Math.PI / cellsAlong);
  const exponential = (1 + (centre / first - 1) * stretch ** 2) / (centre / first);
  const [fall, algebraic] = [first / second, stretch ** (2 - eta)];
  return Math.abs(Math.log(fall / algebraic)) < Math.abs(Math.log(fall / exponential)) ? eta : undefined;
}
