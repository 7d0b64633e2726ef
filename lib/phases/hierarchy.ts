/** Which phase is the more disordered, from the signs of ρ. */
import { groupBy } from "../core/numbers.ts";
import type { Finding } from "../formulas/finding.ts";
import { RANDOM } from "../study/sweep.ts";

export interface Verdict {
  a: string;
  b: string;
  rho: number | null;
  findings: Finding[];
}

export interface Hierarchy {
  /** From more disordered to less, without the steps that others imply. */
  hierarchy: [string, string][];
  /** Pairs of which neither is the more disordered. */
  notComparable: [string, string][];
}

/** Below this |ρ|, each side has something that the other lacks. */
const COMPARABLE = 0.75;

/** The more disordered phase by one machine. It counts only if a formula of the other phase backs it. */
function vote({ a, b, rho, findings }: Verdict): string | undefined {
  if (rho === null || Math.abs(rho) < COMPARABLE) return undefined;
  const [disordered, ordered] = rho > 0 ? [a, b] : [b, a];
  return findings.some(({ phase }) => phase === ordered) ? disordered : undefined;
}

/** `verdicts` holds each pair of phases once for each probe. */
export function hierarchyOf(verdicts: Verdict[]): Hierarchy {
  const [steps, notComparable]: [string, string][][] = [[], []];
  for (const same of groupBy(
    verdicts.filter(({ b }) => b !== RANDOM),
    ({ a, b }) => JSON.stringify([a, b]),
  )) {
    const { a, b } = same[0];
    const votes = new Set(same.flatMap((verdict) => vote(verdict) ?? []));
    const isMutual = same.some(
      ({ rho, findings }) =>
        Math.abs(rho ?? 1) < COMPARABLE &&
        [a, b].every((name) => findings.some(({ phase }) => phase === name)),
    );
    if (votes.size === 1 && !isMutual) steps.push(votes.has(a) ? [a, b] : [b, a]);
    else notComparable.push([a, b]);
  }
  const isImplied = ([from, to]: [string, string]): boolean =>
    steps.some(([a, via]) => a === from && steps.some(([c, d]) => c === via && d === to));
  const depth = (name: string): number => steps.filter(([, to]) => to === name).length;
  return {
    hierarchy: steps.filter((step) => !isImplied(step)).toSorted((x, y) => depth(x[0]) - depth(y[0])),
    notComparable,
  };
}
