/** Sorts plateaus into phases and crossovers, by how far each formula has developed on them. */
import { best, largest, median, pairsOf, range, sum } from "../core/numbers.ts";
import type { Parameters } from "../study/expression.ts";
import { gridLines } from "../study/grid.ts";
import { between, type Similarity } from "./similarity.ts";

/** How far a finding has developed at each point: 0 as for random spins, 1 in full. */
export interface Signal {
  isOrder: boolean;
  levels: number[];
  /** The plateau that it was found on. */
  origin: number[];
}

/** A would-be phase: its plateaus, the largest first, and the typical level of each signal. */
interface Regime {
  plateaus: number[][];
  profile: number[];
}

/** Levels this close are the same, and this far apart are different. */
const [SAME, DIFFERENT] = [0.2, 0.35];
/** Up to this share of the way to another phase, a point stays on its plateau by its levels alone. */
const STRICT = 0.12;
/** An order that has lost more than this share of its level is gone. */
const FADED = 0.7;

const distance = (a: Regime, b: Regime): number => largest(a.profile.map((level, f) => level - b.profile[f]));
const size = (regime: Regime): number => regime.plateaus.flat().length;

/** Whether every level of `middle` lies between those of the two ends. */
function liesBetween({ profile }: Regime, a: Regime, b: Regime): boolean {
  return profile.every(
    (level, f) =>
      level > Math.min(a.profile[f], b.profile[f]) - SAME &&
      level < Math.max(a.profile[f], b.profile[f]) + SAME,
  );
}

/** Whether `regime` is fully like `like` in a signal in which that differs from `unlike`. */
function shares({ profile }: Regime, like: Regime, unlike: Regime): boolean {
  return profile.some((level, f) => {
    const span = Math.abs(like.profile[f] - unlike.profile[f]);
    return span > 0.5 && Math.abs(level - like.profile[f]) < 0.2 * span;
  });
}

/** Leaves out the crossovers, and the slivers where probes place one transition differently. */
function withoutCrossovers(regimes: Regime[], points: Parameters[]): Regime[] {
  const lines = gridLines(points);
  const isThin = (regime: Regime): boolean => {
    const members = new Set(regime.plateaus.flat());
    const rim = lines.flatMap((line) =>
      line.points.filter((_, k) =>
        [k - 1, k + 1].some((next) => next in line.points && !members.has(line.points[next])),
      ),
    );
    return [...members].every((point) => rim.includes(point));
  };
  const kept = new Set(regimes);
  // The most half-hearted go first, so that a phase is never judged against a crossover.
  const vagueness = ({ profile }: Regime): number =>
    largest(profile.map((level) => Math.min(level, 1 - level)));
  for (const regime of regimes.toSorted((a, b) => vagueness(b) - vagueness(a))) {
    const others = [...kept].filter((other) => other !== regime);
    const isPassage = pairsOf(others.length).some(([i, j]) => {
      const [a, b] = [others[i], others[j]];
      if (!liesBetween(regime, a, b) || distance(a, b) < DIFFERENT) return false;
      return (
        !(shares(regime, a, b) && shares(regime, b, a)) ||
        (3 * size(regime) <= Math.min(size(a), size(b)) && isThin(regime))
      );
    });
    if (isPassage || others.some((other) => distance(regime, other) < DIFFERENT)) kept.delete(regime);
  }
  return [...kept];
}

/** Whether a point stays on the plateau of `regime` and has not moved towards `other`. */
function stays(
  point: number,
  regime: Regime,
  other: Regime,
  signals: Signal[],
  isSupported: boolean,
): boolean {
  const gap = (f: number): number => other.profile[f] - regime.profile[f];
  const different = range(signals.length).filter((f) => Math.abs(gap(f)) >= DIFFERENT);
  const own = different.filter((f) => [...regime.plateaus, ...other.plateaus].includes(signals[f].origin));
  const telling = own.length ? own : different;
  const ways = (list: number[]): number[] =>
    list.map((f) => (signals[f].levels[point] - regime.profile[f]) / gap(f));
  const constraints = ways(telling.filter((f) => !signals[f].isOrder));
  // A weak order, such as one that only the cold end of a liquid has, does not outvote a constraint.
  const orders = telling.filter(
    (f) => signals[f].isOrder && (constraints.length === 0 || Math.abs(gap(f)) >= 2 * DIFFERENT),
  );
  if (Math.max(...ways(orders), ...constraints) <= STRICT) return true;
  // With the graphs' support, an order of its own may have faded far, and the other's may have grown halfway.
  const [fading, growing] = [ways(orders.filter((f) => gap(f) < 0)), ways(orders.filter((f) => gap(f) > 0))];
  const keepsOrder = fading.length === 0 || Math.min(...fading) <= FADED;
  return (
    isSupported &&
    keepsOrder &&
    Math.max(...growing) <= 0.5 &&
    (constraints.length === 0 || median(constraints) <= SAME)
  );
}

/** The regime whose plateau the point is on, if there is exactly one. */
export function placeOf(
  point: number,
  regimes: Regime[],
  signals: Signal[],
  similarity: Similarity,
): Regime | undefined {
  const isAlike = regimes.map((regime) =>
    regime.plateaus.some((plateau) => between(similarity, [point], plateau) >= 0.5),
  );
  const fitting = regimes.filter((regime, r) =>
    regimes.every((other, o) => o === r || stays(point, regime, other, signals, isAlike[r] && !isAlike[o])),
  );
  return fitting.length === 1 ? fitting[0] : undefined;
}

/** The regimes that are phases, the most ordered first. `groups` are the plateaus, the largest first. */
export function regimesOf(groups: number[][], signals: Signal[], points: Parameters[]): Regime[] {
  const regimeOf = (list: number[][]): Regime => ({
    plateaus: list,
    profile: signals.map(({ levels }) => median(list.flat().map((point) => levels[point]))),
  });
  const candidates: Regime[] = [];
  for (const plateau of groups) {
    const regime = regimeOf([plateau]);
    const nearest = candidates.length ? best(candidates, (other) => -distance(regime, other)) : undefined;
    if (nearest && distance(regime, nearest) < SAME)
      Object.assign(nearest, regimeOf([...nearest.plateaus, plateau]));
    else candidates.push(regime);
  }
  return withoutCrossovers(candidates, points).toSorted((a, b) => sum(b.profile) - sum(a.profile));
}
