/** Sample files: a row for each sample, with its parameters, its spins and their checksum. */
import { existsSync } from "node:fs";
import { join } from "node:path";
import { crc32 } from "node:zlib";
import { addon } from "../core/addon.ts";
import type { Context } from "../core/context.ts";
import type { Batch, Part, Source } from "../sampling/source.ts";
import type { Study } from "../study/schema.ts";
import { sampleWidth } from "../study/space.ts";
import { ArrowDraft, column, listColumn, type Numbers, readArrow, type Records } from "./arrow.ts";
import { bytesOf, damaged } from "./files.ts";

/** Relative to the run folder. */
export const samplePath = (part: { key: string }): string => `samples/${part.key}.arrow`;

function checksums(spins: Float32Array, width: number): Uint32Array {
  return new Uint32Array(spins.length / width).map((_, row) =>
    crc32(bytesOf(spins.subarray(row * width, (row + 1) * width))),
  );
}

/** The spins of a record batch. Throws if they are not as they were written. */
export function checkedSpins(values: Numbers, stored: Numbers): Float32Array {
  const spins = values as Float32Array;
  if (checksums(spins, spins.length / stored.length).some((crc, row) => crc !== stored[row]))
    throw new Error("wrong checksum");
  return spins;
}

/** Whether the folder has the file of a part. Throws if that was cut short. */
export async function checkStored(folder: string, part: Part): Promise<boolean> {
  const path = join(folder, samplePath(part));
  if (existsSync(path)) await addon.openColumns(path).catch((error) => Promise.reject(damaged(path, error)));
  return existsSync(path);
}

/** The same parts, read from the folder where it has them, and otherwise made and, if `keep`, written to it. */
export function storedParts(
  folder: string,
  study: Study,
  { space, points, parts }: Source,
  keep: boolean,
): Part[] {
  const width = sampleWidth(space);
  const { lattice, model, sampling } = study;
  const metadata = {
    "tksvm.study": JSON.stringify({ lattice, model, sampling }),
    "tksvm.space": JSON.stringify(space),
  };

  function decode(part: Part, { columns }: Records): Batch {
    const spins = checkedSpins(columns.spins, columns.crc32);
    const point = [...part.counts.keys()].find((index) =>
      Object.entries(points[index]).every(([name, value]) => columns[name][0] === value),
    );
    if (point === undefined) throw new Error("unknown point");
    return { point, spins };
  }

  async function* read(part: Part, path: string): AsyncGenerator<Batch> {
    const left = new Map(part.counts);
    for await (const batch of readArrow(path, (records) => decode(part, records))) {
      left.set(batch.point, left.get(batch.point)! - batch.spins.length / width);
      yield batch;
    }
    if ([...left.values()].some((count) => count !== 0)) throw damaged(path, "wrong number of samples");
  }

  async function* record(context: Context, part: Part, path: string): AsyncGenerator<Batch> {
    const draft = new ArrowDraft(path, metadata, { isPrecious: true });
    try {
      for await (const batch of part.batches(context)) {
        const { point, spins } = batch;
        const parameters = Object.entries(points[point]).map(([name, value]) => [
          name,
          column(new Float64Array(spins.length / width).fill(value)),
        ]);
        await draft.write({
          ...Object.fromEntries(parameters),
          spins: listColumn(spins, width),
          crc32: column(checksums(spins, width)),
        });
        yield batch;
      }
      await draft.commit();
    } finally {
      await draft.discard();
    }
  }

  return parts.map((part) => {
    const path = join(folder, samplePath(part));
    if (existsSync(path)) return { ...part, prepare: undefined, batches: () => read(part, path) };
    return keep ? { ...part, batches: (context) => record(context, part, path) } : part;
  });
}
