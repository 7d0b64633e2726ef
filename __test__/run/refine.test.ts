import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import test from "ava";
import { stringify } from "smol-toml";
import { addon } from "../../lib/core/addon.ts";
import { analyze, computeFeatures, run } from "../../lib/index.ts";
import { cli, refinedStudy, scratch } from "../helpers.ts";

test.serial("in memory, the points of the levels are sampled once", async (t) => {
  const [study, { advance }] = [{ ...refinedStudy, refine: { levels: 2 } }, addon.Workers.prototype];
  // The first study of a process also times the machine.
  await computeFeatures(study);
  let calls = 0;
  addon.Workers.prototype.advance = function (...args) {
    calls++;
    return advance.apply(this, args);
  };
  t.teardown(() => (addon.Workers.prototype.advance = advance));
  await computeFeatures(study);
  const sampling = calls;
  await analyze(study);
  t.is(calls, 2 * sampling);
});

test("levels add points only at the boundary, and leave the stated ones as they were", async (t) => {
  const out = scratch(t);
  const coarse = await run({ ...refinedStudy, refine: undefined }, { out });
  const fine = await run({ ...refinedStudy, refine: { levels: 3 } }, { out });
  t.deepEqual(fine.points.slice(0, 4), coarse.points);
  t.is(readdirSync(join(out, "samples")).length, fine.points.length);
  t.true(fine.points.slice(4).every(({ isAdded, parameters: { T } }) => isAdded && T > 2 && T < 3));
  t.true(fine.points.length >= 7 && fine.points.length < 10);
  t.deepEqual(
    [coarse, fine].map(({ boundaries: [{ low, high, kind }] }) => [high - low <= 1 / 4, kind]),
    [
      [false, "undecided"],
      [true, "undecided"],
    ],
  );
});

test("a jump stays a boundary when added points fall within its rounding", async (t) => {
  const model = { ...refinedStudy.model, field: "h" };
  const { phases, boundaries } = await analyze({
    ...refinedStudy,
    model,
    sweep: { T: 1.8, h: [-0.5, -0.2, 0.13, 0.4] },
    refine: { levels: 7 },
  });
  t.deepEqual([phases.length, boundaries.length, boundaries[0].kind], [2, 1, "first-order"]);
  t.true(boundaries[0].low < 0 && boundaries[0].high > 0 && Math.abs(boundaries[0].value) < 0.02);
});

test("shards do all the sampling of a refined study, and its results are those of one run", async (t) => {
  const cwd = scratch(t);
  writeFileSync(join(cwd, "study.toml"), stringify(refinedStudy));
  for (const stage of [
    ["samples"],
    ["samples", "--round=1"],
    ["samples", "--round=2"],
    ["pairs"],
    ["sizes"],
  ]) {
    const shards = [0, 1].map((index) =>
      cli(["shard", "study.toml", "--out=shared", "--count=2", `--index=${index}`, "--stage", ...stage], {
        cwd,
      }),
    );
    t.deepEqual(
      (await Promise.all(shards)).map(({ code }) => code),
      [0, 0],
    );
  }
  const drawn = () => ["samples", "cache/readings"].map((name) => readdirSync(join(cwd, "shared", name)));
  const before = drawn();
  const [{ stdout }] = await Promise.all(
    ["shared", "alone"].map((out, k) =>
      cli(["run", "study.toml", "--out", out, `--threads=${k + 1}`], { cwd }),
    ),
  );
  t.deepEqual(drawn(), before);
  const [shared, alone] = ["shared", "alone"].map((out) =>
    readFileSync(join(cwd, out, "results.json"), "utf8"),
  );
  t.is(shared, alone);
  t.deepEqual((await analyze(refinedStudy)).boundaries[0].value, JSON.parse(alone).boundaries[0].value);

  t.regex(stdout, /I \| II +T = 2\.2\d+ \(.* 95% for the infinite lattice\) +continuous, ν = /);
  t.notRegex(stdout, /add \[refine\]/);
  t.regex(
    readFileSync(join(cwd, "alone/report.html"), "utf8"),
    /the Binder cumulant, the collapse of ξ\/L.*scaling-1\.svg/,
  );
  t.regex(
    readFileSync(join(cwd, "alone/tables/boundaries.csv"), "utf8"),
    /kind,ν,ν error.*sizes,continuous,/s,
  );
});
