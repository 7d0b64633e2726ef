/** The formulas of a phase's orders. Their coefficients come from the clearest point, and are tried at every other. */
import { overlaps, principal, vectorsOf } from "../core/algebra.ts";
import type { Context } from "../core/context.ts";
import * as m from "../core/numbers.ts";
import type { Jackknife } from "../formulas/fit.ts";
import { type Written, written } from "../formulas/subspace.ts";
import { type WaveFormula, notationOf, orderName } from "../formulas/write.ts";
import type { Site } from "../lattice/lattice.ts";
import { studyWave, toStudy } from "../lattice/primitive.ts";
import { LEVELS } from "../phases/compare.ts";
import type { Surveyed } from "../phases/discover.ts";
import { BRAGG, MACROSCOPIC, PART } from "../survey/criteria.ts";
import { carriedOf, eigenspaces, type Multiplet, statesOf } from "../survey/multiplets.ts";
import { isSoftMode, type Order, type Spanning, spans } from "../survey/orders.ts";
import { weightOf } from "../survey/residual.ts";
import { Spectrum } from "../survey/spectrum.ts";
import { isPinned, isSame, membersOf, waveAt } from "../survey/waves.ts";
import type { PhaseFinding, WaveVector } from "./finding.ts";

/** A phase, with the point that speaks for it. */
export interface Subject extends Surveyed {
  context: Context;
  points: number[];
  clearest: number;
}

/** The samples of each point that a formula is tried on. */
export const TRIALS = 16;

/** What a point has of an order of the clearest point. */
export function twinsAt(
  { comparison, traits, clearest }: Subject,
  order: Order,
  point: number,
  counts = LEVELS.unclear,
): Order[] {
  return comparison.counterparts(traits[clearest], order, traits[point], counts);
}

/** Those that are worth a line: what breaks a symmetry of its own, the strong waves of the spins, and the discrete orders. */
export function notable(subject: Subject, spanning: Spanning[]): Spanning[] {
  const { points, traits, clearest } = subject;
  const [{ order: primary }] = spanning;
  const isWorthIt = ({ rank, form, state }: Order): boolean =>
    state!.isIndependent ||
    (rank === 1
      ? state!.weight > PART.possibly * primary.state!.weight
      : form !== "traceless" || (primary.rank === 1 && traits[clearest].symmetry[0] === 0));
  // A state that is not coplanar has no one normal, so a wave of S₁×S₂ only repeats its moments.
  const isEcho = ({ form, wave }: Order): boolean =>
    form === "cross" && primary.state!.directions?.[0] === 3 && m.largest(wave.star[0]) > 0;
  const isCommon = (order: Order): boolean =>
    order === primary ||
    points.filter((point) => twinsAt(subject, order, point, spans).length > 0).length >= points.length / 2;
  const kept = spanning.filter(
    (each) => !isSoftMode(each) && isWorthIt(each.order) && !isEcho(each.order) && isCommon(each.order),
  );
  // One class of bonds, and one wave, show a secondary order well enough.
  return kept.filter(
    ({ order }, k) =>
      order.rank === 1 ||
      order.state!.isIndependent ||
      !kept.slice(0, k).some((other) => other.order.rank === order.rank && other.order.form === order.form),
  );
}

/** The multiplet as all samples give it, and without each fold. */
async function jackknife(context: Context, { spectrum, candidate, basis }: Multiplet): Promise<Jackknife> {
  const peaks = candidate.peaks.map((peak) => [spectrum.torus.wave(peak)]);
  const carried = await carriedOf(context, spectrum, candidate, peaks);
  const replicas = await context.map(spectrum.folds, context.threads, async (left) => {
    const others = m.range(peaks.length).filter((s) => !left.includes(s));
    const spaces = await eigenspaces(context, spectrum, candidate, carried, others);
    const vectors = spaces.flatMap((space) => space.basis);
    const within = (await overlaps(context, vectors, basis)).map(m.norm);
    return m
      .range(vectors.length)
      .toSorted((a, b) => within[b] - within[a])
      .slice(0, basis.length)
      .map((k) => vectors[k]);
  });
  return [basis, ...replicas];
}

