/** Files from their formats' definitions, with nothing of the readers. */
import { crc32, deflateRawSync } from "node:zlib";
import { repeat } from "../helpers.ts";

export const TYPES = { f4: Float32Array, f8: Float64Array, i1: Int8Array, i2: Int16Array, i4: Int32Array };

/** The array with its dimension `order[k]` as the k-th. */
export function transposed(values, shape, order) {
  const strides = shape.map((_, k) => shape.slice(k + 1).reduce((a, b) => a * b, 1));
  const places = order.reduce(
    (heads, k) => heads.flatMap((head) => repeat(shape[k], (i) => head + i * strides[k])),
    [0],
  );
  return places.map((place) => values[place]);
}

export function npy(values, shape, { type = "f4", fortran = false, bigEndian = false } = {}) {
  const stored = fortran ? transposed(values, shape, [...shape.keys()].toReversed()) : values;
  const bytes = Buffer.from(TYPES[type].from(stored).buffer);
  if (bigEndian && type !== "i1") bytes[`swap${8 * type[1]}`]();
  const header = `{'descr': '${bigEndian ? ">" : "<"}${type}', 'fortran_order': ${fortran ? "True" : "False"}, 'shape': (${shape.join(", ")},), }`;
  return Buffer.concat([
    Buffer.from(`\x93NUMPY\x01\x00\x76\x00${header.replace("(,)", "()").padEnd(117)}\n`, "latin1"),
    bytes,
  ]);
}

const fields = (...pairs) =>
  Buffer.concat(pairs.map(([size, value]) => Buffer.from(Uint32Array.of(value).buffer, 0, size)));

export function npz(arrays, isCompressed = false) {
  const [entries, directory] = [[], []];
  for (const [key, bytes] of Object.entries(arrays)) {
    const [name, data] = [Buffer.from(`${key}.npy`), isCompressed ? deflateRawSync(bytes) : bytes];
    // oxfmt-ignore
    const common = fields([2, 20], [2, 0], [2, isCompressed ? 8 : 0], [4, 0], [4, crc32(bytes)], [4, data.length], [4, bytes.length], [2, name.length], [2, 0]);
    // oxfmt-ignore
    directory.push(fields([4, 0x02014b50], [2, 20]), common, fields([2, 0], [4, 0], [4, 0], [4, Buffer.concat(entries).length]), name);
    entries.push(fields([4, 0x04034b50]), common, name, data);
  }
  const [body, list, count] = [Buffer.concat(entries), Buffer.concat(directory), Object.keys(arrays).length];
  // oxfmt-ignore
  return Buffer.concat([body, list, fields([4, 0x06054b50], [4, 0], [2, count], [2, count], [4, list.length], [4, body.length], [2, 0])]);
}

export const rowsOf = (values, width) =>
  repeat(values.length / width, (k) => values.slice(k * width, (k + 1) * width));
export const text = (rows, separator = " ") => rows.map((row) => `${row.join(separator)}\n`).join("");

/** A segment for each sample, with `describe`'s words. */
export function ovf(values, [x, y, z = 1], describe = () => "") {
  const segments = rowsOf(values, 3 * x * y * z).map((sample, k) => [
    Buffer.from(
      `# Begin: Segment\n# Desc: ${describe(k)}\n# valuedim: 3\n# xnodes: ${x}\n# ynodes: ${y}\n# znodes: ${z}\n# Begin: Data Binary 4\n`,
    ),
    Buffer.from(Float32Array.from([1_234_567, ...sample]).buffer),
    Buffer.from("\n# End: Data Binary 4\n# End: Segment\n"),
  ]);
  return Buffer.concat([
    Buffer.from(`# OOMMF OVF 2.0\n# Segment count: ${segments.length}\n`),
    ...segments.flat(),
  ]);
}
