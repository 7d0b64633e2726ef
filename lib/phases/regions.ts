/** Gathers connected points with the same traits. A point that fits two regions belongs to neither. */
import { range } from "../core/numbers.ts";
import { type Constraint, holds } from "../survey/constraints.ts";
import {
  type Comparison,
  doubtsOf,
  hasOrder,
  isLessSymmetric,
  isWithin,
  type Level,
  LEVELS,
  type Traits,
} from "./compare.ts";

/** For each point that a region reaches, the clear point that it was compared with. */
type Claims = Map<number, number>;

export interface Regions {
  /** The points of each, its clearest first. */
  regions: number[][];
  /** Points at the line between order and none, with no clear point to join. */
  undecided: number[];
}

const isPlain = (point: Traits): boolean => !hasOrder(point) && !point.constraints.some(holds);

/** The points on each row that lead from a liquid towards the paramagnet, while its constraint fades. */
export function crossovers(traits: Traits[], rows: number[][]): number[] {
  return [...rows, ...rows.map((row) => row.toReversed())].flatMap((row) => {
    let fading: Constraint[] = [];
    return row.filter((point) => {
      const { constraints } = traits[point];
      if (!isPlain(traits[point])) fading = hasOrder(traits[point]) ? [] : constraints.filter(holds);
      else fading = fading.filter((own) => constraints.some((other) => isWithin(own, other)));
      return isPlain(traits[point]) && fading.length > 0;
    });
  });
}

/** `neighbours` holds those of each of the `vertices`. */
export function regionsOf(
  comparison: Comparison,
  traits: Traits[],
  neighbours: Map<number, number[]>,
): Regions {
  const differ = (a: number, b: number, level: Level): boolean =>
    comparison.difference(traits[a], traits[b], level) !== undefined;

  /** An unclear point is compared with the last clear one on the way, so that it can tie no two regions together. */
  function flood(seed: number, within: Set<number>, level: Level): Claims {
    const claims: Claims = new Map([[seed, seed]]);
    const [queue, tried] = [[[seed, seed]], new Set<string>()];
    for (const [point, anchor] of queue)
      for (const next of neighbours.get(point)!) {
        if (!within.has(next) || claims.has(next) || tried.has(`${next} ${anchor}`)) continue;
        tried.add(`${next} ${anchor}`);
        if (differ(next, anchor, level)) continue;
        claims.set(next, anchor);
        queue.push([next, comparison.confirms(traits[next], traits[anchor]) ? next : anchor]);
      }
    return claims;
  }

  // A point of higher symmetry, such as h = 0, can be the edge of several regions.
  const vagueness = new Map(
    [...neighbours].map(([point, around]) => [
      point,
      [
        around.some((other) => isLessSymmetric(traits[other], traits[point])),
        !hasOrder(traits[point]),
        doubtsOf(traits[point]),
      ].map(Number),
    ]),
  );
  const clearestFirst = [...neighbours.keys()].toSorted(
    (a, b) =>
      range(3)
        .map((k) => vagueness.get(a)![k] - vagueness.get(b)![k])
        .find(Boolean) ?? 0,
  );
  function floods(points: number[], level: Level): Claims[] {
    const [within, all] = [new Set(points), [] as Claims[]];
    for (const point of points)
      if (!all.some((claims) => claims.has(point))) all.push(flood(point, within, level));
    return all;
  }

  const claimed = floods(clearestFirst, "unclear");
  const [regions, disowned] = [claimed.map((): number[] => []), [] as number[]];
  for (const point of clearestFirst) {
    const claimants = range(claimed.length).filter((k) => claimed[k].has(point));
    const fitting = claimants.filter((k) => !differ(point, claimed[k].get(point)!, "possibly"));
    if (fitting.length === 1) regions[fitting[0]].push(point);
    // A point that has something is not sent away for what it nearly has as well.
    else if (
      fitting.length === 0 &&
      !isPlain(traits[point]) &&
      claimants.length === 1 &&
      hasOrder(traits[point]) === hasOrder(traits[claimed[claimants[0]].get(point)!])
    )
      regions[claimants[0]].push(point);
    else if (fitting.length === 0 && !hasOrder(traits[point])) disowned.push(point);
  }
  regions.push(...floods(disowned, "possibly").map((claims) => [...claims.keys()]));

  const isOnTheLine = (point: number): boolean =>
    !hasOrder(traits[point]) && traits[point].orders.some(LEVELS.possibly);
  const owners = (point: number): number => regions.filter((members) => members.includes(point)).length;
  const distinct = regions.map((members) =>
    members.filter((point) => !disowned.includes(point) || owners(point) === 1),
  );
  return {
    regions: distinct.filter((members) => !members.every(isOnTheLine)),
    undecided: distinct.filter((members) => members.every(isOnTheLine)).flat(),
  };
}