/**
 * Where a symmetry leaves a direction free, it can turn along the phase. The formula then spans every
 * direction that it takes.
 */
async function widened(
  subject: Subject,
  { order, multiplet }: Spanning,
): Promise<Float64Array[] | undefined> {
  const { context, points } = subject;
  const { action } = multiplet.spectrum;
  const isAlike = ({ wave, tensors, units }: Order): boolean =>
    isSame(wave.star[0], order.wave.star[0]) &&
    JSON.stringify([tensors, units]) === JSON.stringify([order.tensors, order.units]);
  const others = points
    .map((point) =>
      twinsAt(subject, order, point, spans)
        .filter(isAlike)
        .flatMap(({ patterns }) => patterns.flatMap((pattern) => action.split(pattern))),
    )
    .filter(({ length }) => length > 0);
  const shares = others.map(
    (patterns) =>
      m.sum(patterns.flatMap((v) => multiplet.basis.map((u) => m.dot(u, v) ** 2))) /
      action.copies /
      multiplet.basis.length,
  );
  if (shares.every((share) => share > 1 / 2)) return undefined;
  const all = await principal(context, others.flat());
  return vectorsOf(all.filter(({ value }) => value > PART.possibly * all[0].value));
}

/** Two orders of one representation that are about equally strong mix freely, and only their sum has a formula. */
async function spansOf(subject: Subject, { multiplet }: Spanning, all: Spanning[]): Promise<Jackknife> {
  const [whole, ...replicas] = await jackknife(subject.context, multiplet);
  const strays = replicas.map(
    (basis) => 1 - m.sum(basis.flatMap((v) => whole.map((u) => m.dot(u, v) ** 2))) / whole.length,
  );
  const twins = all
    .map((each) => each.multiplet)
    .filter(({ candidate }) => candidate === multiplet.candidate);
  if (twins.length === 1 || m.sum(strays) < MACROSCOPIC ** 2) return [whole, ...replicas];
  return jackknife(subject.context, { ...multiplet, basis: twins.flatMap(({ basis }) => basis) });
}

async function formulaOf(
  subject: Subject,
  spanning: Spanning,
  all: Spanning[],
): Promise<Written & { sites: Site[] }> {
  const { context, surveyor } = subject;
  const { space, torus } = surveyor.settings;
  const { action } = spanning.multiplet.spectrum;
  const { form, units, vectors, scales, tensors } = action.family;
  const sites = m.groupBy(units.flat(), String).map(([site]) => site);
  const numbers = units.map((unit, u) =>
    unit.map(
      (site, k) => sites.findIndex((other) => `${other}` === `${site}`) * space.vectors + vectors[u][k],
    ),
  );
  const wide = await widened(subject, spanning);
  const bases = wide ? [wide] : await spansOf(subject, spanning, all);
  const coordinates = { form, axes: space.dimension, units: numbers, scales, tensors, isComplex: true };
  const found = await written(context, coordinates, bases.map((rows) => action.expanded(rows)) as Jackknife);
  return { ...found, sites: sites.map((site) => toStudy(torus.primitive, site)) };
}

/** The mean square of each formula, as printed, on the samples of a point. */
async function weightsAt(
  subject: Subject,
  point: number,
  formulas: (Spanning & Written)[],
): Promise<number[]> {
  const { context, surveyor } = subject;
  const { torus } = surveyor.settings;
  const kept = await surveyor.reserve.of(point, TRIALS);
  const spectra = new Map<string, Promise<Spectrum>>();
  return context.map(formulas, 1, async ({ order, multiplet, basis }) => {
    const { action } = multiplet.spectrum;
    const spectrum = await spectra.getOrInsertComputed(String(order.family), async () => {
      const whole = await Spectrum.of(context, surveyor.settings, action, kept);
      return (order.layers && (await whole.ofLayers(context, surveyor.settings))) ?? whole;
    });
    const [twin = order] = isPinned(order.wave) ? [] : twinsAt(subject, order, point);
    const wave = twin === order ? order.wave : waveAt(action.elements, twin.choices[0]);
    const copy = vectorsOf(
      await principal(
        context,
        basis.flatMap((vector) => action.split(vector)),
      ),
    );
    const printed = {
      spectrum,
      candidate: { wave, members: membersOf(torus, action.elements, wave), peaks: [] },
      basis: copy,
    };
    const states = await statesOf(context, printed, m.range(kept.count));
    return m.mean(states.map((arms) => m.sum(arms.map(weightOf)))) / torus.cells / action.family.saturation;
  });
}

