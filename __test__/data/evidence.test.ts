/** What the samples themselves say of a reading, and what a run makes of it. */
import { statSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import test from "ava";
import { analyze, predict, run, simulate } from "../../lib/index.ts";
import { generator, linkLattice, near, repeat, scratch, tinyStudy, unit } from "../helpers.ts";
import { folderWith, isSame, samplesOf, verified } from "./reading.ts";
import { npy, npz, ovf, transposed } from "./writers.ts";

const { uniform, normal, direction } = generator(8);
const sign = () => (uniform() < 0.5 ? 1 : -1);
const studyOf = (t, lattice, model, content, data = {}) => ({
  lattice,
  model,
  data: { path: join(folderWith(t, { content }), "content"), ...data },
});

async function sampled(lattice, model, T) {
  const [{ spins }] = await simulate({ lattice, model, sweep: { T }, sampling: { samples: 64 } });
  return Array.from(spins);
}
const antiferromagnet = { exchange: [{ neighbor: 1, J: 1 }] };

test("sublattices that run slowest stop the run, in order and in disorder, and stated axes are obeyed", async (t) => {
  const lattice = { name: "honeycomb", size: 8 };
  for (const T of [0.05, 1.5]) {
    const spins = await sampled(lattice, antiferromagnet, T);
    const study = studyOf(t, lattice, {}, npy(transposed(spins, [64, 64, 2, 3], [0, 2, 1, 3]), [64, 128, 3]));
    await t.throwsAsync(analyze(study), {
      code: "data",
      message: /\n {2}axes = \["sample", "sublattice", "y", "x", "component"\]/,
    });
    const { notes, description } = await analyze({
      ...study,
      data: { ...study.data, axes: ["sample", "site", "component"] },
    });
    t.regex(notes[0], /read with the stated axes, but .*"sublattice", "y", "x"/);
    t.is(
      description.at(-1),
      '64 samples from content: axes = ["sample", "y", "x", "sublattice", "component"]',
    );
  }
});

test("the energy tells x from y where the couplings do, and otherwise the summary states the reading", async (t) => {
  const lattice = { name: "square", size: 8 };
  const model = {
    spin: "ising",
    exchange: [
      { from: 0, to: 0, offset: [1, 0], J: 1 },
      { from: 0, to: 0, offset: [0, 1], J: -1 },
    ],
  };
  const content = npy(transposed(await sampled(lattice, model, 3), [64, 8, 8], [0, 2, 1]), [64, 8, 8]);
  await t.throwsAsync(verified(studyOf(t, lattice, model, content)), {
    message: /energy.*\n {2}axes = \["sample", "x", "y"\]/,
  });
  t.regex(
    (await verified(studyOf(t, lattice, { spin: "ising" }, content))).description[0],
    /\["sample", "y", "x"\] \(assumed\)/,
  );
});

test("a triangular lattice with its vectors at 120° has an axis that runs backwards", async (t) => {
  const obtuse = {
    vectors: [
      [1, 0],
      [-0.5, "sqrt(3) / 2"],
    ],
    size: 12,
  };
  const study = studyOf(
    t,
    { name: "triangular", size: 12 },
    {},
    npy(await sampled(obtuse, antiferromagnet, 0.1), [64, 12, 12, 3]),
  );
  await t.throwsAsync(verified(study), { message: /axes = \["sample", "y", "-x", "component"\]/ });
  t.regex(
    (await analyze({ ...study, data: { ...study.data, axes: ["sample", "y", "-x", "component"] } })).phases[0]
      .character,
    /120°/,
  );
});

test("sublattices in another order are named", async (t) => {
  const lattice = { name: "kagome", size: [6, 4] };
  const spins = await sampled(lattice, antiferromagnet, 0.4);
  const swapped = spins.map((_, k) => spins[k + [0, 3, -3][Math.floor(k / 3) % 3]]);
  const study = studyOf(t, lattice, antiferromagnet, npy(swapped, [64, 72, 3]));
  await t.throwsAsync(verified(study), { message: /\n {2}sublattices = \[0, 2, 1\]/ });
  t.true(
    isSame((await verified({ ...study, data: { ...study.data, sublattices: [0, 2, 1] } })).spins, spins),
  );
});

test("stripes do not set the check off, whatever their period, direction and phase", async (t) => {
  for (const [name, cell] of [
    ["square", 1],
    ["triangular", 1],
    ["honeycomb", 2],
  ])
    for (const size of [
      [8, 16],
      [16, 8],
    ])
      for (const [axis, period] of [0, 1].flatMap((own) =>
        [2, 4, 8].slice(0, own ? size[1] / 4 : 3).map((length) => [own, length]),
      )) {
        const stripe = (site) =>
          [Math.floor(site / cell) % size[0], Math.floor(site / cell / size[0])][axis] % period < period / 2
            ? 1
            : -1;
        const spins = repeat(40, sign).flatMap((all) =>
          repeat(128 * cell, (site) => all * stripe(site) * (uniform() < 0.03 ? -1 : 1)),
        );
        await t.notThrowsAsync(
          verified(studyOf(t, { name, size }, { spin: "ising" }, npy(spins, [40, 128 * cell]))),
          `${name} ${size} ${axis} ${period}`,
        );
      }
});

test("a gauge theory does not set it off, unless only another order closes its plaquettes", async (t) => {
  const lattice = linkLattice;
  const links = () => {
    const gauge = repeat(64, sign);
    return gauge.flatMap((own, k) => [own * gauge[k - (k % 8) + ((k + 1) % 8)], own * gauge[(k + 8) % 64]]);
  };
  const [spins, one] = [repeat(40, links).flat(), links()];
  const check = (values) => verified(studyOf(t, lattice, { spin: "ising" }, npy(values, [40, 128])));
  await t.notThrowsAsync(check(spins));
  await t.notThrowsAsync(check(repeat(40, () => one).flat()));
  await t.throwsAsync(check(transposed(spins, [40, 64, 2], [0, 2, 1])), {
    message: /\n {2}axes = \["sample", "sublattice", "y", "x"\]/,
  });
});

test("a shape with two readings is refused, unless only one gives vectors of one length", async (t) => {
  const spins = repeat(60, direction).flat();
  const read = (values) => samplesOf(studyOf(t, { name: "chain", size: 3 }, {}, npy(values, [20, 3, 3])));
  for (const order of [
    [0, 1, 2],
    [0, 2, 1],
  ])
    t.true(isSame((await read(transposed(spins, [20, 3, 3], order))).spins, spins));
  // Spins along z have one length in both groupings of a flat row, or nearly.
  for (const [size, noise, order] of [4, 6].flatMap((sites) =>
    [0, 0.02].flatMap((own) =>
      [
        [0, 1, 2],
        [0, 2, 1],
      ].map((axes) => [sites, own, axes]),
    ),
  )) {
    const cold = repeat(20 * size, () => unit([noise * normal(), noise * normal(), 1])).flat();
    const content = npy(transposed(cold, [20, size, 3], order), [20, 3 * size]);
    t.true(
      isSame((await samplesOf(studyOf(t, { name: "chain", size }, {}, content))).spins, cold),
      `${size} ${noise} ${order}`,
    );
  }
  await t.throwsAsync(
    samplesOf(studyOf(t, { name: "square", size: 4 }, { spin: "ising" }, npy(repeat(256, sign), [4, 4, 16]))),
    {
      message: /2 readings.*\["y", "x", "sample"\].*\["sample", "sample", "y", "x"\]/s,
    },
  );
});

test("angles in turns and the states of a clock are not taken for radians", async (t) => {
  const states = repeat(640, () => Math.floor(6 * uniform()));
  const vectors = states.flatMap((state) => [Math.cos, Math.sin].map((part) => part((Math.PI * state) / 3)));
  for (const [angles, data] of [
    [states, { clock: 6 }],
    [states.map((x) => x / 6), { encoding: "turns" }],
    [states.map((x) => x / 3), { encoding: "half-turns" }],
  ]) {
    const read = (more) =>
      verified(studyOf(t, { name: "square", size: 4 }, { spin: "xy" }, npy(angles, [40, 4, 4]), more));
    await t.throwsAsync(read({}), { message: /radians.*"turns".*clock = q/ });
    t.true(isSame((await read(data)).spins, vectors));
  }
});

const SHAPES = {
  disk: (x, y) => Math.hypot(x - 14, y - 18) < 9,
  triangle: (x, y) => x + y < 26,
  ring: (x, y) => Math.abs(Math.hypot(x - 16, y - 16) - 11) < 4,
};
for (const [name, isInside] of Object.entries(SHAPES))
  test(`a ${name} in a box has the phases of a whole lattice`, async (t) => {
    const sampleOf = (k) => {
      const axis = direction();
      return repeat(1024, (site) => {
        const [x, y] = [site % 32, site >> 5];
        const angle = 2 * Math.PI * (0.17 * x + 0.07 * y) + k;
        const moment = [
          axis,
          axis.map((a) => a * (-1) ** (x + y)),
          [Math.cos(angle), Math.sin(angle), 0],
          [0, 0, 0],
        ][k >> 5];
        return unit(moment.map((a) => 3 * a + normal())).map((a) => (isInside(x, y) ? 8e5 * a : 0));
      });
    };
    const content = ovf(repeat(128, sampleOf).flat(2), [32, 32], (k) => `T = ${1 + (k >> 5)}`);
    const { phases, description } = await analyze(studyOf(t, { name: "square", size: 32 }, {}, content));
    t.deepEqual(
      phases.map(({ character }) => character),
      ["ferromagnetic", "Néel", "spiral", "paramagnet"],
    );
    // The square of the mean cosine of a normal vector about a mean of length 3.
    for (const { findings } of phases.slice(0, 3)) near(t, findings[0].value, 0.889 ** 2, 0.02);
    t.regex(
      description.join("\n"),
      new RegExp(
        `${repeat(1024, (site) => isInside(site % 32, site >> 5)).filter(Boolean).length} Heisenberg spins, open.*masked`,
        "s",
      ),
    );
  });

test("an empty site must be empty in every sample", async (t) => {
  for (const [sample, message] of [
    [0, /sample 1, site 2: the spin is there/],
    [1, /sample 1, site 2: the spin has length 0/],
  ]) {
    const spins = repeat(32, direction).with(4 * sample + 2, [0, 0, 0]);
    await t.throwsAsync(samplesOf(studyOf(t, { name: "square", size: 2 }, {}, ovf(spins.flat(), [2, 2]))), {
      message,
    });
  }
});

const ordered = (isOrdered) =>
  repeat(40, sign).flatMap((all) => repeat(64, () => (isOrdered && uniform() > 0.02 ? all : sign())));
const small = { lattice: { name: "square", size: 8 }, model: { spin: "ising" } };

test("a label beside the temperature hides no boundary, and a temperature for each sample names the bins", async (t) => {
  const X = npy([true, true, false, false].flatMap(ordered), [160, 8, 8]);
  const column = (at) => npy(repeat(160, at), [160]);
  const content = npz({
    X,
    T: column((k) => 1 + Math.floor(k / 40)),
    y: column((k) => Number(k >= 80)),
    own: column((k) => 1 + k / 40),
  });
  const { boundaries } = await analyze(
    studyOf(t, small.lattice, small.model, content, { parameters: { T: "T", y: "y" } }),
  );
  t.like(boundaries, [{ parameter: "T", low: 2, high: 3 }]);
  await t.throwsAsync(
    analyze(studyOf(t, small.lattice, small.model, content, { parameters: { T: "own" } })),
    { message: /bins = \{ T = 4 \}/ },
  );
});

test("a file that is rewritten with its old size and time is read again", async (t) => {
  const [path, out] = ["samples.npy", "run"].map((name) => join(scratch(t), name));
  for (const character of ["ferromagnetic", "paramagnet"]) {
    writeFileSync(path, npy(ordered(character !== "paramagnet"), [40, 8, 8]));
    utimesSync(path, 1e9, 1e9);
    t.is(statSync(path).mtimeMs, 1e12);
    t.is((await run({ ...small, data: { path } }, { out })).phases[0].character, character);
  }
});

test("predict refuses another lattice, and takes the same one by its vectors", async (t) => {
  const out = scratch(t);
  await run({ ...tinyStudy, sweep: { T: [1.2, 9] } }, { out });
  const on = (lattice) =>
    predict(out, { study: { ...tinyStudy, lattice: { ...lattice, size: 8 }, sweep: { T: 1 } } });
  await t.throwsAsync(on({ name: "triangular" }), { message: /another lattice/ });
  t.like(
    await on({
      vectors: [
        [2, 0],
        [0, 2],
      ],
    }),
    [{ phase: "I" }],
  );
});
