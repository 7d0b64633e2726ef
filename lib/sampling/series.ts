/** Statistics of time series from independent chains. Every error bar is the spread between chains. */
import { estimate, type Estimate, mean, range, variance } from "../core/numbers.ts";

/** Energy per site, |m|, and two invariants that are slow wherever an order forms. */
export const OBSERVABLES = 4;

/** The mean and the variance over time of one observable, for each chain. */
export interface Moments {
  means: number[];
  variances: number[];
  /** The measurements of each chain. */
  length: number;
}

/** The series of each chain, by temperature and observable. */
export function splitSeries(series: Float64Array, temperatures: number, length: number): Float64Array[][][] {
  const chains = series.length / (temperatures * OBSERVABLES * length);
  let start = 0;
  return range(temperatures).map(() =>
    range(OBSERVABLES).map(() => range(chains).map(() => series.subarray(start, (start += length)))),
  );
}

export function momentsOf(chains: Float64Array[]): Moments {
  return { means: chains.map(mean), variances: chains.map(variance), length: chains[0].length };
}

export const among = ({ means, variances, length }: Moments, chains: number[]): Moments => ({
  means: chains.map((chain) => means[chain]),
  variances: chains.map((chain) => variances[chain]),
  length,
});

/** The moments over several equally long stretches of the same chains. */
export function joined(stretches: Moments[]): Moments {
  const chains = range(stretches[0].means.length);
  const means = chains.map((chain) => stretches.map((stretch) => stretch.means[chain]));
  return {
    means: means.map(mean),
    variances: chains.map(
      (chain) => mean(stretches.map(({ variances }) => variances[chain])) + variance(means[chain]),
    ),
    length: stretches.length * stretches[0].length,
  };
}

/** Each chain's estimate of the variance, taken about the mean of all chains. */
export function fluctuation({ means, variances }: Moments): Estimate {
  const centre = mean(means);
  const unbiased = means.length / (means.length - 1);
  return estimate(variances.map((within, chain) => within + unbiased * (means[chain] - centre) ** 2));
}

/** Differences below this, in an observable of order one, are rounding. */
const ROUNDING = 2e-7;

/**
 * The share of the variance that lies between the chains' means. It is 2τ / length for chains that
 * mix with the autocorrelation time τ, and 1 for chains that are frozen.
 */
export function memory(moments: Moments): number {
  const between = estimate(moments.means).error ** 2 * moments.means.length;
  return between / (fluctuation(moments).mean + (ROUNDING * mean(moments.means)) ** 2 + Number.MIN_VALUE);
}

/** Whether the histograms of two chains overlap: their means lie within three widths of the wider one. */
export function isAlike(
  a: { mean: number; variance: number },
  b: { mean: number; variance: number },
): boolean {
  return (
    Math.abs(a.mean - b.mean) <=
    3 * Math.sqrt(Math.max(a.variance, b.variance)) + ROUNDING * (1 + Math.abs(a.mean))
  );
}

/** Whether `a` is lower than `b` by more than their error bars. */
export const isBelow = (a: Estimate, b: Estimate): boolean =>
  b.mean - a.mean > 3.5 * Math.hypot(a.error, b.error) + ROUNDING * Math.abs(b.mean);

/** Whether the two halves of the series differ by more than their error bars. */
export function drifts(chains: Float64Array[]): boolean {
  const half = chains[0].length / 2;
  const [early, late] = [0, half].map((start) =>
    estimate(chains.map((chain) => mean(chain.subarray(start, start + half)))),
  );
  return isBelow(early, late) || isBelow(late, early);
}
