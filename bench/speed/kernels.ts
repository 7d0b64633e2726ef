/** The hot loops on one core, against plain code and against other programs. */
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { Context } from "../../lib/core/context.ts";
import { featureMap } from "../../lib/features/features.ts";
import { parseStudy } from "../../lib/study/parse.ts";
import { probesOf } from "../../lib/study/probes.ts";
import { sampleWidth, spaceOf } from "../../lib/study/space.ts";
import { type Benchmarks, emptied, exampleText, peer, ratio, ROOT, row, table, timed } from "./harness.ts";

export const kernelBenchmarks: Benchmarks = {
  async sweeps() {
    table("sweep, ns per spin", "plain scalar f64", "tksvm", "ratio");
    const lines = execFileSync("cargo", ["bench", "--quiet", "-p", "tksvm-sampler", "--bench", "sweeps"], {
      cwd: ROOT,
      encoding: "utf8",
    });
    for (const { name, scalar, ours } of lines
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line)))
      row(name, scalar, ours, ratio(scalar, ours));
  },

  async features() {
    table("µs per sample of 3072 spins", "NumPy", "tksvm", "ratio");
    const [space, samples] = [spaceOf(parseStudy(exampleText("kagome-paper"))), 512];
    const spins = new Float32Array(samples * sampleWidth(space));
    await new Context({ threads: 1 }).run(async ({ workers }) => {
      await workers.randomize({ count: 3072, components: 3, proper: false }, 1, spins);
      const path = join(emptied("spins"), "spins.f32");
      writeFileSync(path, spins);
      const theirs = peer<number[]>("features.py", { path, samples });
      for (const [k, probe] of probesOf(
        space,
        [2, 3].map((rank) => ({ cluster: "cell", rank })),
      ).entries()) {
        const [map, output] = [featureMap(space, probe), new Float32Array(samples * probe.dimension)];
        const ours =
          (await timed(() => workers.extract([map], spins, sampleWidth(space), [output]), 12)) / samples;
        row(`triangle, rank ${probe.rank}`, 1e6 * theirs[k], 1e6 * ours, ratio(theirs[k], ours));
      }
    });
  },
};
