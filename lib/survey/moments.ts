/** The low moments of the spins on each unit, over the lattice and the samples. */
import { addon, type Native } from "../core/addon.ts";
import type { Context } from "../core/context.ts";
import * as m from "../core/numbers.ts";
import { Basis, tuples } from "../features/basis.ts";
import { type Unit, unitName } from "../lattice/units.ts";
import type { Kept } from "./reserve.ts";
import type { Settings } from "./setting.ts";

/** Of the components s of a unit's spins, spin by spin. */
export interface Moments {
  mean: number[];
  /** ⟨s sᵀ⟩. */
  second: m.Matrix;
  /** ⟨S₁ S₂ ⋯ Sₙ⟩ for Ising spins, and ⟨(S₁·S₂)²⟩ on a bond of others if it was asked for. */
  higher?: number;
}

/** More copies of a unit than this add nothing to its statistics. */
const MOST_COPIES = 4096;

export class UnitMoments {
  readonly #settings: Settings;
  readonly #maps = new Map<string, Native.FeatureMap | undefined>();
  readonly #bases = new Map<string, Basis>();

  constructor(settings: Settings) {
    this.#settings = settings;
  }

  #map(unit: Unit, rank: number, distinct: boolean): Native.FeatureMap | undefined {
    return this.#maps.getOrInsertComputed(`${unitName(unit)} ${rank} ${distinct}`, () => {
      const { torus, space } = this.#settings;
      const sites = unit.map((site) => torus.places(unit[0].at(-1)!, site));
      const places: number[] = [];
      for (let k = 0, count = Math.min(torus.cells, MOST_COPIES); k < count; k++) {
        const copy = sites.map((list) => list[Math.floor((k * torus.cells) / count)]);
        // A lattice that is too small wraps a unit onto itself.
        if (copy.includes(-1) || new Set(copy).size < copy.length) continue;
        for (const site of copy)
          for (let a = 0; a < space.dimension; a++) places.push(site * space.dimension + a);
      }
      const variables = unit.length * space.dimension;
      return places.length
        ? new addon.FeatureMap(variables, rank, Uint32Array.from(places), distinct ? 1 : undefined)
        : undefined;
    });
  }

  /** For each unit that fits the lattice, its moments over each list of samples in `sets`. */
  async of(
    context: Context,
    units: Unit[],
    kept: Kept,
    sets: number[][],
    withAngles: boolean,
  ): Promise<Map<Unit, Moments[]>> {
    const { space } = this.#settings;
    const fitting = units.filter((unit) => this.#map(unit, 1, false));
    const jobs = fitting.map((unit) => {
      const [spins, isIsing] = [unit.length, space.dimension === 1];
      const shapes = [1, 2].map((rank) => ({ spins, rank, distinct: false }));
      if (isIsing ? spins > 2 : withAngles && spins === 2)
        shapes.push({ spins, rank: isIsing ? spins : 4, distinct: isIsing });
      return shapes.map((shape) => {
        const basis = this.#bases.getOrInsertComputed(JSON.stringify(shape), () => new Basis(space, shape));
        return {
          basis,
          map: this.#map(unit, shape.rank, shape.distinct)!,
          values: new Float32Array(kept.count * basis.size),
        };
      });
    });
    if (jobs.length > 0)
      await context.workers.extract(
        jobs.flat().map(({ map }) => map),
        kept.spins,
        kept.spins.length / kept.count,
        jobs.flat().map(({ values }) => values),
      );
    const squaredDot = tuples(space.dimension, 4).map(([a, b, c, d]) => Number(a === b && c === d));
    const over = (job: (typeof jobs)[number], samples: number[]): Moments => {
      const [mean, squares, higher] = job.map(({ basis: { size }, values }) => {
        const total = new Float64Array(size);
        for (const s of samples)
          for (let k = 0; k < size; k++) total[k] += values[s * size + k] / samples.length;
        return total;
      });
      const contracted = (): number =>
        m.sum([...job[2].basis.functional([0, 1, 0, 1], squaredDot)].map(([k, x]) => x * higher[k]));
      return {
        mean: Array.from(mean),
        second: job[1].basis.matrixOf(squares),
        higher: higher && (space.dimension === 1 ? higher[0] / job[2].basis.weights[0] : contracted()),
      };
    };
    return new Map(fitting.map((unit, u) => [unit, sets.map((samples) => over(jobs[u], samples))]));
  }
}
