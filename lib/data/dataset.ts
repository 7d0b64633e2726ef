/** One array of spins with its reading, as a sequence of samples. */
import { product, range } from "../core/numbers.ts";
import { siteCount } from "../lattice/lattice.ts";
import type { Data } from "../study/schema.ts";
import type { Space } from "../study/space.ts";
import { Layouts, type Reading, samplesIn } from "./axes.ts";
import { readingOf } from "./choice.ts";
import { unreadable } from "./container.ts";
import { decoderOf } from "./encodings.ts";
import { matchSites } from "./positions.ts";
import { bySites } from "./rows.ts";
import { isStrided, rawSamples } from "./samples.ts";
import type { Selection } from "./selection.ts";

const MOST_ROWS = 200_000_000;

export class Dataset {
  readonly selection: Selection;
  readonly layouts: Layouts;
  readonly reading: Reading;
  readonly count: number;
  readonly #data: Data;
  /** For each site of the file, its number on the lattice, if positions tell. */
  readonly #sites?: Uint32Array;

  private constructor(
    selection: Selection,
    layouts: Layouts,
    reading: Reading,
    data: Data,
    sites?: Uint32Array,
  ) {
    [this.selection, this.layouts, this.reading, this.#data, this.#sites] = [
      selection,
      layouts,
      reading,
      data,
      sites,
    ];
    this.count = product(samplesIn(reading).map(({ size }) => size));
    if (this.count > MOST_ROWS)
      throw unreadable(
        selection.where,
        `${this.count} samples are more than the limit of ${MOST_ROWS}. Leave some out.`,
      );
  }

  /** Arrays of one shape share their reading, which is `known` by it. */
  static async of(
    selected: Selection,
    space: Space,
    data: Data,
    known: Map<string, Reading>,
  ): Promise<Dataset> {
    if (product(selected.spins.shape) === 0)
      throw unreadable(selected.where, "the array is empty. Write it again, or leave it out.");
    // Axes that do not begin with the sample describe the rows as they stand.
    const selection = (data.axes?.[0] ?? "sample") === "sample" ? await bySites(selected, space) : selected;
    const { where, spins, certain, encoding, positions } = selection;
    const [layouts, kind] = [
      new Layouts(spins, space),
      JSON.stringify([spins.shape, spins.names, spins.tabular, certain, encoding]),
    ];
    const sublattices = certain === "order" || positions ? undefined : data.sublattices;
    known.set(kind, known.get(kind) ?? (await readingOf(selection, layouts, space, data)));
    const reading = { ...known.get(kind)!, sublattices };
    return new Dataset(
      selection,
      layouts,
      reading,
      data,
      positions && (await matchSites(where, positions, space.lattice)),
    );
  }

  /** Whether the order of the sites is only what a shape suggests or a study states. */
  get isOrderOpen(): boolean {
    return !this.#sites && this.selection.certain !== "order";
  }

  #offsets(strides: number[]): Uint32Array {
    const listed = this.layouts.offsets(this.reading, strides);
    if (!this.#sites) return listed;
    // The positions list the sites as they lie in the array.
    const perSite = listed.length / this.#sites.length;
    const order = this.layouts.listing(this.reading);
    const matched = new Uint32Array(listed.length);
    for (const [site, place] of order.entries())
      matched.set(listed.subarray(site * perSite, (site + 1) * perSite), this.#sites[place] * perSite);
    return matched;
  }

  #raw(first: number, end: number): ReturnType<typeof rawSamples> {
    return rawSamples(this.selection.spins, this.reading, (strides) => this.#offsets(strides), first, end);
  }

  /** The sites whose vector is 0 in the first sample. */
  async emptySites({ lattice, dimension, vectors, shots }: Space): Promise<number[]> {
    const { components } = this.reading;
    if (components < dimension || shots || vectors > 1 || isStrided(this.selection.spins, this.reading))
      return [];
    for await (const { raw } of this.#raw(0, 1))
      // Without a −1, a 0 is a spin that points down.
      if (components > 1 || raw.some((x) => x < 0))
        return range(siteCount(lattice)).filter(
          (site) =>
            raw[site * components] === 0 &&
            !raw.subarray(site * components, (site + 1) * components).some(Boolean),
        );
    return [];
  }

  /** The samples from `first` up to `end`, some at a time, each lot with the number of its first. */
  async *read(
    space: Space,
    first: number,
    end: number,
  ): AsyncGenerator<{ first: number; spins: Float32Array }> {
    const { where, certain } = this.selection;
    const decode = decoderOf(space, this.#data, this.reading.components, !this.#data.axes && !certain);
    for await (const lot of this.#raw(first, end))
      yield {
        first: lot.first,
        spins: decode(lot.raw, (sample) => `${where}, sample ${lot.first + sample}`),
      };
  }
}
