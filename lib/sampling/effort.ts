/** About how much work the sampling of some temperatures of one Hamiltonian is, before it is done. */
import { range, sum } from "../core/numbers.ts";
import { siteCount } from "../lattice/lattice.ts";
import type { Study } from "../study/schema.ts";
import type { Space } from "../study/space.ts";
import { rungAbove, rungTemperature } from "./annealing.ts";
import { AIM } from "./tempering.ts";

export interface Effort {
  /** The steps until the chains are in equilibrium, and those of each block of samples. */
  cooling: number;
  drawing: number;
  /** The temperatures that are held together, and those in all checkpoints on the way. */
  ladder: number;
  checkpoints: number;
}

/** `temperatures` descend, in the sampler's unit. The rungs down to `reached` have been cooled already. */
export function effortOf(
  space: Space,
  { steps }: Study["sampling"],
  temperatures: number[],
  reached = Infinity,
): Effort {
  // Chains slow down as they get colder, up to the cap.
  const stepsAt = (T: number): number => Math.min(steps / 2, 100 + 20 / T);
  const [first, end] = [reached, temperatures.at(-1)!].map((T) => Math.max(0, rungAbove(T) + 1));
  const rungs = range(end - first).map((k) => rungTemperature(first + k));
  const [annealing, checkpoints] = [
    sum([...rungs, ...temperatures].map(stepsAt)),
    rungs.length + temperatures.length,
  ];
  if (temperatures.length === 1)
    return { cooling: annealing, drawing: stepsAt(temperatures[0]) / 2, ladder: 1, checkpoints };

  // Neighbours lie Δ ln T = x / √C apart, and below T = 1 each mode has about the specific heat 1/2.
  const capacity = (siteCount(space.lattice) * Math.max(0.5, space.dimension * space.vectors - 1)) / 2;
  const span = Math.log(Math.min(1, temperatures[0]) / Math.min(1, temperatures.at(-1)!));
  const ladder = temperatures.length + (span * Math.sqrt(capacity)) / AIM;
  const slowest = stepsAt(temperatures.at(-1)!);
  return {
    cooling: annealing + 3 * ladder * slowest,
    drawing: (ladder * slowest) / 2,
    ladder,
    checkpoints: checkpoints + ladder,
  };
}
