/** How well samples suit a numbering of the sites. Each score has a value for each sample, and more is better. */
import type { Context } from "../core/context.ts";
import * as m from "../core/numbers.ts";
import {
  type Bond,
  type Lattice,
  periodicCell,
  shellBonds,
  siteAt,
  siteCount,
  sitesWithin,
} from "../lattice/lattice.ts";
import { placeClusters } from "../lattice/clusters.ts";
import { latticeOperations } from "../lattice/operations.ts";
import { BondGraph, orbitsOf, type Unit } from "../lattice/units.ts";
import type { Space } from "../study/space.ts";
import { gather } from "./container.ts";

/** The samples with the spin of `sources[k]` on site k. */
export function renumbered(spins: Float32Array, sources: Uint32Array, perSite: number): Float32Array {
  const places = new Uint32Array(sources.length * perSite).map(
    (_, k) => sources[Math.floor(k / perSite)] * perSite + (k % perSite),
  );
  return gather(new Float32Array(spins.length), spins, places, places.length);
}

/** Each site's spin and its square, which shows nematic correlations, less their means over the sample. */
export function fieldsOf(
  { lattice, dimension, vectors }: Space,
  spins: Float32Array,
): { values: Float32Array; perSite: number } {
  const isSquared = dimension > 1 && vectors === 1;
  const perSite = dimension * vectors + (isSquared ? (dimension * (dimension + 1)) / 2 : 0);
  const values = new Float32Array((spins.length / dimension / vectors) * perSite);
  for (let start = 0, k = 0; start < spins.length; start += dimension)
    for (let a = 0; a < dimension; a++) {
      values[k++] = spins[start + a];
      for (let b = 0; isSquared && b <= a; b++)
        values[k++] = spins[start + a] * spins[start + b] * (a === b ? 1 : Math.SQRT2);
    }
  return { values: withoutMeans(values, new Uint32Array(siteCount(lattice)), perSite), perSite };
}

/** From each of the samples, the mean over each of the `classes` of sites is taken, in place. */
function withoutMeans(values: Float32Array, classes: Uint32Array, perSite: number): Float32Array {
  const count = classes.reduce((most, own) => Math.max(most, own + 1), 0);
  const sizes = new Float64Array(count);
  for (const own of classes) sizes[own]++;
  for (let first = 0; first < values.length; first += classes.length * perSite) {
    const means = new Float64Array(count * perSite);
    for (const sign of [1, -1])
      for (let site = 0; site < classes.length; site++)
        for (let a = 0, k = first + site * perSite; a < perSite; a++, k++) {
          if (sign > 0) means[classes[site] * perSite + a] += values[k] / sizes[classes[site]];
          else values[k] -= means[classes[site] * perSite + a];
        }
  }
  return values;
}

/** The root mean square of ⟨S_i·S_j⟩ over all pairs of different sites, from the overlaps of some samples. */
function longRange(values: Float32Array, sites: number, perSite: number): number {
  const [width, pairs] = [sites * perSite, Math.min(16, values.length / (sites * perSite) - 1)];
  let total = 0;
  for (let first = 0; first < pairs * width; first += width)
    for (const [a, b] of m.combinations([m.range(perSite), m.range(perSite)])) {
      let overlap = 0;
      for (let k = first; k < first + width; k += perSite) {
        const term = values[k + a] * values[k + width + b];
        overlap += term;
        total -= term ** 2;
      }
      total += overlap ** 2;
    }
  return Math.sqrt(Math.max(0, total / pairs)) / sites;
}

/**
 * Short-range order gives Σ_j c_ij² up to the first, in units of c_ii². A crystal repeats if it keeps the second share of
 * its correlation. Over all pairs that is at least the third share, since a few components divide it.
 */
const [SHORT_RANGE, REPEATS, SPREAD] = [3, 0.9, 0.4];

/** The root mean square of ⟨S_i·S_j⟩ over all pairs, if short-range order could not give that. */
export function orderIn(lattice: Lattice, values: Float32Array, perSite: number): number | undefined {
  const [typical, own] = [longRange(values, siteCount(lattice), perSite), m.variance(values) * perSite];
  return siteCount(lattice) * typical ** 2 > SHORT_RANGE * own ** 2 ? typical : undefined;
}

/** The fields less the pattern that repeats along the slowest axis, or nothing if there is none. */
export function withoutCrystal(
  lattice: Lattice,
  values: Float32Array,
  perSite: number,
  typical: number,
): Float32Array | undefined {
  const width = siteCount(lattice) * perSite;
  const periods = lattice.size.map((length, axis) => {
    const stride = m.product(lattice.size.slice(0, axis)) * lattice.basis.length * perSite;
    const overlap = (shift: number): number => {
      let total = 0;
      const count = Math.min(values.length, 8 * width);
      for (let k = 0, ring = stride * length; k < count; k++)
        total += values[k] * values[k - (k % ring) + ((k + shift * stride) % ring)];
      return (total * perSite) / count;
    };
    const divisors = m.range(length).filter((period) => period > 0 && length % period === 0);
    const overlaps = divisors.map(overlap);
    // Every period divides one of the longest, across which only an order keeps its correlation.
    const far = Math.max(
      ...overlaps.filter((_, k) => !divisors.slice(k + 1).some((longer) => longer % divisors[k] === 0)),
    );
    return length <= 2
      ? length
      : far > typical / 2 && SPREAD * far < typical
        ? divisors.find((_, k) => overlaps[k] >= REPEATS * far)
        : undefined;
  });
  if (periods[lattice.size.findLastIndex((length) => length > 2)] === undefined) return undefined;
  const cell = periods.map((period, axis) => period ?? lattice.size[axis]);
  return withoutMeans(values.slice(), sitesWithin(lattice, cell), perSite);
}

