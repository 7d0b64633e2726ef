/** `npm run bench [NAME…]`: prints Markdown tables. With no name, the ratios against the peers; `all` runs everything. */
import { rmSync } from "node:fs";
import { availableParallelism, cpus } from "node:os";
import { addon } from "../lib/core/addon.ts";
import { diagramBenchmarks } from "./speed/diagrams.ts";
import { WORK } from "./speed/harness.ts";
import { kernelBenchmarks } from "./speed/kernels.ts";
import { paperBenchmarks } from "./speed/paper.ts";
import { readerBenchmarks } from "./speed/readers.ts";
import { samplerBenchmarks } from "./speed/samplers.ts";
import { tenfoldBenchmarks } from "./speed/tenfold.ts";
import { wideBenchmarks } from "./speed/wide.ts";

const headline = { ...kernelBenchmarks, ...samplerBenchmarks, ...paperBenchmarks, ...diagramBenchmarks };
const benchmarks = { ...headline, ...wideBenchmarks, ...tenfoldBenchmarks, ...readerBenchmarks };
const asked = process.argv.slice(2);
console.log(
  `${cpus()[0].model}, ${availableParallelism()} cores, ${addon.instructionSet()}, Node ${process.version}`,
);
for (const name of asked.includes("all")
  ? Object.keys(benchmarks)
  : asked.length
    ? asked
    : Object.keys(headline)) {
  if (!(name in benchmarks))
    throw new Error(`There is no benchmark ${name}. Choose from ${Object.keys(benchmarks).join(", ")}.`);
  await benchmarks[name]();
}
rmSync(WORK, { recursive: true, force: true });
