/** All that the phase diagram shows. It is plain data, which the page's script draws again as the reader asks. */
import * as m from "../../core/numbers.ts";
import type { PhaseFinding } from "../../description/finding.ts";
import { isTotal, vectorOf } from "../../formulas/write.ts";
import type { Boundary, PhaseResult, Results } from "../../results/results.ts";
import { placeOn } from "../../study/grid.ts";
import {
  correlationLengths,
  diagnostics,
  driftingWaves,
  fiedlerVectors,
  formulaValues,
  type Quantity,
  responses,
  thermodynamics,
} from "./quantities.ts";
import { sliceName, type Sweep } from "./sweep.ts";

/** A boundary on a slice: its place on each drawn axis, and the ends of its interval. */
export interface Dot extends Pick<Boundary, "kind" | "placedBy"> {
  slice: number;
  at: number[];
  from: number[];
  to: number[];
}

export type Link = Pick<Dot, "slice" | "from" | "to" | "kind">;

export interface Diagram {
  sweep: Sweep;
  /** `title` is the name with what the phase is. `labels` are the points at which a map carries its name. */
  phases: { name: string; title: string; labels: number[] }[];
  /** For each point, the number of its phase, or −1. */
  phaseOf: number[];
  dots: Dot[];
  links: Link[];
  /** The leading formulas, each from 0 to 1. */
  leading: Quantity[];
  /** What a point's readout lists, and then what else it can be coloured by. */
  listed: Quantity[];
  others: Quantity[];
  /** For each point, what else there is to know of it. */
  remarks: string[];
}

const placesOf = ({ axes }: Sweep, at: number[]): number[] => at.map((value, k) => placeOn(axes[k], value));

/** Dots that lie more steps of the sweep apart are not joined. */
const LONGEST = 1.6;

/** The shortest links that connect the dots, as far as they are short. */
function linksOf(sweep: Sweep, dots: Dot[]): Link[] {
  const places = dots.map(({ at }) => placesOf(sweep, at));
  const length = ([a, b]: number[]): number => m.norm(places[a].map((x, k) => x - places[b][k]));
  let groups = m.range(places.length);
  return m
    .pairsOf(places.length)
    .filter((pair) => length(pair) < LONGEST)
    .toSorted((a, b) => length(a) - length(b))
    .filter(([a, b]) => {
      const [kept, joined] = [groups[a], groups[b]];
      if (kept !== joined) groups = groups.map((group) => (group === joined ? kept : group));
      return kept !== joined;
    })
    .map((ends) => ends.map((end) => dots[end]))
    .map(([a, b]) => ({
      slice: a.slice,
      from: a.at,
      to: b.at,
      kind: a.kind === b.kind ? a.kind : "undecided",
    }));
}

/** The dots of a sweep that is not refined scatter too much for lines. */
function boundariesOn(sweep: Sweep, { boundaries, study }: Results): Pick<Diagram, "dots" | "links"> {
  const drawn = sweep.axes.slice(0, 2);
  const all = boundaries
    .filter(({ parameter }) => drawn.some(({ name }) => name === parameter))
    .map(({ parameter, at, value, low, high, kind, placedBy, phases }) => {
      const place = (along: number): number[] =>
        drawn.map(({ name }) => (name === parameter ? along : at[name]));
      const slice = sweep.slices.findIndex(({ name }) => name === sliceName(sweep.axes, at));
      const dot = { slice, at: place(value), from: place(low), to: place(high), kind, placedBy };
      return { dot, line: JSON.stringify([slice, phases.toSorted()]) };
    });
  const lines = study.refine && drawn.length > 1 ? m.groupBy(all, ({ line }) => line) : [];
  return {
    dots: all.map(({ dot }) => dot),
    links: lines.flatMap((same) =>
      linksOf(
        sweep,
        same.map(({ dot }) => dot),
      ),
    ),
  };
}

