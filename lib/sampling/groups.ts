/** Sorts chains into the states that they are in, by what each of them measured. */
import { estimate, type Estimate, range } from "../core/numbers.ts";
import { type Branch, SOLID } from "./chains.ts";
import { type Chain, chainsIn } from "./lanes.ts";
import { isAlike, memory, type Moments, OBSERVABLES } from "./series.ts";

export interface Member extends Chain {
  start: Branch["start"];
  /** By observable. */
  seen: { mean: number; variance: number; length: number }[];
}

export const membersOf = (start: Branch["start"], state: Float32Array, moments: Moments[]): Member[] =>
  chainsIn(state, moments[0].means.length).map((chain, k) => ({
    ...chain,
    start,
    seen: moments.map(({ means, variances, length }) => ({ mean: means[k], variance: variances[k], length })),
  }));

export const momentsIn = (group: Member[]): Moments[] =>
  range(OBSERVABLES).map((k) => ({
    means: group.map(({ seen }) => seen[k].mean),
    variances: group.map(({ seen }) => seen[k].variance),
    length: group[0].seen[k].length,
  }));

export const energyOf = (group: Member[]): Estimate => estimate(group.map(({ seen }) => seen[0].mean));

export const isCooled = ({ start }: Member): boolean => start === "cooled";

export const isScattered = (group: Member[]): boolean =>
  group.length > 1 && momentsIn(group).some((moments) => memory(moments) > SOLID);

/** Adds chains to groups. A chain joins, and links, all in which some chain's histograms overlap its own. */
export function grouped(members: Member[], groups: Member[][] = []): Member[][] {
  for (const member of members) {
    const linked = groups.filter((group) =>
      group.some(({ seen }) => seen.every((own, k) => isAlike(own, member.seen[k]))),
    );
    groups = [...groups.filter((group) => !linked.includes(group)), [...linked.flat(), member]];
  }
  return groups;
}
