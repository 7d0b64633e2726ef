/** Which updates of many spins pay, by trial: those that lower the time for an independent sample. */
import { best, range, sum } from "../core/numbers.ts";
import type { Chains, Settled, Stretch } from "./chains.ts";
import { memory, OBSERVABLES } from "./series.ts";

/** The steps of a trial, and of the glance at a move alone that spares most trials. */
const [TRIAL, GLANCE] = [32, 4];
/** Samples are never taken closer than this many steps, so faster mixing gains nothing. */
export const CLOSEST = 2;
/** A move gets a trial if, alone, it takes at most this many times as many steps as the sweeps. */
const PROMISING = 4;

/** About 2τ, in steps. Unlike the memory, it does not level off for chains that hardly move. */
export const delayOf = (share: number, steps: number): number => (steps * share) / Math.max(1e-6, 1 - share);

export const joinedMoves = (...lists: number[][]): number[] =>
  [...new Set(lists.flat())].toSorted((a, b) => a - b);

export const neededMoves = (chains: Chains, temperature: number): number[] =>
  chains.offered().flatMap(({ neededBelow }, move) => (temperature < neededBelow ? [move] : []));

/**
 * The moves to use, by their places among those of the Hamiltonian. The `pilot` is left as it is.
 * A move whose delay is beyond `longest` would only make frozen chains dearer.
 */
export async function chooseMoves(
  chains: Chains,
  name: string,
  pilot: Settled,
  longest: number,
): Promise<number[]> {
  const [{ state, temperatures, moments }, offered] = [pilot, chains.offered()];
  const run = (moves: number[], steps: number, hasSweeps: boolean): Promise<Stretch> =>
    chains.using(moves, hasSweeps).advance([name, "trial", moves, steps], state.slice(), {
      temperatures,
      interval: 1,
      measurements: steps,
    });
  const costOf = (moves: number[]): number => 1 + sum(moves.map((move) => offered[move].cost));
  const trial = async (moves: number[]): Promise<{ delay: number; time: number; seen: Stretch }> => {
    const seen = await run(moves, TRIAL, true);
    const delay = Math.max(CLOSEST, delayOf(seen.memory, TRIAL));
    return { delay, time: delay * costOf(moves), seen };
  };

  let chosen = neededMoves(chains, temperatures[0]);
  const optional = range(offered.length).filter((move) => !chosen.includes(move));
  if (optional.length === 0) return chosen;
  // What is slow without the optional moves can only be seen without them.
  let leader = `${pilot.moves}` === `${chosen}` ? undefined : await trial(chosen);
  const slowest = best(range(OBSERVABLES), (k) => memory((leader?.seen.moments ?? moments)[0][k]));
  const glance = async (moves: number[]): Promise<number> =>
    delayOf(memory((await run(moves, GLANCE, moves.length === 0)).moments[0][slowest]), GLANCE);
  const bySweeps = await glance([]);
  for (const move of optional) {
    const moves = joinedMoves(chosen, [move]);
    if (
      CLOSEST * costOf(moves) >= (leader?.time ?? Infinity) ||
      (await glance([move])) > Math.min(longest, PROMISING * bySweeps)
    )
      continue;
    leader ??= await trial(chosen);
    const rival = await trial(moves);
    if (rival.delay <= longest && rival.time < leader.time) [chosen, leader] = [moves, rival];
  }
  return chosen;
}