/** On each slice, the point of a phase that lies deepest in it. */
function labelsOf(sweep: Sweep, phaseOf: number[], phase: number): number[] {
  const axes = sweep.axes.slice(0, 2);
  if (axes.length < 2) return [];
  const shares = sweep.points.map((point) =>
    axes.map((axis) => (placeOn(axis, point[axis.name]) + 0.5) / axis.values.length),
  );
  return sweep.slices.flatMap(({ points }) => {
    const [own, others] = [true, false].map((isOwn) =>
      points.filter((point) => (phaseOf[point] === phase) === isOwn),
    );
    const depth = (point: number): number => {
      const [x, y] = shares[point];
      let least = Math.min(x, y, 1 - x, 1 - y) ** 2;
      for (const other of others)
        least = Math.min(least, (shares[other][0] - x) ** 2 + (shares[other][1] - y) ** 2);
      return least - 1e-3 * ((x - 0.5) ** 2 + (y - 0.5) ** 2);
    };
    return own.length > 0 ? [m.best(own, depth)] : [];
  });
}

const MOST_CURVES = 8;

/** The text of a sum differs between phases by its γ, and is the same on unlike clusters. */
const identityOf = (finding: PhaseFinding): string =>
  finding.kind === "constraint" && isTotal(finding)
    ? JSON.stringify([finding.spins, finding.sites, finding.equals])
    : finding.text;

/** From 0 where a formula fails to 1 where it holds best. */
function strengthsOf({ kind }: PhaseFinding, values: number[]): number[] {
  const top = m.largest(values) || 1;
  return values.map((value) => (kind === "order" ? value / top : Math.max(0, 1 - value)));
}

/** Each phase's first formula before any second one. One that several phases share is named for all. */
function leadingOf(results: Results): Quantity[] {
  const { phases } = results;
  const all = formulaValues(results).filter(({ finding }) => !finding.secondary);
  const rank = ({ finding, phase }: (typeof all)[number]): number => phases[phase!].findings.indexOf(finding);
  return m
    .groupBy(
      all.toSorted((a, b) => rank(a) - rank(b)),
      ({ finding }) => identityOf(finding),
    )
    .slice(0, MOST_CURVES)
    .map((same) => ({
      ...same[0],
      owners: m.range(phases.length).filter((k) => same.some(({ phase }) => phase === k)),
    }))
    .toSorted((a, b) => a.phase! - b.phase!)
    .map(({ phase, finding, values, owners }, k, list) => ({
      title: `${owners.map((own) => phases[own].name).join(", ")}: ${finding.name}${"′".repeat(list.slice(0, k).filter((other) => other.finding.name === finding.name && `${other.owners}` === `${owners}`).length)}`,
      phase,
      values: strengthsOf(finding, values as number[]),
    }));
}

export function diagramOf(results: Results, sweep: Sweep): Diagram {
  const { points, phases, survey } = results;
  const phaseOf = points.map(({ phase }) => phases.findIndex(({ name }) => name === phase));
  const distinction = ({ character, findings: [first] }: PhaseResult): string =>
    first?.wave && phases.filter((other) => other.character === character).length > 1
      ? `, q = ${vectorOf(first.wave.vector).text}`
      : "";
  const samples = { title: "samples", values: points.map((point) => point.samples) };
  return {
    sweep,
    phases: phases.map((phase, k) => ({
      name: phase.name,
      title:
        [phase.name, phase.character ?? phase.findings[0]?.name].filter(Boolean).join(": ") +
        distinction(phase),
      labels: labelsOf(sweep, phaseOf, k),
    })),
    phaseOf,
    ...boundariesOn(sweep, results),
    leading: leadingOf(results),
    listed: [
      ...thermodynamics(results),
      ...responses(results),
      ...driftingWaves(results),
      ...correlationLengths(results),
      samples,
      ...diagnostics(results),
    ],
    others: [
      ...formulaValues(results).map(({ title, definition, values, phase }) => ({
        title,
        definition,
        values,
        phase,
      })),
      ...fiedlerVectors(results),
    ],
    remarks: points.map(({ diagnostics: own, branches }, point) =>
      [
        own?.frozen && "The chains are frozen, so these averages may be out of equilibrium.",
        branches && `The chains stay in ${branches.length} states, which the table of branches lists.`,
        survey?.undecided.points.includes(point) && "Whether it is ordered is undecided.",
      ]
        .filter(Boolean)
        .join(" "),
    ),
  };
}