function waveVectorOf(subject: Subject, { order, parts }: Spanning): WaveVector {
  const { torus } = subject.surveyor.settings;
  const inStudy = (q: number[]): number[] => studyWave(torus.primitive, q);
  const arms = parts.map((part) => part.arms.map(({ amplitude }) => m.norm(amplitude) ** 2));
  const drift = isPinned(order.wave)
    ? []
    : subject.points.map((point) => (twinsAt(subject, order, point)[0] ?? order).choices[0]);
  return {
    vector: inStudy(order.wave.star[0]),
    arms: m.quantile(
      arms.map((powers) => powers.filter((power) => power >= PART.surely * powers[0]).length),
      0.5,
    ),
    star: order.wave.star.map(inStudy),
    ...(drift.some((q) => !isSame(q, drift[0])) && { drift: drift.map(inStudy) }),
  };
}

/** `spanning` are the orders of the clearest point that are worth a line. */
export async function orderFindings(subject: Subject, spanning: Spanning[]): Promise<PhaseFinding[]> {
  const { context, points, traits, surveyor } = subject;
  const { space, torus } = surveyor.settings;
  const formulas = await context.map(spanning, 1, async (each) => ({
    ...each,
    ...(await formulaOf(subject, each, spanning)),
  }));
  const weights = await context.map(m.range(traits.length), context.threads, (point) =>
    weightsAt(subject, point, formulas),
  );
  const findings = formulas.flatMap((found, f): PhaseFinding[] => {
    const { order, multiplet, form, combinations, sites } = found;
    const { saturation } = multiplet.spectrum.action.family;
    const values = weights.map((each) => each[f]);
    const own = points.map((point) => values[point]);
    const noise = (multiplet.basis.length * multiplet.spectrum.action.copies) / 2 / torus.cells / saturation;
    if (f > 0 && own.some((weight) => weight < BRAGG * noise)) return [];
    const wave = waveVectorOf(subject, found);
    const isUniform =
      order.form === "traceless" &&
      space.vectors === 1 &&
      m.largest(order.wave.star[0]) === 0 &&
      combinations.every((terms) =>
        m
          .groupBy(terms, ({ axes, coefficient, phase }) => `${axes} ${coefficient} ${phase}`)
          .every(({ length }) => length === sites.length),
      );
    // Multipoles that differ from site to site only repeat what the moments say.
    if (
      !isUniform &&
      order.form === "traceless" &&
      order.rank > 1 &&
      !order.state!.isIndependent &&
      formulas[0].order.rank === 1
    )
      return [];
    const formula: WaveFormula = {
      kind: "order",
      rank: order.rank,
      form,
      spins: (isUniform ? 1 : sites.length) * space.vectors,
      combinations: isUniform
        ? combinations.map((terms) => terms.filter(({ spins }) => spins[0] === 0))
        : combinations,
      wave,
    };
    return [
      {
        ...formula,
        wave,
        name: orderName(formula, space),
        ...notationOf(formula, space),
        spontaneous: true,
        secondary: !order.state!.isIndependent,
        ...(formula.spins > space.vectors && { sites }),
        normalization:
          "the mean square, summed over the arms, relative to the most that these products can have",
        values,
        value: m.median(own),
      },
    ];
  });
  return m.groupBy(findings, ({ text, wave }) => `${text} ${wave!.vector}`).map(([finding]) => finding);
}
