/** The orders of one point: the representations whose correlations reach far, and which of them break something new. */
import type { Context } from "../core/context.ts";
import * as m from "../core/numbers.ts";
import { periodOf, translationsFor } from "../lattice/magnetic-cell.ts";
import type { Symmetries } from "../model/symmetry.ts";
import { algebraicExponent, type Reach } from "./correlation.ts";
import { KEPT, LOCKING_PERIOD, MOST, NEARLY_ALL, PART, SHORT, SPANNING } from "./criteria.ts";
import type { Family } from "./families.ts";
import { holdersOf, type Multiplet, statesOf } from "./multiplets.ts";
import { overlapsOf, type Part, spread, stiffnesses, weightOf } from "./residual.ts";
import { isPinned, isSame, opposite, type Wave, waveAt } from "./waves.ts";

/** What most samples surely have, and what they possibly have. */
export type Interval = [surely: number, possibly: number];

/** A representation of the model's group at one wave, with the reach of its correlations. */
export interface Order extends Pick<Family, "rank" | "form" | "units"> {
  /** Its family's number among those of the point's setting. */
  family: number;
  tensors: number[][];
  /** An orthonormal basis of its amplitudes at the first arm of the star. */
  patterns: number[][];
  wave: Wave;
  /** The stars that the samples chose, by their first arms, the most frequent first. */
  choices: number[][];
  reach: Reach;
  /** If it is the order of single layers: their normal in one sample, and that sample's wave vector. */
  layers?: { normal: number[]; q: number[] } & Pick<Multiplet, "isFavoured">;
  /** The share of the samples that have it. */
  share: number;
  /** η, where the correlations decay as r^(−η). */
  exponent?: number;
  /** Present if the correlations span the lattice. */
  state?: {
    /** Its mean square, relative to the most that its family can hold. */
    weight: number;
    /** Whether it breaks a symmetry that the stronger orders keep. */
    isIndependent: boolean;
    /** Whether it is one of the forms that a single order turns between. */
    isTurning?: boolean;
    /** Whether the lattice holds its wave vector in place. */
    isLocked: boolean;
    /** The pairs ±q in one sample. */
    arms: Interval;
    /** The spin directions that a dipolar order uses: 1 if it is collinear. */
    directions?: Interval;
  };
}

export interface Orders {
  orders: Order[];
  /** Whether most samples have an order that spans the lattice. */
  isOrdered: boolean;
  /**
   * For a commensurate dipolar state: the share of the group's discrete operations that it keeps, and of
   * those that leave the spins alone.
   */
  kept?: Interval[];
}

/** The samples whose states are looked at in detail. */
const STATES = 16;

export const spans = ({ reach }: { reach: Reach }): boolean => reach.value > SPANNING;

const intervalOf = (count: (level: "surely" | "possibly") => number[]): Interval => [
  m.quantile(count("surely"), 1 - MOST),
  m.quantile(count("possibly"), MOST),
];

/** How many of each sample's values count, relative to its first. */
const counted = (lists: number[][]): Interval =>
  intervalOf((level) => lists.map((values) => values.filter((x) => x >= PART[level] * values[0]).length));

function exponentOf({
  spectrum: { torus, power },
  candidate: { wave, peaks },
  reach,
}: Multiplet): number | undefined {
  const [q] = wave.star;
  if (q.length !== 2 || reach.value < SHORT || !isPinned(wave) || !torus.isOnGrid(q)) return undefined;
  const shortest = Math.min(...torus.steps.map((step) => torus.length(step)));
  const steps = torus.steps.filter((step) => torus.length(step) < 1.01 * shortest);
  const profile = [0, 1, 2].map((distance) =>
    m.mean(
      [...new Set(peaks)].flatMap((peak) =>
        [...steps, ...steps.map(opposite)].map(
          (step) => power.mean[torus.indexOf(torus.wave(peak).map((x, k) => x + distance * step[k]))],
        ),
      ),
    ),
  );
  return algebraicExponent(profile, periodOf(steps[0]));
}

