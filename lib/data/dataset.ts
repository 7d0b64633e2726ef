/** One array of spins, as a sequence of samples in tksvm's own layout. */
import { product, range, rounded } from "../core/numbers.ts";
import { BATCH_NUMBERS } from "../sampling/source.ts";
import type { Parameters } from "../study/expression.ts";
import type { Study } from "../study/schema.ts";
import type { Space } from "../study/space.ts";
import { type Axis, type Placed, type Reading, readingOf } from "./axes.ts";
import { readAll, type Span, unreadable } from "./container.ts";
import { componentCounts, decoderOf } from "./encodings.ts";
import { matchSites } from "./positions.ts";
import type { Selection } from "./selection.ts";

type Data = NonNullable<Study["data"]>;

/** Where the samples are not the slowest dimension, each read passes over the whole array, so reads are larger. */
const STRIDED_NUMBERS = 2 ** 25;

const MOST_ROWS = 200_000_000;

export class Dataset {
  readonly where: string;
  readonly count: number;
  readonly seekable: boolean;
  readonly #selection: Selection;
  readonly #space: Space;
  readonly #data: Data;
  readonly #reading: Reading;
  readonly #samples: Placed[];
  #sites?: Uint32Array;

  private constructor(selection: Selection, space: Space, data: Data) {
    const { where, spins, positions, isCanonical } = selection;
    [this.where, this.#selection, this.#space, this.#data] = [where, selection, space, data];
    if (product(spins.shape) === 0)
      throw unreadable(where, "the array is empty. Write it again, or leave it out.");
    this.#reading = readingOf(where, spins, space, {
      stated: data.axes,
      components: componentCounts(space, data),
      isCanonical,
      isListed: Boolean(positions),
    });
    this.#samples = this.#reading.placed.filter(({ axis }) => axis === "sample");
    this.count = product(this.#samples.map(({ size }) => size));
    if (this.count > MOST_ROWS)
      throw unreadable(
        where,
        `${this.count} samples are more than the limit of ${MOST_ROWS}. Leave some out.`,
      );
    this.seekable = Boolean(spins.seekable);
  }

  static async of(selection: Selection, space: Space, data: Data): Promise<Dataset> {
    const dataset = new Dataset(selection, space, data);
    if (selection.positions)
      dataset.#sites = await matchSites(selection.where, selection.positions, space.lattice);
    return dataset;
  }

