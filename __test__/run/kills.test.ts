import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import test from "ava";
import { stringify } from "smol-toml";
import { cli, generator, heisenberg, main, scratch } from "../helpers.ts";

const study = {
  lattice: { name: "kagome", size: 6 },
  model: heisenberg,
  sweep: { T: { from: 30, to: 1e-3, count: 36, scale: "log" } },
  sampling: { samples: 200, steps: 1024 },
  probe: [
    { cluster: "site", rank: 3 },
    { cluster: "cell", rank: 2 },
  ],
};

function prepared(t, settings = study) {
  const cwd = scratch(t);
  writeFileSync(join(cwd, "study.toml"), stringify(settings));
  return cwd;
}

/** Starts a run, and resolves once it has begun `stage` or has ended. */
async function reaching(cwd, stage, args = []) {
  const child = spawn(process.execPath, [main, "run", "study.toml", "--out", "out", ...args], { cwd });
  const run = { child, stderr: "", closed: once(child, "close") };
  await Promise.race([
    run.closed,
    new Promise((resolve) =>
      child.stderr.on("data", (text) => (run.stderr += text).includes(stage) && resolve()),
    ),
  ]);
  return run;
}

const outputs = (folder) =>
  ["results.json", "graphs/cell-2.csv", "matrices/cell-2/I-Tinf.npy", "report.html"].map((name) =>
    readFileSync(join(folder, name), "latin1"),
  );

test.serial("runs that are killed in every stage end with the same numbers", async (t) => {
  const { uniform } = generator(1);
  const calm = prepared(t);
  await cli(["run", "study.toml", "--out", "out"], { cwd: calm });
  const stages = {
    sampling: 5,
    "symmetries and constraints": 2,
    "pairwise machines": 2,
    formulas: 2,
    report: 2,
  };
  for (const threads of [1, 3]) {
    const cwd = prepared(t);
    let kills = 0;
    for (const stage of Object.entries(stages).flatMap(([name, times]) => Array(times).fill(name))) {
      const { child, closed } = await reaching(cwd, stage, [
        "--threads",
        String(1 + Math.floor(3 * uniform())),
      ]);
      await setTimeout((stage === "sampling" ? 250 : 100) * uniform());
      child.kill("SIGKILL");
      kills += Number((await closed)[1] === "SIGKILL");
    }
    t.true(kills >= 10);
    t.is((await cli(["run", "study.toml", "--out", "out", "--threads", String(threads)], { cwd })).code, 0);
    t.deepEqual(outputs(join(cwd, "out")), outputs(join(calm, "out")));
    t.deepEqual(
      readdirSync(join(cwd, "out"), { recursive: true }).filter((name) => name.includes("partial")),
      [],
    );
  }
});

const endless = {
  ...study,
  lattice: { name: "kagome", size: 48 },
  sweep: { T: 1e-5 },
  sampling: { samples: 32, steps: 2 ** 24 },
};

test.serial("signals and a time limit stop cleanly, and a second process is refused", async (t) => {
  const cwd = prepared(t, endless);
  for (const [signal, code] of [
    ["SIGINT", 130],
    ["SIGTERM", 143],
  ]) {
    const run = await reaching(cwd, "sampling");
    t.regex(
      (await cli(["run", "study.toml", "--out", "out"], { cwd })).stderr,
      /Another tksvm is working in out/,
    );
    t.regex((await cli(["status", "out"], { cwd })).stdout, /A run is at work/);
    run.child.kill(signal);
    t.is((await run.closed)[0], code);
    t.regex(run.stderr, /run the same command to go on/);
  }
  t.like(await cli(["run", "study.toml", "--out", "out", "--time-limit", "1s"], { cwd }), { code: 75 });
  t.regex((await cli(["status", "out"], { cwd })).stdout, /did not finish.*[1-9]\d* +checkpoints/s);
  t.false(existsSync(join(cwd, "out/results.json")));
});

test.serial("shards side by side leave nothing to compute, and change no number", async (t) => {
  const [whole, shared] = [prepared(t), prepared(t)];
  await cli(["run", "study.toml", "--out", "out"], { cwd: whole });
  for (const stage of ["samples", "pairs"])
    for (const { code } of await Promise.all(
      [0, 1, 2].map((index) =>
        cli(["shard", "study.toml", "--out", "out", `--stage=${stage}`, `--index=${index}`, "--count=3"], {
          cwd: shared,
        }),
      ),
    ))
      t.is(code, 0);
  const blocks = readdirSync(join(shared, "out/cache/pairs"));
  t.notRegex((await cli(["run", "study.toml", "--out", "out"], { cwd: shared })).stderr, /sampling/);
  t.deepEqual(readdirSync(join(shared, "out/cache/pairs")), blocks);
  t.deepEqual(outputs(join(shared, "out")), outputs(join(whole, "out")));
});
