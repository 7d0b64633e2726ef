import { stack } from "../core/algebra.ts";
import type { Context } from "../core/context.ts";
import { joined, median, range } from "../core/numbers.ts";
import { Basis } from "../features/basis.ts";
import type { Features } from "../features/features.ts";
import { FOLDS } from "../survey/reserve.ts";
import type { Space } from "../study/space.ts";
import { type Channel, covariantChannels, plainChannel } from "./channels.ts";
import type { Wave } from "./wave.ts";
import type { Formula } from "./write.ts";

/** An order parameter or a local constraint, derived from one machine and checked on samples. */
export interface Finding extends Formula {
  /** The phase that has it. */
  phase: string;
  /** Such as "quadrupolar order". */
  name: string;
  text: string;
  latex: string;
  /** The share of ‖C‖² that it accounts for. */
  explained: number;
  /**
   * At each point: an order's mean square, scaled to be at most 1; or the mean square of a
   * constraint's left side, relative to random spins.
   */
  values: number[];
  /** The median of `values` over the phase. */
  value: number;
  /** The same quantity for random spins. */
  random: number;
  wave?: Wave;
}

/** A finding, before it has been given a phase. */
export type Candidate = Omit<Finding, "phase" | "value">;

/** How vectors in one feature space are written. */
export interface Language {
  basis: Basis;
  /** The plain one last. */
  channels(): Promise<Channel[]>;
}

function languageOf(context: Context, space: Space, shape: ConstructorParameters<typeof Basis>[1]): Language {
  const basis = new Basis(space, shape);
  const build = async (): Promise<Channel[]> => [
    ...(shape.distinct ? [] : await covariantChannels(context, basis)),
    plainChannel(basis),
  ];
  let built: Promise<Channel[]> | undefined;
  return { basis, channels: () => (built ??= build()) };
}

/** How one direction of feature space behaves at one point. */
export interface Statistics {
  mean: number;
  variance: number;
}

/** One probe's samples, as the evidence for findings. The last point is the random class. */
export class Evidence {
  #constants?: Promise<Float64Array>;
  readonly context: Context;
  readonly features: Features;
  /** `aligned` says at which points all samples point the same way, although the group would turn them. */
  readonly source: { space: Space; aligned?: boolean[] };
  readonly random: number;
  readonly #languages = new Map<number, Language>();

  constructor(context: Context, features: Features, source: Evidence["source"]) {
    [this.context, this.features, this.source] = [context, features, source];
    this.random = features.rows.length - 1;
  }

  /** The language of the probe's cluster at a rank, by default its own. */
  language(rank = this.features.probe.rank): Language {
    return this.#languages.getOrInsertComputed(rank, () =>
      languageOf(this.context, this.source.space, { ...this.features.probe, rank }),
    );
  }

  /** The mean features of random spins, which are the constants that |S| = 1 leaves in φ. */
  constants(): Promise<Float64Array> {
    return (this.#constants ??= this.meanFeatures(this.features.rows[this.random].subarray(0, 4096)));
  }

  meanFeatures(rows: Uint32Array): Promise<Float64Array> {
    return this.context.workers.combine(
      this.features,
      rows,
      new Float64Array(rows.length).fill(1 / rows.length),
    );
  }

  /** The rows of some points in independent sets, a few thousand in all. */
  folds(points: number[]): Uint32Array[] {
    const share = FOLDS * Math.ceil(8192 / FOLDS / points.length);
    const folds = range(FOLDS).map((): number[] => []);
    for (const point of points)
      this.features.rows[point].subarray(0, share).forEach((row, sample) => folds[sample % FOLDS].push(row));
    return folds.filter(({ length }) => length > 0).map((fold) => Uint32Array.from(fold));
  }

  /** The variance of a typical feature of random spins. */
  noise(): number {
    const { values, dimension, rows } = this.features;
    const [first, count] = [
      rows[this.random][0] * dimension,
      Math.min(16, rows[this.random].length - 1) * dimension,
    ];
    let total = 0;
    for (let k = first; k < first + count; k++) total += (values[k + dimension] - values[k]) ** 2;
    return total / (2 * count);
  }

  /** For each vector v and each of the points, the statistics of v·φ over up to `most` samples. */
  async statistics(vectors: Float64Array[], points: number[], most: number): Promise<Statistics[][]> {
    const lists = points.map((point) =>
      this.features.rows[point].subarray(0, point === this.random ? Math.max(most, 2048) : most),
    );
    const lengths = Uint32Array.from(lists, ({ length }) => length);
    const all = await this.context.workers.statistics(this.features, joined(lists), lengths, stack(vectors));
    return vectors.map((_, k) =>
      points.map((_point, list) => {
        const place = 2 * (list * vectors.length + k);
        return { mean: all[place], variance: all[place + 1] };
      }),
    );
  }

  /** At every point and last for random spins, the sum over the vectors of some statistic. */
  async curve(
    vectors: Float64Array[],
    statistic: (here: Statistics, random: Statistics) => number,
  ): Promise<number[]> {
    const points = range(this.random + 1);
    const all = await this.statistics(vectors, points, 512);
    return points.map((point) =>
      all.reduce((total, each) => total + statistic(each[point], each[this.random]), 0),
    );
  }
}

/** The mean square distance from the mean of random spins. */
export const power = (here: Statistics, random: Statistics): number =>
  here.variance + (here.mean - random.mean) ** 2;

export const over = (values: number[], points: number[]): number =>
  median(points.map((point) => values[point]));

/** One class of a pair, against the other. `sign` is that of its multipliers. */
export interface Side {
  own: number[];
  other: number[];
  sign: number;
}
