import { stringify } from "csv-stringify/sync";
import type { Results } from "../results/results.ts";
import { describePoint } from "../study/expression.ts";

export type Cell = string | number | null | undefined;

export interface Table {
  /** The file name, without its ending. */
  name: string;
  caption: string;
  header: string[];
  rows: Cell[][];
}

/** Text that a spreadsheet would take for a formula gets an apostrophe. */
export function toCsv({ header, rows }: Pick<Table, "header" | "rows">): string {
  return stringify([header, ...rows], { bom: true, escape_formulas: true });
}

export function biasTable({ probes }: Results): Table {
  return {
    name: "biases",
    caption:
      "The bias ρ of each pooled pair (A | B). It is −1 where B is the more disordered, and 1 where A is. A dash marks a pair that the probe cannot tell apart.",
    header: ["A", "B", ...probes.map(({ name }) => name)],
    rows: probes[0].pairs.map(({ a, b }, k) => [a, b, ...probes.map(({ pairs }) => pairs[k].rho)]),
  };
}

export function boundaryTable({ boundaries }: Results): Table {
  return {
    name: "boundaries",
    caption:
      "The boundaries along each row of the sweep. The range reaches from the last point of one phase to the first of the next.",
    header: ["from", "to", "parameter", "value", "low", "high", "at", "seen by", "decided by", "placed by"],
    rows: boundaries.map(({ phases, parameter, value, low, high, at, probes, decidedBy, placedBy }) => [
      ...phases,
      parameter,
      value,
      low,
      high,
      describePoint(at),
      probes.map((probe) => `${probe.name} (${probe.value.toPrecision(3)})`).join(", "),
      decidedBy,
      placedBy,
    ]),
  };
}

export function findingTable({ probes }: Results): Table {
  return {
    name: "findings",
    caption:
      "Every finding. The value is the median over the phase: an order's mean square, or the mean square of a constraint's left side relative to random spins.",
    header: ["probe", "A", "B", "in", "finding", "formula", "share of C", "value", "random spins"],
    rows: probes.flatMap(({ name, pairs }) =>
      pairs.flatMap(({ a, b, findings }) =>
        findings.map((found) => [
          name,
          a,
          b,
          found.phase,
          found.name,
          found.text,
          found.explained,
          found.value,
          found.random,
        ]),
      ),
    ),
  };
}

export function weightTables({ probes }: Results): Table[] {
  return probes.flatMap(({ name, pairs }) => {
    const fitted = pairs.flatMap(({ a, b, blockWeights, findings }) =>
      blockWeights && findings.length ? [{ a, b, ...blockWeights }] : [],
    );
    if (fitted.length === 0) return [];
    const header = ["A", "B", "blocks", ...fitted[0].components];
    const weights = fitted.flatMap(({ a, b, site, cross, bond }) => [
      [a, b, "on-site", ...site],
      [a, b, "cross", ...cross],
      [a, b, "bond", ...bond],
    ]);
    const ratios = fitted.flatMap(({ a, b, crossOverSite, bondOverCross }) => [
      [a, b, "cross ÷ on-site", ...crossOverSite],
      [a, b, "bond ÷ cross", ...bondOverCross],
    ]);
    return [
      {
        name: `weights-${name}`,
        caption: `${name}: the least-squares weight of each quadratic component in each type of block of C.`,
        header,
        rows: weights,
      },
      {
        name: `ratios-${name}`,
        caption: `${name}: the ratios γ of those weights, where they are large enough to have one.`,
        header,
        rows: ratios,
      },
    ];
  });
}

const AVERAGES = ["energy", "specificHeat", "magnetization", "susceptibility"] as const;

export function pointTable({ points, probes }: Results): Table {
  const measured = AVERAGES.filter((key) => points[0][key]);
  const names = Object.keys(points[0].parameters);
  return {
    name: "points",
    caption:
      "Every point of the sweep. τ is the autocorrelation time in steps, and R̂ is 1 where the chains agree.",
    header: [
      ...names,
      "phase",
      "samples",
      ...measured.flatMap((key) => [key, `${key} error`]),
      ...(measured.length ? ["τ", "effective samples", "R̂", "frozen", "moves"] : []),
      ...probes.map(({ name }) => `Fiedler ${name}`),
    ],
    rows: points.map(({ diagnostics, ...point }, k) => [
      ...names.map((name) => point.parameters[name]),
      point.phase,
      point.samples,
      ...measured.flatMap((key) => [point[key]!.mean, point[key]!.error]),
      ...(diagnostics
        ? [
            diagnostics.autocorrelationTime,
            diagnostics.effectiveSamples,
            diagnostics.agreement,
            diagnostics.frozen ? "yes" : "no",
            diagnostics.moves?.join(" ") ?? "",
          ]
        : []),
      ...probes.map(({ fiedler }) => fiedler[k]),
    ]),
  };
}

export function branchTable({ points }: Results): Table {
  const measured = ["weight" as const, ...AVERAGES.filter((key) => points[0][key])];
  const names = Object.keys(points[0].parameters);
  return {
    name: "branches",
    caption:
      "Points with several states that the chains do not leave. The weights come from their free energies.",
    header: [...names, "start", ...measured.flatMap((key) => [key, `${key} error`])],
    rows: points.flatMap(({ parameters, branches = [] }) =>
      branches.map((branch) => [
        ...names.map((name) => parameters[name]),
        branch.start,
        ...measured.flatMap((key) => [branch[key]!.mean, branch[key]!.error]),
      ]),
    ),
  };
}

export function temperingTable({ tempering }: Results): Table {
  return {
    name: "tempering",
    caption:
      "The tempering ladders: the share of swaps accepted with the next colder temperature, and the round trips that ended while sampling.",
    header: ["ladder", "T", "acceptance", "round trips"],
    rows: tempering.flatMap(({ temperatures, acceptance, roundTrips }, ladder) =>
      temperatures.map((T, k) => [ladder + 1, T, acceptance[k], roundTrips]),
    ),
  };
}
