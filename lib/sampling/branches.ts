/**
 * Cooling can end in a supercooled state, or with domain walls. So the cooled chains meet chains that
 * start from ordered states, and where they stay apart, the free energies of the branches decide.
 */
import { seedOf } from "../core/keys.ts";
import { estimate, type Estimate, mean, sum } from "../core/numbers.ts";
import { siteCount } from "../lattice/lattice.ts";
import { sampleWidth, type Space } from "../study/space.ts";
import { type Branch, type Chains, type Ensemble, MIXED, type Settled } from "./chains.ts";
import { energyOf, grouped, isCooled, isScattered, type Member, membersOf, momentsIn } from "./groups.ts";
import { type Chain, chainsIn, LANES, stateOf } from "./lanes.ts";
import { modesOf } from "./patterns.ts";
import { isAlike, isBelow } from "./series.ts";

/** A branch whose ln Z is this far below another's has no share in any average. */
const NEGLIGIBLE = 30;
const MOST_BRANCHES = 4;
/** The ordered starts have at least this many steps to melt in, and a rough free energy takes this many. */
const [PATIENCE, ROUGH] = [256, 64];
/** Above this entropy per site frozen patterns are a liquid, which no crystal can be shown to outweigh. */
const LIQUID = 0.05;

export interface Contest {
  /** With the cooled chains' moves. */
  chains: Chains;
  space: Space;
  name: string;
  temperature: number;
  /** The most steps of one stage. */
  steps: number;
  /** A pack of samples. */
  orderedStarts(): Promise<Float32Array | undefined>;
  /** Runs chains that have just been copied until they are independent. */
  relax(name: unknown[], state: Float32Array): Promise<Settled>;
}

interface Weighed {
  group: Member[];
  logWeight: Estimate;
}

/** `cooled`, or the ensemble that should take its place. */
export async function settleBranches(contest: Contest, { moments, ...cooled }: Settled): Promise<Ensemble> {
  const members = membersOf("cooled", cooled.state, moments[0]);
  const isMixed = cooled.memory <= MIXED;
  if (!isMixed && (!contest.chains.hamiltonian.hasFreeEnergy || (await isLiquid(contest, members))))
    return cooled;
  const own = isMixed ? [members] : grouped(members).filter((group) => !isScattered(group));

  // One chain alone attests no state: a glass would give the same picture.
  const attested = (
    await withOrderedStarts(contest, own, isMixed ? Math.max(PATIENCE, cooled.steps) : PATIENCE)
  ).filter(({ length }) => length > 1);
  const candidates = attested
    .toSorted((a, b) => Number(a.every(isCooled)) - Number(b.every(isCooled)) || b.length - a.length)
    .slice(0, MOST_BRANCHES);
  const stray = members.filter((member) => !candidates.some((group) => group.includes(member)));
  if (candidates.length === 0 || (candidates.length === 1 && stray.length === 0)) return cooled;
  const weighed = contest.chains.hamiltonian.hasFreeEnergy
    ? await weigh(contest, candidates, stray)
    : candidates.map((group) => ({ group, logWeight: { mean: 0, error: NEGLIGIBLE } }));
  return weighed
    ? ensembleOf(
        contest,
        cooled,
        weighed.toSorted((a, b) => b.logWeight.mean - a.logWeight.mean),
      )
    : cooled;
}

