/** The geometry of a set of points: which are neighbours, and how each axis is scaled. */
import { best, groupBy, largest, median, norm, product, range } from "../core/numbers.ts";
import type { Parameters } from "./expression.ts";

export interface GridAxis {
  name: string;
  /** The distinct values, ascending. */
  values: number[];
  /** Whether the values are spaced more evenly on a logarithmic scale. */
  log: boolean;
}

/** Whether the `others` span the points as a full grid, along whose rows this parameter only rises or only falls. */
function follows(points: Parameters[], { name }: GridAxis, others: GridAxis[]): boolean {
  const rowsAlong = (axis: GridAxis): Parameters[][] =>
    groupBy(points, (point) => others.map((other) => (other === axis ? "" : point[other.name])).join()).map(
      (row) => row.toSorted((a, b) => a[axis.name] - b[axis.name]),
    );
  const isMonotonic = (row: Parameters[]): boolean =>
    [1, -1].some((sign) => row.every((point, k) => k === 0 || sign * (point[name] - row[k - 1][name]) >= 0));
  const isFull = (axis: GridAxis, row: Parameters[]): boolean =>
    new Set(row.map((point) => point[axis.name])).size === axis.values.length;
  return (
    others.length > 0 &&
    product(others.map(({ values }) => values.length)) === points.length &&
    others.every((axis) => rowsAlong(axis).every((row) => isFull(axis, row) && isMonotonic(row)))
  );
}

/** The parameters that take more than one value, without those that follow from the others, as a label or another unit does. */
export function gridAxes(points: Parameters[]): GridAxis[] {
  const axes = varying(points);
  // Derived parameters come last, and a label has fewer values than what it labels.
  const orders = [axes, axes.toSorted((a, b) => b.values.length - a.values.length)];
  const choices = orders.flatMap((order) => order.map((_, k) => order.slice(0, k)));
  return (
    choices.find((others) => axes.every((axis) => others.includes(axis) || follows(points, axis, others))) ??
    axes
  );
}

function varying(points: Parameters[]): GridAxis[] {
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
