/** OVF 2.0, as OOMMF, mumax and Spirit write it. Each segment is one sample. */
import { readSync } from "node:fs";
import { open } from "node:fs/promises";
import { addon } from "../../core/addon.ts";
import { product } from "../../core/numbers.ts";
import { type Container, unreadable } from "../container.ts";
import { type Piece, streamed } from "../pieces.ts";
import { piecesOf } from "./binary.ts";
import { Settings } from "./settings.ts";

interface Mesh {
  /** z, y, x and the components. */
  shape: number[];
  /** Bytes per number, or 0 for text. */
  size: number;
  segments: { start: number; end: number }[];
  /** Those in the segments' descriptions. */
  settings: Settings;
}

/** The first number of a binary block, which shows its byte order. */
const CONTROL: Record<number, string> = {
  4: Buffer.from(Float32Array.of(1_234_567).buffer).toString("latin1"),
  8: Buffer.from(Float64Array.of(123_456_789_012_345).buffer).toString("latin1"),
};
const BEGIN = /#\s*begin:\s*data\s+(?:text|csv|binary\s*([48]))[^\r\n]*(?:\r\n?|\n)/i;
const END = /#\s*end:\s*data/i;
const SIZES = ["znodes", "ynodes", "xnodes", "valuedim"].map(
  (key) => new RegExp(String.raw`#\s*${key}:\s*(\d+)`, "i"),
);
const [WINDOW, LONGEST_HEADER] = [2 ** 11, 2 ** 20];

/** The reads are blocking, since a file can have a million headers. */
function meshOf(path: string, file: number): Mesh {
  const buffer = Buffer.allocUnsafe(LONGEST_HEADER);
  const textAt = (position: number, length: number): string =>
    buffer.toString("latin1", 0, readSync(file, buffer, 0, length, position));
  const opening = textAt(0, 1024);
  if (!/OVF 2/i.test(opening)) throw unreadable(path, "this is an older OVF. Convert it to OVF 2.0.");

  /** Numbers as text have no #, so the search can leap. */
  function endOfText(position: number): number {
    for (let length = WINDOW; ; length = Math.min(2 * length, LONGEST_HEADER)) {
      const read = readSync(file, buffer, 0, length, position);
      const mark = buffer.subarray(0, read).indexOf("#");
      if (read === 0 || (mark >= 0 && END.exec(textAt(position + mark, 32))?.index === 0))
        return position + Math.max(0, mark);
      position += mark < 0 ? read : mark + 1;
    }
  }

  const mesh: Mesh = { shape: [], size: 0, segments: [], settings: new Settings() };
  const fault = (message: string, earlier = 0): Error =>
    unreadable(`${path}, segment ${mesh.segments.length + 1 - earlier}`, message);
  for (let position = 0; ;) {
    let header = textAt(position, WINDOW);
    if (position > 0 && !END.test(header.slice(0, 32)))
      throw fault("the data do not end where the header says. The file was cut short or is damaged.", 1);
    let begin = BEGIN.exec(header.slice(0, WINDOW - 8));
    if (!begin && header.length > WINDOW - 8) begin = BEGIN.exec((header = textAt(position, LONGEST_HEADER)));
    if (!begin) break;
    const [size, after] = [Number(begin[1] ?? 0), begin.index + begin[0].length];
    if (size && !header.startsWith(CONTROL[size], after))
      throw fault("the control number is wrong, so this is not little-endian OVF 2.0. Write it again.");
    header = header.slice(0, begin.index);
    const shape = SIZES.map((pattern) => Number(pattern.exec(header)?.[1]));
    if (!(product(shape) > 0))
      throw fault(
        "the header lacks xnodes, ynodes, znodes or valuedim. Only rectangular meshes can be read.",
      );
    if (position === 0) Object.assign(mesh, { shape, size });
    if (size !== mesh.size || shape.some((length, k) => length !== mesh.shape[k]))
      throw fault("the mesh or the type of number differs from that of the first segment. Split the file.");
    for (const [, text] of header.matchAll(/#\s*(?:desc|title):(.*)/gi))
      mesh.settings.add(mesh.segments.length, text);
    const start = position + after + size;
    position = size ? start + size * product(shape) : endOfText(start);
    mesh.segments.push({ start, end: position });
  }
  const stated = Number(/segment count:\s*(\d+)/i.exec(opening)?.[1] ?? 1);
  if (mesh.segments.length < Math.max(1, stated))
    throw unreadable(
      path,
      `the file ends after ${mesh.segments.length} of ${stated} segments. It was cut short; copy or write it again.`,
    );
  return mesh;
}

export async function openOvf(path: string): Promise<Container[]> {
  const scanning = await open(path);
  const { shape, size, segments, settings } = await (async () => meshOf(path, scanning.fd))().finally(() =>
    scanning.close(),
  );
  const count = product(shape);
  async function* fromText(index: number): AsyncGenerator<Piece> {
    const handle = await open(path);
    try {
      for (let k = Math.floor(index / count); k < segments.length; k++) {
        const { start, end } = segments[k];
        const { buffer } = await handle.read(Buffer.alloc(end - start), 0, end - start, start);
        const values = await addon.numbersIn(buffer);
        if (values.length !== count)
          throw unreadable(
            `${path}, segment ${k + 1}`,
            `there are ${values.length} numbers, and the mesh needs ${count}. Write the file again.`,
          );
        yield { start: k * count, values };
      }
    } finally {
      await handle.close();
    }
  }
  const extents = segments.map(({ start }) => ({ start, count }));
  const spins = streamed(
    path,
    { shape: [segments.length, ...shape], type: size ? `float${8 * size}` : "text", seekable: true },
    size ? piecesOf(path, extents, { kind: "f", size, bigEndian: false }) : fromText,
  );
  const arrays = new Map([...settings.arrays(segments.length), ["spins", spins]]);
  return [
    {
      format: "OVF 2.0",
      arrays,
      known: { spins: "spins", certain: "axes" },
      isSingle: segments.length === 1,
    },
  ];
}
