/**
 * Cooling can end in a supercooled state, or with domain walls. So the cooled chains meet chains that
 * start from ordered states, and where they stay apart, the free energies of the branches decide.
 */
import { type Estimate, sum } from "../core/numbers.ts";
import { siteCount } from "../lattice/lattice.ts";
import { type Branch, type Ensemble, MIXED, type Settled } from "./chains.ts";
import { hiddenEntropies, NEGLIGIBLE, type Stage, weigh, type Weighed } from "./free-energy.ts";
import { type CellState, orderedStarts } from "./ground-states.ts";
import { energyOf, grouped, isCooled, isScattered, type Member, membersOf, momentsIn } from "./groups.ts";
import { type Chain, chainsIn, stateOf } from "./lanes.ts";
import { isAlike, isBelow } from "./series.ts";

const MOST_BRANCHES = 4;
/** The ordered starts have at least this many steps to melt in. */
const MELTING = 256;
/** Above this entropy per site, frozen patterns are a liquid. */
const LIQUID = 0.05;
/** Vibrations hold about T per site. With more than this, in T, chains have defects that a crystal may outweigh. */
const THERMAL = 1.5;

export interface Contest extends Stage {
  groundStates(): Promise<CellState[]>;
  /** Runs chains that have just been copied until they are independent. */
  relax(name: unknown[], state: Float32Array): Promise<Settled>;
}

/** `cooled`, or the ensemble that should take its place. */
export async function settleBranches(contest: Contest, { moments, ...cooled }: Settled): Promise<Ensemble> {
  const members = membersOf("cooled", cooled.state, moments[0]);
  const isMixed = cooled.memory <= MIXED;
  if (!isMixed && !contest.chains.hamiltonian.hasFreeEnergy) return cooled;
  const [lowest] = await contest.groundStates();
  const isDefective = energyOf(members).mean > lowest?.energy + THERMAL * contest.temperature;
  if (!isMixed && !isDefective && (await isLiquid(contest, members))) return cooled;
  const own = isMixed ? [members] : grouped(members).filter((group) => !isScattered(group));

  // One chain alone attests no state: a glass would give the same picture.
  const attested = (
    await withOrderedStarts(contest, own, isMixed ? Math.max(MELTING, cooled.steps) : MELTING)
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

const isLiquid = async (contest: Contest, members: Member[]): Promise<boolean> =>
  Math.min(...(await hiddenEntropies(contest, members))) >
  Math.max(NEGLIGIBLE, LIQUID * siteCount(contest.space.lattice));

/** The groups with the ordered starts among them, once these have melted or have had the time to. */
async function withOrderedStarts(contest: Contest, own: Member[][], patience: number): Promise<Member[][]> {
  const { chains, name, temperature } = contest;
  const samples = orderedStarts(contest.space, await contest.groundStates(), temperature);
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
