/**
 * Finds where a mean jumps between two points A and B. Along the straight path from β_A H_A to β_B H_B,
 * X = β_B H_B − β_A H_A obeys d⟨X⟩/ds = −Var X. So its change is the mean of its variance on the way.
 */
import type { Native } from "../core/addon.ts";
import type { Context } from "../core/context.ts";
import { keyOf, seedOf } from "../core/keys.ts";
import * as m from "../core/numbers.ts";
import { siteCount } from "../lattice/lattice.ts";
import { modelOf } from "../model/model.ts";
import type { Study } from "../study/schema.ts";
import { sampleWidth } from "../study/space.ts";
import { JUMP, MACROSCOPIC, PEAK, SIGNIFICANT, TWO_PEAKS } from "../survey/criteria.ts";
import { reserveSize } from "../survey/reserve.ts";
import type { Surveyor } from "../survey/survey.ts";

/** X on the samples of A, of B, of random spins, and of the points between. */
export interface Contrast {
  ends: [m.Vector, m.Vector];
  random: m.Vector;
  middles: m.Vector[];
  sites: number;
}

/**
 * - `jump`: the variance on the way must be far above that at both ends, and above any that independent spins have.
 * - `steep`: only the first, so a crossover of nearly free spins could do the same.
 */
export type Step = "jump" | "steep" | undefined;

/** Whether ⟨X⟩ changes by a macroscopic amount, and `factor` times more than its variance at the ends allows. */
function exceeds({ ends, random, sites }: Contrast, factor: number): boolean {
  const [change, widest] = [Math.abs(m.mean(ends[0]) - m.mean(ends[1])), Math.max(...ends.map(m.variance))];
  // Over a tiny step the variance falls faster than the noise of the means, so the two sides must also lie apart.
  return (
    change >
    Math.max(
      factor * widest,
      SIGNIFICANT * Math.sqrt(widest),
      MACROSCOPIC * Math.sqrt(sites * m.variance(random)),
    )
  );
}

export function stepOf(contrast: Contrast): Step {
  if (!exceeds(contrast, JUMP)) return undefined;
  const { ends, random, middles } = contrast;
  const [from, to] = ends.map(m.mean);
  const change = Math.abs(from - to);
  // A point between must hold both sides, or else they show a smooth way across.
  const holdsBoth = (middle: m.Vector): boolean => {
    const centre = m.mean(middle);
    const fourth = m.mean(Array.from(middle, (x) => (x - centre) ** 4));
    // Where one side is rare, it must still be more frequent than the half of the way that lies between the two.
    const ways = Array.from(middle, (x) => (x - from) / (to - from));
    const [first, last] = [ways.filter((way) => way < 1 / 4), ways.filter((way) => way > 3 / 4)];
    const isParted = Math.min(first.length, last.length) > ways.length - first.length - last.length;
    return isParted || (fourth < TWO_PEAKS * m.variance(middle) ** 2 && m.variance(middle) > change);
  };
  if (middles.length > 0 && !middles.some(holdsBoth)) return undefined;
  return change > m.variance(random) ? "jump" : "steep";
}

/** The systems that are held at once have about this many sites. */
const HELD_SITES = 2 ** 21;

export interface Course {
  path: number[];
  step: Step;
  /** Whether the variance on the way must be well above that at both ends. A shorter step would show if that is a jump. */
  hidesPeak: boolean;
  /** For each point of the path, how far ⟨X⟩ has come: from 0 at the first to 1 at the last. */
  ways: number[];
}

/** The step along each path, which is some points in a row. Needs the couplings and T. */
export async function stepsAlong(
  context: Context,
  surveyor: Surveyor,
  model: Study["model"],
  paths: number[][],
): Promise<Course[]> {
  const { points, reserve, settings } = surveyor;
  const { space } = settings;
  if (settings.isAssumed || model.gauge || !points.every(({ T }) => T > 0))
    return paths.map((path) => ({ path, step: undefined, hidesPeak: false, ways: [] }));
  const [sites, hamiltonians] = [siteCount(space.lattice), points.map(modelOf(space, model))];
  const keys = hamiltonians.map(({ couplings }) => keyOf(couplings));
  const systems = new Map<string, Native.System>();
  const random = new Float32Array(reserveSize(space) * sampleWidth(space));
  await context.workers.randomize(
    { count: sites, components: space.dimension, proper: false },
    seedOf("jumps"),
    random,
  );

  // The samples of each point, and then random spins, under the Hamiltonians of some others.
  const wanted = [...points, {}].map(() => new Map<string, number>());
  for (const path of paths)
    for (const point of [...path, points.length])
      for (const end of [path[0], path.at(-1)!]) wanted[point].set(keys[end], end);
  const energies = await context.map(wanted, context.threads + 1, async (others, point) => {
    if (others.size === 0) return {};
    return context.remember("energies", keyOf(reserve.keys[point] ?? space, [...others.keys()]), async () => {
      const spins = point < points.length ? (await reserve.of(point)).spins : random;
      const found = await context.map([...others], 2, async ([key, other]) => {
        if (systems.size * sites > HELD_SITES) systems.clear();
        const { energetics, scale } = hamiltonians[other];
        const perSite = await context.workers.energies(systems.getOrInsertComputed(key, energetics), spins);
        return [key, Array.from(perSite, (x) => x * scale * sites)] as const;
      });
      return Object.fromEntries(found);
    });
  });

  return paths.map((path) => {
    const [a, b] = [path[0], path.at(-1)!];
    const X = (point: number): number[] =>
      energies[point][keys[b]].map(
        (energy, s) => energy / points[b].T - energies[point][keys[a]][s] / points[a].T,
      );
    const contrast: Contrast = {
      ends: [X(a), X(b)],
      random: X(points.length),
      middles: path.slice(1, -1).map(X),
      sites,
    };
    const [from, to] = contrast.ends.map(m.mean);
    return {
      step: stepOf(contrast),
      path,
      hidesPeak: exceeds(contrast, PEAK),
      ways: [0, ...contrast.middles.map((middle) => (m.mean(middle) - from) / (to - from)), 1],
    };
  });
}