function orderOf(multiplet: Multiplet, family: number): Order {
  const { spectrum, candidate, basis, reach, isFavoured } = multiplet;
  const holders = holdersOf(multiplet);
  const { action, torus, stackings } = spectrum;
  const { rank, form, units, tensors } = action.family;
  const holder = holders.indexOf(true);
  const chosen = m.groupBy(candidate.peaks, Number).map((same) => ({
    count: same.length,
    wave: isPinned(candidate.wave) ? candidate.wave : waveAt(action.elements, torus.wave(same[0])),
  }));
  const choices = m
    .groupBy(chosen, ({ wave }) => wave.star[0].map((x) => x.toFixed(7)).join())
    .map((same) => ({ q: same[0].wave.star[0], count: m.sum(same.map(({ count }) => count)) }))
    .filter(({ count }, _, all) => count >= PART.possibly * Math.max(...all.map((each) => each.count)))
    .toSorted((a, b) => b.count - a.count);
  return {
    rank,
    form,
    units,
    family,
    tensors: tensors.map((tensor) => Array.from(tensor)),
    patterns: action.expanded(basis).map((pattern) => Array.from(pattern)),
    wave: candidate.wave,
    choices: choices.map(({ q }) => q),
    reach,
    layers: stackings && {
      normal: stackings[holder].normal,
      q: torus.wave(candidate.peaks[holder]),
      isFavoured,
    },
    share: holders.filter(Boolean).length / holders.length,
    exponent: exponentOf(multiplet),
  };
}

/** A spanning order, with what each of a few samples has of it. */
export interface Spanning {
  order: Order;
  multiplet: Multiplet;
  parts: Part[];
}

/** Whether it spans the lattice only as a fluctuation of a stronger order. */
export const isSoftMode = ({ order: { state }, multiplet }: Spanning): boolean =>
  !(multiplet.isSteady || state!.isIndependent || state!.isTurning);

/** Whether the lattice fits the wave, so that its operations map the state onto its own wave vectors. */
function isCommensurate({ order: { wave, choices }, multiplet }: Spanning): boolean {
  const isShort =
    choices.length === 1 && isSame(choices[0], wave.star[0]) && periodOf(choices[0]) <= LOCKING_PERIOD;
  return (isPinned(wave) || isShort) && wave.star.every((q) => multiplet.spectrum.torus.fits(q));
}

/** The translations to try on a state, or none if it is not commensurate or its stacking is unknown. */
export function translationsOn(orders: Spanning[]): number[][] | undefined {
  const waves = orders.flatMap(({ order }) => order.wave.star);
  return orders.every((each) => isCommensurate(each) && !each.order.layers) && periodOf(waves.flat()) <= 6
    ? translationsFor(waves)
    : undefined;
}

/** Whether, in most samples, `next` changes under an operation that leaves the `stronger` orders as they are. */
function breaksMore(group: Symmetries, stronger: Spanning[], next: Spanning): boolean {
  const all = [...stronger, next];
  const isDipolar = all.every(({ order }) => order.rank === 1);
  // Two arms of a degenerate state make a product on bonds that looks like an order of its own.
  if (stronger[0].order.rank === 1 && next.order.form !== "traceless") return false;
  const translations = isDipolar ? translationsOn(all) : undefined;
  const verdicts = next.parts.map((_, s) => {
    const [before, after] = [stronger, all].map((orders) => orders.map(({ parts }) => parts[s]));
    const free = (parts: Part[], limit: number): number => stiffnesses(parts).filter((x) => x < limit).length;
    if (free(after, PART.surely) < free(before, PART.possibly)) return true;
    if (!isDipolar) return false;
    const [then, now] = [before, after].map((parts) =>
      overlapsOf(group, parts, translations).flatMap(({ turned }) => turned),
    );
    return then.some((overlap, k) => overlap > KEPT.surely && now[k] < KEPT.possibly);
  });
  return verdicts.filter(Boolean).length >= MOST * verdicts.length;
}

function keptBy(group: Symmetries, dipolar: Spanning[]): Interval[] | undefined {
  const translations = dipolar.length ? translationsOn(dipolar) : undefined;
  if (!translations) return undefined;
  const all = dipolar[0].parts.map((_, s) =>
    overlapsOf(
      group,
      dipolar.map(({ parts }) => parts[s]),
      translations,
    ),
  );
  const isPlain = group.combined.map(({ spin }) => m.isClose(spin, m.identity(3), 1e-9));
  return [
    all.map((overlaps) => overlaps.flatMap(({ turned }) => turned)),
    all.map((overlaps) => overlaps.filter(({ operation }) => isPlain[operation]).map(({ plain }) => plain)),
  ].map((lists) => {
    const shares = lists.map(
      (list) => list.filter((x) => x > (KEPT.surely + KEPT.possibly) / 2).length / list.length,
    );
    return [m.quantile(shares, 1 - NEARLY_ALL), m.quantile(shares, NEARLY_ALL)];
  });
}

