/** The geometry of a set of points: which are neighbours, and how each axis is scaled. */
import { best, groupBy, largest, median, norm, range } from "../core/numbers.ts";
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

function placesOf(points: Parameters[]): number[][] {
  const axes = gridAxes(points);
  return points.map((point) => axes.map(({ name, values }) => values.indexOf(point[name])));
}

/** The distance between two points in steps of the grid. */
export function gridDistance(points: Parameters[]): (a: number, b: number) => number {
  const places = placesOf(points);
  return (a, b) => norm(places[a].map((x, k) => x - places[b][k]));
}

/**
 * The neighbours of each of the `vertices`: those beside it on a row, those across a corner of the grid,
 * and those that `joined` pairs it with. Points on no grid are joined by the shortest steps that connect all.
 */
export function gridNeighbours(
  points: Parameters[],
  vertices: number[],
  joined: number[][],
): Map<number, number[]> {
  const around = new Map(vertices.map((point) => [point, new Set<number>()]));
  const join = (a: number, b: number): void => {
    if (around.has(a) && around.get(b)?.add(a)) around.get(a)!.add(b);
  };
  for (const [a, b] of joined) join(a, b);
  for (const line of gridLines(points)) {
    const row = line.points.filter((point) => around.has(point));
    for (const [k, point] of row.slice(1).entries()) join(row[k], point);
  }
  const places = placesOf(points);
  const gap = (a: number, b: number): number => largest(places[a].map((x, k) => x - places[b][k]));
  // Prim's tree, which holds every pair of a full grid that it needs already.
  const nearest = new Map(vertices.map((point) => [point, { gap: Infinity, from: point }]));
  while (nearest.size > 0) {
    const [point, { from }] = best([...nearest], ([, link]) => -link.gap);
    nearest.delete(point);
    if (from !== point) join(from, point);
    for (const [other, link] of nearest) {
      const steps = gap(point, other);
      if (steps <= 1) join(point, other);
      if (steps < link.gap) nearest.set(other, { gap: steps, from: point });
    }
  }
  return new Map([...around].map(([point, others]) => [point, [...others].toSorted((a, b) => a - b)]));
}

export interface GridLine {
  axis: GridAxis;
  /** Ascending along the axis. */
  points: number[];
}

/** The rows of points along each axis. Points that form no rows make one, along the longest axis. */
export function gridLines(points: Parameters[]): GridLine[] {
  const all = gridAxes(points);
  // A parameter that steps along with a finer one, as a label does, starts no new row.
  const follows = ({ name, values }: GridAxis, finer: GridAxis): boolean => {
    const steps = points
      .toSorted((a, b) => a[finer.name] - b[finer.name])
      .filter((point, k, sorted) => k > 0 && point[name] !== sorted[k - 1][name]);
    return (
      finer.values.length === points.length &&
      values.length < points.length &&
      steps.length === values.length - 1
    );
  };
  const axes = all.filter((axis) => !all.some((finer) => follows(axis, finer)));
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
