/** Where a row of the sweep passes from one phase to another, and which orders set in there. */
import { isClose, lexically, range } from "../core/numbers.ts";
import { turned } from "../features/tensors.ts";
import { rotation } from "../model/point-groups.ts";
import type { Grid, GridLine } from "../study/grid.ts";
import type { Phase } from "../study/sweep.ts";
import type { Order } from "../survey/orders.ts";
import { clearestOf, hasOrder, isLessSymmetric, isOnTheLine, LEVELS } from "./compare.ts";
import type { Surveyed } from "./discover.ts";

export interface Passage {
  line: GridLine;
  phases: [Phase, Phase];
  /** The places on the line of each phase's points, ascending. */
  sides: number[][];
}

export function passagesOf({ lines }: Grid, phases: Phase[]): Passage[] {
  const phaseOf = new Map(phases.flatMap((phase) => phase.points.map((point) => [point, phase])));
  return lines.flatMap((line) => {
    const phaseAt = (k: number): Phase | undefined => phaseOf.get(line.points[k]);
    const runs: number[][] = [];
    for (const k of range(line.points.length).filter(phaseAt))
      if (runs.length > 0 && phaseAt(k) === phaseAt(runs.at(-1)![0])) runs.at(-1)!.push(k);
      else runs.push([k]);
    // A row that runs along a crossover for most of its length does not cross a boundary.
    const widest = lines.length > 1 ? Math.max(3, 0.6 * line.points.length) : Infinity;
    return runs
      .slice(1)
      .flatMap((run, k): Passage[] =>
        run[0] - runs[k].at(-1)! > widest
          ? []
          : [{ line, phases: [phaseAt(runs[k][0])!, phaseAt(run[0])!], sides: [runs[k], run] }],
      );
  });
}

/** The place of each phase's last point before the boundary at which no order is within its error of spanning the lattice. */
export function clearEnds({ line, sides }: Passage, survey?: Surveyed): number[] {
  return [sides[0].toReversed(), sides[1]].map(
    (side) => side.find((k) => !survey || !isOnTheLine(survey.traits[line.points[k]])) ?? side[0],
  );
}

/** An order that one side of a passage has and the other lacks. */
export interface NewOrder {
  order: Order;
  side: number;
  /** The point that it was found at. */
  point: number;
  /** The continuous symmetry that it is the first to break, if it does. */
  breaks?: "U(1)" | "SO(3)";
}

/** The point that each side's orders are taken from. One of higher symmetry, such as h = 0, is chosen only if there is no other. */
export function speakersOf({ line, sides }: Passage, { traits }: Surveyed): number[] {
  return sides.map((side) => {
    const points = side.map((k) => line.points[k]);
    return clearestOf(
      traits,
      points.filter((point) => !points.some((other) => isLessSymmetric(traits[other], traits[point]))),
    );
  });
}

/** The symmetry that turns an order, if a continuous one does. A scalar or a component along the axis stays as it is. */
function softness({ surveyor }: Surveyed, point: number, { rank, tensors }: Order): NewOrder["breaks"] {
  const { axes } = surveyor.settingAt(point).group;
  const isTurned = axes.some((axis) =>
    tensors.some(
      (tensor) =>
        !isClose([[...turned(Float64Array.from(tensor), rank, rotation(axis, 100))]], [tensor], 1e-6),
    ),
  );
  return !isTurned ? undefined : axes.length > 1 ? "SO(3)" : "U(1)";
}

/** An order of the whole lattice leads one of single layers, and an independent one leads those that it implies. */
const demeritsOf = ({ layers, state }: Order): number[] =>
  [layers !== undefined, !state!.isIndependent].map(Number);

/**
 * For each side, its leading new order. Where that breaks a continuous symmetry in two dimensions, also the first discrete one, such as
 * a chirality, since it can have a transition of its own.
 */
export function newOrdersOf(passage: Passage, survey: Surveyed, dimensions: number): NewOrder[] {
  const { traits, comparison } = survey;
  const speakers = speakersOf(passage, survey);
  return speakers.flatMap((point, side) => {
    const [own, other] = [traits[point], traits[speakers[1 - side]]];
    if (!hasOrder(own) || isLessSymmetric(own, other) || isLessSymmetric(other, own)) return [];
    const isSoftBeyond =
      hasOrder(other) && other.orders.some((order) => LEVELS.surely(order) && softness(survey, point, order));
    const found = own.orders
      .filter((order) => order.state && LEVELS.likely(order) && !comparison.has(own, order, other, "likely"))
      .toSorted((a, b) => lexically(demeritsOf(a), demeritsOf(b)))
      .map((order) => ({
        order,
        side,
        point,
        breaks: isSoftBeyond ? undefined : softness(survey, point, order),
      }));
    const discrete = dimensions === 2 && found[0]?.breaks && found.find(({ breaks }) => !breaks);
    return [...found.slice(0, 1), ...(discrete ? [discrete] : [])];
  });
}
