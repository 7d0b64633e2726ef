import { principal, vectorsOf } from "../core/algebra.ts";
import type { Phase } from "../study/sweep.ts";
import type { Coefficients } from "./coefficients.ts";
import { findLinearConstraints, findQuadraticConstraints } from "./constraints.ts";
import { type Evidence, type Finding, over } from "./finding.ts";
import { directionsOf, findOrders } from "./orders.ts";

/** What each of two phases has and the other lacks, by the machine of the pair (A | B). */
export async function interpret(evidence: Evidence, C: Coefficients, [A, B]: Phase[]): Promise<Finding[]> {
  if (C.machine.rho === null) return [];
  const { rank, distinct } = evidence.features.probe;
  const hasConstant = rank % 2 === 0 && !distinct;
  const spectrum = await C.spectrum(
    hasConstant ? vectorsOf(await principal(evidence.context, [await evidence.constants()])) : [],
  );
  const findings: Finding[] = [];
  for (const [phase, other, sign] of [
    [A, B, -1],
    [B, A, 1],
  ] as const) {
    if (phase.points.includes(evidence.random)) continue;
    const side = { own: phase.points, other: other.points, sign };
    const directions = await directionsOf(evidence, spectrum, side);
    const constraints = rank === 2 && hasConstant ? await findLinearConstraints(evidence, C, side) : [];
    // Without random symmetries an order can have a fixed mean, unless a constraint explains that mean.
    const allowFixed =
      !evidence.source.symmetrized && constraints.every(({ name }) => name !== "local constraint");
    const found = [
      ...(await findOrders(evidence, C, spectrum, directions, side, allowFixed)),
      ...constraints,
    ];
    if (found.length === 0 && rank === 2)
      found.push(...(await findQuadraticConstraints(evidence, C, spectrum, directions, side)));
    findings.push(
      ...found.map((candidate) => ({
        ...candidate,
        phase: phase.name,
        value: over(candidate.values, phase.points),
      })),
    );
  }
  return findings;
}
