/** From a file to unit vectors in tksvm's order, against each format's own library. */
import { statSync } from "node:fs";
import { join } from "node:path";
import { Context } from "../../lib/core/context.ts";
import type { StudyInput } from "../../lib/index.ts";
import { sourceOf } from "../../lib/run/plan.ts";
import { drainParts } from "../../lib/sampling/drain.ts";
import { parseStudy } from "../../lib/study/parse.ts";
import { type Benchmarks, command, emptied, peer, ratio, row, studyFile, table, timed } from "./harness.ts";

/** The kinds of file that `files.py` writes, with the edge of the lattice and the number of samples. */
const FILES: [kind: string, size: number, samples: number][] = [
  [".npy", 64, 16_000],
  [".npy, Fortran order, float64", 64, 8000],
  [".npz", 64, 16_000],
  [".npz, compressed", 64, 8000],
  ["HDF5", 64, 16_000],
  ["HDF5, gzip", 64, 8000],
  ["Arrow, uncompressed", 64, 16_000],
  ["Arrow, lz4", 64, 16_000],
  ["Arrow, zstd", 64, 16_000],
  ["Parquet", 64, 8000],
  ["text, a sample to a line", 64, 1600],
  ["CSV, a site to a line", 64, 800],
  ["OVF", 64, 16_000],
  ["OVF", 16, 160_000],
].filter(([kind]) => String(kind).includes(process.env.KIND ?? "")) as typeof FILES;

function written(
  kind: string,
  size: number,
  samples: number,
  runs: number,
): { study: StudyInput; megabytes: number; theirs: number | null } {
  const path = join(emptied("data"), "samples");
  const theirs = peer<number | null>("files.py", { path, kind, size, samples, runs });
  const study = { lattice: { name: "square", size }, data: { path }, probe: [{ cluster: "site", rank: 1 }] };
  return { study, megabytes: statSync(path).size / 1e6, theirs };
}

async function read(study: StudyInput): Promise<void> {
  const { parts } = await sourceOf(parseStudy(study), ".");
  await new Context({}).run((context) =>
    drainParts(
      context,
      "",
      parts,
      async () => false,
      async (part) => {
        for await (const _ of part.batches(context));
      },
    ),
  );
}

export const readerBenchmarks: Benchmarks = {
  async readers() {
    table("file", "sites", "MB", "its library, MB/s", "tksvm, MB/s", "ratio");
    for (const [kind, size, samples] of FILES) {
      const { study, megabytes, theirs } = written(kind, size, samples, 3);
      const ours = await timed(() => read(study), 3);
      row(
        kind,
        `${size}²`,
        megabytes,
        theirs ? megabytes / theirs : "",
        megabytes / ours,
        theirs ? ratio(theirs, ours) : "",
      );
    }
  },

  async "readers-memory"() {
    table("a whole run on", "MB in the file", "peak MB", "on ten times the samples");
    for (const [kind, size, samples] of FILES) {
      const cells: number[] = [];
      for (const factor of [1, 10]) {
        const { study, megabytes } = written(kind, size, (factor * samples) / 8, 0);
        cells.push(
          ...(factor === 1 ? [megabytes] : []),
          (await command("run", studyFile(study), "--out", emptied("run"))).megabytes,
        );
      }
      row(kind, ...cells);
    }
  },
};
