/** The numbers of an array, sample by sample and in tksvm's order. */
import { product, range } from "../core/numbers.ts";
import { BATCH_NUMBERS } from "../sampling/source.ts";
import { type Reading, samplesIn } from "./axes.ts";
import { gather, type Span, type StoredArray, storedOrder, stridesOf } from "./container.ts";
import { spares } from "./pieces.ts";

/** A lot stays in the processor's cache from its reading to its use. */
const LOT_NUMBERS = BATCH_NUMBERS / 8;
/** Where the samples are not the slowest dimension, each read passes over the whole array, so reads are larger. */
const STRIDED_NUMBERS = 2 ** 25;

export function isStrided({ reversed }: StoredArray, reading: Reading): boolean {
  const inner = samplesIn(reading).at(-1)?.dimension;
  return reading.placed.some(
    ({ axis, dimension }) => axis !== "sample" && (reversed ? dimension > inner! : dimension < inner!),
  );
}

/**
 * The samples from `first` up to `end`, some at a time, each lot with the number of its first and valid until
 * the next. `offsetsOf` the
 * strides of a block gives the place of each number of a sample in it.
 */
export async function* rawSamples(
  array: StoredArray,
  reading: Reading,
  offsetsOf: (strides: number[]) => Uint32Array,
  first: number,
  end: number,
): AsyncGenerator<{ first: number; raw: Float32Array }> {
  const axes = samplesIn(reading);
  const width = product(array.shape) / product(axes.map(({ size }) => size));
  const [inner, spare] = [axes.at(-1), spares(1)];
  const perLot = Math.ceil(LOT_NUMBERS / width / 16) * 16;
  const [grain, most] = [
    (inner && array.chunks?.[inner.dimension]) ?? 1,
    Math.ceil(STRIDED_NUMBERS / width / 16) * 16,
  ];
  const perRead = isStrided(array, reading) || grain > most ? most : Math.ceil(perLot / grain) * grain;
  const reader = await array.open();
  let layout = { strides: "", offsets: new Uint32Array(0) as Uint32Array, isPlain: false };
  try {
    for (let start = first; start < end;) {
      const count = Math.min(perRead, end - start, inner ? inner.size - (start % inner.size) : 1);
      const spans = array.shape.map((size): Span => [0, size]);
      let rest = start;
      for (const axis of axes.toReversed()) {
        const { size, dimension, step } = axis;
        spans[dimension] = [(rest % size) * step, ((rest % size) + (axis === inner ? count : 1)) * step];
        rest = Math.floor(rest / size);
      }
      const block = await reader.read(storedOrder(array, spans));
      const strides = storedOrder(array, stridesOf(storedOrder(array, spans).map(([from, to]) => to - from)));
      const step = inner ? inner.step * strides[inner.dimension] : width;
      if (layout.strides !== String(strides)) {
        const offsets = offsetsOf(strides);
        layout = {
          strides: String(strides),
          offsets,
          isPlain: step === width && offsets.every((offset, k) => offset === k),
        };
      }
      for (const done of range(Math.ceil(count / perLot)).map((k) => k * perLot)) {
        const length = Math.min(perLot, count - done);
        const piece = block.subarray(done * step, layout.isPlain ? (done + length) * step : undefined);
        const isReady = layout.isPlain && piece instanceof Float32Array;
        const raw = isReady ? piece : new Float32Array(spare(4 * length * width), 0, length * width);
        if (!layout.isPlain) gather(raw, piece, layout.offsets, step);
        else if (!isReady) raw.set(piece);
        yield { first: start + done, raw };
      }
      start += count;
    }
  } finally {
    await reader.close();
  }
}
