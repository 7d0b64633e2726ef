/**
 * Cooling can end in a supercooled state, or with domain walls. So the cooled chains meet chains that
 * start from ordered states, and where they stay apart, the free energies of the branches decide.
 */
import { seedOf } from "../core/keys.ts";
import { best, estimate, type Estimate, mean, range, sum } from "../core/numbers.ts";
import type { Space } from "../study/space.ts";
import { type Branch, type Chains, type Ensemble, MIXED, type Stretch } from "./chains.ts";
import { type GroundStates, orderedStarts } from "./ground-states.ts";
import { type Chain, chainsIn, LANES, stateOf } from "./lanes.ts";
import { isAlike, isBelow, type Moments, OBSERVABLES } from "./series.ts";

/** A branch whose ln Z is this far below another's has no share in any average. */
const NEGLIGIBLE = 30;
const MOST_BRANCHES = 4;
/** The ordered starts have at least this many steps to melt in, and a rough free energy takes this many. */
const [LEAST_PATIENCE, ROUGH] = [256, 64];

interface Member extends Chain {
  start: Branch["start"];
  /** By observable. */
  seen: { mean: number; variance: number; length: number }[];
}

export interface Contest {
  /** With the cooled chains' moves. */
  chains: Chains;
  space: Space;
  name: string;
  groundStates: GroundStates;
  /** The most steps of one stage. */
  steps: number;
  /** Runs chains that have just been copied until they are independent. */
  relax(name: unknown[], state: Float32Array): Promise<Ensemble & Pick<Stretch, "moments">>;
}

const membersOf = (start: Branch["start"], state: Float32Array, moments: Moments[]): Member[] =>
  chainsIn(state, moments[0].means.length).map((chain, k) => ({
    ...chain,
    start,
    seen: moments.map(({ means, variances, length }) => ({ mean: means[k], variance: variances[k], length })),
  }));

const energyOf = (members: Member[]): Estimate => estimate(members.map(({ seen }) => seen[0].mean));
const isCooled = ({ start }: Member): boolean => start === "cooled";

/** The sets of chains that are linked by overlapping histograms in their first `observables`. */
function groupsOf(members: Member[], observables: number): Member[][] {
  let groups: Member[][] = [];
  for (const member of members) {
    const isLinked = (group: Member[]): boolean =>
      group.some((other) => range(observables).every((k) => isAlike(member.seen[k], other.seen[k])));
    const linked = groups.filter(isLinked);
    groups = [...groups.filter((group) => !linked.includes(group)), [...linked.flat(), member]];
  }
  return groups;
}

/** `cooled`, or the ensemble that should take its place. `moments` are those of its last stretch. */
export async function settleBranches(
  contest: Contest,
  cooled: Ensemble,
  moments: Moments[],
): Promise<Ensemble> {
  const isMixed = cooled.memory <= MIXED;
  if (!isMixed && !contest.chains.hamiltonian.hasFreeEnergy) return cooled;
  // A liquid that froze has an entropy from its many basins, which the free energy of one basin misses.
  // So no crystal competes with it, and its chains differ only if their energy or |m| does.
  const isGlass = !isMixed && contest.groundStates.isDegenerate;
  const members = membersOf("cooled", cooled.state, moments);
  const groups = isGlass ? groupsOf(members, 2) : await withOrderedStarts(contest, cooled, members);
  if (groups.length === 1) return cooled;

  // One chain alone attests no state: a glass would give the same picture.
  const attested = groups.filter((group) => group.length > 1);
  if (attested.length === 0) return cooled;
  const lowest = best(attested, (group) => -energyOf(group).mean);
  const others = attested.filter((group) => group !== lowest).toSorted((a, b) => b.length - a.length);
  const candidates = [lowest, ...others].slice(0, MOST_BRANCHES);
  const logWeights = await logWeightsOf(contest, candidates, cooled.temperatures[0]);
  const ranked = candidates
    .map((group, k) => ({ group, logWeight: logWeights[k] }))
    .toSorted((a, b) => b.logWeight.mean - a.logWeight.mean);
  const left = groups
    .filter((group) => !candidates.includes(group))
    .flat()
    .filter(isCooled);
  if (!areDefects(left, ranked[0].group)) return cooled;
  return ensembleOf(contest, cooled, ranked);
}

/** The groups of the cooled chains and the ordered starts, once these have melted or have had the time to. */
async function withOrderedStarts(
  { chains, space, name, groundStates }: Contest,
  cooled: Ensemble,
  members: Member[],
): Promise<Member[][]> {
  const samples = orderedStarts(space, groundStates, cooled.temperatures[0]);
  if (!samples) return groupsOf(members, OBSERVABLES);
  // Among degenerate states, a periodic one with no lower energy and the same |m| is one of the liquid's own.
  const level = energyOf(members);
  const isCrystal = (group: Member[]): boolean =>
    groundStates.isDegenerate &&
    !group.some(isCooled) &&
    members.some(({ seen }) => isAlike(seen[1], group[0].seen[1])) &&
    !isBelow(energyOf(group), level);
  const state = await chains.context.workers.startFrom(chains.system, samples);
  await chains.settle([name, "ordered"], state, cooled.temperatures, 16);
  for (let steps = 16; ; steps *= 2) {
    const { moments } = await chains.settle([name, "ordered", steps], state, cooled.temperatures, steps);
    const ordered = membersOf("ordered", state, moments[0]);
    const groups = groupsOf([...members, ...ordered], OBSERVABLES).filter((group) => !isCrystal(group));
    if (steps >= Math.max(LEAST_PATIENCE, cooled.steps / 2) || groups.every((group) => group.some(isCooled)))
      return groups;
  }
}

