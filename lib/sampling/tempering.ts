/** Parallel tempering, on a ladder that is refined until neighbours overlap. */
import { TksvmError } from "../core/errors.ts";
import { mean, range } from "../core/numbers.ts";
import type { Annealing } from "./annealing.ts";
import { type Chains, type Ensemble, MIXED } from "./chains.ts";
import { joinedMoves } from "./moves.ts";

/**
 * With x² = Δβ ΔE between neighbours, Gaussian energies swap with the probability erfc(x/2).
 * Gaps are cut to the first x, which gives 44%, and left alone up to the second, which gives 29%.
 */
export const [AIM, WIDEST] = [1.1, 1.5];
/** The most numbers in the state of a ladder. */
const LARGEST_STATE = 2 ** 28;

interface Ladder {
  chains: Chains;
  annealing: Annealing;
  name: string;
  sites: number;
  /** The wanted temperatures, from hot to cold. */
  temperatures: number[];
  /** The longest equilibration. */
  steps: number;
  /** Takes each share of the work that is done. */
  advance(share: number): void;
}

/** Roughly the share of the annealing in the work. */
const ANNEALING = 0.2;

export async function temper({
  chains,
  annealing,
  name,
  sites,
  temperatures,
  steps: longest,
  advance,
}: Ladder): Promise<Ensemble> {
  const annealed = await chains.context.map(temperatures, chains.context.threads, (T) =>
    annealing.at(T).finally(() => advance(ANNEALING / temperatures.length)),
  );
  const moves = joinedMoves(...annealed.map((ensemble) => ensemble.moves));
  let states = annealed.map(({ state }) => state);
  const length = states[0].length;
  for (let [round, steps] = [0, 64]; ; round++) {
    if (states.length * length > LARGEST_STATE)
      throw new TksvmError(
        "limit",
        `sampling.method: tempering needs ${states.length} temperatures here, which do not fit. Narrow the range of T, use a smaller lattice, or use annealing.`,
      );
    const state = new Float32Array(states.length * length);
    states.forEach((one, index) => state.set(one, index * length));
    const { moments, memory, drifting, gap } = await chains
      .using(moves)
      .settle([name, round], state, temperatures, steps);
    // The rounds grow fourfold, after a few short ones that refine the ladder.
    advance(((1 - ANNEALING) * steps) / (1.5 * longest + 512));
    states = states.map((_, index) => state.subarray(index * length, (index + 1) * length));

    const gaps = temperatures.slice(1).map((cold, k) => {
      const energy = sites * (mean(moments[k][0].means) - mean(moments[k + 1][0].means));
      return Math.sqrt(Math.max(0, energy * (1 / cold - 1 / temperatures[k])));
    });
    if (round < 6 && gaps.some((x) => x > WIDEST)) {
      const pieces = [...gaps.map((x) => (x > WIDEST ? Math.ceil(x / AIM) : 1)), 1];
      states = states.flatMap((one, k) => range(pieces[k]).map(() => one));
      temperatures = temperatures.flatMap((T, k, all) =>
        range(pieces[k]).map((i) => (i ? T * (all[k + 1] / T) ** (i / pieces[k]) : T)),
      );
    } else if (steps < longest && (steps < 256 || memory > MIXED || drifting))
      steps = Math.min(4 * steps, longest);
    else return { temperatures, state, moves, steps, memory, drifting, gap };
  }
}
