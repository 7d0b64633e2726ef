/** The paper's study: its learning against the SVM peers, and the whole run. */
import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { Context } from "../../lib/core/context.ts";
import { largest, pairsOf, range } from "../../lib/core/numbers.ts";
import { rowsOf } from "../../lib/features/features.ts";
import { computeFeatures, type FeatureSet, type Graph, learnGraphs, run } from "../../lib/index.ts";
import { train } from "../../lib/learning/machines.ts";
import {
  type Benchmarks,
  command,
  emptied,
  exampleText,
  MAIN,
  peer,
  ratio,
  ROOT,
  row,
  table,
  timed,
} from "./harness.ts";

const cores = availableParallelism();
let computed: Promise<FeatureSet> | undefined;
const paperFeatures = (): Promise<FeatureSet> => (computed ??= computeFeatures(exampleText("kagome-paper")));

/** The features as files, for the peers. */
function exported({ probes }: FeatureSet): { path: string; dimension: number }[] {
  const folder = emptied("features");
  return probes.map(({ probe, values, dimension }) => {
    writeFileSync(join(folder, probe.name), values);
    return { path: join(folder, probe.name), dimension };
  });
}

const spanOf = (rows: Uint32Array): number[] => [rows[0], rows.at(-1)! + 1];

async function pooled(
  features: FeatureSet,
  threads: number,
): Promise<{ seconds: number; classes: number[][] }> {
  const triangle = features.probes[3];
  const classes = [features.plan.phases![0].points, [features.points.length]].map((points) =>
    rowsOf(triangle, points),
  );
  const seconds = await timed(
    () =>
      new Context({ threads }).run((context) =>
        train(context, triangle, classes, [[0, 1]], { nu: 0.5, support: true }),
      ),
    3,
  );
  return { seconds, classes: classes.map(spanOf) };
}

export const paperBenchmarks: Benchmarks = {
  async paper() {
    const features = await paperFeatures();
    const probes = exported(features);
    let graphs: Graph[] = [];
    const ours = await timed(async () => (graphs = await learnGraphs(features)));
    const job = { probes, cores, nu: 0.1, classes: features.probes[0].rows.map(spanOf) };
    const theirs = peer<Record<string, number>>("svm.py", {
      ...job,
      pairs: pairsOf(features.points.length),
      peers: ["scikit-learn", "intelex"],
    });
    table(`seconds on ${cores} cores`, "peer", "tksvm", "ratio");
    for (const [name, seconds] of Object.entries(theirs))
      row(`four graphs, against ${name}`, seconds, ours, ratio(seconds, ours));

    const pool = await pooled(features, cores);
    const { intelex } = peer<Record<string, number>>("svm.py", {
      ...job,
      probes: [probes[3]],
      nu: 0.5,
      classes: pool.classes,
      pairs: [[0, 1]],
      peers: ["intelex"],
    });
    row(
      "pooled I \\| Tinf, triangle, rank 3, against intelex",
      intelex,
      pool.seconds,
      ratio(intelex, pool.seconds),
    );

    const args = ["run", join(ROOT, "examples/kagome-paper.toml"), "--out", emptied("run")];
    const [whole, again] = [await command(...args), await command(...args)];
    row(
      "the whole paper, against scikit-learn's four graphs",
      theirs["scikit-learn"],
      whole.seconds,
      ratio(theirs["scikit-learn"], whole.seconds),
    );
    console.log(
      `\nThe whole paper peaked at ${whole.megabytes.toFixed()} MB. Running it again took ${((100 * again.seconds) / whole.seconds).toFixed(1)}% of the time.`,
    );

    const checks = graphs.flatMap(({ edges }, k) => {
      const resolved = edges.filter(({ status }) => status === "resolved");
      return range(25).map((n) => ({ k, ...resolved[Math.floor(((n + 0.5) * resolved.length) / 25)] }));
    });
    const biases = peer<number[]>("svm.py", { ...job, checks: checks.map(({ k, a, b }) => [k, [a, b]]) });
    console.log(
      `On ${checks.length} of its resolved pairs, ρ is within ${largest(checks.map(({ rho }, k) => rho! / biases[k] - 1)).toExponential(1)} of converged LIBSVM.`,
    );
  },

  async threads() {
    table("seconds", "1 thread", "2 threads", "ratio");
    const stages = async (threads: number): Promise<Map<string, number>> => {
      const starts = new Map<string, number>();
      await run(exampleText("kagome-paper"), {
        out: emptied("run"),
        threads,
        onProgress: ({ stage }) => starts.has(stage) || starts.set(stage, performance.now()),
      });
      const ends = [...[...starts.values()].slice(1), performance.now()];
      return new Map([...starts].map(([stage, start], k) => [stage, (ends[k] - start) / 1000]));
    };
    // Writing files runs beside the threads, so a run with one thread must be held to one core.
    const pin = (list: string): unknown =>
      spawnSync("taskset", ["--all-tasks", "--cpu-list", "--pid", list, String(process.pid)]);
    pin("0");
    const one = await stages(1);
    pin("0,1");
    const two = await stages(2);
    pin(`0-${cores - 1}`);
    for (const [stage, seconds] of one) row(stage, seconds, two.get(stage)!, ratio(seconds, two.get(stage)!));
    const features = await paperFeatures();
    const [alone, both] = [(await pooled(features, 1)).seconds, (await pooled(features, 2)).seconds];
    row("one pooled machine", alone, both, ratio(alone, both));
  },

  async startup() {
    table("milliseconds", "bare Node", "tksvm --help", "ratio");
    const [bare, help] = [
      await timed(() => spawnSync(process.execPath, ["-e", "0"]), 20),
      await timed(() => spawnSync(process.execPath, [MAIN, "--help"]), 20),
    ];
    row("start-up", 1000 * bare, 1000 * help, ratio(help, bare));
  },
};