/** Whether chains that were not weighed lie so clearly above the winner that they hold defects. */
function areDefects(left: Member[], winner: Member[]): boolean {
  if (left.length === 0) return true;
  const level = energyOf(winner);
  const spread = level.error * Math.sqrt(winner.length);
  const excess = left.map((member) => energyOf([member]).mean - level.mean);
  return (
    Math.min(...excess) >= -3 * spread &&
    mean(excess) > 4 * Math.hypot(level.error, spread / Math.sqrt(left.length))
  );
}

/** ln Z of each group: roughly for all, and then in earnest for those that may have weight. */
async function logWeightsOf(
  { chains, name, steps }: Contest,
  groups: Member[][],
  temperature: number,
): Promise<Estimate[]> {
  if (groups.length === 1 || !chains.hamiltonian.hasFreeEnergy)
    return groups.map(() => ({ mean: 0, error: groups.length === 1 ? 0 : NEGLIGIBLE }));
  const weigh = async (k: number, length: number, count: number): Promise<Estimate & { lag: number }> => {
    const integration = { temperature, steps: length, seed: seedOf(name, "weight", k, length) };
    const weights = await chains.context.workers.weights(
      chains.system,
      chains.symmetry,
      integration,
      stateOf(groups[k], count),
    );
    const [log, lag] = [
      estimate(weights.map((each) => each.log)),
      Math.abs(mean(weights.map((each) => each.lag))),
    ];
    // The two ways lag by nearly the same; what fails to cancel is a small part of it.
    return { mean: log.mean, error: Math.hypot(log.error, lag / 8), lag };
  };
  const { context } = chains;
  const rough = await context.map(groups, context.threads, (_, k) => weigh(k, ROUGH, LANES));
  const floor = Math.max(...rough.map(({ mean: log, error, lag }) => log - lag - 3 * error)) - NEGLIGIBLE;
  const isClose = rough.map(({ mean: log, error, lag }) => log + lag + 3 * error > floor);
  const final =
    isClose.filter(Boolean).length === 1
      ? rough
      : await context.map(rough, context.threads, async (known, k) =>
          isClose[k] ? weigh(k, Math.max(ROUGH, steps / 2), 2 * LANES) : known,
        );
  if (process.env.DBG)
    console.log(
      "  weights",
      temperature,
      groups.map((g) => [g.length, g[0].start, energyOf(g).mean]),
      rough,
      final,
    );
  return final.map(({ mean: log, error }) => ({ mean: log, error }));
}

/** Shares the chains out among the branches, by the weights to be expected within their errors. */
async function ensembleOf(
  contest: Contest,
  cooled: Ensemble,
  ranked: { group: Member[]; logWeight: Estimate }[],
): Promise<Ensemble> {
  const { count } = contest.chains;
  const top = ranked[0].logWeight;
  // The mean of a logistic function over a normal distribution is close to this.
  const gaps = ranked.map(
    ({ logWeight }) =>
      (top.mean - logWeight.mean) / Math.sqrt(1 + (Math.PI / 8) * (top.error ** 2 + logWeight.error ** 2)),
  );
  const shares = gaps.map((gap) =>
    Math.round((count * Math.exp(-gap)) / sum(gaps.map((other) => Math.exp(-other)))),
  );
  shares[0] += count - sum(shares);

  const [branches, taken]: [Branch[], Chain[]] = [[], []];
  let first = cooled;
  for (const [k, { group, logWeight }] of ranked.entries()) {
    const start = group.some(isCooled) ? "cooled" : "ordered";
    const isAsCooled = group.filter(isCooled).length === count && shares[k] === count;
    const isNegligible = top.mean - logWeight.mean > NEGLIGIBLE + 3 * Math.hypot(top.error, logWeight.error);
    if (isAsCooled || isNegligible) {
      const moments = range(OBSERVABLES).map((o) => ({
        means: group.map(({ seen }) => seen[o].mean),
        variances: group.map(({ seen }) => seen[o].variance),
        length: group[0].seen[o].length,
      }));
      branches.push({ start, logWeight, moments, chains: shares[k] });
      if (isAsCooled) taken.push(...group.filter(isCooled));
      continue;
    }
    const { moments, ...relaxed } = await contest.relax([contest.name, "branch", k], stateOf(group, count));
    if (k === 0) first = relaxed;
    branches.push({ start, logWeight, moments: moments[0], chains: shares[k] });
    taken.push(...chainsIn(relaxed.state, count).slice(0, shares[k]));
  }
  return { ...first, state: stateOf(taken, count), branches: branches.length > 1 ? branches : undefined };
}