/** The norm of the part of ⟨S_i·S_j⟩ that is invariant under translations. */
export const invariance = (
  { workers }: Context,
  { size, basis }: Lattice,
  values: Float32Array,
  perSite: number,
): Promise<m.Vector> => workers.invariantCorrelation(size, basis.length, perSite, values);

/** The mean of S_i·S_j over the copies of a bond, or of the product of Ising spins over those of a loop. */
function meansOn(
  copies: Uint32Array,
  length: number,
  spins: Float32Array,
  width: number,
  perSite: number,
): number[] {
  return m.range(spins.length / width).map((sample) => {
    let total = 0;
    for (let copy = 0; copy < copies.length; copy += length)
      for (let a = sample * width; a < sample * width + perSite; a++) {
        let term = 1;
        for (let k = copy; k < copy + length; k++) term *= spins[a + copies[k] * perSite];
        total += term;
      }
    return (total * length) / copies.length;
  });
}

/** For each sample, Σ x ⟨x⟩ over the series, with the mean over the other samples. Its mean is Σ ⟨x⟩², without bias. */
function squares(series: number[][], count: number): number[] {
  const totals = series.map(m.sum);
  return m
    .range(count)
    .map((s) => m.sum(series.map((values, k) => (values[s] * (totals[k] - values[s])) / (count - 1))));
}

/** The correlations on the nearest bonds and on the smallest loops. */
export class Neighbourhood {
  readonly #space: Space;
  readonly #shell: Bond[];
  /** The copies of each bond, by class of equivalent ones, and of each loop with its length. */
  #copies?: { bonds: Uint32Array[][]; loops: [Uint32Array, number][] };

  constructor(space: Space) {
    [this.#space, this.#shell] = [space, shellBonds(space.lattice, 1)];
  }

  /** Whether a renumbering keeps the neighbours, at two corners of the lattice and in its middle. */
  isKeptBy(sources: Uint32Array): boolean {
    const lattice = periodicCell(this.#space.lattice, this.#space.lattice.size);
    const { size, basis } = lattice;
    const cellOf = (site: number): number[] =>
      size.map((cells, axis) => Math.floor(site / basis.length / m.product(size.slice(0, axis))) % cells);
    const leadsTo = (start: number, end: number): boolean =>
      this.#shell.some(
        ({ from, to, offset }) =>
          from === start % basis.length && siteAt(lattice, cellOf(start), offset, to) === end,
      );
    return [0, 0.5, 0.99].every((share) => {
      const cell = size.map((cells) => Math.floor(share * cells));
      return this.#shell.every(({ from, to, offset }) => {
        const [a, b] = [
          siteAt(
            lattice,
            cell,
            cell.map(() => 0),
            from,
          ),
          siteAt(lattice, cell, offset, to),
        ].map((site) => sources[site]);
        return leadsTo(a, b) || leadsTo(b, a);
      });
    });
  }

  #placed(): { bonds: Uint32Array[][]; loops: [Uint32Array, number][] } {
    const { lattice, dimension } = this.#space;
    const graph = new BondGraph(lattice.basis.length, lattice.size.length, this.#shell);
    const operations = latticeOperations(
      periodicCell(
        lattice,
        lattice.size.map(() => 1),
      ),
    );
    const copiesOf = (unit: Unit): Uint32Array => Uint32Array.from(placeClusters(lattice, unit, true).flat());
    const fits = (unit: Unit): boolean =>
      lattice.size.every((cells, axis) => unit.every((site) => 2 * Math.abs(site[axis]) < cells));
    return {
      bonds: orbitsOf(graph.bonds(), operations).map((same) => same.filter(fits).map(copiesOf)),
      loops: (dimension === 1 ? graph.loops().filter(fits) : []).map((loop) => [copiesOf(loop), loop.length]),
    };
  }

  /** The squared correlation on the bonds, the part of that by which equivalent bonds differ, and that on the loops. */
  of(spins: Float32Array, perSite: number): Record<"bonds" | "asymmetry" | "loops", number[]> {
    const [width, placed] = [siteCount(this.#space.lattice) * perSite, (this.#copies ??= this.#placed())];
    const count = spins.length / width;
    const bonds = placed.bonds.map((same) => same.map((copies) => meansOn(copies, 2, spins, width, perSite)));
    const apart = bonds.flatMap((same) =>
      same.map((means) => means.map((x, s) => x - m.mean(same.map((other) => other[s])))),
    );
    const loops = placed.loops.map(([copies, length]) => meansOn(copies, length, spins, width, perSite));
    return {
      bonds: squares(bonds.flat(), count),
      asymmetry: squares(apart, count),
      loops: squares(loops, count),
    };
  }
}
