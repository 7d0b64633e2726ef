/**
 * The peak of Var X / N along a row, which for temperatures is the specific heat. Where two phases coexist,
 * X is a mixture of two values NΔ apart, so the peak grows as N Δ² / 4 and lies 1/N from the transition.
 */
import * as m from "../core/numbers.ts";
import { JUMP, PEAK, SIGNIFICANT } from "../survey/criteria.ts";
import { type Average, columnsOf, type Histogram } from "./histogram.ts";
import { joinedReadings } from "./readings.ts";
import { derived, estimateOf, type Replicas } from "../core/replicas.ts";
import type { Track } from "./track.ts";

/** Runs overlap up to this contrast, which is two standard deviations. */
const OVERLAP = 4;
/** Var X is level between two runs if it varies by less than this factor. */
const LEVEL = 1.3;
/** The most runs that the search adds on one lattice. Each halves a step. */
const MOST_RUNS = 16;

export interface Peak {
  x: m.Estimate;
  /** Var X / N, and the distance in x over which the weights change by e. */
  height: Replicas;
  width: number;
  /** The change of βH with X, by regression. */
  entropy: number;
  /** For each order, the change of m² over a standard deviation of X, relative to its mean. */
  ties: number[];
  /** The distribution of X / N, and how far its logarithm dips below the line between two peaks. */
  histogram: { value: number; density: number }[];
  depth: Replicas;
  /** Whether the chains stayed in the phase that cooling gave them, so that x may be off by the hysteresis. */
  isHysteretic: boolean;
}

const tallest = ({ runs }: Track): Histogram => m.best(runs, ({ variance }) => variance);

/** The next place to sample: within a step that may hide the peak, or further out if the peak is at the end. */
function nextPlace(track: Track, limits: number[]): number | undefined {
  const [top, steps] = [tallest(track), track.steps];
  const open = steps.filter(({ ends, contrast, variance }) => {
    const all = [variance, ...ends.map((end) => end.variance)];
    return (
      (variance > top.variance || ends.includes(top)) &&
      contrast > OVERLAP &&
      Math.max(...all) > LEVEL * Math.min(...all)
    );
  });
  if (open.length > 0) return m.mean(m.best(open, ({ variance }) => variance).ends.map(({ x }) => x));
  const inner = steps.filter(({ ends }) => ends.includes(top));
  if (inner.length > 1 || steps.some(({ variance }) => variance > LEVEL * top.variance)) return undefined;
  const outwards = top.x - inner[0].ends.find((end) => end !== top)!.x;
  const x = Math.max(limits[0], Math.min(limits[1], top.x + 2 * outwards));
  return (x - top.x) * outwards > 0 ? x : undefined;
}

/** Samples from the `seeds` on, until the peak is resolved. Two phases that never mix are pooled in equal shares. */
export async function climb(track: Track, seeds: number[], limits: number[]): Promise<number> {
  await Promise.all([...new Set(seeds)].map((x) => track.sample(x)));
  for (let added = 0; added < MOST_RUNS; added++) {
    const x = nextPlace(track, limits);
    if (x === undefined || !track.canSample) break;
    await track.sample(x);
  }
  const { ends, contrast, variance } = m.best(track.steps, (step) => step.variance);
  // A mixture of the two would have the variance ΔX² / 4.
  const mixed = (contrast / (ends[1].x - ends[0].x)) ** 2 / 4;
  // Files cannot be looked between, and a continuous transition may hide there too.
  if (Math.min(variance, mixed / OVERLAP) < (track.canSample ? PEAK : JUMP) * tallest(track).variance)
    return 0;
  track.add(m.mean(ends.map(({ x }) => x)), {
    ...joinedReadings(ends.map((end) => track.readings.get(end)!)),
    isStuck: false,
  });
  return (ends[1].x - ends[0].x) / 2;
}

/** The distribution is smoothed over this share of its standard deviation, and drawn at so many places. */
const [SMOOTHING, PLACES] = [0.12, 49];
/** Its logarithm is too noisy in tails that hold less than this share. */
const TAIL = 0.04;

