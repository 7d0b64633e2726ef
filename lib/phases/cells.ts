/** The boxes between neighbouring points of a sweep. Those whose points differ are halved along every axis. */
import * as m from "../core/numbers.ts";
import type { Parameters } from "../study/expression.ts";
import { Grid, varying } from "../study/grid.ts";
import type { Study } from "../study/schema.ts";
import { pointAmid } from "../study/sweep.ts";
import type { Discovery } from "./discover.ts";

interface Cell {
  /** 2ⁿ points, the last of its n axes running fastest. */
  corners: Parameters[];
  /** How often it has been halved. */
  level: number;
}

/** The boxes that have all their corners, and the steps along rows that lie in no box. */
function cellsOf({ points, axes, places, lines }: Grid): Cell[] {
  const pointAt = new Map(places.map((place, point) => [place.join(), point]));
  const offsets = m.combinations(axes.map(() => [0, 1]));
  const boxes = places
    .map((place) => offsets.map((offset) => pointAt.get(place.map((x, k) => x + offset[k]).join()) ?? -1))
    .filter((corners) => corners.length > 1 && !corners.includes(-1));
  const covered = new Set(
    boxes.flatMap((box) => m.pairsOf(box.length).map(([a, b]) => `${box[a]} ${box[b]}`)),
  );
  const steps = lines.flatMap(({ points: row }) => row.slice(1).map((point, k) => [row[k], point]));
  return [...boxes, ...steps.filter((ends) => !covered.has(ends.join(" ")))].map((corners) => ({
    corners: corners.map((point) => points[point]),
    level: 0,
  }));
}

export class Cells {
  readonly #sweep: NonNullable<Study["sweep"]>;
  readonly #names: string[];
  readonly #logarithmic: string[];
  readonly #points = new Map<string, Parameters>();
  #cells: Cell[];

  /** `points` are those of the `sweep`. */
  constructor(sweep: NonNullable<Study["sweep"]>, points: Parameters[]) {
    const grid = new Grid(points);
    [this.#sweep, this.#names, this.#cells] = [sweep, grid.axes.map(({ name }) => name), cellsOf(grid)];
    this.#logarithmic = varying(points).flatMap(({ name, log }) => (log ? [name] : []));
    for (const point of points) this.#known(point);
  }

  #nameOf(point: Parameters): string {
    return this.#names.map((name) => point[name].toPrecision(10)).join();
  }

  #known(point: Parameters): Parameters {
    return this.#points.getOrInsertComputed(this.#nameOf(point), () => point);
  }

  /** The points of a box. Also those that a finer neighbour put on its sides, which is how a thin phase is followed. */
  #within(corners: Parameters[], points: Parameters[]): number[] {
    const [from, to] = [corners[0], corners.at(-1)!];
    const isWithin = (point: Parameters): boolean =>
      this.#names.every((name) => (point[name] - from[name]) * (point[name] - to[name]) <= 0);
    return m.range(points.length).filter((point) => isWithin(points[point]));
  }

  /** The points of the halved cell, with the corners around each. Along each axis, 0 and 2 are the ends and 1 is the middle. */
  #facesOf(corners: Parameters[]): { place: number[]; corners: Parameters[]; middle: Parameters }[] {
    const axes = m.range(Math.log2(corners.length));
    const ends = m.combinations(axes.map(() => [0, 2]));
    return m.combinations(axes.map(() => [0, 1, 2])).map((place) => {
      const own = corners.filter((_, k) => place.every((x, axis) => x === 1 || x === ends[k][axis]));
      return { place, corners: own, middle: pointAmid(this.#sweep, this.#logarithmic, own) };
    });
  }

  /** Halves each cell below `levels` whose points `differ`, and returns the new points. They take the next numbers. */
  halve(levels: number, differ: (points: number[]) => boolean): Parameters[] {
    const points = [...this.#points.values()];
    const numbers = new Map([...this.#points.keys()].map((name, point) => [name, point]));
    this.#cells = this.#cells.flatMap((cell) => {
      if (!differ(this.#within(cell.corners, points))) return [cell];
      const faces = this.#facesOf(cell.corners);
      const near = (place: number[], steps: (apart: number[]) => boolean): typeof faces =>
        faces.filter((face) => steps(face.place.map((x, axis) => x - place[axis])));
      if (cell.level + 1 < levels)
        return faces
          .filter(({ place }) => !place.includes(2))
          .map(({ place }) => ({
            corners: near(place, (apart) => apart.every((x) => x === 0 || x === 1)).map(({ middle }) =>
              this.#known(middle),
            ),
            level: cell.level + 1,
          }));
      // Nothing is built on the finest points, so one is added only if those around it differ. The cell stays, to be asked again.
      for (const { place, corners, middle } of faces) {
        const beside = near(place, (apart) => m.norm(apart) === 1).flatMap(
          (face) => numbers.get(this.#nameOf(face.middle)) ?? [],
        );
        if (corners.length > 1 && differ([...this.#within(corners, points), ...beside])) this.#known(middle);
      }
      return [cell];
    });
    return [...this.#points.values()].slice(points.length);
  }
}

/** Whether some points lie in more than one phase, or hold a peak of a susceptibility between them. Only `vertices` have a phase. */
export function differenceIn(
  { phases, peaks, mixtures }: Discovery,
  vertices: number[],
): (points: number[]) => boolean {
  const phaseOf = new Map<number, string | undefined>(
    phases.flatMap(({ name, points }) => points.map((point) => [point, name])),
  );
  // A mixture counts with the side that it has more of, so that the halving closes in on equal shares.
  for (const { path, ways } of mixtures)
    for (const [k, point] of path.entries())
      phaseOf.set(point, phaseOf.get(path.at(ways[k] < 1 / 2 ? 0 : -1)!));
  const judged = new Set(vertices);
  return (points) =>
    new Set(points.filter((point) => judged.has(point)).map((point) => phaseOf.get(point))).size > 1 ||
    peaks.some((ends) => ends.every((point) => points.includes(point)));
}
