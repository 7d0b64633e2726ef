/** Weighs groups of chains by their free energies. */
import { seedOf } from "../core/keys.ts";
import { best, estimate, type Estimate, mean } from "../core/numbers.ts";
import { sampleWidth, type Space } from "../study/space.ts";
import type { Chains } from "./chains.ts";
import { isCooled, type Member } from "./groups.ts";
import { LANES, stateOf } from "./lanes.ts";
import { modesOf } from "./patterns.ts";
import { isAlike } from "./series.ts";

/** A branch whose ln Z is this far below another's has no share in any average. */
export const NEGLIGIBLE = 30;
/** The steps of a rough free energy. */
const ROUGH = 64;

/** One stage of the cooling. */
export interface Stage {
  /** With the cooled chains' moves. */
  chains: Chains;
  space: Space;
  name: string;
  temperature: number;
  /** The steps of each leg of a precise free energy. */
  steps: number;
}

export interface Weighed {
  group: Member[];
  logWeight: Estimate;
}

/** The free energy is that of one frozen pattern. This bounds the logarithm of their number, as a few chains see it. */
export async function hiddenEntropies(
  { chains, space, name, temperature }: Stage,
  members: Member[],
): Promise<number[]> {
  const byEnergy = members.toSorted((a, b) => a.seen[0].mean - b.seen[0].mean);
  const chosen = [0, members.length >> 1, members.length - 1].map((place) => byEnergy[place]);
  const width = sampleWidth(space);
  const samples = new Float32Array(LANES * width);
  await chains.advance(
    [name, "patterns"],
    stateOf(chosen, LANES),
    { temperatures: [temperature], interval: 1, measurements: 1, sampled: [0] },
    samples,
  );
  return chosen.map((_, k) => 2 * modesOf(space.lattice, samples.subarray(k * width, (k + 1) * width)));
}

interface Integral extends Estimate {
  /** ln Z lies within this of the mean. */
  margin: number;
  logs: number[];
}

async function integrate(
  { chains, name, temperature }: Stage,
  group: Member[],
  label: number,
  steps: number,
): Promise<Integral> {
  const integration = { temperature, steps, seed: seedOf(name, "weight", label, steps) };
  const state = stateOf(group, steps > ROUGH ? 2 * LANES : LANES);
  const weights = await chains.context.workers.weights(chains.system, chains.symmetry, integration, state);
  const [logs, lag] = [weights.map(({ log }) => log), Math.abs(mean(weights.map((weight) => weight.lag)))];
  const log = estimate(logs);
  // The two ways lag by nearly the same; what fails to cancel is a small part of it.
  return { mean: log.mean, error: Math.hypot(log.error, lag / 8), margin: lag + 3 * log.error, logs };
}

/**
 * ln Z of each group: roughly for all, and then in earnest for those that may have weight. There is
 * no answer unless the stray chains are outweighed, even with the entropy of their patterns.
 */
export async function weigh(
  stage: Stage,
  groups: Member[][],
  stray: Member[],
): Promise<Weighed[] | undefined> {
  const { context } = stage.chains;
  // Cooling finds a kind of state as often as all its patterns together weigh. So few stray chains hide little.
  const areMany = stray.length > Math.max(...groups.map((group) => group.filter(isCooled).length));
  const hidden = areMany ? mean(await hiddenEntropies(stage, stray)) : 0;
  const entrants = stray.length > 0 ? [...groups, stray] : groups;
  const strayOf = (integrals: Integral[]): Integral | undefined => integrals[groups.length];
  const rough = await context.map(entrants, context.threads, (group, k) => integrate(stage, group, k, ROUGH));
  const promise = Math.max(...groups.map((_, k) => rough[k].mean + 2 * rough[k].error));
  if ((strayOf(rough)?.mean ?? -Infinity) + hidden > promise) return undefined;

  const centres = rough.map((log, k) => log.mean + (entrants[k] === stray ? hidden : 0));
  const floor = Math.max(...rough.map(({ margin }, k) => centres[k] - margin)) - NEGLIGIBLE;
  const close = entrants.filter((_, k) => centres[k] + rough[k].margin > floor);
  // Between states of the same energy and |m|, the weights hardly move an average.
  const matters = close.some(([{ seen }]) => [0, 1].some((k) => !isAlike(seen[k], close[0][0].seen[k])));
  const steps = close.length === 1 ? 0 : stage.steps / (matters || close.includes(stray) ? 1 : 4);
  const logs = await context.map(entrants, context.threads, async (group, k) =>
    close.includes(group) && steps > ROUGH ? integrate(stage, group, k, Math.ceil(steps)) : rough[k],
  );
  const [top, strayLog] = [best(logs.slice(0, groups.length), (log) => log.mean), strayOf(logs)];
  if (strayLog && !outweighs(top, strayLog, hidden)) return undefined;
  return groups.map((group, k) => ({ group, logWeight: { mean: logs[k].mean, error: logs[k].error } }));
}

/** The stray chains differ, so the best of them counts, less the noise of one chain. */
function outweighs(top: Integral, stray: Integral, hidden: number): boolean {
  const noise = estimate(top.logs).error * Math.sqrt(top.logs.length);
  const heaviest = Math.max(stray.mean, Math.max(...stray.logs) - 2.5 * noise);
  return !(heaviest + hidden + 3 * Math.min(stray.error, top.error) > top.mean - 3 * top.error);
}
