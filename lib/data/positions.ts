/** Matches a file's sites to the lattice by where they are. */
import * as m from "../core/numbers.ts";
import { type Lattice, position, shellBonds, siteAt, siteCount } from "../lattice/lattice.ts";
import { readAll, type StoredArray, unreadable } from "./container.ts";

/** The positions of one sample. In a table, every sample must list its sites in the same order. */
async function positionsOf(where: string, array: StoredArray, sites: number): Promise<number[][]> {
  const [rows, columns = 1] = array.shape;
  if (!array.tabular) {
    const isByRow = rows === sites && columns <= 3;
    if (array.shape.length > 2 || !(isByRow || (columns === sites && rows <= 3)))
      throw unreadable(
        where,
        `the positions have the shape (${array.shape.join(", ")}), and the lattice has ${sites} sites. Check lattice.size.`,
      );
    const [values, axes] = [await readAll(array), isByRow ? columns : rows];
    return m
      .range(sites)
      .map((site) =>
        m
          .range(axes)
          .map((a) => values[isByRow !== Boolean(array.reversed) ? site * axes + a : a * sites + site]),
      );
  }
  const reader = await array.open();
  try {
    const first = await reader.read([
      [0, sites],
      [0, columns],
    ]);
    for (let start = sites; start < rows; start += sites) {
      const next = await reader.read([
        [start, start + sites],
        [0, columns],
      ]);
      for (let k = 0; k < next.length; k++)
        if (next[k] !== first[k])
          throw unreadable(
            where,
            `sample ${start / sites} lists other positions than the first. Sort the sites of every sample alike.`,
          );
    }
    return m.range(sites).map((site) => m.range(columns).map((a) => first[site * columns + a]));
  } finally {
    await reader.close();
  }
}

/** For each site of the file, its number on the lattice. The origin and the unit of length are free. */
export async function matchSites(where: string, array: StoredArray, lattice: Lattice): Promise<Uint32Array> {
  const { size, basis, vectors } = lattice;
  const positions = (await positionsOf(where, array, siteCount(lattice))).map((point) =>
    m.range(3).map((a) => point[a] ?? 0),
  );
  const toCells = m.inverse(m.padded(m.transpose(vectors), 1));
  const origin = size.map(() => 0);

  function attempt(scale: number, shift: number[]): Uint32Array | undefined {
    const places: [number[], number][] = [];
    for (const point of positions) {
      const place = m
        .apply(toCells, point)
        .slice(0, size.length)
        .map((x, axis) => scale * x + shift[axis]);
      const sublattice = basis.findIndex((site) =>
        site.every((x, axis) => Math.abs(place[axis] - x - Math.round(place[axis] - x)) < 0.03),
      );
      if (sublattice < 0) return undefined;
      places.push([place.map((x, axis) => Math.round(x - basis[sublattice][axis])), sublattice]);
    }
    const corner = size.map((_, axis) =>
      lattice.periodic[axis] ? 0 : -places.reduce((least, [cell]) => Math.min(least, cell[axis]), Infinity),
    );
    const sites = places.map(([cell, sublattice]) => siteAt(lattice, cell, corner, sublattice));
    return new Set([...sites, -1]).size > sites.length ? Uint32Array.from(sites) : undefined;
  }

  const distance = (a: number[], b: number[]): number => m.norm(a.map((x, axis) => x - b[axis]));
  const [{ from, to, offset }] = shellBonds(lattice, 1);
  const nearest = positions
    .slice(1)
    .reduce((least, point) => Math.min(least, distance(point, positions[0])), Infinity);
  for (const scale of [
    1,
    distance(position(lattice, origin, from), position(lattice, offset, to)) / nearest,
  ]) {
    const first = m.apply(toCells, positions[0]);
    for (const shift of [origin, ...basis.map((site) => site.map((x, axis) => x - scale * first[axis]))]) {
      const sites = attempt(scale, shift);
      if (sites) return sites;
    }
  }
  throw unreadable(
    where,
    "the positions do not fall one on each site of the lattice. Give the lattice as your program has it, with lattice.vectors and lattice.basis.",
  );
}
