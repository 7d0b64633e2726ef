/** Which updates of many spins pay, by trial: those that lower the time for an independent sample. */
import { best, range, sum } from "../core/numbers.ts";
import type { Chains, Stretch } from "./chains.ts";
import { memory, OBSERVABLES } from "./series.ts";

/** The steps of a trial, and of the glance that spares most trials. */
const [TRIAL, GLANCE] = [32, 4];
/** Samples are never taken closer than this many steps, so faster mixing gains nothing. */
export const CLOSEST = 2;
/** A move gets a trial if it changes the slowest observable by this share of what the sweeps do. */
const PROMISING = 0.25;

/** 2τ, in steps. Unlike the memory, it does not level off for chains that hardly move. */
export const delayOf = (share: number, steps: number): number => (steps * share) / Math.max(1e-6, 1 - share);

export const joinedMoves = (...lists: number[][]): number[] =>
  [...new Set(lists.flat())].toSorted((a, b) => a - b);

export const neededMoves = (chains: Chains, temperature: number): number[] =>
  chains.offered().flatMap(({ neededBelow }, move) => (temperature < neededBelow ? [move] : []));

/** The moves to use, by their places among those of the Hamiltonian. `state` is left as it is. */
export async function chooseMoves(
  chains: Chains,
  name: string,
  state: Float32Array,
  temperature: number,
): Promise<number[]> {
  const offered = chains.offered();
  if (offered.length === 0) return [];
  const run = (moves: number[], steps: number, hasSweeps = true): Promise<Stretch> =>
    chains.using(moves, hasSweeps).advance([name, "trial", moves, steps], state.slice(), {
      temperatures: [temperature],
      interval: 1,
      measurements: steps,
    });
  const timeOf = (moves: number[], delay: number): number =>
    Math.max(CLOSEST, delay) * (1 + sum(moves.map((move) => offered[move].cost)));

  let chosen = neededMoves(chains, temperature);
  const plain = await run(chosen, TRIAL);
  const slowest = best(range(OBSERVABLES), (k) => memory(plain.moments[0][k]));
  const changeBy = async (moves: number[]): Promise<number> =>
    1 - memory((await run(moves, GLANCE, moves.length === 0)).moments[0][slowest]);
  const bySweeps = await changeBy([]);
  let least = timeOf(chosen, delayOf(plain.memory, TRIAL));
  for (const move of range(offered.length).filter((other) => !chosen.includes(other))) {
    const moves = joinedMoves(chosen, [move]);
    if (timeOf(moves, 0) >= least || (await changeBy([move])) <= PROMISING * bySweeps) continue;
    const time = timeOf(moves, delayOf((await run(moves, TRIAL)).memory, TRIAL));
    if (process.env.DBG)
      console.log(
        "  trial",
        temperature.toPrecision(3),
        moves.map((k) => offered[k].kind),
        time.toFixed(1),
        least.toFixed(1),
        slowest,
      );
    if (time < least) [chosen, least] = [moves, time];
  }
  return chosen;
}
