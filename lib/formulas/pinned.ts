import type { Eigenpair } from "../core/algebra.ts";
import { mean, median } from "../core/numbers.ts";
import type { Coefficients } from "./coefficients.ts";
import { HOLDS, shareWithConstant } from "./constraints.ts";
import { combinationsOf, multipletsOf } from "./decompose.ts";
import { type Candidate, type Evidence, over, type Side } from "./finding.ts";
import { listed, math, numeral, snap } from "./notation.ts";
import type { Direction } from "./orders.ts";

/** A quadratic form is pinned where its variance is below this share of that for random spins. */
const PINNED = 0.05;

/** Constraints that are no sum of squares, such as S₁·S₂ = 0: eigenvectors of C that do not fluctuate. */
export async function findQuadraticConstraints(
  evidence: Evidence,
  C: Coefficients,
  spectrum: Eigenpair[],
  directions: Direction[],
  side: Side,
): Promise<Candidate[]> {
  const { channels, writer } = evidence.language();
  const spread = (points: Direction["own"]): number => median(points.map(({ variance }) => variance));
  const pinned = directions
    .filter(
      ({ value, own, other, random }) =>
        Math.abs(value) > 0.1 * Math.abs(directions[0].value) &&
        spread(own) < PINNED * random.variance &&
        spread(other) > HOLDS * random.variance &&
        random.variance > 1e-12,
    )
    .map(({ value, vector }) => ({ value: Math.abs(value), vector }));
  const candidates: Candidate[] = [];
  for (const multiplet of await multipletsOf(
    evidence.context,
    pinned,
    pinned.length ? await channels() : [],
  )) {
    const { form } = multiplet.channel;
    const equations = await combinationsOf(evidence.context, multiplet, {
      spectrum,
      deviations: (vectors) => C.deviations(vectors),
    });
    const vectors = equations.flatMap((equation) => equation.vectors);
    const variances = await evidence.curve(vectors, ({ variance }) => variance);
    const values = variances.slice(0, -1).map((variance) => variance / variances.at(-1)!);
    if (over(values, side.own) > PINNED) continue;
    const levels = await evidence.statistics(
      equations.map((equation) => equation.vectors[0]),
      side.own,
      512,
    );
    const written = equations.map(({ terms }, k) => {
      const level = snap(mean(levels[k].map((here) => here.mean)), Math.sqrt(spread(levels[k])) / 3 + 1e-3);
      return math`${writer.sum(form, terms)} = ${numeral(level)}`;
    });
    const explained = await shareWithConstant(evidence, C, vectors);
    candidates.push({
      kind: "constraint",
      name: "local constraint",
      ...listed(written),
      explained,
      form,
      combinations: equations.map(({ terms }) => terms),
      values,
      random: 1,
    });
  }
  return candidates;
}