/**
 * An anisotropy with N A < T lets an order turn, so that it shows at its wave in several multiplets, each of
 * which varies widely. The one with the most power per component is what a larger lattice would take, and comes first.
 */
function formsOf([strongest, ...others]: Spanning[]): Spanning[] {
  const { rank, form, wave } = strongest.order;
  const alike = others.filter(
    ({ order }) => order.rank === rank && order.form === form && isSame(order.wave.star[0], wave.star[0]),
  );
  const forms = [strongest, ...alike]
    .toSorted((a, b) => b.multiplet.power - a.multiplet.power)
    .filter(({ multiplet }, _, [top]) => multiplet.power >= PART.surely * top.multiplet.power);
  return form === "traceless" && forms.length > 1 && forms.some(({ multiplet }) => !multiplet.isSteady)
    ? forms
    : [];
}

/** `families` holds the multiplets of each family. Also returns the spanning orders, the primary one first. */
export async function ordersOf(
  context: Context,
  group: Symmetries,
  families: Multiplet[][],
): Promise<Orders & { spanning: Spanning[] }> {
  const all = families.flatMap((multiplets, family) =>
    multiplets
      .filter(({ reach }) => reach.value > SHORT / 2)
      .map((multiplet) => ({ multiplet, order: orderOf(multiplet, family) })),
  );
  const far = all.filter(({ order }) => spans(order));
  const held = far.map(({ multiplet }) => holdersOf(multiplet));
  const count = held[0]?.length ?? 0;
  const holders = m.range(count).filter((s) => held.some((own) => own[s]));
  const samples = holders.filter((_, k) => k % Math.ceil(holders.length / STATES) === 0);

  const found = await context.map(far, 1, async ({ order, multiplet }): Promise<Spanning> => {
    const { action, torus, stackings } = multiplet.spectrum;
    const parts = (await statesOf(context, multiplet, samples)).map((arms, k) => ({
      action,
      arms,
      normal: stackings?.[samples[k]].normal,
    }));
    const directions = order.rank === 1 ? counted(parts.map(spread)) : undefined;
    const weights = parts.map((part) => m.sum(part.arms.map(weightOf)));
    const arms = counted(parts.map((part) => part.arms.map(({ amplitude }) => m.norm(amplitude) ** 2)));
    order.state = {
      weight: m.mean(weights) / torus.cells / action.family.saturation,
      isIndependent: false,
      // A turn of the spins slides a single spiral along at no cost, so that does not lock.
      isLocked:
        isPinned(order.wave) ||
        (isCommensurate({ order, multiplet, parts }) && !(arms[1] === 1 && directions?.[0] === 2)),
      arms,
      directions,
    };
    return { order, multiplet, parts };
  });
  const isOnSite = ({ order }: Spanning): number => Number(order.form === "traceless");
  found.sort(
    (a, b) =>
      a.order.rank - b.order.rank ||
      isOnSite(b) - isOnSite(a) ||
      b.order.state!.weight - a.order.state!.weight,
  );
  const forms = found.length > 0 ? formsOf(found) : [];
  for (const { order } of forms) order.state!.isTurning = true;
  const spanning = [...new Set([...forms, ...found])];
  const independent: Spanning[] = [];
  for (const next of spanning)
    if (
      independent.length === 0 ||
      (next.multiplet.isSteady &&
        !forms.includes(next) &&
        breaksMore(group, [...new Set([...forms, ...independent])], next))
    ) {
      next.order.state!.isIndependent = true;
      independent.push(next);
    }
  // An order that breaks a symmetry of its own counts however weak it is. A soft mode does not, however strong.
  const isPartOfState = ({ order: { rank, share, state }, multiplet }: Spanning): boolean =>
    rank === 1 &&
    share >= MOST &&
    (state!.isIndependent ||
      (multiplet.isSteady && state!.weight > PART.possibly * spanning[0].order.state!.weight));
  return {
    orders: [
      ...spanning.map(({ order }) => order),
      ...all.map(({ order }) => order).filter((order) => !spans(order)),
    ],
    isOrdered: count > 0 && holders.length >= MOST * count,
    kept: forms.length > 0 ? undefined : keptBy(group, spanning.filter(isPartOfState)),
    spanning,
  };
}
