/** Arrays whose numbers come as a stream of pieces. */
import { product, range } from "../core/numbers.ts";
import {
  type Reader,
  type Span,
  type StoredArray,
  storedOrder,
  stridesOf,
  unreadable,
  type Values,
} from "./container.ts";

/** Some consecutive numbers of an array, and the index of the first. */
export interface Piece {
  start: number;
  values: Values;
}

/** Yields the pieces from the one that holds `index`, or from an earlier one, to the end. `wanted` is the best size.
 * A piece may share its memory with the one before the last. */
export type Pieces = (index: number, wanted: number) => AsyncGenerator<Piece>;

/** Reads of fewer numbers than this cost more in calls than in bytes. */
const SMALLEST = 2 ** 16;

/** Hands out `count` buffers in turn, each of at least the length asked for. Fresh memory costs more than a read. */
export function spares(count: number): (bytes: number) => ArrayBuffer {
  const buffers = range(count).map(() => new ArrayBuffer(0));
  return (bytes) => {
    const oldest = buffers.shift()!;
    return buffers[buffers.push(oldest.byteLength >= bytes ? oldest : new ArrayBuffer(bytes)) - 1];
  };
}

/** A `seekable` stream is started anew to skip far ahead. */
function readerOf(where: string, stored: number[], seekable: boolean, from: Pieces): Reader {
  const [strides, spare] = [stridesOf(stored), spares(1)];
  let stream: AsyncGenerator<Piece> | undefined;
  let ahead: Promise<IteratorResult<Piece>> | undefined;
  let piece: Piece = { start: 0, values: new Float32Array(0) };
  const holds = (index: number): boolean => index >= piece.start && index < piece.start + piece.values.length;
  const close = async (): Promise<void> => void (await stream?.return(undefined));

  async function reach(index: number, wanted: number): Promise<void> {
    const isFirst =
      !stream || index < piece.start || (seekable && index > piece.start + 2 * piece.values.length);
    if (isFirst) {
      await close();
      [stream, ahead] = [from(index, Math.max(SMALLEST, wanted)), undefined];
    }
    do {
      const next = await (ahead ?? stream!.next());
      if (next.done)
        throw unreadable(
          where,
          `the file ends after ${piece.start + piece.values.length} of ${product(stored)} numbers. It was cut short; copy or write it again.`,
        );
      piece = next.value;
      // The next piece is read while this one is used. Its fault counts only once it is needed.
      ahead = isFirst && wanted < SMALLEST ? undefined : stream!.next();
      ahead?.catch(() => {});
    } while (!holds(index));
  }

  async function read(spans: Span[]): Promise<Values> {
    // The dimensions after the last partial one are read whole, in one run.
    const inner = Math.max(
      0,
      spans.findLastIndex(([start, end], k) => end - start < stored[k]),
    );
    const lengths = spans.map(([start, end]) => end - start);
    const [total, run] = [product(lengths), product(lengths.slice(inner))];
    let block: Float32Array | Float64Array | undefined;
    for (let filled = 0; filled < total;) {
      let index = (spans[inner]?.[0] ?? 0) * (strides[inner] ?? 0) + (filled % run);
      for (let k = inner - 1, rest = Math.floor(filled / run); k >= 0; rest = Math.floor(rest / lengths[k--]))
        index += (spans[k][0] + (rest % lengths[k])) * strides[k];
      if (!holds(index)) await reach(index, run < total ? Math.max(run, 4 * SMALLEST) : run);
      const values = piece.values.subarray(index - piece.start, index - piece.start + run - (filled % run));
      if (values.length === total) return values;
      block ??=
        values instanceof Float32Array || total > 2 ** 24
          ? new Float32Array(spare(4 * total), 0, total)
          : new Float64Array(spare(8 * total), 0, total);
      block.set(values, filled);
      filled += values.length;
    }
    return block ?? new Float64Array(0);
  }

  return { read, close };
}

export function streamed(where: string, array: Omit<StoredArray, "open">, from: Pieces): StoredArray {
  const whole: StoredArray = {
    ...array,
    open: async () => readerOf(where, storedOrder(whole, array.shape), Boolean(array.seekable), from),
  };
  return whole;
}

/** Numbers consecutive pieces. */
export async function* numbered(blocks: AsyncIterable<Values>, start = 0): AsyncGenerator<Piece> {
  for await (const values of blocks) {
    yield { start, values };
    start += values.length;
  }
}

export function inMemory(values: Values, shape: number[], type = "number"): StoredArray {
  return streamed("", { shape, type, seekable: true }, async function* (index, wanted) {
    for (let start = index; start < values.length; start += wanted)
      yield { start, values: new Float64Array(values.subarray(start, start + wanted)) };
  });
}

export const constant = (value: number): StoredArray => inMemory(Float64Array.of(value), []);

/** The place of the last of some ascending numbers that is at most `value`. */
export function placeAmong(ascending: ArrayLike<number>, value: number): number {
  let [low, high] = [0, ascending.length];
  while (high - low > 1) {
    const middle = (low + high) >> 1;
    if (ascending[middle] <= value) low = middle;
    else high = middle;
  }
  return low;
}

/** The sum of those before each, and last the sum of all. */
export function runningSums(counts: number[]): number[] {
  let total = 0;
  return [0, ...counts.map((count) => (total += count))];
}
