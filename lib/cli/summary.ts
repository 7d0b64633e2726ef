/** The results, as lines for a terminal. */
import { groupBy, rounded } from "../core/numbers.ts";
import { extent, hierarchyLines } from "../results/notes.ts";
import type { Results } from "../results/results.ts";
import { asideOf, labelOf, remarksOn, sitesOf, titleOf } from "../results/words.ts";
import { describePoint } from "../study/expression.ts";
import { columns, printable } from "./text.ts";

/** The characters of a secondary order's formula that are worth a place in the summary. */
const LONGEST_ASIDE = 72;

function phaseLines(results: Results): string[] {
  const { phases, points } = results;
  const crossovers = points.filter(({ phase }) => phase === null).length;
  return [
    `${phases.length} ${phases.length === 1 ? "phase" : "phases"}${crossovers ? `; ${crossovers} of ${points.length} points lie in none` : ""}`,
    ...phases.flatMap((phase) => {
      const { name, points: members, findings } = phase;
      const where = `${extent(members.map((point) => points[point]))} (${members.length} ${members.length === 1 ? "point" : "points"})`;
      const rows = findings.flatMap((found) => {
        const isBrief = found.secondary && found.text.length > LONGEST_ASIDE;
        const sites = isBrief ? undefined : sitesOf(results, found);
        const text = isBrief ? "written out in the report" : found.text;
        return [
          [labelOf(found), `${text}   [${asideOf(phase, found)}]`],
          ...(sites ? [["", `spins ${sites}`]] : []),
        ];
      });
      return [
        "",
        `  ${name}: ${[titleOf(phase), where].filter(Boolean).join("; ")}`,
        ...(rows.length ? columns(rows, "    ") : ["    no order or constraint found"]),
        ...remarksOn(phase).map((remark) => `    ${remark}`),
      ];
    }),
  ];
}

function boundaryLines({ boundaries }: Results): string[] {
  const rows = groupBy(boundaries, ({ phases, parameter, decidedBy }) =>
    JSON.stringify([phases, parameter, decidedBy]),
  ).map((same) => {
    const { phases, parameter, value, low, high, at, decidedBy } = same[Math.floor(same.length / 2)];
    const where = same.length > 1 ? ` at ${describePoint(at)} (1 of ${same.length} rows)` : "";
    return [
      phases.join(" | "),
      `${parameter} = ${rounded(value, 3)} (${rounded(low, 3)} to ${rounded(high, 3)})${where}`,
      decidedBy
        ? `decided by ${{ jump: "a jump", constraint: "a constraint", graph: "the graph" }[decidedBy as string] ?? decidedBy}`
        : "",
    ];
  });
  return rows.length ? ["", "Boundaries", ...columns(rows)] : [];
}

function thermodynamicLines({ points }: Results): string[] {
  const shown = points.filter((_, k) => k % Math.ceil(points.length / 30) === 0);
  const rows = shown.map(
    ({ parameters, energy, specificHeat, magnetization, susceptibility, diagnostics, branches }) => [
      describePoint(parameters),
      ...[energy, specificHeat, magnetization, susceptibility].map((value) =>
        value ? `${rounded(value.mean, 7)} ± ${rounded(value.error, 1)}` : "",
      ),
      diagnostics?.frozen ? "frozen" : branches ? `${branches.length} branches` : "",
    ],
  );
  return columns([["", "energy", "specific heat", "|m|", "susceptibility", ""], ...rows]);
}

export function summaryOf(results: Results): string {
  const order = hierarchyLines(results).map((line) => `  ${line}`);
  const body = results.probes.length
    ? [
        ...phaseLines(results),
        ...boundaryLines(results),
        ...(order.length ? ["", "From disorder to order", ...order] : []),
      ]
    : thermodynamicLines(results);
  const lines = [
    ...results.description,
    "",
    ...body,
    ...results.notes.flatMap((note) => ["", `Note: ${note}`]),
  ];
  return printable(lines);
}
