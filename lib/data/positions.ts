/** Matches a file's sites to the lattice by where they are. */
import * as m from "../core/numbers.ts";
import { cellsOf, type Lattice, position, shellBonds, siteAt, siteCount } from "../lattice/lattice.ts";
import { readRows, shapeText, type StoredArray, unreadable } from "./container.ts";
import { placeAmong } from "./pieces.ts";

async function positionsOf(where: string, array: StoredArray, sites: number): Promise<number[][]> {
  const [rows, columns = 1] = array.shape;
  const isByRow = rows === sites && columns <= 3;
  if (array.shape.length > 2 || !(isByRow || (columns === sites && rows <= 3)))
    throw unreadable(
      where,
      `the positions have the shape ${shapeText(array)}, and the lattice has ${sites} sites. Check lattice.size, or set data.positions = false.`,
    );
  const [values, axes] = [await readRows(array), isByRow ? columns : rows];
  return m
    .range(sites)
    .map((site) =>
      m.range(3).map((a) => (a < axes ? values[isByRow ? site * axes + a : a * sites + site] : 0)),
    );
}

/** The least distance from some of the points to any other. */
function nearestOf(points: number[][], some: number): number {
  let least = Infinity;
  for (const [k, [x, y, z]] of points.slice(0, some).entries())
    for (const other of points)
      if (other !== points[k])
        least = Math.min(least, (other[0] - x) ** 2 + (other[1] - y) ** 2 + (other[2] - z) ** 2);
  return Math.sqrt(least);
}

const spreadOf = (points: number[][]): number => Math.sqrt(m.sum(m.transpose(points).map(m.variance)));

/** For positions on a grid with the lattice's size, whatever its steps: their cells. */
function cellsOnGrid(positions: number[][], size: number[]): number[][] | undefined {
  const levels = size.map((_, axis) =>
    [...new Set(positions.map((point) => point[axis]))].toSorted((a, b) => a - b),
  );
  if (levels.some(({ length }, axis) => length !== size[axis])) return undefined;
  return positions.map((point) => levels.map((values, axis) => placeAmong(values, point[axis])));
}

/** For each site of the file, its number on the lattice. The origin and the unit of length are free. */
export async function matchSites(where: string, array: StoredArray, lattice: Lattice): Promise<Uint32Array> {
  const { size, basis, vectors } = lattice;
  const positions = await positionsOf(where, array, siteCount(lattice));
  const toCells = m.inverse(m.padded(m.transpose(vectors), 1));
  const origin = size.map(() => 0);

  // Atoms vibrate. This is a quarter of the least distance between two sites, in units of the cell.
  const tolerance =
    Math.min(
      1,
      ...m
        .pairsOf(basis.length)
        .map(([a, b]) => m.largest(basis[a].map((x, axis) => m.folded(x - basis[b][axis])))),
    ) / 4;

  /** `points` are in units of the cell. */
  function attempt(points: number[][], shift: number[]): Uint32Array | undefined {
    const places: [number[], number][] = [];
    for (const point of points) {
      const place = shift.map((x, axis) => point[axis] + x);
      const sublattice = basis.findIndex((site) =>
        site.every((x, axis) => Math.abs(place[axis] - x - Math.round(place[axis] - x)) < tolerance),
      );
      if (sublattice < 0) return undefined;
      places.push([place.map((x, axis) => Math.round(x - basis[sublattice][axis])), sublattice]);
    }
    // Sites that need not wrap around keep their edges, which matters if those are open.
    const corner = size.map((cells, axis) => {
      const [low, high] = [Math.min, Math.max].map((end) =>
        places.reduce((top, [cell]) => end(top, cell[axis]), places[0][0][axis]),
      );
      return lattice.periodic[axis] && high - low >= cells ? 0 : -low;
    });
    const sites = places.map(([cell, sublattice]) => siteAt(lattice, cell, corner, sublattice));
    return new Set([...sites, -1]).size > sites.length ? Uint32Array.from(sites) : undefined;
  }

  const [{ from, to, offset }] = shellBonds(lattice, 1);
  const bond = m.norm(
    position(lattice, offset, to).map((x, axis) => x - position(lattice, origin, from)[axis]),
  );
  const scale = bond / nearestOf(positions, 2 * basis.length);
  // In any other unit the sites could still fall one on each, by wrapping around the lattice.
  const ideal = cellsOf(size).flatMap((cell) => basis.map((_, b) => position(lattice, cell, b)));
  const scales = [1, spreadOf(ideal) / spreadOf(positions), scale].filter(
    (factor) => Math.abs(scale / factor - 1) < 0.3,
  );
  const readings = [
    ...scales.map((factor) => () => positions.map((point) => m.apply(toCells, point).map((x) => factor * x))),
    () => (basis.length === 1 ? cellsOnGrid(positions, size) : undefined),
    // Or they are in units of the whole box, or of the cell already.
    () =>
      positions.every((point) => m.largest(point) < 1.1)
        ? positions.map((point) => size.map((cells, axis) => cells * point[axis]))
        : undefined,
    () =>
      size.every((cells, axis) =>
        positions.every((point) => Math.abs(point[axis] - positions[0][axis]) < cells),
      )
        ? positions
        : undefined,
  ];
  for (const reading of readings) {
    const points = reading();
    for (const shift of points
      ? [origin, ...basis.map((site) => site.map((x, axis) => x - points[0][axis]))]
      : []) {
      const sites = attempt(points!, shift);
      if (sites) return sites;
    }
  }
  throw unreadable(
    where,
    "the positions do not fall one on each site of the lattice. Give the lattice as your program has it, with lattice.vectors and lattice.basis, or set data.positions = false.",
  );
}
