/** Every line that a decision on phases draws, with its reason. docs/method.md states the rule as a whole. */
import { quantile, type Vector } from "../core/numbers.ts";

/**
 * Correlations span the lattice above this ξ/L. At a critical point ξ/L is a universal number, from 0.56
 * (Heisenberg spins in three dimensions) to 0.91 (Ising spins in two), and 0.75 at a BKT transition. The
 * slowest decay without order, r^(−1/2), gives 0.53.
 */
export const SPANNING = 0.6;

/** At a critical point, the relative variance of a squared amplitude is at most this share of a Gaussian's. That is its value in mean-field theory. */
export const BROAD = 0.6;

/** Below this ξ/L, correlations are short-ranged at any size. Between this and `SPANNING`, a point is near critical. */
export const SHORT = 0.4;

/** A Bragg peak grows with the lattice. One below this multiple of random spins' S(q) is none, however sharp. */
export const BRAGG = 3;

/** A difference counts from this many standard errors. */
export const SIGNIFICANT = 2;

/**
 * What this share of a point's samples has, the point has. The rest allows for critical fluctuations
 * and stuck chains; with less, the point is a mixture.
 */
export const MOST = 0.75;

/** States of different symmetry can be degenerate. The symmetry counts as the point's if this share of its samples agree. */
export const NEARLY_ALL = 0.9;

/** A sample lacks an order if it has less than this share of the mean. At ξ/L = 0.6, one in ten does. */
export const LACKING = 0.1;

/**
 * A part of an ordered state, such as an arm or a second spin direction, surely counts above the first share
 * of the largest part. Below the second it is noise, which is up to 1/15 of the peak at ξ/L = 0.6.
 */
export const PART = { surely: 1 / 3, possibly: 1 / 10 };

/**
 * The quartiles of a squared amplitude lie within a factor of 3 if it is ordered, and not if it is Gaussian with up to
 * three components. An order's variance falls as (L/ξ)², so the factor falls to 2, which few chains do not meet by chance.
 */
export const isSteady = (squares: Vector, length = SPANNING): boolean =>
  (2 + Math.min(1, SPANNING / length) ** 2) * quantile(squares, 1 - MOST) > quantile(squares, MOST);

/**
 * A state that overlaps its image by the first surely has that symmetry, and below the second it has not.
 * The gentlest way to break a symmetry of a crystal, a turn by 60°, leaves 1/2.
 */
export const KEPT = { surely: 0.9, possibly: 0.6 };

/** Equivalent representations overlap, and others are orthogonal. Any line between 0 and 1 would do. */
export const SAME_REPRESENTATION = 0.25;

/** Terms of up to fourth order in the amplitude, which are as large as those that bound it, can lock a wave. */
export const LOCKING_PERIOD = 4;

/**
 * A constraint holds where its mean square is below the first share of that of independent spins, and is
 * gone above the second. Constraints set in by a crossover, so these are conventions. On the kagome
 * lattice the first is at T = 0.4, where Greitemann, Liu and Pollet end the liquid.
 */
export const CONSTRAINT = { holds: 0.3, gone: 0.6 };

/** A component with less than this share of a free spin's variance is frozen, and no constraint binds it. */
export const FROZEN = 0.03;

/**
 * A mean jumps if it changes this many times more than the susceptibilities on both sides allow.
 * A response that rises or falls steadily from one point to the next gives at most 1.
 */
export const JUMP = 10;

/** Above this, a peak of the susceptibility surely lies between the two points, and `refine.levels` looks there. */
export const PEAK = 2;

/** A smaller change of a mean than this, per site and relative to one random spin's spread, is a rare event. */
export const MACROSCOPIC = 0.05;

/** ⟨x⁴⟩/⟨x²⟩² is 3 for one phase, and 1 for equal shares of two. */
export const TWO_PEAKS = 2;

/** Two sets of points are alike to a probe above this edge weight, which is halfway from 0 to 1. */
export const ALIKE = 0.5;
