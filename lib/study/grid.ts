/** The geometry of a set of points: which are neighbours, and how each axis is scaled. */
import { best, groupBy, median, norm, range } from "../core/numbers.ts";
import type { Parameters } from "./expression.ts";

export interface GridAxis {
  name: string;
  /** The distinct values, ascending. */
  values: number[];
  /** Whether the values are spaced more evenly on a logarithmic scale. */
  log: boolean;
}

/** The parameters that take more than one value. */
export function gridAxes(points: Parameters[]): GridAxis[] {
  return Object.keys(points[0])
    .map((name) => {
      const values = [...new Set(points.map((point) => point[name]))].toSorted((a, b) => a - b);
      const [low, middle, high] = [values[0], median(values), values.at(-1)!];
      return {
        name,
        values,
        log: low > 0 && high > 4 * low && middle < (Math.sqrt(low * high) + (low + high) / 2) / 2,
      };
    })
    .filter(({ values }) => values.length > 1);
}

/** The distance between two points in steps of the grid. */
export function gridDistance(points: Parameters[]): (a: number, b: number) => number {
  const axes = gridAxes(points);
  const places = points.map((point) => axes.map(({ name, values }) => values.indexOf(point[name])));
  return (a, b) => norm(places[a].map((x, k) => x - places[b][k]));
}

export interface GridLine {
  axis: GridAxis;
  /** Ascending along the axis. */
  points: number[];
}

/** The rows of points along each axis. Points that form no rows make one, along the longest axis. */
export function gridLines(points: Parameters[]): GridLine[] {
  const axes = gridAxes(points);
  const along = (axis: GridAxis, members: number[]): GridLine => ({
    axis,
    points: members.toSorted((a, b) => points[a][axis.name] - points[b][axis.name]),
  });
  const lines = axes.flatMap((axis) =>
    groupBy(range(points.length), (index) =>
      axes.map((other) => (other === axis ? "" : points[index][other.name])).join(),
    )
      .filter((members) => members.length > 1)
      .map((members) => along(axis, members)),
  );
  if (lines.length > 0 || axes.length === 0) return lines;
  return [
    along(
      best(axes, ({ values }) => values.length),
      range(points.length),
    ),
  ];
}