/** The free energy is that of one frozen pattern. This bounds the logarithm of their number, as a few chains see it. */
async function hiddenEntropies(
  { chains, space, name, temperature }: Contest,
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

const isLiquid = async (contest: Contest, members: Member[]): Promise<boolean> =>
  Math.min(...(await hiddenEntropies(contest, members))) >
  Math.max(NEGLIGIBLE, LIQUID * siteCount(contest.space.lattice));

/** The groups with the ordered starts among them, once these have melted or have had the time to. */
async function withOrderedStarts(contest: Contest, own: Member[][], patience: number): Promise<Member[][]> {
  const { chains, name, temperature } = contest;
  const samples = await contest.orderedStarts();
  if (!samples) return own;
  // A periodic state with the |m| of the cooled chains is one of their own if its energy is no lower,
  // or, against the entropy of a liquid, lower by less than the energy fluctuates.
  let liquid: Promise<boolean> | undefined;
  const addsNothing = async (group: Member[]): Promise<boolean> => {
    const main = own.find(({ length }) => 2 * length > chains.count);
    if (!main || group.some(isCooled) || !isAlike(main[0].seen[1], group[0].seen[1])) return false;
    if (!isBelow(energyOf(group), energyOf(main))) return true;
    return isAlike(main[0].seen[0], group[0].seen[0]) && (liquid ??= isLiquid(contest, main));
  };
  const state = await chains.context.workers.startFrom(chains.system, samples);
  await chains.cool([name, "ordered"], state, temperature, 16, 1);
  for (let steps = 16; ; steps *= 2) {
    const { moments } = await chains.settle([name, "ordered", steps], state, [temperature], steps);
    const groups: Member[][] = [];
    for (const group of grouped(membersOf("ordered", state, moments[0]), own))
      if (!(await addsNothing(group))) groups.push(group);
    if (steps >= patience || groups.every((group) => group.some(isCooled))) return groups;
  }
}

interface Integral extends Estimate {
  /** ln Z lies within this of the mean, for certain. */
  margin: number;
  logs: number[];
}

async function integrate(
  { chains, name, temperature }: Contest,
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
async function weigh(contest: Contest, groups: Member[][], stray: Member[]): Promise<Weighed[] | undefined> {
  const { context } = contest.chains;
  const all = stray.length > 0 ? [...groups, stray] : groups;
  // Cooling finds a kind of state as often as all its patterns together weigh. So few stray chains hide little.
  const areMany = stray.length > Math.max(...groups.map((group) => group.filter(isCooled).length));
  const hidden = [...groups.map(() => 0), areMany ? mean(await hiddenEntropies(contest, stray)) : 0];
  const rough = await context.map(all, context.threads, (group, k) => integrate(contest, group, k, ROUGH));
  const [lower, upper] = [-1, 1].map((side) =>
    rough.map((log, k) => log.mean + hidden[k] + side * log.margin),
  );
  const promise = Math.max(...rough.slice(0, groups.length).map((log) => log.mean + 2 * log.error));
  if (stray.length > 0 && rough[groups.length].mean + hidden[groups.length] > promise) return undefined;
  const isClose = upper.map((bound) => bound > Math.max(...lower) - NEGLIGIBLE);
  const steps = isClose.filter(Boolean).length > 1 ? contest.steps / 2 : 0;
  const logs = await context.map(all, context.threads, async (group, k) =>
    isClose[k] && steps > ROUGH ? integrate(contest, group, k, Math.ceil(steps)) : rough[k],
  );
  const top = logs.slice(0, groups.length).reduce((a, b) => (b.mean > a.mean ? b : a));
  if (stray.length > 0) {
    // The stray chains differ, so the best of them counts, less the noise of one chain.
    const { mean: typical, error, logs: each } = logs[groups.length];
    const best = Math.max(
      typical,
      Math.max(...each) - 2.5 * estimate(top.logs).error * Math.sqrt(top.logs.length),
    );
    if (best + hidden[groups.length] + 3 * Math.min(error, top.error) > top.mean - 3 * top.error)
      return undefined;
  }
  return groups.map((group, k) => ({ group, logWeight: { mean: logs[k].mean, error: logs[k].error } }));
}

/** Shares the chains out among the branches, by the weights to be expected within their errors. */
async function ensembleOf(contest: Contest, cooled: Ensemble, ranked: Weighed[]): Promise<Ensemble> {
  const [{ count }, top] = [contest.chains, ranked[0].logWeight];
  const gapOf = ({ logWeight }: Weighed): Estimate => ({
    mean: top.mean - logWeight.mean,
    error: Math.hypot(top.error, logWeight.error),
  });
  // The mean of a logistic function over a normal distribution is close to this.
  const odds = ranked
    .map(gapOf)
    .map((gap) => Math.exp(-gap.mean / Math.sqrt(1 + (Math.PI / 8) * gap.error ** 2)));
  const shares = odds.map((odd) => Math.round((count * odd) / sum(odds)));
  shares[0] += count - sum(shares);

  const [branches, taken]: [Branch[], Chain[]] = [[], []];
  let heaviest = cooled;
  for (const [k, { group, logWeight }] of ranked.entries()) {
    const [own, gap] = [group.filter(isCooled), gapOf(ranked[k])];
    const branch: Branch = {
      start: own.length > 0 ? "cooled" : "ordered",
      logWeight,
      moments: momentsIn(group),
      chains: shares[k],
    };
    branches.push(branch);
    if (own.length === count && shares[k] === count) taken.push(...own);
    else if (shares[k] > 0 || gap.mean < NEGLIGIBLE + 3 * gap.error) {
      const { moments, ...relaxed } = await contest.relax([contest.name, "branch", k], stateOf(group, count));
      if (k === 0) heaviest = relaxed;
      branch.moments = moments[0];
      taken.push(...chainsIn(relaxed.state, count).slice(0, shares[k]));
    }
  }
  return { ...heaviest, state: stateOf(taken, count), branches: branches.length > 1 ? branches : undefined };
}
