/** The small sets of sites that a graph of bonds singles out: bonds, triples, cliques and loops. */
import * as m from "../core/numbers.ts";
import { type Bond, reversed, shifted, type Site } from "./lattice.ts";
import { type LatticeOperation, movedSite } from "./operations.ts";

/** Sites in their standard order, the first in the cell at the origin. A unit stands for its copy in every cell. */
export type Unit = Site[];

/** The most sites of a clique or a loop. */
export const LARGEST_UNIT = 12;
const LONGEST_LOOP = 8;

const byPlace = (a: Site, b: Site): number =>
  a.at(-1)! - b.at(-1)! || (a.map((x, k) => x - b[k]).findLast(Boolean) ?? 0);

/** The unit that these sites are a copy of, the cell of that copy, and the sign of the permutation that sorts them. */
export function standard(sites: Site[]): { unit: Unit; cell: number[]; sign: number } {
  const sorted = sites.toSorted(byPlace);
  const cell = sorted[0].slice(0, -1);
  const swaps = m.pairsOf(sites.length).filter(([a, b]) => byPlace(sites[a], sites[b]) > 0).length;
  return { unit: sorted.map((site) => shifted(site, cell, -1)), cell, sign: swaps % 2 ? -1 : 1 };
}

export const unitName = (unit: Unit): string => unit.join(";");

export const distinct = (sets: Site[][]): Unit[] =>
  m
    .groupBy(
      sets.map((sites) => standard(sites).unit),
      unitName,
    )
    .map(([unit]) => unit);

/** The units with all their images, a list for each class of equivalent ones, the nearest to the origin first. */
export function orbitsOf(units: Unit[], operations: LatticeOperation[]): Unit[][] {
  const seen = new Set<string>();
  return units.flatMap((unit) => {
    if (seen.has(unitName(unit))) return [];
    const images = distinct([unit, ...operations.map((each) => unit.map((site) => movedSite(each, site)))]);
    for (const image of images) seen.add(unitName(image));
    const reach = (image: Unit): number =>
      m.sum(image.flatMap((site) => site.slice(0, -1).map((x) => (x < 0 ? -1.5 * x : x))));
    return [
      images.toSorted(
        (a, b) => reach(a) - reach(b) || (a.map((site, k) => byPlace(site, b[k])).find(Boolean) ?? 0),
      ),
    ];
  });
}

/** For each copy of `part` within `whole`, the places of its sites there. */
export function copiesWithin(part: Unit, whole: Unit): number[][] {
  const names = whole.map(String);
  return whole
    .filter((start) => start.at(-1) === part[0].at(-1))
    .map((start) => part.map((site) => names.indexOf(`${shifted(site, start)}`)))
    .filter((places) => !places.includes(-1));
}

export class BondGraph {
  readonly #origins: Site[];
  readonly #ends: Site[][];
  readonly #joined: Set<string>;

  constructor(sublattices: number, axes: number, bonds: Bond[]) {
    const directed = bonds.flatMap((bond) => [bond, reversed(bond)]);
    this.#origins = m.range(sublattices).map((b) => [...m.range(axes).map(() => 0), b]);
    this.#ends = this.#origins.map((_, b) =>
      directed.filter(({ from }) => from === b).map(({ to, offset }) => [...offset, to]),
    );
    this.#joined = new Set(this.#ends.flatMap((ends, b) => ends.map((end) => `${b} ${end}`)));
  }

  get degree(): number {
    return Math.max(...this.#ends.map(({ length }) => length));
  }

  #neighbours(site: Site): Site[] {
    return this.#ends[site.at(-1)!].map((end) => shifted(end, site));
  }

  #areJoined(a: Site, b: Site): boolean {
    return this.#joined.has(`${a.at(-1)} ${shifted(b, a, -1)}`);
  }

  bonds(): Unit[] {
    return distinct(this.#origins.flatMap((site) => this.#neighbours(site).map((end) => [site, end])));
  }

  /** Two bonds that share a site: the triangles, and then the open corners. */
  triples(): Unit[] {
    const corners = this.#origins.flatMap((site) => {
      const ends = this.#neighbours(site);
      return m.pairsOf(ends.length).map(([a, b]) => [ends[a], ends[b], site]);
    });
    return distinct([...corners.filter(([a, b]) => this.#areJoined(a, b)), ...corners]);
  }

  /** The sets of three or more sites that are all joined and lie in no larger one, by Bron and Kerbosch's search. */
  cliques(): Unit[] {
    const found: Site[][] = [];
    const grow = (clique: Site[], open: Site[], closed: Site[]): void => {
      if (open.length + closed.length === 0) found.push(clique);
      const pivot = open[0] ?? closed[0];
      for (const site of open.filter((other) => !this.#areJoined(pivot, other))) {
        const beside = (sites: Site[]): Site[] => sites.filter((other) => this.#areJoined(site, other));
        grow([...clique, site], beside(open), beside(closed));
        [open, closed] = [open.filter((other) => other !== site), [...closed, site]];
      }
    };
    for (const site of this.#origins) grow([site], this.#neighbours(site), []);
    return distinct(found.filter(({ length }) => length > 2 && length <= LARGEST_UNIT));
  }

  /** The shortest closed paths of four or more sites that no bond cuts across. */
  loops(): Unit[] {
    const close = (path: Site[], length: number): Site[][] =>
      path.length === length
        ? [path]
        : this.#neighbours(path.at(-1)!)
            .filter((next) =>
              path.slice(0, -1).every((site, k) => {
                const closes = k === 0 && path.length === length - 1;
                return byPlace(site, next) !== 0 && this.#areJoined(site, next) === closes;
              }),
            )
            .flatMap((next) => (byPlace(path[0], next) < 0 ? close([...path, next], length) : []));
    for (let length = 4; length <= LONGEST_LOOP; length++) {
      const found = this.#origins.flatMap((site) => close([site], length));
      if (found.length > 0) return distinct(found);
    }
    return [];
  }

  /** The sites of a loop, in their order around it. */
  around(loop: Unit): Site[] {
    const path = [loop[0]];
    while (path.length < loop.length)
      path.push(loop.find((site) => !path.includes(site) && this.#areJoined(path.at(-1)!, site))!);
    return path;
  }
}
