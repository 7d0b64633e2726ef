/** Raw bytes as numbers. */
import type { Values } from "../container.ts";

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

export const isSupported = ({ kind, size }: NumberType): boolean =>
  `${kind}${size}` in VIEWS || ["f2", "i8", "u8"].includes(`${kind}${size}`);

export function typeName({ kind, size }: NumberType): string {
  return kind === "b"
    ? "bool"
    : `${{ f: "float", i: "int", u: "uint", c: "complex" }[kind] ?? kind}${8 * size}`;
}

function fromHalf(bits: number): number {
  const [exponent, fraction] = [(bits >> 10) & 31, (bits & 1023) / 1024];
  const magnitude =
    exponent === 31
      ? fraction
        ? Number.NaN
        : Infinity
      : exponent
        ? (1 + fraction) * 2 ** (exponent - 15)
        : fraction * 2 ** -14;
  return bits >> 15 ? -magnitude : magnitude;
}

let halves: Float32Array | undefined;

/** Swaps the bytes in place if need be. */
export function decode(bytes: Buffer, { kind, size, bigEndian }: NumberType): Values {
  const aligned = bytes.byteOffset % 8 === 0 ? bytes : Buffer.from(new Uint8Array(bytes).buffer);
  if (bigEndian && size > 1) aligned[`swap${8 * size}` as "swap16"]();
  const [buffer, offset, count] = [aligned.buffer as ArrayBuffer, aligned.byteOffset, aligned.length / size];
  const View = VIEWS[`${kind}${size}` as keyof typeof VIEWS];
  if (View) return new View(buffer, offset, count);
  const values = new Float64Array(count);
  if (kind === "f") {
    const [bits, table] = [
      new Uint16Array(buffer, offset, count),
      (halves ??= new Float32Array(2 ** 16).map((_, k) => fromHalf(k))),
    ];
    for (let k = 0; k < count; k++) values[k] = table[bits[k]];
  } else {
    const words = new Int32Array(buffer, offset, 2 * count);
    for (let k = 0; k < count; k++) values[k] = (words[2 * k] >>> 0) + 2 ** 32 * words[2 * k + 1];
  }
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
