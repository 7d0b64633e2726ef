import { principal, vectorsOf } from "../core/algebra.ts";
import type { Phase } from "../study/sweep.ts";
import type { Coefficients } from "./coefficients.ts";
import { findLinearConstraints } from "./constraints.ts";
import { findExpectations } from "./expectations.ts";
import { type Candidate, type Evidence, type Finding, over, type Side } from "./finding.ts";
import { directionsOf, findOrders } from "./orders.ts";
import { findQuadraticConstraints } from "./pinned.ts";

/** Returns the function that finds what one side of a quadratic machine has. */
async function quadraticReader(
  evidence: Evidence,
  C: Coefficients,
): Promise<(side: Side) => Promise<Candidate[]>> {
  const { rank, distinct } = evidence.features.probe;
  const hasConstant = rank % 2 === 0 && !distinct;
  const spectrum = await C.spectrum(
    hasConstant ? vectorsOf(await principal(evidence.context, [await evidence.constants()])) : [],
  );
  return async (side) => {
    const directions = await directionsOf(evidence, spectrum, side);
    const constraints = rank === 2 && hasConstant ? await findLinearConstraints(evidence, C, side) : [];
    // Where the samples were not turned, an order can have a fixed mean, unless a constraint explains that mean.
    const allowFixed =
      side.own.every((point) => evidence.source.aligned?.[point]) &&
      constraints.every(({ name }) => name !== "local constraint");
    const found = [...(await findOrders(evidence, C, directions, side, allowFixed)), ...constraints];
    return found.length === 0 && (rank === 2 || (rank > 2 && evidence.source.space.dimension === 1))
      ? findQuadraticConstraints(evidence, C, directions, side)
      : found;
  };
}

/** What each of two phases has and the other lacks, by the machine of the pair (A | B). */
export async function interpret(evidence: Evidence, C: Coefficients, [A, B]: Phase[]): Promise<Finding[]> {
  if (C.machine.rho === null) return [];
  const read =
    evidence.features.probe.kernel === "linear"
      ? (side: Side) => findExpectations(evidence, C, side)
      : await quadraticReader(evidence, C);
  const findings: Finding[] = [];
  for (const [phase, other, sign] of [
    [A, B, -1],
    [B, A, 1],
  ] as const) {
    if (phase.points.includes(evidence.random)) continue;
    const found = await read({ own: phase.points, other: other.points, sign });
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
