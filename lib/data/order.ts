/**
 * Holds the order of the sites against the samples. In equilibrium the true order has the correlations that are
 * most invariant under the lattice's operations, and, since renumbering keeps the entropy, the lowest energy.
 * So no model, however frustrated, favours a wrong one.
 */
import { createHash } from "node:crypto";
import type { Context } from "../core/context.ts";
import { TksvmError } from "../core/errors.ts";
import * as m from "../core/numbers.ts";
import { siteCount } from "../lattice/lattice.ts";
import { modelOf } from "../model/model.ts";
import type { Parameters } from "../study/expression.ts";
import type { Study } from "../study/schema.ts";
import { sampleWidth, type Space } from "../study/space.ts";
import { isOfSites, type Layouts, type Reading } from "./axes.ts";
import { fieldsOf, invariance, Neighbourhood, orderIn, renumbered, withoutCrystal } from "./scores.ts";

/** Many orders are tried on many points, so a difference is clear only from the first number of errors. */
const [CLEAR, LEANING] = [5, 1.5];
/** Samples that repeat one pattern have no spread. That of so many random numberings stands in for it. */
const SHUFFLES = 6;
/** The points that are asked, and about the numbers of each. */
const [POINTS, NUMBERS] = [6, 2 ** 16];

/** The samples of one point, as they were read. */
interface Witness {
  spins: Float32Array;
  parameters: Parameters;
}

/** A value for each sample, with the spin of `sources[k]` on site k. */
type Score = (sources: Uint32Array) => Promise<m.Vector>;
/** For one point: 1 if the rival numbering is clearly better than the first, −1 if it is clearly worse, and by how much. */
type Vote = (first: Uint32Array, rival: Uint32Array) => Promise<{ vote: number; gain: number }>;

export interface Trial {
  context: Context;
  space: Space;
  model: Study["model"];
  layouts: Layouts;
  reading: Reading;
  points: [number, Parameters][];
  samplesOf(point: number, most: number): Promise<Float32Array>;
}

function shuffled(sites: number, seed: number): Uint32Array {
  const keys = new Uint32Array(
    new Uint8Array(
      createHash("shake128", { outputLength: 4 * sites })
        .update(`${seed}`)
        .digest(),
    ).buffer,
  );
  return new Uint32Array(sites).map((_, site) => site).sort((a, b) => keys[a] - keys[b]);
}

/** A score, with what it is for random numberings. */
class Measure {
  readonly #score: Score;
  readonly #known = new Map<Uint32Array, Promise<m.Vector>>();
  #chance?: Promise<number[]>;

  constructor(score: Score) {
    this.#score = score;
  }

