/** NumPy's .npy and .npz, read as streams. */
import { createReadStream } from "node:fs";
import { stat } from "node:fs/promises";
import type { Readable } from "node:stream";
import { promisify } from "node:util";
import { crc32 } from "node:zlib";
import { product } from "../../core/numbers.ts";
import { type Container, numbered, type StoredArray, streamReader, unreadable } from "../container.ts";
import { decodeStream, isSupported, type NumberType, typeName } from "./binary.ts";

const CHUNK = 2 ** 20;

interface Header extends Pick<StoredArray, "shape" | "reversed"> {
  type: NumberType;
  /** Where the numbers begin. */
  offset: number;
}

async function readHeader(where: string, chunks: AsyncIterable<Buffer>): Promise<Header> {
  let head = Buffer.alloc(0);
  for await (const chunk of chunks)
    if ((head = Buffer.concat([head, chunk.subarray(0, 2 ** 14)])).length >= 2 ** 14) break;
  const offset =
    head.length < 12 ? Infinity : head[6] === 1 ? 10 + head.readUInt16LE(8) : 12 + head.readUInt32LE(8);
  const text = head.toString("latin1", 0, offset);
  const shape =
    /'shape':\s*\(([\d\sL,]*)\)/.exec(text)?.[1].match(/\d+/g)?.map(Number) ??
    (/'shape':\s*\(\s*\)/.test(text) ? [] : undefined);
  if (!text.startsWith("\x93NUMPY") || offset > head.length || !shape)
    throw unreadable(where, "the NumPy header is damaged or cut short. Copy or write the file again.");
  const [, order, kind = "record", size = 0] = /'descr':\s*'([<>|=])(\w)(\d*)/.exec(text) ?? [];
  return {
    shape,
    offset,
    reversed: /'fortran_order':\s*True/.test(text),
    type: { kind, size: Number(size), bigEndian: order === ">" },
  };
}

function arrayOf(
  where: string,
  { shape, reversed, type, offset }: Header,
  bytes: number,
  seekable: boolean,
  from: Parameters<typeof streamReader>[3],
): StoredArray {
  const needed = offset + product(shape) * type.size;
  if (isSupported(type) && bytes < needed)
    throw unreadable(
      where,
      `the shape (${shape.join(", ")}) needs ${needed} bytes, and the file ends at ${bytes}. It was cut short; copy or write it again.`,
    );
  return {
    shape,
    reversed,
    seekable,
    type: typeName(type),
    async open() {
      if (!isSupported(type))
        throw unreadable(
          where,
          "this array does not hold plain real numbers. Save it with a float, integer or bool dtype.",
        );
      return streamReader(where, reversed ? shape.toReversed() : shape, seekable, from);
    },
  };
}

export async function openNpy(path: string): Promise<Container[]> {
  const header = await readHeader(path, createReadStream(path));
  const array = arrayOf(path, header, (await stat(path)).size, true, async function* (index) {
    const chunks = createReadStream(path, {
      start: header.offset + index * header.type.size,
      highWaterMark: CHUNK,
    });
    for await (const { start, values } of numbered(decodeStream(chunks, header.type)))
      yield { start: index + start, values };
  });
  return [{ format: "NumPy array", arrays: new Map([["array", array]]), known: { spins: "array" } }];
}

export async function openNpz(path: string): Promise<Container[]> {
  const { default: yauzl } = await import("yauzl");
  type Zip = import("yauzl").ZipFile;
  type Entry = import("yauzl").Entry;
  const openZip = (): Promise<Zip> =>
    promisify<string, object, Zip>(yauzl.open)(path, { lazyEntries: true, autoClose: false });

  /** The bytes of an entry. Each chunk is held back until the next, so the checksum is checked before the last. */
  async function* contents(entry: Entry): AsyncGenerator<Buffer> {
    const where = `${path}, ${entry.fileName.slice(0, -4)}`;
    if (![0, 8].includes(entry.compressionMethod))
      throw unreadable(
        where,
        `zip compression method ${entry.compressionMethod} is not supported. Use numpy.savez or numpy.savez_compressed.`,
      );
    const zip = await openZip();
    try {
      let [crc, held] = [0, [] as Buffer[]];
      for await (const chunk of await promisify<Entry, Readable>(zip.openReadStream.bind(zip))(entry)) {
        if (held.length === 64) yield Buffer.concat(held.splice(0));
        held.push(chunk);
        crc = crc32(chunk, crc);
      }
      if (crc !== entry.crc32) throw new Error("wrong checksum");
      yield Buffer.concat(held);
    } catch (error) {
      throw unreadable(
        where,
        `the archive is damaged (${(error as Error).message}). Copy or write it again.`,
        error,
      );
    } finally {
      zip.close();
    }
  }

  const [zip, entries] = [await openZip(), [] as Entry[]];
  await new Promise((resolve, reject) =>
    zip
      .on("entry", (entry) => (entries.push(entry), zip.readEntry()))
      .on("end", resolve)
      .on("error", reject)
      .readEntry(),
  ).finally(() => zip.close());
  const arrays = new Map<string, StoredArray>();
  for (const entry of entries.filter(({ fileName }) => fileName.endsWith(".npy"))) {
    const name = entry.fileName.slice(0, -4);
    const header = await readHeader(`${path}, ${name}`, contents(entry));
    arrays.set(
      name,
      arrayOf(`${path}, ${name}`, header, entry.uncompressedSize, false, () =>
        numbered(decodeStream(contents(entry), header.type, header.offset)),
      ),
    );
  }
  if (arrays.size === 0)
    throw unreadable(path, "this zip archive holds no NumPy arrays. If it is a spreadsheet, save it as CSV.");
  return [{ format: "NumPy archive", arrays }];
}
