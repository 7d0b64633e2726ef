/** Seeded property tests: whatever comes in, the outcome is a result or a typed error. */
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import test from "ava";
import * as fc from "fast-check";
import { addon } from "../lib/core/addon.ts";
import { computeFeatures, estimate, TksvmError } from "../lib/index.ts";
import { example, fixture, inContext, scratch } from "./helpers.ts";

async function holds(t, numRuns, arbitrary, work, isTyped = (error) => error instanceof TksvmError) {
  const outcomes = { accepted: 0, refused: 0 };
  const attempt = async (input) => {
    try {
      await work(input);
      outcomes.accepted++;
    } catch (error) {
      if (!isTyped(error)) throw error;
      outcomes.refused++;
    }
  };
  await fc.assert(fc.asyncProperty(arbitrary, attempt), {
    seed: Number(process.env.SEED ?? 6),
    numRuns,
    endOnFailure: true,
  });
  t.true(outcomes.accepted > 0 && outcomes.refused > 0, JSON.stringify(outcomes));
}

const places = (value, path = []) =>
  typeof value === "object"
    ? [path, ...Object.entries(value).flatMap(([key, inner]) => places(inner, [...path, key]))]
    : [path];
const awkward = fc.constantFrom(
  0,
  -1,
  1,
  2,
  3,
  0.5,
  1e9,
  1e308,
  Number.NaN,
  Infinity,
  "",
  "T",
  "1/0",
  "__proto__",
  "site",
  "xy",
  "triad",
  [],
  [[]],
  [0],
  [1, 1],
  [[0, 0, 0]],
  {},
  undefined,
);

test("studies with a value replaced", async (t) => {
  const out = join(scratch(t), "out");
  const studies = ["kagome-paper", "kitaev-gamma", "gauge-d2h"].map((name) => ({
    ...example(name),
    sampling: { samples: 100 },
  }));
  const changes = fc
    .constantFrom(...studies)
    .chain((study) =>
      fc.tuple(
        fc.constant(study),
        fc.constantFrom(...places(study).slice(1)),
        fc.oneof(awkward, awkward, fc.anything({ maxDepth: 2 })),
      ),
    );
  await holds(t, 1000, changes, ([study, path, value]) => {
    const changed = structuredClone(study);
    path.slice(0, -1).reduce((table, key) => table[key], changed)[path.at(-1)] = value;
    return estimate(changed, { out });
  });
});

test("files with bytes changed or cut off", async (t) => {
  const path = join(scratch(t), "data");
  const names = [
    "c-T0.1.npy",
    "by-temperature.npz",
    "julia-0.h5",
    "lz4.feather",
    "zstd.feather",
    "stream.arrow",
    "sites-0.txt",
    "bin8-T0.1.ovf",
    "text-T0.1.ovf",
  ];
  const edits = fc.array(fc.tuple(fc.oneof(fc.nat(200), fc.nat(1e5)), fc.nat(255)), { maxLength: 4 });
  await holds(
    t,
    600,
    fc.tuple(fc.constantFrom(...names), edits, fc.option(fc.nat(1e5), { freq: 2 })),
    ([name, changes, cut]) => {
      const bytes = readFileSync(fixture(`formats/${name}`));
      for (const [place, value] of changes) bytes[place % bytes.length] = value;
      writeFileSync(path, bytes.subarray(0, cut === null ? undefined : cut % bytes.length));
      return computeFeatures({
        lattice: { name: "honeycomb", size: [4, 2] },
        data: { path },
        probe: [{ cluster: "site", rank: 1 }],
      });
    },
  );
});

test("the addon's entry points", async (t) => {
  const count = fc.oneof(
    { weight: 8, arbitrary: fc.nat(4) },
    { weight: 1, arbitrary: fc.constantFrom(9, 16, 2 ** 31, 2 ** 32 - 1) },
  );
  const number = fc.oneof(
    { weight: 30, arbitrary: fc.integer({ min: -3, max: 3 }) },
    { weight: 1, arbitrary: fc.constantFrom(Number.NaN, Infinity, 1e30) },
  );
  const list = (item) =>
    fc
      .constantFrom(0, 1, 2, 3, 4, 9, 10, 36, 96)
      .chain((length) => fc.array(item, { minLength: length, maxLength: length }));
  const some = (item) => fc.array(item, { minLength: 4, maxLength: 4 });
  const [F, D, U] = [Float32Array, Float64Array, Uint32Array].map((Type) => (values) => Type.from(values));
  const sample = async (workers, system, [a, b, c], [x]) => {
    const schedule = {
      temperatures: x.slice(0, 1),
      cooling: 1,
      interval: a % 3,
      measurements: b,
      tune: true,
      sampled: [c],
      stride: a,
      seed: 1,
      split: false,
    };
    await workers.advance(system, schedule, await workers.hotStart(system, b, 1), F(x));
  };
  const calls = [
    (w, n, x, [i]) =>
      sample(
        w,
        addon.System.magnet({
          sites: n[0],
          components: n[1],
          bonds: U(i),
          couplings: D(x[0]),
          anisotropy: D(x[1]),
          field: x[2],
        }),
        n,
        x,
      ),
    (w, n, x, [i]) =>
      sample(
        w,
        addon.System.gauge({ sites: n[0], bonds: U(i), group: D(x[0]), coupling: x[1], proper: true }),
        n,
        x,
      ),
    (w, n, x, i) =>
      w.symmetrize(
        new addon.Symmetry({
          size: n,
          periodic: [true],
          sources: [U(i[0])],
          matrices: [x[0]],
          internal: [x[1]],
          axes: [x[2]],
          dimension: n[0],
          vectors: n[1],
        }),
        1,
        F(x[3]),
      ),
    (w, n, x) => w.randomize({ count: n[0], components: n[1], proper: false }, 1, F(x[0])),
    (w, n, x, [i]) => w.extract([new addon.FeatureMap(n[0], n[1], U(i), n[2])], F(x[0]), n[3], [F(x[1])]),
    (w, n, x, i) =>
      w.train(
        { values: F(x[0]), dimension: n[0] },
        {
          classes: i.map(U),
          pairs: U(n.slice(1, 3)),
          linear: false,
          nu: n[3] / 4,
          tolerance: 1e-3,
          support: true,
        },
      ),
    ...["moment", "project", "combine"].map(
      (name) =>
        (w, n, x, [i]) =>
          w[name]({ values: F(x[0]), dimension: n[0] }, U(i), D(x[1])),
    ),
    (w, n, x) => w.multiply(D(x[0]), D(x[1]), n[0], n[1] > 1),
    (w, _, x) => w.eigen(D(x[0])),
  ];
  const arbitrary = fc.tuple(fc.nat(calls.length - 1), some(count), some(list(number)), some(list(count)));
  await inContext(({ workers }) =>
    holds(
      t,
      20_000,
      arbitrary,
      ([call, ...rest]) => calls[call](workers, ...rest),
      ({ code }) => ["InvalidArg", "GenericFailure"].includes(code),
    ),
  );
});
