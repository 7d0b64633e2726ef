import { execFile } from "node:child_process";
import { cpSync, existsSync, readdirSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import test from "ava";
import { stringify } from "smol-toml";
import {
  analyze,
  coefficientMatrix,
  estimate,
  predict,
  readResults,
  report,
  run,
  TksvmError,
} from "../../lib/index.ts";
import { cli, fixture, heisenberg, main, near, scratch, tinyStudy } from "../helpers.ts";

const stamps = (out) =>
  readdirSync(join(out, "samples")).map((name) => `${name} ${statSync(join(out, "samples", name)).mtimeMs}`);
const numbers = ({ points, probes }) => [
  points,
  probes.map(({ fiedler, pairs }) => [fiedler, pairs.map(({ rho }) => rho)]),
];

test("a changed study keeps what still fits, and overwrites nothing", async (t) => {
  const out = scratch(t);
  const first = { ...tinyStudy, sampling: { samples: 1024 } };
  await run(first, { out });
  const changes = [
    [{ sweep: { T: [...tinyStudy.sweep.T, 2] } }, 1],
    [{ sampling: { samples: 1500 } }, 6],
    [{ model: { ...tinyStudy.model, field: 0.01 } }, 6],
    [{ sampling: { samples: 1024, seed: 2 } }, 6],
    [{ phases: { cold: { T: [0, 2] } } }, 0],
  ];
  for (const [change, added] of changes) {
    const before = stamps(out);
    t.deepEqual(
      numbers(await run({ ...first, ...change }, { out })),
      numbers(await analyze({ ...first, ...change })),
    );
    t.true(before.every((stamp) => stamps(out).includes(stamp)));
    t.is(stamps(out).length, before.length + added);
  }
});

test("keeping only the features gives the same numbers, also for a later probe", async (t) => {
  const out = scratch(t);
  for (const probe of [tinyStudy.probe, [{ cluster: [3, 3], rank: 1 }]])
    t.deepEqual(
      numbers(await run({ ...tinyStudy, probe, sampling: { samples: 200, keep: "features" } }, { out })),
      numbers(await analyze({ ...tinyStudy, probe })),
    );
  t.false(existsSync(join(out, "samples")));
});

test("a full disk leaves what was finished usable", async (t) => {
  const cwd = scratch(t);
  writeFileSync(join(cwd, "study.toml"), stringify(tinyStudy));
  // No file may grow past 80 kB, which the checkpoints stay under and the samples do not.
  const limited = promisify(execFile)(
    "bash",
    ["-c", 'ulimit -f 80; exec "$@"', "-", process.execPath, main, "run", "study.toml", "--out", "out"],
    { cwd },
  );
  t.regex(
    (await t.throwsAsync(limited)).stderr,
    /\ntksvm: Cannot write out\/samples.*no room on the disk.*\n$/,
  );
  t.true(readdirSync(join(cwd, "out/cache/chains")).length > 0);
  t.deepEqual(readdirSync(join(cwd, "out/samples")), []);
  t.deepEqual(numbers(await run(tinyStudy, { out: join(cwd, "out") })), numbers(await analyze(tinyStudy)));
});

test("a newer format, and a folder of someone else's results, are refused untouched", async (t) => {
  for (const [name, content, message] of [
    ["tksvm.json", '{"format": 99}', /has format 99.*Update tksvm/],
    ["results.json", "{}", /that tksvm did not write/],
  ]) {
    const out = scratch(t);
    writeFileSync(join(out, name), content);
    await t.throwsAsync(run(tinyStudy, { out }), { code: "folder", message });
    t.deepEqual(readdirSync(out), [name]);
  }
});

test("a folder of format 1 opens whole", async (t) => {
  const out = scratch(t);
  cpSync(fixture("format-1"), out, { recursive: true });
  const stored = await readResults(out);
  const { sweep: _, ...unswept } = stored.study;
  t.regex((await cli(["status", out])).stdout, /last run finished.*2 +sample files/s);
  await report(out);
  t.is((await coefficientMatrix(out, { probe: "site-1", pair: ["I", "II"] })).length, 1);
  t.deepEqual(
    (await predict(out, { study: { ...unswept, data: { path: out } } })).map(({ phase }) => phase),
    ["I", "II"],
  );

  const [before, asData] = [stamps(out), await analyze({ ...unswept, data: { path: out } })];
  near(t, asData.probes[0].pairs[0].rho, stored.probes[0].pairs[0].rho, 1e-3);

  // Its samples come from an older sampler, so a run draws new ones beside them, and says so once.
  const isAfresh = ({ notes }) => notes.some((note) => /older sampler.*sampled afresh/.test(note));
  const again = await run(stored.study, { out });
  t.true(isAfresh(again) && before.every((stamp) => stamps(out).includes(stamp)));
  t.is(stamps(out).length, 2 * before.length);
  t.true(readdirSync(join(out, "cache/chains")).every((name) => name.includes(".v")));
  t.deepEqual(numbers(again), numbers(await analyze(stored.study)));
  t.false(isAfresh(await run({ ...stored.study, graph: { rho_c: 2 } }, { out })));
});

test("a dry run states its needs and writes nothing; what cannot fit is refused", async (t) => {
  const cwd = scratch(t);
  writeFileSync(join(cwd, "study.toml"), stringify(tinyStudy));
  t.regex(
    (await cli(["run", "study.toml", "--out", "out", "--dry-run"], { cwd })).stdout,
    /1200 samples\. Features: site-1 1, 2x2-2 10\.\nAbout \d+ MB of memory, .* disk and \d+ s/,
  );
  const large = {
    lattice: { name: "kagome", size: 512 },
    model: heisenberg,
    sweep: { T: { from: 1, to: 2, count: 20 } },
    sampling: { samples: 1e6 },
  };
  const oversized = [
    [{ ...large, probe: [{ cluster: [8, 8], rank: 2 }] }, /8x8-2 would have.*Lower sampling\.samples/],
    [
      { ...large, lattice: { name: "kagome", size: 128 }, probe: [{ cluster: "site", rank: 1 }] },
      /keep = "features"|memory/,
    ],
    [{ ...large, sweep: { T: { from: 1, to: 2, count: 2000 } } }, /sampling\.samples: .*limit/],
  ];
  for (const [study, message] of oversized)
    await t.throwsAsync(estimate(study, { out: join(cwd, "out") }), { instanceOf: TksvmError, message });
  t.deepEqual(readdirSync(cwd), ["study.toml"]);
});
