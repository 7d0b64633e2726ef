/** The sweep as it is drawn: along one axis, on a plane, or on slices through the further parameters. */
import { best, groupBy, lexically, range } from "../../core/numbers.ts";
import { describePoint, type Parameters } from "../../study/expression.ts";
import { Grid, type GridAxis, stepTo } from "../../study/grid.ts";

/** `margin` is how far the plot reaches beyond the ends, in steps. */
export type Axis = GridAxis & { margin: number; title: string };

export interface Slice {
  /** The further parameters, in words. */
  name: string;
  points: number[];
  /** Whether a figure of all slices has it. Of those that `refine.levels` added, only one with a phase of its own is. */
  isMain: boolean;
}

export interface Sweep {
  points: Parameters[];
  /** The horizontal one first. With two or more, the temperature is vertical. */
  axes: Axis[];
  slices: Slice[];
  frozen: boolean[];
  /** For each point, the sides of its cells in stated steps: one for each level of refinement that it takes part in. */
  sides: number[][];
}

interface Point {
  parameters: Parameters;
  isAdded?: boolean;
  phase?: string | null;
  diagnostics?: { frozen: boolean };
}

export const withUnit = (title: string, unit?: string): string => (unit ? `${title} (${unit})` : title);

export const sliceName = (axes: GridAxis[], at: Parameters): string =>
  describePoint(Object.fromEntries(axes.slice(2).map(({ name }) => [name, at[name]])));

function slicesOf(points: Point[], axes: Axis[]): Slice[] {
  const further = (point: number): number[] =>
    axes.slice(2).map(({ name }) => points[point].parameters[name]);
  const slices = groupBy(points.keys(), (point) => further(point).join())
    .toSorted(([a], [b]) => lexically(further(a), further(b)))
    .map((members) => ({
      name: sliceName(axes, points[members[0]].parameters),
      points: members,
      isMain: members.some((point) => !points[point].isAdded),
    }));
  for (const phase of new Set(points.flatMap((point) => point.phase ?? []))) {
    const count = (slice: Slice): number =>
      slice.points.filter((point) => points[point].phase === phase).length;
    if (!slices.some((slice) => slice.isMain && count(slice) > 0)) best(slices, count).isMain = true;
  }
  return slices;
}

export function sweepOf(points: Point[], units: Record<string, string> = {}): Sweep {
  const grid = new Grid(
    points.map((point) => point.parameters),
    points.filter(({ isAdded }) => !isAdded).length,
  );
  const [first, second, ...rest] = grid.axes
    .map((axis) => ({
      ...axis,
      title: withUnit(axis.name, units[axis.name]),
      margin: grid.axes.length > 1 ? Math.min(...grid.spacings) / 2 : 1 / 2,
    }))
    .toSorted((a, b) => b.values.length - a.values.length);
  const plane = [first, second]
    .filter(Boolean)
    .toSorted((a, b) => Number(a.name === "T") - Number(b.name === "T"));
  const axes = [...plane, ...rest];
  return {
    points: grid.points,
    axes,
    slices: slicesOf(points, axes),
    frozen: points.map(({ diagnostics }) => diagnostics?.frozen ?? false),
    sides: grid.places.map((place, k) =>
      range(1 + Math.max(0, Math.round(Math.log2(stepTo(place) / grid.spacings[k])))).map(
        (level) => stepTo(place) / 2 ** level,
      ),
    ),
  };
}
