import { groupBy } from "../core/numbers.ts";
import type { Finding } from "../formulas/finding.ts";
import type { Probe } from "../study/probes.ts";

export interface Headline extends Pick<Finding, "kind" | "name" | "text" | "latex" | "explained" | "value"> {
  probe: string;
}

export interface Probed {
  probe: Probe;
  finding: Finding;
}

/** A dipolar order with a mean square above this implies the higher ranks and the constraints. */
const SATURATED = 0.3;

/** Of one phase's findings against random spins, those that describe it without repetition. */
export function essential(found: Probed[]): Probed[] {
  const isImplied = found.some(
    ({ probe, finding }) => probe.rank === 1 && probe.kernel === "quadratic" && finding.value > SATURATED,
  );
  const relevant = found
    .filter(({ probe }) => !isImplied || probe.rank === 1)
    .toSorted((a, b) => a.probe.rank - b.probe.rank || a.probe.spins - b.probe.spins);
  // For each kind of finding, the smallest cluster that shows it.
  const kind = ({ probe, finding }: Probed): string =>
    finding.kind === "constraint" || ["dot", "cross", "triple"].includes(finding.form)
      ? finding.name
      : [probe.rank, finding.wave?.vector.some(Boolean) && finding.wave.supercell].filter(Boolean).join();
  return groupBy(relevant, kind).flatMap((same) => same.filter(({ probe }) => probe === same[0].probe));
}

export function headlineOf(found: Probed[]): Headline[] {
  return essential(found).map(({ probe, finding: { kind: type, name, text, latex, explained, value } }) => ({
    kind: type,
    name,
    text,
    latex,
    explained,
    value,
    probe: probe.name,
  }));
}
