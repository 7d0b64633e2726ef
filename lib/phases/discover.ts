/**
 * Finds the phases. The graphs propose plateaus; each plateau's machine against random spins gives
 * formulas; and two plateaus are different phases only if a formula holds on one and not on the other.
 */
import { largest } from "../core/numbers.ts";
import { rowsOf } from "../features/features.ts";
import { Coefficients } from "../formulas/coefficients.ts";
import { HOLDS } from "../formulas/constraints.ts";
import type { Evidence, Finding } from "../formulas/finding.ts";
import { interpret } from "../formulas/interpret.ts";
import { orderThreshold } from "../formulas/orders.ts";
import { train } from "../learning/machines.ts";
import type { Parameters } from "../study/expression.ts";
import { type Phase, RANDOM } from "../study/sweep.ts";
import { essential, type Probed } from "./headline.ts";
import { placeOf, regimesOf, type Signal } from "./regimes.ts";
import { plateaus, type Similarity } from "./similarity.ts";

/** Samples of a plateau that its formulas are derived from. */
const SAMPLES = 1500;

function signalOf({ kind, values, random }: Finding, origin: number[], threshold: number): Signal {
  // An order is measured on a logarithmic scale, from where it leaves its fluctuations behind.
  // An expectation value has none, and is measured as it is. It and a constraint count in full a little early.
  const top = largest(values);
  const onset = Math.min(threshold * random, Math.sqrt(top * random));
  const level = (value: number): number =>
    kind === "constraint"
      ? Math.min(1, (1 - value) / (1 - HOLDS / 2))
      : onset > 0
        ? Math.log(value / onset) / Math.log(top / onset)
        : Math.min(1, value / (0.7 * top));
  return { isOrder: kind === "order", levels: values.map((value) => Math.max(0, level(value))), origin };
}

/** What one probe finds on each plateau. */
async function findingsOn(evidence: Evidence, groups: number[][], nu: number): Promise<Probed[][]> {
  const { context, features, random } = evidence;
  const classes = [...groups, [random]].map((points) => rowsOf(features, points, SAMPLES));
  const machines = await train(
    context,
    features,
    classes,
    groups.map((_, k) => [k, groups.length]),
    { nu, support: true },
  );
  return context.map(groups, context.threads, async (points, k) => {
    const findings = await interpret(evidence, new Coefficients(context, features, machines[k]), [
      { name: "", points },
      { name: RANDOM, points: [random] },
    ]);
    return findings.map((finding) => ({ probe: features.probe, finding }));
  });
}

function roman(number: number): string {
  return "X".repeat(number / 10) + ["", "I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX"][number % 10];
}

/** Phases named I, II, … from the most ordered on. Points in none of them are crossovers. */
export async function discoverPhases(
  all: Evidence[],
  points: Parameters[],
  vertices: number[],
  similarity: Similarity,
  nu: number,
): Promise<Phase[]> {
  const groups = plateaus(similarity, vertices);
  const { context } = all[0];
  const advance = context.stage("finding phases", all.length);
  const found = await context.map(all, 2, (evidence) => findingsOn(evidence, groups, nu).finally(advance));
  const signals = groups.flatMap((plateau, k) =>
    essential(found.flatMap((each) => each[k])).map(({ finding }) =>
      signalOf(finding, plateau, orderThreshold(all[0])),
    ),
  );

  const regimes = regimesOf(groups, signals, points);
  const places = vertices.map((point) => placeOf(point, regimes, signals, similarity));
  const members = regimes
    .map((regime) => vertices.filter((_, k) => places[k] === regime))
    .filter(({ length }) => length > 0);
  return (members.length > 1 ? members : [vertices]).map((list, index) => ({
    name: roman(index + 1),
    points: list,
  }));
}
