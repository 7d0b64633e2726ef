import { rounded, sum } from "../core/numbers.ts";
import type { Parameters } from "../study/expression.ts";
import type { Results } from "./results.ts";

/** The range of each parameter over some points. */
export function extent(points: { parameters: Parameters }[]): string {
  return Object.keys(points[0].parameters)
    .map((name) => {
      const values = points.map(({ parameters }) => rounded(parameters[name], 3));
      const [low, high] = [Math.min(...values), Math.max(...values)];
      return low === high ? `${name} = ${low}` : `${name} = ${low} to ${high}`;
    })
    .join(", ");
}

/** The hierarchy as chains such as "III → II → I", and the pairs that it leaves open. */
export function hierarchyLines({ hierarchy, notComparable }: Results): string[] {
  const chains: string[][] = [];
  for (const [from, to] of hierarchy)
    if (!chains.find((chain) => chain.at(-1) === from)?.push(to)) chains.push([from, to]);
  return [
    ...chains.map((chain) => chain.join(" → ")),
    ...notComparable.map(([a, b]) => `${a} and ${b} are not comparable`),
  ];
}

/** What a reader should know before trusting the results. */
export function notesOn({ study, points, probes, phases, tempering }: Results): string[] {
  const notes: string[] = [];
  const frozen = points.filter(({ diagnostics }) => diagnostics?.frozen);
  if (frozen.length > 0) {
    const mend =
      study.sampling.method === "annealing"
        ? 'Raise sampling.steps, or try method = "tempering".'
        : "Raise sampling.steps.";
    notes.push(
      `The chains are frozen at ${frozen.length} of ${points.length} points (${extent(frozen)}): they disagree, so averages there rest on the cooling and may be out of equilibrium. ${mend}`,
    );
  }
  if (tempering.length > 0) {
    const acceptance = tempering.flatMap((ladder) =>
      ladder.acceptance.map((share) => Math.round(100 * share)),
    );
    const [rungs, trips] = [
      sum(tempering.map(({ temperatures }) => temperatures.length)),
      sum(tempering.map(({ roundTrips }) => roundTrips)),
    ];
    notes.push(
      `Tempering used ${rungs} temperatures. ${Math.min(...acceptance)}% to ${Math.max(...acceptance)}% of the swaps were accepted, and ${trips} round trips ended while sampling.`,
    );
  }
  if (study.probe.length === 0 && probes.length > 0)
    notes.push(`No probe was given, so these were tried: ${probes.map(({ name }) => name).join(", ")}.`);
  for (const { name, statuses, pairs, components, note } of probes) {
    const open = statuses["not converged"] + pairs.filter(({ status }) => status === "not converged").length;
    if (open > 0) notes.push(`${name}: ${open} pairs did not converge, so their ρ is approximate.`);
    if (components) notes.push(`${name}: ${note}`);
  }
  const splitting = probes.filter(
    ({ connectivity, fiedler }) => connectivity < 0.1 * fiedler.length && fiedler.some(Boolean),
  );
  if (!study.phases && phases.length === 1 && splitting.length > 0)
    notes.push(
      `The graph of ${splitting.map(({ name }) => name).join(", ")} changes along the sweep, but no order or constraint sets in. If you expect a transition, try a larger cluster or a higher rank, or state [phases].`,
    );
  return notes;
}
