import {
  type Eigenpair,
  eigenpairs,
  mix,
  overlaps,
  principal,
  stack,
  unstack,
  vectorsOf,
} from "../core/algebra.ts";
import { estimate, mean, median, range } from "../core/numbers.ts";
import { CONSTRAINT } from "../survey/criteria.ts";
import type { Coefficients } from "./coefficients.ts";
import { shareWithConstant } from "./constraints.ts";
import { combinationsOf, multipletsOf, replicasOf } from "./decompose.ts";
import { type Candidate, type Evidence, over, type Side } from "./finding.ts";
import { snap } from "./notation.ts";
import type { Direction } from "./orders.ts";
import { leavingOut, type Replicas } from "./refine.ts";
import { type Formula, notationOf } from "./write.ts";

/** A quadratic form is pinned where its variance is below this share of that for random spins. */
const PINNED = 0.05;

/** With more features than this, the samples' covariance is not formed. */
const DENSE = 512;

/** The part of the machine's directions that does not fluctuate among the samples. */
async function quietParts(
  evidence: Evidence,
  points: number[],
  directions: Float64Array[],
): Promise<Replicas<Eigenpair[]>> {
  const { context, features } = evidence;
  const [folds, d] = [evidence.folds(points), features.dimension];
  const sums = await context.map(folds, 2, async (rows) => {
    const ones = new Float64Array(rows.length).fill(1);
    return Float64Array.from([
      ...(await context.workers.moment(features, rows, ones)),
      ...(await context.workers.combine(features, rows, ones)),
    ]);
  });
  const replicas = await context.map(
    leavingOut(
      sums,
      folds.map(({ length }) => length),
    ),
    2,
    async (moments) => {
      const centre = moments.subarray(d * d);
      const covariance = unstack(moments.subarray(0, d * d), d).map((row, a) =>
        row.map((x, b) => x - centre[a] * centre[b]),
      );
      const quiet = vectorsOf(
        (await eigenpairs(context, covariance)).filter(({ value }) => value < PINNED * evidence.noise()),
      );
      const parts = quiet.length ? await mix(context, await overlaps(context, directions, quiet), quiet) : [];
      return (await principal(context, parts)).map(({ vector }) => ({ value: 1, vector }));
    },
  );
  return replicas as Replicas<Eigenpair[]>;
}

/** Constraints that are no sum of squares, such as S₁·S₂ = 0 or S₁S₂S₃S₄ = 1: eigenvectors of C that do not fluctuate. */
export async function findQuadraticConstraints(
  evidence: Evidence,
  C: Coefficients,
  directions: Direction[],
  side: Side,
): Promise<Candidate[]> {
  const { context, features, source } = evidence;
  const spread = (points: Direction["own"]): number => median(points.map(({ variance }) => variance));
  const pinned = directions.filter(
    ({ value, own, other, random }) =>
      Math.abs(value) > 0.1 * Math.abs(directions[0].value) &&
      spread(own) < PINNED * random.variance &&
      spread(other) > CONSTRAINT.holds * random.variance &&
      random.variance > 1e-12,
  );
  if (pinned.length === 0 || features.dimension > DENSE) return [];
  const refined = await quietParts(evidence, side.own, vectorsOf(pinned));
  if (refined.some(({ length }) => length < pinned.length)) return [];
  const candidates: Candidate[] = [];
  for (const multiplet of await multipletsOf(context, refined[0], await evidence.language().channels())) {
    const equations = combinationsOf(multiplet.channel, await replicasOf(context, multiplet, refined));
    // A tensor that is the same in every sample only averages to that. A scalar can be fixed on each cluster.
    if (
      multiplet.channel.multiplicity > 1 ||
      (source.space.dimension > 1 && multiplet.channel.form !== "dot")
    )
      continue;
    const vectors = equations.flatMap((equation) => equation.vectors);
    const variances = await evidence.curve(vectors, ({ variance }) => variance);
    const values = variances.slice(0, -1).map((variance) => variance / variances.at(-1)!);
    if (over(values, side.own) > PINNED) continue;
    const levels = await context.map(evidence.folds(side.own), 2, async (rows) =>
      unstack(await context.workers.project(features, rows, stack(vectors)), vectors.length),
    );
    const equals = range(vectors.length).map((k) => {
      const level = estimate(levels.map((fold) => mean(fold.map((sample) => sample[k]))));
      return snap(level.mean, level.error + 1e-4);
    });
    const { rank, spins } = features.probe;
    const combinations = equations.map(({ terms }) => terms);
    const formula: Formula = {
      kind: "constraint",
      rank,
      spins,
      form: multiplet.channel.form,
      combinations,
      equals,
    };
    candidates.push({
      ...formula,
      name: "local constraint",
      ...notationOf(formula, source.space),
      explained: await shareWithConstant(evidence, C, vectors),
      values,
      random: 1,
    });
  }
  return candidates;
}
