/** Divides a region where symmetry cannot. In both cases a Fiedler vector says which point goes to which side. */
import type { Context } from "../core/context.ts";
import { best } from "../core/numbers.ts";
import { rowsOf } from "../features/features.ts";
import { Coefficients } from "../formulas/coefficients.ts";
import { PRESENT } from "../formulas/expectations.ts";
import { type Evidence, type Finding, over } from "../formulas/finding.ts";
import { interpret } from "../formulas/interpret.ts";
import { partition } from "../graph/fiedler.ts";
import { train } from "../learning/machines.ts";
import { ALIKE, CONSTRAINT } from "../survey/criteria.ts";
import type { Similarity } from "./similarity.ts";

/** Neighbours hang together at least this much, even where every machine tells them apart. */
const LEAST_WEIGHT = 0.1;

/**
 * Cuts a region until no jump lies within a part. The graph joins neighbours by the machines' weights, and
 * the two sides of a jump repel. Where a line of jumps ends, the cut goes on along the weakest edges.
 */
export async function cutAtJumps(
  context: Context,
  region: number[],
  jumps: number[][],
  neighbours: Map<number, number[]>,
  similarities: Similarity[],
): Promise<number[][]> {
  const place = new Map(region.map((point, k) => [point, k]));
  const inner = jumps.filter((ends) => ends.every((point) => place.has(point)));
  if (inner.length === 0) return [region];
  const weightOf = (a: number, b: number): number => {
    if (inner.some((ends) => ends.includes(a) && ends.includes(b))) return -1;
    return Math.max(LEAST_WEIGHT, Math.min(1, ...similarities.map((similarity) => similarity.near(a, b))));
  };
  const links = region.flatMap((a) =>
    [...new Set([...neighbours.get(a)!, ...inner.filter((ends) => ends.includes(a)).flat()])]
      .filter((b) => b > a && place.has(b))
      .map((b) => ({ a, b, weight: weightOf(a, b) })),
  );
  const { fiedler } = await partition(context, region, links);
  // The level that parts the most jumps and, of those, lies nearest to zero.
  const isParted = (level: number, ends: number[]): boolean => {
    const [a, b] = ends.map((point) => fiedler[place.get(point)!] > level);
    return a !== b;
  };
  const level = best(
    [0, ...fiedler],
    (x) => inner.filter((ends) => isParted(x, ends)).length - Math.abs(x) / 2,
  );
  const sides = [true, false].map((side) => region.filter((_, k) => fiedler[k] > level === side));
  if (sides.some(({ length }) => length === 0)) return [region];
  return (
    await context.map(sides, 1, (side) => cutAtJumps(context, side, inner, neighbours, similarities))
  ).flat();
}

/** Samples of each side that a machine is trained on. */
const SAMPLES = 1500;

/** A probe that sees what the survey cannot, with its graph. */
export interface Witness {
  evidence: Evidence;
  similarity: Similarity;
}

/** Cuts a region where a probe's graph falls in two, and the machine of one part has a formula that fails on the other. */
export async function cutByGraphs(region: number[], witnesses: Witness[], nu: number): Promise<number[][]> {
  for (const { evidence, similarity } of region.length > 1 ? witnesses : []) {
    const { context, features } = evidence;
    const fiedler = await similarity.fiedlerOn(context, region);
    const middle = (Math.min(...fiedler) + Math.max(...fiedler)) / 2;
    const sides = [true, false].map((side) => region.filter((_, k) => fiedler[k] > middle === side));
    if (!(similarity.between(sides[0], sides[1]) < ALIKE)) continue;
    const classes = [...sides, [evidence.random]].map((points) => rowsOf(features, points, SAMPLES));
    const machines = await train(
      context,
      features,
      classes,
      [
        [0, 2],
        [1, 2],
      ],
      { nu, support: true },
    );
    const findings = await context.map(machines, 2, (machine, k) =>
      interpret(
        evidence,
        new Coefficients(context, features, machine),
        [sides[k], [evidence.random]].map((points) => ({ name: "", points })),
      ),
    );
    const isLackedBy = ({ kind, values }: Finding, others: number[]): boolean =>
      kind === "constraint"
        ? over(values, others) > CONSTRAINT.gone
        : features.probe.kernel === "linear" && over(values, others) < PRESENT / 2;
    const owners = [0, 1].filter((k) => findings[k].some((finding) => isLackedBy(finding, sides[1 - k])));
    // A lone point with nothing of its own is a boundary.
    const kept = sides.filter((side, k) => side.length > 1 || owners.includes(k));
    if (owners.length > 0)
      return (await context.map(kept, 1, (side) => cutByGraphs(side, witnesses, nu))).flat();
  }
  return [region];
}
