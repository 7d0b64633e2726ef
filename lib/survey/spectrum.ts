/** One family's Fourier transform on the samples of one point, less what the group leaves invariant. */
import type { Native } from "../core/addon.ts";
import type { Context } from "../core/context.ts";
import * as m from "../core/numbers.ts";
import type { Torus } from "../lattice/torus.ts";
import type { Action } from "./action.ts";
import { fieldTable } from "./families.ts";
import { restacked, type Stacking, stackingsOf } from "./layers.ts";
import type { Kept } from "./reserve.ts";
import type { Settings } from "./setting.ts";
import type { Power } from "./waves.ts";

const rowsOf = (values: Float32Array, count: number): Float32Array[] =>
  m.range(count).map((k) => values.subarray((k * values.length) / count, ((k + 1) * values.length) / count));

/** Scales a power of amplitudes so that an order has the same peak with empty sites as without. */
function perSpin({ filling }: Torus, power: number, ...lists: Float32Array[]): void {
  if (filling < 1) for (const list of lists) list.set(list.map((x) => x / filling ** power));
}

export class Spectrum {
  readonly action: Action;
  readonly torus: Torus;
  readonly power: Power;
  readonly folds: number[][];
  /** The mean of each field over the lattice and the samples. */
  readonly mean: Float64Array;
  /** The part of that mean which breaks no symmetry, such as the moment that a field induces. */
  readonly induced: Float64Array;
  /** Whether a part that the group leaves invariant was subtracted at q = 0. */
  readonly hasHole: boolean;
  /** Where one layer of each sample stands for all of its layers: how that was repeated. */
  stackings?: Stacking[];
  readonly #table: Native.FieldTable;
  readonly #spins: Float32Array;
  /** By sample and field: the amplitude at q = 0, which is real. */
  readonly #uniform: Float32Array;

  static async of(context: Context, settings: Settings, action: Action, kept: Kept): Promise<Spectrum> {
    const table = fieldTable(settings, action.family);
    const width = kept.spins.length / kept.count;
    const spectra = await context.workers.spectra(table, settings.torus.shape, kept.spins, width);
    perSpin(settings.torus, 2, spectra.power, spectra.mean);
    return new Spectrum(settings, action, kept, table, spectra);
  }

  /** That of single layers of the same samples, if the power has a rod. */
  async ofLayers(context: Context, settings: Settings): Promise<Spectrum | undefined> {
    const stackings = stackingsOf(this.torus, this.power, this.action.family.units);
    if (!stackings) return undefined;
    const spins = restacked(this.torus, this.#spins, stackings);
    const kept = { spins, count: stackings.length, folds: this.folds };
    return Object.assign(await Spectrum.of(context, settings, this.action, kept), { stackings });
  }

  private constructor(
    { torus, isAssumed }: Settings,
    action: Action,
    { spins, count, folds }: Kept,
    table: Native.FieldTable,
    spectra: Native.Spectra,
  ) {
    [this.action, this.torus, this.folds, this.#table] = [action, torus, folds, table];
    this.#spins = spins;
    const [means, fields] = [spectra.uniform, spectra.uniform.length / count];
    this.mean = new Float64Array(fields);
    for (let k = 0; k < means.length; k++) this.mean[k % fields] += means[k] / count;
    const { invariants } = action;
    this.induced = this.mean.map((_, k) => (invariants ? m.dot(invariants[k], this.mean) : 0));
    this.hasHole = invariants !== undefined;
    this.power = { samples: rowsOf(spectra.power, count), mean: spectra.mean, fields };

    // Couplings that were not stated could induce any fixed mean that time reversal leaves alone.
    const isExcused = isAssumed && action.family.rank % 2 === 0;
    this.#uniform = new Float32Array(means.length);
    spectra.mean[0] = 0;
    for (let s = 0; s < count; s++) {
      let square = 0;
      for (let k = 0; k < fields; k++) {
        let own = means[s * fields + k] - (isExcused ? this.mean[k] - this.induced[k] : 0);
        if (invariants) for (let j = 0; j < fields; j++) own -= invariants[k][j] * means[s * fields + j];
        this.#uniform[s * fields + k] = Math.sqrt(torus.cells) * own;
        square += torus.cells * own * own;
      }
      spectra.power[s * torus.cells] = square;
      spectra.mean[0] += square / count;
    }
  }

  /** The amplitudes of each of the `samples`, by default all, at its own list of wave vectors. Short lists are padded to the longest. */
  async table(context: Context, lists: number[][][], samples?: number[]): Promise<Float32Array> {
    const {
      fields,
      samples: { length: count },
    } = this.power;
    const [width, each] = [this.#spins.length / count, Math.max(...lists.map(({ length }) => length))];
    const waves = new Float64Array(3 * each * lists.length);
    lists.forEach((list, s) =>
      list.forEach((q, k) => q.forEach((x, axis) => (waves[3 * (s * each + k) + axis] = x))),
    );
    const spins = samples ? new Float32Array(width * samples.length) : this.#spins;
    samples?.forEach((s, k) => spins.set(this.#spins.subarray(s * width, (s + 1) * width), k * width));
    const all = await context.workers.amplitudes(
      this.#table,
      this.torus.coordinates,
      { vectors: waves, each },
      spins,
      width,
    );
    perSpin(this.torus, 1, all);
    const isWhole = (k: number): boolean => Math.abs(m.folded(waves[k])) < 1e-9;
    for (let row = 0; row < each * lists.length; row++) {
      if (!isWhole(3 * row) || !isWhole(3 * row + 1) || !isWhole(3 * row + 2)) continue;
      const s = samples?.[Math.floor(row / each)] ?? Math.floor(row / each);
      for (let k = 0; k < fields; k++) all[2 * fields * row + k] = this.#uniform[s * fields + k];
    }
    return all;
  }

  /** The same, by sample and wave vector. */
  async amplitudes(context: Context, lists: number[][][], samples?: number[]): Promise<m.Vector[][]> {
    const all = rowsOf(await this.table(context, lists, samples), lists.length);
    const width = 2 * this.power.fields;
    return lists.map((list, s) => list.map((_, k) => all[s].subarray(k * width, (k + 1) * width)));
  }
}
