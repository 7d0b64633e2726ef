/** Raw bytes as numbers. */
import { open } from "node:fs/promises";
import type { Values } from "../container.ts";
import { type Pieces, placeAmong, runningSums, spares } from "../pieces.ts";

/** A kind as in NumPy (float, integer, unsigned, boolean), a size in bytes, and the byte order. */
export interface NumberType {
  kind: string;
  size: number;
  bigEndian: boolean;
}

const VIEWS = {
  f4: Float32Array,
  f8: Float64Array,
  i1: Int8Array,
  i2: Int16Array,
  i4: Int32Array,
  u1: Uint8Array,
  u2: Uint16Array,
  u4: Uint32Array,
  b1: Uint8Array,
};

export const isSupported = ({ kind, size, bigEndian }: NumberType): boolean =>
  `${kind}${size}` in VIEWS ||
  ["f2", "i8", "u8", ...(bigEndian ? [] : ["f12", "f16"])].includes(`${kind}${size}`);

export function typeName({ kind, size }: NumberType): string {
  return kind === "b"
    ? "bool"
    : `${{ f: "float", i: "int", u: "uint", c: "complex" }[kind] ?? kind}${8 * size}`;
}

/** A long double is x87's 80 bits with padding, or IEEE's 128. Both have a sign and 15 bits of exponent on top. */
function fromLongDoubles(bytes: Buffer, size: number): Float64Array {
  const values = new Float64Array(bytes.length / size);
  const exponent = (at: number): number => (bytes.readUInt16LE(at) & 0x7fff) - 0x3fff;
  const scale = (at: number): number => (bytes[at + 1] >> 7 ? -1 : 1) * 2 ** exponent(at);
  const fraction = (at: number): number => bytes.readUInt32LE(at + 4) + bytes.readUInt32LE(at) / 2 ** 32;
  // Only x87 stores the leading 1.
  const isOne = (k: number): boolean =>
    bytes[k * size + 7] >> 7 === 1 && Math.abs(exponent(k * size + 8)) < 1024;
  const isX87 =
    size === 12 ||
    (values.some((_, k) => isOne(k)) &&
      values.every((_, k) => isOne(k) || Math.abs(exponent(k * size + 8)) >= 0x3fff));
  return values.map((_, k) =>
    isX87
      ? scale(k * size + 8) * (fraction(k * size) / 2 ** 31)
      : scale(k * size + 14) * (1 + fraction(k * size + 6) / 2 ** 32),
  );
}

/** Swaps the bytes in place if need be. */
export function decode(bytes: Buffer, { kind, size, bigEndian }: NumberType): Values {
  const aligned = bytes.byteOffset % 8 === 0 ? bytes : Buffer.from(new Uint8Array(bytes).buffer);
  if (size > 8) return fromLongDoubles(aligned, size);
  if (bigEndian && size > 1) aligned[`swap${8 * size}` as "swap16"]();
  const [buffer, offset, count] = [aligned.buffer as ArrayBuffer, aligned.byteOffset, aligned.length / size];
  const View = VIEWS[`${kind}${size}` as keyof typeof VIEWS];
  if (View) return new View(buffer, offset, count);
  if (kind === "f") return new Float64Array(new Float16Array(buffer, offset, count));
  const [values, words] = [new Float64Array(count), new Int32Array(buffer, offset, 2 * count)];
  for (let k = 0; k < count; k++) values[k] = (words[2 * k] >>> 0) + 2 ** 32 * words[2 * k + 1];
  return values;
}

/** The numbers in a stream of bytes, whose chunks may end within one. */
export async function* decodeStream(
  chunks: AsyncIterable<Buffer>,
  type: NumberType,
  skip = 0,
): AsyncGenerator<Values> {
  let left: Buffer = Buffer.alloc(0);
  for await (const chunk of chunks) {
    const bytes = left.length ? Buffer.concat([left, chunk]) : chunk.subarray(skip);
    skip = Math.max(0, skip - chunk.length);
    const whole = bytes.length - (bytes.length % type.size);
    left = Buffer.from(bytes.subarray(whole));
    yield decode(bytes.subarray(0, whole), type);
  }
}

/** Consecutive numbers in a file, from the byte `start`. */
export interface Extent {
  start: number;
  count: number;
}

/** The numbers of some ascending extents, as one stream. `check` sees the bytes of each piece. */
export function piecesOf(
  path: string,
  extents: Extent[],
  type: NumberType,
  check?: (bytes: Buffer, start: number) => void,
): Pieces {
  const firsts = runningSums(extents.map(({ count }) => count));
  const byteOf = (k: number, index: number): number => extents[k].start + (index - firsts[k]) * type.size;
  return async function* (index, wanted) {
    const [handle, spare] = [await open(path), spares(2)];
    try {
      for (let start = index; start < firsts.at(-1)!; start += wanted) {
        const end = Math.min(start + wanted, firsts.at(-1)!);
        const [first, last] = [placeAmong(firsts, start), placeAmong(firsts, end - 1)];
        const origin = byteOf(first, start);
        const length = byteOf(last, end) - origin;
        const bytes = Buffer.from(spare(length), 0, length);
        if ((await handle.read(bytes, 0, bytes.length, origin)).bytesRead < bytes.length) return;
        // One read takes in the headers between the extents too.
        for (let k = first + 1; k <= last; k++)
          bytes.copyWithin(
            (firsts[k] - start) * type.size,
            extents[k].start - origin,
            byteOf(k, Math.min(end, firsts[k + 1])) - origin,
          );
        const own = bytes.subarray(0, (end - start) * type.size);
        check?.(own, start);
        yield { start, values: decode(own, type) };
      }
    } finally {
      await handle.close();
    }
  };
}
