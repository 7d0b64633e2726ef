/** Needs a Slurm. `.ci/slurm` starts one on loopback, and `.ci/run` then sets TKSVM_SLURM. */
import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import test from "ava";
import { stringify } from "smol-toml";
import { cli, heisenberg, refinedStudy, scratch } from "../helpers.ts";

const study = {
  lattice: { name: "kagome", size: 12 },
  model: heisenberg,
  sweep: { T: { from: 30, to: 1e-4, count: 8, scale: "log" } },
  sampling: { samples: 200 },
  probe: [
    { cluster: "site", rank: 3 },
    { cluster: "cell", rank: 2 },
  ],
};
const withSlurm = process.env.TKSVM_SLURM ? test.serial : test.skip;
const queue = (...args) =>
  execFileSync("squeue", ["--noheader", "--array", "--format=%i", ...args], { encoding: "utf8" }).trim();

async function until(condition) {
  for (let tries = 0; !condition(); tries++) {
    if (tries > 3600) throw new Error(`Slurm did not get there: ${queue("--format=%i %T %r")}`);
    await setTimeout(100);
  }
}

withSlurm("a run through Slurm, cancelled once and submitted again, equals the local run", async (t) => {
  const cwd = scratch(t);
  const out = `my "run" 'x' $(touch hacked) \`touch hacked\` 5%a!`;
  writeFileSync(join(cwd, "study.toml"), stringify(study));
  const submit = async () => {
    const { stdout, stderr } = await cli(
      [
        "run",
        "study.toml",
        "--out",
        out,
        "--slurm",
        "--tasks",
        "2",
        "--threads",
        "1",
        "--",
        "--time=5",
        "--comment=two words",
      ],
      { cwd },
    );
    t.is(stderr, "");
    return [...stdout.matchAll(/job (\d+)/g)].map(([, id]) => id);
  };

  const [samples] = await submit();
  t.regex(queue(`--jobs=${samples}`, "--format=%l %k"), /5:00 two words/);
  await until(
    () => queue("--states=running").includes(`${samples}_1`) && existsSync(join(cwd, out, "cache/chains")),
  );
  execFileSync("scancel", [`${samples}_1`]);
  await until(() => queue() === "");
  t.false(existsSync(join(cwd, out, "results.json")));

  await submit();
  await until(() => queue() === "");
  await cli(["run", "study.toml", "--out", "local"], { cwd });
  t.is(
    readFileSync(join(cwd, out, "results.json"), "utf8"),
    readFileSync(join(cwd, "local/results.json"), "utf8"),
  );
  t.deepEqual(readdirSync(cwd), ["local", out, "study.toml"]);
  t.regex(
    (await cli(["run", "study.toml", "--out", out, "--slurm", "--", "--partition=none"], { cwd })).stderr,
    /partition.*Check the options/s,
  );
});

withSlurm("a study of several time slices finishes unattended, also with --quiet", async (t) => {
  const cwd = scratch(t);
  // Many short coolings, so that the longest step is a small part of a slice.
  const long = {
    ...study,
    model: { exchange: [{ neighbor: 1, J: "J" }] },
    sweep: { T: [1, 0.01], J: { from: 1, to: 2, count: 16 } },
    probe: [{ cluster: "site", rank: 1 }],
  };
  writeFileSync(join(cwd, "study.toml"), stringify(long));
  // The slices follow the processor time of the sampling, which other tests do not lengthen.
  const timer = "data:text/javascript,process.on('exit',()=>console.log(process.cpuUsage().user/1e6))";
  const timed = await cli(
    ["shard", "study.toml", "--out=local", "--stage=samples", "--index=0", "--count=1", "--threads=1"],
    { cwd, env: { ...process.env, NODE_OPTIONS: `--import=${timer}` } },
  );
  const slice = Number(timed.stdout.trim().split("\n").at(-1)) / 3;
  const { stdout } = await cli(
    [
      "run",
      "study.toml",
      "--out=out",
      "--slurm",
      "--tasks=1",
      "--threads=1",
      `--time-limit=${slice.toFixed(1)}s`,
      "--",
      "--quiet",
    ],
    { cwd },
  );
  await until(() => queue() === "");
  const log = readFileSync(join(/logs: (.*)/.exec(stdout)[1], "samples-0.log"), "utf8");
  t.true(log.split("the job is requeued").length >= 3, log);
  await cli(["run", "study.toml", "--out=local"], { cwd });
  t.is(
    readFileSync(join(cwd, "out/results.json"), "utf8"),
    readFileSync(join(cwd, "local/results.json"), "utf8"),
  );
});

withSlurm("the rounds and the sizes of a refined study are jobs too", async (t) => {
  const cwd = scratch(t);
  writeFileSync(join(cwd, "study.toml"), stringify(refinedStudy));
  const { stdout } = await cli(["run", "study.toml", "--out=out", "--slurm", "--tasks=2", "--threads=1"], {
    cwd,
  });
  t.deepEqual(
    [...stdout.matchAll(/Submitted (\w+)/g)].map(([, stage]) => stage),
    ["samples", "round1", "round2", "pairs", "sizes", "final"],
  );
  await until(() => queue() === "");
  t.notRegex(readFileSync(join(/logs: (.*)/.exec(stdout)[1], "final.log"), "utf8"), /^sampling/m);
  t.is(JSON.parse(readFileSync(join(cwd, "out/results.json"), "utf8")).boundaries[0].kind, "continuous");
});
