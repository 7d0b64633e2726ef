/**
 * Holds results against the answers in a model's file. A line `#> name | points | signature | wishes` names
 * a region that lies well inside one phase. docs/method.md lists the signatures.
 */
import { folded, norm } from "../../lib/core/numbers.ts";
import type { PhaseFinding, Results } from "../../lib/index.ts";
import { evaluate } from "../../lib/study/expression.ts";

const spontaneous = (findings: PhaseFinding[]): PhaseFinding[] => findings.filter((each) => each.spontaneous);

function hasSignature([kind, ...words]: string[], findings: PhaseFinding[]): boolean {
  const orders = spontaneous(findings);
  const waves = orders.filter(({ rank }) => rank === 1).map(({ wave }) => wave!.vector);
  const tolerance = words.includes("within") ? Number(words.at(-1)) : 0.01;
  const targets = words
    .filter((word) => word.includes(","))
    .map((word) => word.split(",").map((x) => evaluate("", x, {})));
  const isAt = (q: number[], target: number[]): boolean =>
    [1, -1].some((sign) => target.every((x, k) => Math.abs(folded(q[k] + sign * x)) <= tolerance));
  const tests: Record<string, () => boolean> = {
    none: () => orders.length === 0,
    q: () => waves.some((q) => targets.some((target) => isAt(q, target))),
    length: () =>
      waves.map((q) => norm(q.map(folded))).some((x) => x >= Number(words[0]) && x <= Number(words[1])),
    rank: () => waves.length === 0 && orders.some(({ rank }) => rank === Number(words[0])),
    constraint: () =>
      orders.length === 0 && findings.some((each) => each.kind === kind && each.spins === Number(words[1])),
    arms: () => orders.some(({ rank, wave }) => rank === 1 && wave!.arms === Number(words[0])),
    form: () => findings.some(({ form }) => form === words[0]),
  };
  return tests[kind]();
}

/** What is wrong, a phrase each. */
export function faultsOf(text: string, { points, phases }: Results): string[] {
  const [faults, taken] = [[] as string[], new Set<string>()];
  for (const line of text.split("\n").filter((each) => each.startsWith("#> "))) {
    const [region, condition, signature, wishes] = line.slice(3).split(" | ");
    const test = `(${condition.replaceAll("&&", " and ").replaceAll("||", " or ")}) ? 1 : 0`;
    const inside = points.filter(({ parameters }) => evaluate(region, test, { ...parameters, true: 1 }));
    const met = phases.filter(({ name }) => inside.some(({ phase }) => phase === name));
    // A disordered region may fade into a liquid.
    const isLoose = signature === "none";
    const parts = met.filter(
      ({ findings }) => !isLoose || findings.every(({ kind }) => kind !== "constraint"),
    );
    const placed = inside.filter(({ phase }) => phase !== null).length;
    if (placed === 0 || placed < (isLoose ? 0.5 : 0.75) * inside.length)
      faults.push(`${region} has ${placed} of ${inside.length} points placed`);
    if (parts.length > 1) faults.push(`${region} is split`);
    for (const { name, findings } of met) {
      if (taken.has(name)) faults.push(`${region} shares phase ${name}`);
      taken.add(name);
      for (const wish of [signature, ...(wishes?.split(", ") ?? [])])
        if (!hasSignature(wish.split(" "), findings)) faults.push(`${region} is not "${wish}"`);
    }
  }
  for (const { name, findings } of phases)
    if (!taken.has(name) && spontaneous(findings).length > 0)
      faults.push(`phase ${name} is ordered, and in no region`);
  return faults;
}
