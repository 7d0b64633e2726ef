/** OVF 2.0, as OOMMF, mumax and Spirit write it. Each segment is one sample. */
import { type FileHandle, open } from "node:fs/promises";
import { product } from "../../core/numbers.ts";
import { type Container, type Piece, streamReader, unreadable, type Values } from "../container.ts";
import { decode } from "./binary.ts";

interface Segment {
  /** z, y, x and the components. */
  shape: number[];
  /** Bytes per number, or 0 for text. */
  size: number;
  start: number;
  end: number;
}

/** The first number of a binary block, which shows its byte order. */
const CONTROL: Record<number, number> = { 4: 1_234_567, 8: 123_456_789_012_345 };

async function bytesAt(handle: FileHandle, position: number, length: number): Promise<Buffer> {
  const { buffer, bytesRead } = await handle.read(Buffer.allocUnsafeSlow(length), 0, length, position);
  return buffer.subarray(0, bytesRead);
}

/** Where the next match begins and ends. */
async function find(
  handle: FileHandle,
  position: number,
  pattern: RegExp,
): Promise<{ start: number; end: number; match: string[] } | undefined> {
  for (let window = 2 ** 11; ; position += window - 256, window = Math.min(4 * window, 2 ** 20)) {
    const bytes = await bytesAt(handle, position, window);
    const match = pattern.exec(bytes.toString("latin1"));
    if (match) return { start: position + match.index, end: position + match.index + match[0].length, match };
    if (bytes.length < window) return undefined;
  }
}

async function segmentsOf(path: string, handle: FileHandle): Promise<Segment[]> {
  const opening = (await bytesAt(handle, 0, 1024)).toString("latin1");
  if (!/OVF 2/i.test(opening)) throw unreadable(path, "this is an older OVF. Convert it to OVF 2.0.");
  const segments: Segment[] = [];
  for (let position = 0; ;) {
    const where = `${path}, segment ${segments.length + 1}`;
    const begin = await find(handle, position, /#\s*begin:\s*data\s+(?:text|csv|binary\s*([48]))[^\n]*\n/i);
    if (!begin) break;
    const header = (await bytesAt(handle, position, begin.start - position)).toString("latin1");
    const shape = ["znodes", "ynodes", "xnodes", "valuedim"].map((key) =>
      Number(new RegExp(String.raw`^#\s*${key}:\s*(\d+)`, "im").exec(header)?.[1]),
    );
    if (!(product(shape) > 0))
      throw unreadable(
        where,
        "the header lacks xnodes, ynodes, znodes or valuedim. Only rectangular meshes can be read.",
      );
    if (segments.length > 0 && String(shape) !== String(segments[0].shape))
      throw unreadable(where, "the mesh differs from that of the first segment. Split the file.");
    const size = Number(begin.match[1] ?? 0);
    const start = begin.end + size;
    const end = await find(handle, start + size * product(shape), /#\s*end:\s*data/i);
    if (!end || (size && end.start > start + size * product(shape) + 8))
      throw unreadable(
        where,
        "the data do not end where the header says. The file was cut short or is damaged.",
      );
    if (
      size &&
      decode(await bytesAt(handle, begin.end, size), { kind: "f", size, bigEndian: false })[0] !==
        CONTROL[size]
    )
      throw unreadable(
        where,
        "the control number is wrong, so this is not little-endian OVF 2.0. Write it again.",
      );
    segments.push({ shape, size, start, end: size ? start + size * product(shape) : end.start });
    position = end.end;
  }
  const stated = Number(/segment count:\s*(\d+)/i.exec(opening)?.[1] ?? 1);
  if (segments.length < Math.max(1, stated))
    throw unreadable(
      path,
      `the file ends after ${segments.length} of ${stated} segments. It was cut short; copy or write it again.`,
    );
  return segments;
}

export async function openOvf(path: string): Promise<Container[]> {
  const scanning = await open(path);
  const segments = await segmentsOf(path, scanning).finally(() => scanning.close());
  const length = product(segments[0].shape);
  async function* from(index: number): AsyncGenerator<Piece> {
    const handle = await open(path);
    try {
      for (let k = Math.floor(index / length); k < segments.length; k++) {
        const { start, end, size } = segments[k];
        const bytes = await bytesAt(handle, start, end - start);
        const values: Values = size
          ? decode(bytes, { kind: "f", size, bigEndian: false })
          : new Float64Array(
              (
                bytes
                  .toString("latin1")
                  .replaceAll(/#.*/g, "")
                  .match(/[^\s,]+/g) ?? []
              ).map(Number),
            );
        if (values.length !== length)
          throw unreadable(
            `${path}, segment ${k + 1}`,
            `there are ${values.length} numbers, and the mesh needs ${length}. Write the file again.`,
          );
        yield { start: k * length, values };
      }
    } finally {
      await handle.close();
    }
  }
  const shape = [segments.length, ...segments[0].shape];
  const array = {
    shape,
    type: ["text", "float32", "float64"][segments[0].size / 4],
    seekable: true,
    open: async () => streamReader(path, shape, true, from),
  };
  return [
    { format: "OVF 2.0", arrays: new Map([["spins", array]]), known: { spins: "spins", isCanonical: true } },
  ];
}
