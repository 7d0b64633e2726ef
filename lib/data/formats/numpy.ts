/** NumPy's .npy and .npz. */
import { createReadStream, readSync } from "node:fs";
import { open } from "node:fs/promises";
import { pipeline } from "node:stream";
import { crc32, createInflateRaw } from "node:zlib";
import type { Entry } from "yauzl";
import { groupBy, product, sum } from "../../core/numbers.ts";
import { type Container, shapeText, type StoredArray, unreadable } from "../container.ts";
import { numbered, type Pieces, streamed } from "../pieces.ts";
import { decodeStream, isSupported, type NumberType, piecesOf, typeName } from "./binary.ts";

/** No header of plain numbers is longer. */
const HEAD = 2 ** 12;

interface Header extends Pick<StoredArray, "shape" | "reversed"> {
  type: NumberType;
  /** Where the numbers begin, and where they end if they can be read. */
  start: number;
  end: number;
}

/** A complex number, or a record of equal fields, is one more dimension. */
function typeOf(text: string, isReversed: boolean): { type: NumberType; parts: number[] } {
  const description = /'descr':\s*(\[.*\]|'[^']*')/.exec(text)?.[1] ?? "";
  const fields = [...description.matchAll(/'([<>|=])([a-zA-Z])(\d*)'(?:, \((\d+),\))?/g)];
  const [[, order, kind, size] = []] = fields;
  const count = sum(fields.map((field) => Number(field[4] ?? 1))) * (kind === "c" ? 2 : 1);
  const isPlain = fields.every((field) => `${field.slice(1, 4)}` === `${[order, kind, size]}`);
  if (!kind || !isPlain || (count > 1 && isReversed) || /\(\d+, \d/.test(description))
    return { type: { kind: "record", size: 0, bigEndian: false }, parts: [] };
  const type = {
    kind: kind === "c" ? "f" : kind,
    size: Number(size) / (kind === "c" ? 2 : 1),
    bigEndian: order === ">",
  };
  return { type, parts: count > 1 ? [count] : [] };
}

/** `head` holds the bytes from `position` of a file of `size` bytes. */
function headerOf(where: string, head: Buffer, position: number, size: number): Header {
  const length =
    head.length < 12 ? Infinity : head[6] === 1 ? 10 + head.readUInt16LE(8) : 12 + head.readUInt32LE(8);
  const text = head.toString("latin1", 0, length);
  const sizes = /'shape':\s*\(([\d\sL,]*)\)/.exec(text)?.[1];
  if (!text.startsWith("\x93NUMPY") || position + length > size || (sizes === undefined && length <= HEAD))
    throw unreadable(
      where,
      `the NumPy header${position ? ` at byte ${position}` : ""} is damaged or cut short. Copy or write the file again.`,
    );
  const reversed = /'fortran_order':\s*True/.test(text);
  const { type, parts } = typeOf(text, reversed);
  const [shape, start] = [[...(sizes?.match(/\d+/g)?.map(Number) ?? []), ...parts], position + length];
  const end = isSupported(type) ? start + product(shape) * type.size : size;
  if (end > size)
    throw unreadable(
      where,
      `the shape ${shapeText({ shape })} needs ${end} bytes, and the file ends at ${size}. It was cut short; copy or write it again.`,
    );
  return { shape, reversed, type, start, end };
}

function arrayOf(
  where: string,
  { shape, reversed, type }: Header,
  seekable: boolean,
  from: Pieces,
): StoredArray {
  if (isSupported(type)) return streamed(where, { shape, reversed, seekable, type: typeName(type) }, from);
  const fault = "this array does not hold plain numbers. Save it with a float, integer or bool dtype.";
  return { shape, type: "other", open: () => Promise.reject(unreadable(where, fault)) };
}

/** Arrays that were saved one after another: stacked if their shapes are equal, and otherwise joined. */
function appended(path: string, headers: Header[]): StoredArray {
  const [{ shape, reversed, type }] = headers;
  const isStacked = headers.every((header) => header.shape[0] === shape[0]);
  if (reversed && !isStacked)
    throw unreadable(path, "arrays in Fortran order were appended. Save them with numpy.ascontiguousarray.");
  const count = headers.length > 1 ? [headers.length] : [];
  const whole = !isStacked
    ? [sum(headers.map((header) => header.shape[0])), ...shape.slice(1)]
    : reversed
      ? [...shape, ...count]
      : [...count, ...shape];
  const extents = headers.map(({ start, end }) => ({ start, count: (end - start) / type.size }));
  return arrayOf(path, { ...headers[0], shape: whole }, true, piecesOf(path, extents, type));
}

export async function openNpy(path: string): Promise<Container[]> {
  const [handle, headers, head] = [await open(path), [] as Header[], Buffer.alloc(HEAD)];
  try {
    const { size } = await handle.stat();
    for (let position = 0; position < size; position = headers.at(-1)!.end)
      headers.push(
        headerOf(path, head.subarray(0, readSync(handle.fd, head, 0, HEAD, position)), position, size),
      );
  } finally {
    await handle.close();
  }
  const kinds = groupBy(headers, ({ type, reversed, shape }) =>
    JSON.stringify([type, reversed, shape.length, shape.slice(1)]),
  );
  const nameOf = (k: number): string => (kinds.length > 1 ? `array ${k + 1}` : "array");
  return [
    {
      format: headers.length > 1 ? `${headers.length} appended NumPy arrays` : "NumPy array",
      arrays: new Map(kinds.map((same, k) => [nameOf(k), appended(path, same)])),
      known: kinds.length === 1 ? { spins: "array" } : undefined,
    },
  ];
}

const [STORED, DEFLATED] = [0, 8];

const damagedEntry = (path: string, { fileName }: Entry, cause: Error): Error =>
  unreadable(
    `${path}, ${fileName.slice(0, -4)}`,
    `the archive is damaged (${cause.message}). Copy or write it again.`,
    cause,
  );

/** The bytes of an entry that begins at `start`. The checksum is checked before the last are given. */
async function* contents(
  path: string,
  entry: Entry,
  start: number,
  chunkSize: number,
): AsyncGenerator<Buffer> {
  if (![STORED, DEFLATED].includes(entry.compressionMethod) || entry.isEncrypted())
    throw unreadable(
      path,
      "this kind of zip archive is not supported. Use numpy.savez or numpy.savez_compressed.",
    );
  try {
    const raw = createReadStream(path, {
      start,
      end: start + entry.compressedSize - 1,
      highWaterMark: chunkSize,
    });
    let [crc, left] = [0, entry.uncompressedSize];
    for await (const chunk of entry.compressionMethod === STORED
      ? raw
      : pipeline(raw, createInflateRaw({ chunkSize }), () => {})) {
      [crc, left] = [crc32(chunk, crc), left - chunk.length];
      if (left <= 0 && crc !== entry.crc32) throw new Error("wrong checksum");
      yield chunk;
    }
  } catch (error) {
    throw damagedEntry(path, entry, error as Error);
  }
}

/** An entry that is not compressed is read in place, from its start, for the sake of the checksum. */
function storedPieces(
  path: string,
  entry: Entry,
  origin: number,
  { start, end, type }: Header,
  initial: number,
): Pieces {
  const count = (end - start) / type.size;
  return (_, wanted) => {
    let crc = initial;
    return piecesOf(path, [{ start: origin + start, count }], type, (bytes, first) => {
      crc = crc32(bytes, crc);
      if (first + bytes.length / type.size === count && crc !== entry.crc32)
        throw damagedEntry(path, entry, new Error("wrong checksum"));
    })(0, wanted);
  };
}

export async function openNpz(path: string): Promise<Container[]> {
  const { default: yauzl } = await import("yauzl");
  const [zip, arrays] = [await yauzl.openPromise(path, { autoClose: false }), new Map<string, StoredArray>()];
  try {
    for await (const entry of zip.eachEntry()) {
      if (!entry.fileName.endsWith(".npy")) continue;
      const name = entry.fileName.slice(0, -4);
      const [where, { fileDataStart }] = [
        `${path}, ${name}`,
        await zip.readLocalFileHeaderPromise(entry, { minimal: true }),
      ];
      let head = Buffer.alloc(0);
      for await (const chunk of contents(path, entry, fileDataStart, HEAD))
        if ((head = Buffer.concat([head, chunk])).length >= HEAD) break;
      const header = headerOf(where, head, 0, entry.uncompressedSize);
      const from: Pieces =
        entry.compressionMethod === STORED && isSupported(header.type)
          ? storedPieces(path, entry, fileDataStart, header, crc32(head.subarray(0, header.start)))
          : () =>
              numbered(
                decodeStream(contents(path, entry, fileDataStart, 2 ** 20), header.type, header.start),
              );
      arrays.set(name, arrayOf(where, header, false, from));
    }
  } finally {
    zip.close();
  }
  if (arrays.size === 0)
    throw unreadable(path, "this zip archive holds no NumPy arrays. If it is a spreadsheet, save it as CSV.");
  return [{ format: "NumPy archive", arrays }];
}
