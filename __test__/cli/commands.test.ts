import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import test from "ava";
import { stringify } from "smol-toml";
import { planOf } from "../../lib/run/plan.ts";
import { cli, root, scratch, tinyStudy } from "../helpers.ts";

const stamps = (folder) => readdirSync(folder).map((name) => [name, statSync(join(folder, name)).mtimeMs]);

test("init lists and writes examples, and overwrites nothing", async (t) => {
  const cwd = scratch(t);
  t.regex((await cli(["init"], { cwd })).stdout, /kagome-paper +The kagome/);
  t.is((await cli(["init", "ising"], { cwd })).code, 0);
  writeFileSync(join(cwd, "ising.toml"), "mine");
  t.regex((await cli(["init", "ising"], { cwd })).stderr, /left alone/);
  t.is(readFileSync(join(cwd, "ising.toml"), "utf8"), "mine");
});

test("every example that samples is a valid study", async (t) => {
  for (const name of readdirSync(join(root, "examples")).filter((file) => file.endsWith(".toml"))) {
    const text = readFileSync(join(root, "examples", name), "utf8");
    if (!/^\[data\]/m.test(text)) await t.notThrowsAsync(planOf(text, join(root, "examples")), name);
  }
});

test("sample, then run, then another probe: the samples are drawn once", async (t) => {
  const cwd = scratch(t);
  const results = () => JSON.parse(readFileSync(join(cwd, "out/results.json"), "utf8"));
  writeFileSync(join(cwd, "study.toml"), stringify(tinyStudy));
  t.regex(
    (await cli(["sample", "study.toml", "--out", "out"], { cwd })).stdout,
    /H = Σ_bonds.*each bond once.*specific heat/s,
  );
  const [sampled, files] = [results(), stamps(join(cwd, "out/samples"))];

  const { stdout, stderr } = await cli(["run", "study.toml", "--out", "out", "--threads", "1"], { cwd });
  t.regex(stdout, /2 phases.*M = ⟨S⟩.*II → I/s);
  t.regex(stderr, /pairwise machines .*left/);
  t.deepEqual(
    results().points.map(({ energy }) => energy),
    sampled.points.map(({ energy }) => energy),
  );

  await cli(["sample", "study.toml", "--out", "out"], { cwd });
  t.is(results().probes.length, 2);

  writeFileSync(join(cwd, "study.toml"), stringify({ ...tinyStudy, probe: [{ cluster: [3, 3], rank: 1 }] }));
  t.is((await cli(["run", "study.toml", "--out", "out"], { cwd })).code, 0);
  t.deepEqual(stamps(join(cwd, "out/samples")), files);
  t.deepEqual(readdirSync(join(cwd, "out/graphs")), ["3x3-1.csv"]);
});

test("bad input gets a short error, and no folder", async (t) => {
  const cwd = scratch(t);
  writeFileSync(join(cwd, "good.toml"), stringify(tinyStudy));
  writeFileSync(join(cwd, "bad.toml"), stringify({ ...tinyStudy, sweep: { T: -1 } }));
  for (const [args, message] of [
    [["bad.toml"], /sweep\.T/],
    [["none.toml"], /no such file/],
    [["good.toml", "--threads", "abc"], /threads: give a whole number/],
  ]) {
    const { code, stderr } = await cli(["run", ...args, "--out", "out"], { cwd });
    t.is(code, 1);
    t.regex(stderr, message);
    t.notRegex(stderr, /\n +at /);
  }
  t.deepEqual(readdirSync(cwd), ["bad.toml", "good.toml"]);
});

test("a Slurm job's memory and processors count, and the package can be required", async (t) => {
  const cwd = scratch(t);
  await cli(["init", "kagome"], { cwd });
  const planned = (env) =>
    cli(["run", "kagome.toml", "--out", "out", "--dry-run"], { cwd, env: { ...process.env, ...env } });
  for (const env of [{ SLURM_MEM_PER_NODE: "100" }, { SLURM_MEM_PER_CPU: "50", SLURM_CPUS_ON_NODE: "2" }])
    t.regex((await planned(env)).stderr, /there is 100 MB/);
  const program = `console.log(new (require("${root}dist/core/context.js").Context)({}).threads, typeof require("${root}dist/index.js").run)`;
  const env = { ...process.env, SLURM_CPUS_PER_TASK: "1" };
  t.is(execFileSync(process.execPath, ["-e", program], { env, encoding: "utf8" }), "1 function\n");
});

test("an older Node is named as the cause", async (t) => {
  const env = {
    ...process.env,
    NODE_OPTIONS: '--import="data:text/javascript,delete Map.prototype.getOrInsertComputed"',
  };
  const { code, stderr } = await cli(["status", scratch(t)], { env });
  t.is(code, 1);
  t.regex(stderr, /^tksvm: Node 26 or newer is needed[^\n]*\n$/);
});
