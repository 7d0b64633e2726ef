/** A phase in words, for the summary and the report. */
import { plain, toError, withError } from "../core/digits.ts";
import type { PhaseFinding } from "../description/finding.ts";
import { vectorOf } from "../formulas/write.ts";
import { position } from "../lattice/lattice.ts";
import type { Interval } from "../scaling/extrapolate.ts";
import type { ScaledOrder } from "../scaling/sizes.ts";
import { describePoint } from "../study/expression.ts";
import type { Boundary, PhaseResult, Results } from "./results.ts";

const between = (values: number[]): string =>
  [
    ...new Set(
      [Math.min(...values), Math.max(...values)].map((x) => plain(Math.round(x * 1e6) / 1e6 + 0, 2)),
    ),
  ].join(" to ");

/** Such as "Néel, collinear, cell √2 × √2". */
export function titleOf({ character, state, findings }: PhaseResult): string {
  const arms = findings[0]?.wave?.arms ?? 1;
  return [
    character,
    state &&
      state.cell?.moments[0].moment.length !== 1 &&
      state.waves?.harmonics[0].real[0].length !== 1 &&
      state.geometry,
    arms > 1 && !character?.endsWith("-q") && `${arms} arms`,
    state?.cell && findings.some(({ wave }) => wave?.vector.some(Boolean)) && `cell ${state.cell.size}`,
  ]
    .filter(Boolean)
    .join(", ");
}

export const labelOf = ({ name, secondary }: PhaseFinding): string => (secondary ? `with ${name}` : name);

/** Its value over the phase. */
export const rangeOf = ({ points }: PhaseResult, { values, value }: PhaseFinding): string =>
  between(values ? points.map((point) => values[point]) : [value]);

/** That, and the machine that has it. */
export function asideOf(phase: PhaseResult, finding: PhaseFinding): string {
  const { probe, explained } = finding;
  return rangeOf(phase, finding) + (probe ? `; ${probe}, ${Math.round(100 * explained!)}% of C` : "");
}

/** Where the spins of a formula sit, unless they are just the cell's. */
export function sitesOf({ space: { lattice } }: Results, { sites = [] }: PhaseFinding): string | undefined {
  const isCell =
    sites.length === lattice.basis.length &&
    sites.every((site, k) => site.every((x, axis) => x === (axis < site.length - 1 ? 0 : k)));
  if (sites.length === 0) return undefined;
  const places = sites.map(
    (site) =>
      vectorOf(position(lattice, site.slice(0, -1), site.at(-1)!).map((x) => Number(x.toFixed(9)) + 0)).text,
  );
  return isCell ? "on the sublattices, in their order" : `at ${places.join(", ")}`;
}

/** What else there is to say of a phase, a sentence each. */
export function remarksOn({ breaks, decay, findings, isTurning }: PhaseResult): string[] {
  const drift = findings[0]?.wave?.drift;
  const ends = drift?.toSorted((a, b) => Math.hypot(...a) - Math.hypot(...b)).map((q) => vectorOf(q).text);
  const exponents =
    decay?.kind === "algebraic" ? `η = ${between(decay.exponents.map((eta) => Math.max(0.01, eta)))}` : "";
  return [
    ends && `q drifts from ${ends[0]} to ${ends.at(-1)}`,
    isTurning && "the order turns between the first forms, since nothing holds it on a lattice of this size",
    breaks && `breaks ${breaks.join(", ")}`,
    decay?.kind === "near critical" &&
      `undecided whether it also orders at q = ${vectorOf(decay.wave).text}, where ξ/L = ${between(decay.lengths)}: try a larger lattice`,
    decay?.kind === "layers" &&
      `holds within each (${decay.normal.join(" ")}) layer, and leaves q across them open: on this lattice their stacking has no order`,
    decay?.kind === "finite size" && "spans this lattice, but cannot span an infinite one at T > 0",
    decay?.kind === "algebraic" &&
      (breaks
        ? `correlations decay algebraically, ${exponents}`
        : `correlations at q = ${vectorOf(decay.wave).text} are algebraic, ${exponents}, and not long-ranged`),
  ].filter((remark) => typeof remark === "string");
}

/** Such as "I | II at h = 1". */
export const boundaryName = ({ phases, at }: Boundary): string =>
  [phases.join(" | "), describePoint(at)].filter(Boolean).join(" at ");

export const precisionOf = ({ value, low, high }: Interval): number =>
  Math.min(value - low, high - value) || high - low;

/** Such as "T = 2.2690 (2.2684 to 2.2697)". */
export function placeOf(parameter: string, interval: Interval): string {
  const [middle, from, to] = [interval.value, interval.low, interval.high].map((x) =>
    toError(x, precisionOf(interval)),
  );
  return `${parameter} = ${middle} (${from} to ${to})`;
}

/** Such as "continuous, ν = 1.001 ± 0.012, β/ν = 0.1249 ± 0.0021". */
export function kindOf({ kind, nu, betaOverNu, latentHeat }: Boundary): string {
  const numbers = Object.entries({ "ν =": nu, "β/ν =": betaOverNu, "latent heat per site": latentHeat });
  return [
    kind ?? "undecided",
    ...numbers.flatMap(([name, own]) => (own ? `${name} ${withError(own)}` : [])),
  ].join(", ");
}

export const orderInWords = ({ phase, rank, form, vector }: ScaledOrder): string =>
  `the ${{ traceless: `rank-${rank}`, dot: "bond", cross: "vector chiral", triple: "scalar chiral" }[form]} order of ${phase} at q = ${vectorOf(vector).text}`;

/** Why a boundary has its kind, and what else the sizes showed, a sentence or two each. */
export function evidenceFor({ reason, scaling, parameter }: Boundary): string[] {
  const others = scaling?.others.map(
    ({ order, kind, value, low, high }) =>
      `On its own, ${orderInWords(order)}: ${kind}${value === undefined ? "" : `, ${placeOf(parameter, { value, low: low!, high: high! })}`}.`,
  );
  return [reason ?? [], others ?? [], scaling?.remarks ?? []].flat();
}