  /** The parameters of each sample. An array of them has one value, or one for each sample, row or outer index. */
  async parameters(): Promise<(sample: number) => Parameters> {
    const [outer, rows] = [
      this.#samples[0]?.size,
      this.#selection.spins.tabular && this.#selection.spins.shape[0],
    ];
    const columns: [string, (sample: number) => number][] = [];
    for (const [name, array] of Object.entries(this.#selection.parameters)) {
      const length = product(array.shape);
      if (
        ![1, this.count, outer, rows].includes(length) ||
        (array.reversed && array.shape.filter((size) => size > 1).length > 1)
      )
        throw unreadable(
          this.where,
          `the parameter ${name} has the shape (${array.shape.join(", ")}), and there are ${this.count} samples. Give a list with one value for each.`,
        );
      const values = await readAll(array);
      const at = (sample: number): number => values[Math.floor((sample * length) / this.count)];
      for (let row = 0, each = length / this.count; each > 1 && row < length; row++)
        if (values[row] !== values[row - (row % each)])
          throw unreadable(
            `${this.where}, row ${row + 1}`,
            `${name} changes within a sample. Check lattice.size.`,
          );
      // A single-precision 0.1 stands for 0.1, and so does a sum that misses it in the last digit.
      const digits = { float16: 3, float32: 7 }[array.type] ?? 12;
      columns.push([name, (sample) => rounded(at(sample), digits)]);
    }
    return (sample) => Object.fromEntries(columns.map(([name, at]) => [name, at(sample)]));
  }

  /** For each number of a sample in tksvm's order, its distance from the sample's start, given each dimension's stride. */
  #offsets(strides: number[]): Uint32Array {
    const { placed, components } = this.#reading;
    const { lattice, vectors } = this.#space;
    const perSite = vectors * components;
    const perCell = perSite * lattice.basis.length;
    const ours: Record<Axis, number> = {
      sample: 0,
      component: 1,
      vector: components,
      site: perSite,
      sublattice: perSite,
      x: perCell,
      y: perCell * lattice.size[0],
      z: perCell * product(lattice.size.slice(0, 2)),
    };
    const listed = new Uint32Array(perCell * product(lattice.size));
    for (const { axis, size, dimension, step } of placed)
      if (axis !== "sample")
        for (let k = 0; k < listed.length; k++)
          listed[k] += (Math.floor(k / ours[axis]) % size) * step * strides[dimension];
    if (!this.#sites) return listed;
    const matched = new Uint32Array(listed.length);
    for (const [from, to] of this.#sites.entries())
      matched.set(listed.subarray(from * perSite, (from + 1) * perSite), to * perSite);
    return matched;
  }

  /** The samples from `first` up to `end`, some at a time, each lot with the number of its first. */
  async *read(first: number, end: number): AsyncGenerator<{ first: number; spins: Float32Array }> {
    const { spins: array, isCanonical } = this.#selection;
    const stored = <T>(list: T[]): T[] => (array.reversed ? list.toReversed() : list);
    const inner = this.#samples.at(-1);
    const width = product(array.shape) / this.count;
    const isStrided =
      inner !== undefined &&
      this.#reading.placed.some(
        ({ axis, dimension }) =>
          axis !== "sample" && (array.reversed ? dimension > inner.dimension : dimension < inner.dimension),
      );
    const [perRead, perBatch] = [isStrided ? STRIDED_NUMBERS : BATCH_NUMBERS, BATCH_NUMBERS].map(
      (numbers) => Math.ceil(numbers / width / 16) * 16,
    );
    const decode = decoderOf(
      this.#space,
      this.#data,
      this.#reading.components,
      !this.#data.axes && !isCanonical,
    );
    const reader = await array.open();
    let layout = { strides: "", offsets: new Uint32Array(0) as Uint32Array, isPlain: false };
    try {
      for (let start = first; start < end;) {
        const count = Math.min(perRead, end - start, inner ? inner.size - (start % inner.size) : 1);
        const spans = array.shape.map((size): Span => [0, size]);
        let rest = start;
        for (const { size, dimension, step } of this.#samples.toReversed()) {
          spans[dimension] = [
            (rest % size) * step,
            ((rest % size) + (dimension === inner!.dimension ? count : 1)) * step,
          ];
          rest = Math.floor(rest / size);
        }
        const block = await reader.read(stored(spans));
        const lengths = stored(spans).map(([from, to]) => to - from);
        const strides = stored(lengths.map((_, k) => product(lengths.slice(k + 1))));
        const step = inner ? inner.step * strides[inner.dimension] : width;
        if (layout.strides !== String(strides)) {
          const offsets = this.#offsets(strides);
          layout = {
            strides: String(strides),
            offsets,
            isPlain: step === width && offsets.every((offset, k) => offset === k),
          };
        }
        for (const done of range(Math.ceil(count / perBatch)).map((k) => k * perBatch)) {
          const length = Math.min(perBatch, count - done);
          const piece = block.subarray(done * step, layout.isPlain ? (done + length) * step : undefined);
          const raw = !layout.isPlain
            ? gathered(piece, layout.offsets, length, step)
            : piece instanceof Float32Array
              ? piece
              : new Float32Array(piece);
          yield {
            first: start + done,
            spins: decode(raw, (sample) => `${this.where}, sample ${start + done + sample}`),
          };
        }
        start += count;
      }
    } finally {
      await reader.close();
    }
  }
}

function gathered(
  block: ArrayLike<number>,
  offsets: Uint32Array,
  samples: number,
  step: number,
): Float32Array {
  const width = offsets.length;
  const raw = new Float32Array(samples * width);
  // Sixteen samples at a time, so that the cache serves whichever of the two runs fastest in the block.
  for (let first = 0; first < samples; first += 16)
    for (let k = 0, end = Math.min(samples, first + 16); k < width; k++)
      for (let sample = first; sample < end; sample++)
        raw[sample * width + k] = block[sample * step + offsets[k]];
  return raw;
}
