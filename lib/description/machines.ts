/** Joins what the pooled machines found to the description of a phase. */
import { groupBy, largest } from "../core/numbers.ts";
import type { Finding } from "../formulas/finding.ts";
import { isTotal, withGamma } from "../formulas/write.ts";
import type { Probe } from "../study/probes.ts";
import { isSame, opposite } from "../survey/waves.ts";
import type { PhaseFinding } from "./finding.ts";

/** A finding of a machine between a phase and random spins. */
export interface Probed {
  probe: Probe;
  finding: Finding;
}

function agrees(
  { kind, rank, spins, form, wave, spontaneous }: PhaseFinding,
  { probe, finding }: Probed,
): boolean {
  if (kind !== finding.kind || spontaneous === false || probe.kernel === "linear") return false;
  if (kind === "constraint") return probe.spins === spins;
  if (!wave) return false;
  const isProduct = (each?: string): boolean => ["dot", "cross", "triple"].includes(each!);
  const q = finding.wave?.vector ?? wave.vector.map(() => 0);
  const arms = [...wave.star, ...(wave.drift ?? [])].flatMap((arm) => [arm, opposite(arm)]);
  return (
    rank === probe.rank &&
    (isProduct(form) ? form === finding.form : !isProduct(finding.form)) &&
    arms.some((arm) => isSame(arm, q))
  );
}

/** Gives each finding the smallest probe whose machine has it too. */
export function confirmed(findings: PhaseFinding[], probed: Probed[]): PhaseFinding[] {
  const bySize = probed.toSorted((a, b) => a.probe.spins - b.probe.spins);
  return findings.map((own) => {
    const same = bySize.find((each) => agrees(own, each));
    if (!same) return own;
    const { explained, gamma } = same.finding;
    return {
      ...own,
      ...(gamma !== undefined && isTotal(own) && { gamma, ...withGamma(own, gamma) }),
      probe: same.probe.name,
      explained,
    };
  });
}

/** Of probes that see what the survey cannot: for each rank and kind, the findings of the smallest. */
export function fromMachines(probed: Probed[]): PhaseFinding[] {
  const sorted = probed.toSorted((a, b) => a.probe.rank - b.probe.rank || a.probe.spins - b.probe.spins);
  return groupBy(sorted, ({ probe, finding }) => `${probe.rank} ${finding.kind}`)
    .flatMap((same) => same.filter(({ probe }) => probe === same[0].probe))
    .filter(({ finding }) => largest(finding.values) > 0)
    .map(({ probe, finding: { phase: _phase, random: _random, wave: _wave, ...finding } }) => ({
      ...finding,
      rank: probe.rank,
      spins: probe.spins,
      probe: probe.name,
    }));
}
