/** What every file format is reduced to: named arrays that can be read piece by piece. */
import { TksvmError } from "../core/errors.ts";
import { product, range } from "../core/numbers.ts";

export type Values = ArrayLike<number> & { subarray(start: number, end?: number): Values };

/** From the first index up to, but without, the second. */
export type Span = [number, number];

export interface Reader {
  /** A block of the array, with a span for each stored dimension, in C order. */
  read(spans: Span[]): Promise<Values>;
  close(): Promise<void>;
}

export interface StoredArray {
  /** As the file's own tools show it. */
  shape: number[];
  type: string;
  /** Fortran order: the dimensions are stored in reverse. */
  reversed?: boolean;
  /** Whether it can be read from the middle without reading the start. */
  seekable?: boolean;
  /** Whether one sample may take several rows. */
  tabular?: boolean;
  open(): Promise<Reader>;
}

export interface Container {
  format: string;
  /** Attributes and header values are arrays without dimensions. */
  arrays: Map<string, StoredArray>;
  /** For tables: the columns of numbers, and the array of some of them. */
  table?: { columns: string[]; select(columns: number[]): StoredArray };
  /** What the format itself says of its contents. */
  known?: { spins: string; parameters?: string[]; isCanonical?: boolean };
}

export function unreadable(where: string, message: string, cause?: unknown): TksvmError {
  return cause instanceof TksvmError ? cause : new TksvmError("data", `${where}: ${message}`, { cause });
}

export function constant(value: number): StoredArray {
  return {
    shape: [],
    type: "number",
    open: async () => ({ read: async () => Float64Array.of(value), close: async () => {} }),
  };
}

export async function readAll(array: StoredArray): Promise<Values> {
  const reader = await array.open();
  try {
    return await reader.read(
      (array.reversed ? array.shape.toReversed() : array.shape).map((size): Span => [0, size]),
    );
  } finally {
    await reader.close();
  }
}

/** Some consecutive numbers of an array, and the index of the first. */
export interface Piece {
  start: number;
  values: Values;
}

/**
 * A reader on top of a stream of pieces. `from(index)` yields the pieces from the one that holds
 * `index`, or from an earlier one, to the end. A `seekable` stream is started anew to skip far ahead.
 */
export function streamReader(
  where: string,
  stored: number[],
  seekable: boolean,
  from: (index: number) => AsyncGenerator<Piece>,
): Reader {
  let stream: AsyncGenerator<Piece> | undefined;
  let piece: Piece = { start: 0, values: new Float32Array(0) };
  const holds = (index: number): boolean => index >= piece.start && index < piece.start + piece.values.length;

  async function reach(index: number): Promise<void> {
    if (!stream || index < piece.start || (seekable && index > piece.start + 2 * piece.values.length)) {
      await stream?.return(undefined);
      stream = from(index);
    }
    do {
      const next = await stream.next();
      if (next.done)
        throw unreadable(
          where,
          `the file ends after ${piece.start + piece.values.length} of ${product(stored)} numbers. It was cut short; copy or write it again.`,
        );
      piece = next.value;
    } while (!holds(index));
  }

  async function read(spans: Span[]): Promise<Values> {
    // The dimensions after the last partial one are read whole, in one run.
    const inner = Math.max(
      0,
      spans.findLastIndex(([start, end], k) => end - start < stored[k]),
    );
    const strides = stored.map((_, k) => product(stored.slice(k + 1)));
    const lengths = spans.map(([start, end]) => end - start);
    const [total, run] = [product(lengths), product(lengths.slice(inner))];
    let block: Float32Array | Float64Array | undefined;
    for (let filled = 0; filled < total;) {
      let [index, rest] = [
        (spans[inner]?.[0] ?? 0) * (strides[inner] ?? 0) + (filled % run),
        Math.floor(filled / run),
      ];
      for (let k = inner - 1; k >= 0; rest = Math.floor(rest / lengths[k--]))
        index += (spans[k][0] + (rest % lengths[k])) * strides[k];
      if (!holds(index)) await reach(index);
      const values = piece.values.subarray(index - piece.start, index - piece.start + run - (filled % run));
      block ??=
        values instanceof Float32Array || total > 2 ** 24 ? new Float32Array(total) : new Float64Array(total);
      block.set(values, filled);
      filled += values.length;
    }
    return block ?? new Float64Array(0);
  }

  return { read, close: async () => void (await stream?.return(undefined)) };
}

/** Numbers the pieces of a stream that can only be read from its start. */
export async function* numbered(blocks: AsyncIterable<Values>): AsyncGenerator<Piece> {
  let start = 0;
  for await (const values of blocks) {
    yield { start, values };
    start += values.length;
  }
}

/** Each column of a table as an array of its own, under its name. */
export function columnArrays({ columns, select }: NonNullable<Container["table"]>): [string, StoredArray][] {
  return range(columns.length).map((k) => [columns[k], select([k])]);
}
