/** Gathers connected points with the same traits. A point that fits two regions belongs to neither. */
import { lexically, range } from "../core/numbers.ts";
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
  /** Points whose ξ/L is within its error of spanning the lattice, and that border no region which they fit. */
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

/** `neighbours` holds those of each point that takes part, and `triples` every three points in a row. */
export function regionsOf(
  comparison: Comparison,
  traits: Traits[],
  neighbours: Map<number, number[]>,
  triples: number[][],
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
  const clearestFirst = [...neighbours.keys()].toSorted((a, b) =>
    lexically(vagueness.get(a)!, vagueness.get(b)!),
  );
  function floods(points: number[], level: Level): Claims[] {
    const [within, all] = [new Set(points), [] as Claims[]];
    for (const point of points)
      if (!all.some((claims) => claims.has(point))) all.push(flood(point, within, level));
    return all;
  }

  const claimed = floods(clearestFirst, "unclear");
  const strays = new Set<number>();
  const places = new Map<number, number>();
  for (const point of clearestFirst) {
    const claimants = range(claimed.length).filter((k) => claimed[k].has(point));
    const fitting = claimants.filter((k) => !differ(point, claimed[k].get(point)!, "possibly"));
    const [own, anchor] = [point, claimed[claimants[0]].get(point)!].map((each) => traits[each]);
    const nearer =
      fitting.length === 1
        ? 0
        : comparison.nearer(
            own,
            fitting.map((k) => traits[claimed[k].get(point)!]),
          );
    const isParamagnet = (each: Traits): boolean => isPlain(each) && !each.orders.some(LEVELS.likely);
    // A point that is more likely ordered than not is no paramagnet, even if no ordered point is near.
    if (
      isPlain(own) &&
      !isParamagnet(own) &&
      claimants.every((k) => isParamagnet(traits[claimed[k].get(point)!]))
    )
      strays.add(point);
    else if (nearer !== undefined) places.set(point, fitting[nearer]);
    // A point with a definite order or constraint is a region, even if a further order is unclear there.
    else if (claimants.length === 1 && !isPlain(own) && hasOrder(own) === hasOrder(anchor))
      places.set(point, claimants[0]);
    else if (fitting.length === 0 && !hasOrder(own)) strays.add(point);
  }
  // A point whose ξ/L falls just short, between two that have that order, is no phase of its own.
  for (const [before, point, after] of triples) {
    const place = places.get(before);
    if (
      strays.has(point) &&
      place !== undefined &&
      place === places.get(after) &&
      hasOrder(traits[before]) &&
      claimed[place].has(point)
    ) {
      strays.delete(point);
      places.set(point, place);
    }
  }
  const disowned = [...strays];
  const regions = claimed.map((_, k) => clearestFirst.filter((point) => places.get(point) === k));
  regions.push(...floods(disowned, "possibly").map((claims) => [...claims.keys()]));

  const isUndecided = (point: number): boolean =>
    !hasOrder(traits[point]) && traits[point].orders.some(LEVELS.possibly);
  const owners = (point: number): number => regions.filter((members) => members.includes(point)).length;
  const distinct = regions.map((members) =>
    members.filter((point) => !strays.has(point) || owners(point) === 1),
  );
  return {
    regions: distinct.filter((members) => !members.every(isUndecided)),
    undecided: distinct.filter((members) => members.every(isUndecided)).flat(),
  };
}