/** The deepest dip of ln p below a chord. Unlike a dip between two peaks, it does not change with x. */
function depthOf(densities: Replicas[]): Replicas {
  const total = m.sum(densities.map(([p]) => p));
  let below = 0;
  const logs = densities
    .filter(([p]) => (below += p) > TAIL * total && below - p < (1 - TAIL) * total)
    .map((replicas) => replicas.map((p) => Math.log(p + 1e-6 * total)));
  const dips = m
    .pairsOf(logs.length)
    .flatMap(([a, b]) =>
      m
        .range(b - a)
        .map((k) =>
          derived(
            (left, own, right) => left + ((right - left) * k) / (b - a) - own,
            logs[a],
            logs[a + k],
            logs[b],
          ),
        ),
    );
  return dips.length > 0 ? m.best(dips, ([dip]) => dip) : densities[0].map(() => 0);
}

/** `gap` is how far the peak may lie from where the runs put it. */
export function peakOf(track: Track, orders: number, gap: number): Peak {
  const [top, { sites }, couplings] = [tallest(track), track.lattice, track.couplings!];
  // A run in one phase knows nothing of the other, however near it is.
  const runs = track.runs.filter(({ variance }) => variance >= top.variance / 2);
  const at = (x: number): { average: Average; X(energies: number[]): number; variance: Replicas } => {
    const [average, slope] = [track.averagesAt(x, runs)!, couplings.slopeAt(x)];
    const X = (energies: number[]): number => m.dot(slope, energies) - m.dot(slope, top.energies);
    return {
      average,
      X,
      variance: derived(
        (a, b) => b - a ** 2,
        average(0, X),
        average(0, (own) => X(own) ** 2),
      ),
    };
  };
  const width = 1 / Math.sqrt(top.variance + 1 / sites);
  const places = m
    .range(61)
    .map((k) => top.x + (width * (k - 30)) / 20)
    .filter(
      (x) => x === top.x || (x > track.runs[0].x && x < track.runs.at(-1)!.x && track.averagesAt(x, runs)),
    );
  const heights = places.map((x) => at(x).variance);
  // Far from a run a few samples decide the variance, so it counts only as far as it is sure.
  const sure = heights.map((own) => own.map((height) => height - SIGNIFICANT * estimateOf(own).error));
  const summit = estimateOf(sure[0].map((_, r) => places[m.best([...places.keys()], (k) => sure[k][r])]));

  const { average, X, variance } = at(summit.mean);
  const [[mean], spread, weights] = [
    average(0, X),
    Math.sqrt(Math.max(0, variance[0])) + 1e-12,
    couplings.at(summit.mean),
  ];
  const change = (column: number, of: (energies: number[]) => number = () => 1): number =>
    average(column, (own) => (of(own) * (X(own) - mean)) / spread)[0];
  const smoothing = Math.max(SMOOTHING * spread, top.grain);
  const values = m.range(PLACES).map((k) => mean + 6 * spread * (k / (PLACES - 1) - 1 / 2));
  const densities = values.map((value) =>
    average(
      0,
      (own) => Math.exp(-(((X(own) - value) / smoothing) ** 2) / 2) / (smoothing * Math.sqrt(2 * Math.PI)),
    ),
  );
  const offset = m.dot(couplings.slopeAt(summit.mean), top.energies);
  const isSampled = (value: number): boolean =>
    [1, -1].every((side) => average(0, (own) => Number(side * (X(own) - value) >= 0))[0] > 0);
  return {
    // With the variance ΔX² / 4, an error of ln Z moves the peak by that over ΔX.
    x: {
      mean: summit.mean,
      error: m.norm([summit.error, width / 20, gap / 2, ((top.weighing ?? 0) * width) / 2]),
    },
    height: variance.map((own) => Math.max(own, 1e-12) / sites),
    width,
    entropy: change(0, (own) => m.dot(weights, own) - m.dot(weights, top.energies)) / spread,
    ties: m.range(orders).map((order) => change(columnsOf(order)[0]) / average(columnsOf(order)[0])[0]),
    // The smoothing reaches past the samples, where there may be no state at all.
    histogram: values.flatMap((value, k) =>
      isSampled(value) ? [{ value: (value + offset) / sites, density: densities[k][0] * sites }] : [],
    ),
    depth: depthOf(densities),
    isHysteretic: top.isStuck === true && top.weighing === undefined,
  };
}