  #of(sources: Uint32Array): Promise<m.Vector> {
    return this.#known.getOrInsertComputed(sources, () => this.#score(sources));
  }

  async mean(sources: Uint32Array): Promise<number> {
    return m.mean(await this.#of(sources));
  }

  chance(sites: number): Promise<number[]> {
    return (this.#chance ??= Promise.all(m.range(SHUFFLES).map((seed) => this.mean(shuffled(sites, seed)))));
  }

  /** By how much `rival` exceeds `first`, or 0 if that is not clear. */
  async gain(first: Uint32Array, rival: Uint32Array, errors = CLEAR): Promise<number> {
    const [before, after] = [await this.#of(first), await this.#of(rival)];
    const { mean, error } = m.estimate(Array.from(after, (x, s) => x - before[s]));
    // A mean over pairs of samples has twice the error of one over samples. Rounding is no evidence.
    if (Math.abs(mean) <= Math.max(2 * errors * error, 1e-4 * Math.abs(m.mean(before)))) return 0;
    return Math.abs(mean) > errors * Math.sqrt(2 * m.variance(await this.chance(first.length))) ? mean : 0;
  }
}

/**
 * Weak correlations are lost among all pairs. Their nearness then decides, if all pairs at least lean the same way.
 * A crystal that stays put is not invariant even in the true order, so only what is left without it can count for a rival.
 */
function byInvariance({ context, space }: Trial, { spins }: Witness, neighbourhood: Neighbourhood): Vote {
  const { values, perSite } = fieldsOf(space, spins);
  const order = orderIn(space.lattice, values, perSite);
  const rest = order === undefined ? undefined : withoutCrystal(space.lattice, values, perSite, order);
  const [all, left] = [values, rest ?? values].map(
    (own) =>
      new Measure((sources) =>
        invariance(context, space.lattice, renumbered(own, sources, perSite), perSite),
      ),
  );
  const near = new Measure(
    async (sources) => neighbourhood.of(renumbered(rest ?? values, sources, perSite), perSite).bonds,
  );
  return async (first, rival) => {
    const [lean, isClear] = [await all.gain(first, rival, LEANING), (await all.gain(first, rival)) !== 0];
    const agrees = async (): Promise<boolean> => lean * (await near.gain(first, rival)) > 0;
    const counts = isClear ? !rest || lean < 0 || (await agrees()) : order === undefined && (await agrees());
    const measure = counts ? all : rest && (await left.gain(first, rival)) > 0 && left;
    if (!measure) return { vote: 0, gain: 0 };
    const [before, after] = [await measure.mean(first), await measure.mean(rival)];
    return { vote: Math.sign(after - before), gain: (after - before) / Math.max(before, after) };
  };
}

/** Nothing if the samples lack a parameter of the couplings. */
function byEnergy({ context, space, model }: Trial, { spins, parameters }: Witness): Vote | undefined {
  let system;
  try {
    system = modelOf(space, model)(parameters).energetics();
  } catch (error) {
    if (error instanceof TksvmError) return undefined;
    throw error;
  }
  const measure = new Measure(async (sources) =>
    (await context.workers.energies(system, renumbered(spins, sources, space.dimension))).map(
      (energy) => -energy,
    ),
  );
  return async (first, rival) => {
    const gain = await measure.gain(first, rival);
    // Couplings of the wrong sign make every order better than the true one, and none better than chance.
    const binding = gain > 0 ? (await measure.mean(rival)) - m.mean(await measure.chance(first.length)) : 0;
    return { vote: gain < 0 ? -1 : Number(gain > 0 && binding > gain / 2), gain };
  };
}

/**
 * Without couplings, equivalent bonds may truly differ. So by the `bonds` a rival counts only if it makes them
 * equal without making them idle. By the `loops` it counts if it alone shows a constraint where pairs show nothing.
 */
function byNeighbours(
  { space }: Trial,
  { spins }: Witness,
  neighbourhood: Neighbourhood,
): Record<"bonds" | "loops", Vote> {
  const perSite = space.dimension * space.vectors;
  const known = new Map<Uint32Array, ReturnType<Neighbourhood["of"]>>();
  const of = (sources: Uint32Array): ReturnType<Neighbourhood["of"]> =>
    known.get(sources) ??
    known.set(sources, neighbourhood.of(renumbered(spins, sources, perSite), perSite)).get(sources)!;
  const [bonds, asymmetry, loops] = (["bonds", "asymmetry", "loops"] as const).map(
    (kind) => new Measure(async (sources) => of(sources)[kind]),
  );
  return {
    async bonds(first, rival) {
      const gain = -(await asymmetry.gain(first, rival));
      const isEven =
        gain > 0.9 * (await asymmetry.mean(first)) &&
        (await bonds.mean(rival)) > (await bonds.mean(first)) / 4;
      return { vote: gain > 0 ? Number(isEven) : Math.sign(gain), gain };
    },
    async loops(first, rival) {
      const gain = await loops.gain(first, rival);
      const isAlone = Math.max(await bonds.mean(first), await bonds.mean(rival)) < Math.abs(gain) / 100;
      return { vote: isAlone && (gain < 0 || gain > (await loops.mean(first))) ? Math.sign(gain) : 0, gain };
    },
  };
}

/** The numbering that the points favour most, and those that they do not reject. Of equals, the first. */
async function elect(
  votes: Vote[],
  [first, ...rivals]: Reading[],
  sourcesOf: (reading: Reading) => Uint32Array,
): Promise<{ winner: Reading; standing: Reading[] }> {
  if (votes.length === 0) return { winner: first, standing: [first, ...rivals] };
  const [own, standing] = [sourcesOf(first), [first]];
  let [winner, most] = [first, 0];
  for (const rival of rivals) {
    const sources = sourcesOf(rival);
    const cast = await Promise.all(votes.map((vote) => vote(own, sources)));
    const [lead, gain] = [m.sum(cast.map(({ vote }) => vote)), m.sum(cast.map((one) => one.gain))];
    if (lead >= 0) standing.push(rival);
    // Orders that are images of each other tie, up to noise.
    if (lead > 0 && gain > 1.05 * most) [winner, most] = [rival, gain];
  }
  return { winner, standing };
}

/** A reading that fits the samples clearly better than the trial's, and what shows it. */
export async function betterReading(
  trial: Trial,
): Promise<{ reading: Reading; evidence: string } | undefined> {
  const { space, model, layouts, reading, points } = trial;
  const [every, most] = [Math.max(1, points.length / POINTS), Math.max(12, NUMBERS / sampleWidth(space))];
  const witnesses: Witness[] = [];
  for (const [point, parameters] of m
    .range(Math.min(POINTS, points.length))
    .map((k) => points[Math.floor((k + 0.5) * every)])) {
    const spins = await trial.samplesOf(point, most);
    if (spins.length >= 4 * sampleWidth(space)) witnesses.push({ spins, parameters });
  }
  const sites = new Uint32Array(siteCount(space.lattice));
  for (const [site, place] of layouts.listing(reading).entries()) sites[place] = site;
  const sourcesOf = (other: Reading): Uint32Array => layouts.listing(other).map((place) => sites[place]);

  // Orders that only exchange or reverse axes of the cells are equally invariant.
  const groupingOf = ({ placed }: Reading): string =>
    placed.flatMap(({ axis, size }) => (isOfSites(axis) ? [axis === "sublattice" ? axis : size] : [])).join();
  const groupings = m.groupBy(layouts.reordered(reading), groupingOf);
  const [firsts, neighbourhood] = [groupings.map(([first]) => first), new Neighbourhood(space)];
  const invariances =
    firsts.length > 1 ? witnesses.map((witness) => byInvariance(trial, witness, neighbourhood)) : [];
  let grouped = await elect(invariances, firsts, sourcesOf);
  // Several can beat the first, so the winner meets the others.
  if (grouped.winner !== reading)
    grouped = await elect(
      invariances,
      [grouped.winner, ...grouped.standing.filter((other) => other !== grouped.winner && other !== reading)],
      sourcesOf,
    );

  const open = grouped.winner === reading ? grouped.standing : [grouped.winner];
  const imagesOf = (some: Reading[]): Reading[] => [
    ...m
      .transpose(
        some.flatMap((first) => groupings[firsts.indexOf(first)]).map((order) => layouts.mirrored(order)),
      )
      .flat(),
    ...layouts.relabelled(some[0]),
  ];
  const energies =
    model.exchange.length > 0 && space.vectors === 1
      ? witnesses.flatMap((witness) => byEnergy(trial, witness) ?? [])
      : [];
  let winner: Reading;
  if (energies.length > 0) ({ winner } = await elect(energies, imagesOf(open), sourcesOf));
  else {
    const votes = witnesses.map((witness) => byNeighbours(trial, witness, neighbourhood));
    // Without couplings, an order that a symmetry of the lattice makes of the assumed one can only tie with it.
    const among = (some: Reading[]): Reading[] =>
      imagesOf(some).filter(
        (image, k) => k === 0 || some[0] !== reading || !neighbourhood.isKeptBy(sourcesOf(image)),
      );
    ({ winner } = await elect(
      space.dimension === 1 ? votes.map(({ loops }) => loops) : [],
      among(open),
      sourcesOf,
    ));
    if (winner === open[0])
      ({ winner } = await elect(
        votes.map(({ bonds }) => bonds),
        among([winner]),
        sourcesOf,
      ));
  }
  if (winner === reading) return undefined;
  const evidence =
    grouped.winner !== reading
      ? "their correlations are more invariant under translations"
      : energies.length > 0
        ? "their energy under [model] is lower"
        : "the correlations of their neighbours suit the lattice better";
  return { reading: winner, evidence };
}
