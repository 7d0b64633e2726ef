/** On the same samples, what a point breaks and obeys depends on nothing else. */
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import test from "ava";
import * as fc from "fast-check";
import { stringify } from "smol-toml";
import { analyze, computeFeatures, simulate } from "../../lib/index.ts";
import { cli, dot, generator, repeat, scratch } from "../helpers.ts";

const kitaev = (K, J) =>
  [
    [-1, 0],
    [0, -1],
    [0, 0],
  ].map((offset, axis) => ({
    from: 0,
    to: 1,
    offset,
    J: repeat(3, (a) => repeat(3, (b) => (a === b ? J + (a === axis) * K : 0))),
  }));
const sampling = { samples: 64, chains: 16, steps: 256 };
const square = (model, T) => ({ lattice: { name: "square", size: [12, 12] }, model, sweep: { T }, sampling });
const STUDIES = {
  stripes: square(
    {
      exchange: [
        { neighbor: 1, J: 1 },
        { neighbor: 2, J: 0.9 },
      ],
      field: [0, 0, 2],
    },
    [0.05, 0.15, 3, 8],
  ),
  compass: square(
    {
      spin: "xy",
      exchange: [
        { offset: [1, 0], J: [-1, 0] },
        { offset: [0, 1], J: [0, -1] },
      ],
    },
    [0.06, 4],
  ),
  plaquettes: square(
    {
      spin: "ising",
      exchange: [
        { neighbor: 1, J: 1 },
        { neighbor: 2, J: 0.5 },
      ],
    },
    [0.9, 9],
  ),
  kitaev: {
    lattice: { name: "honeycomb", size: [6, 6] },
    model: { exchange: kitaev(-1, 0) },
    sweep: { T: [0.03, 5] },
    sampling,
  },
  zigzag: {
    lattice: { name: "honeycomb", size: [6, 6] },
    model: { exchange: kitaev(2, -0.6) },
    sweep: { T: [0.03, 9] },
    sampling,
  },
};
const drawn = Object.fromEntries(Object.entries(STUDIES).map(([name, study]) => [name, simulate(study)]));

const surveys = async (study, sets) =>
  (await computeFeatures({ ...study, sweep: undefined }, sets)).survey.surveys;
const traits = ({ symmetry, orders, constraints }) => ({
  symmetry,
  orders: orders
    .filter(({ state }) => state)
    .map(({ rank, form, patterns, state, reach }) => [
      rank,
      form,
      patterns.length,
      state.isIndependent,
      state.arms,
      state.weight.toFixed(3),
      reach.value.toFixed(2),
    ]),
  constraints: constraints.map(({ form, members, level }) => [
    form,
    members.length,
    members[0].vectors.length,
    level.toFixed(3),
  ]),
});
const traitsOf = async (study, sets) => (await surveys(study, sets)).map(traits);

test("these studies have something to compare", async (t) => {
  for (const [name, study] of Object.entries(STUDIES)) {
    const [{ orders, constraints }] = await traitsOf(study, await drawn[name]);
    t.true(orders.length + constraints.length > 0, name);
  }
});

test("other points change nothing", async (t) => {
  const sets = await drawn.stripes;
  const all = await surveys(STUDIES.stripes, sets);
  const property = fc.asyncProperty(fc.shuffledSubarray([0, 1, 2, 3], { minLength: 1 }), async (chosen) => {
    t.deepEqual(
      await surveys(
        STUDIES.stripes,
        chosen.map((k) => sets[k]),
      ),
      chosen.map((k) => all[k]),
    );
  });
  await fc.assert(property, { seed: 1, numRuns: 5 });
});

for (const name of ["stripes", "kitaev", "zigzag"])
  test(`turning the spins' frame changes nothing: ${name}`, async (t) => {
    const [study, sets] = [STUDIES[name], await drawn[name]];
    const expected = await traitsOf(study, sets);
    const property = fc.asyncProperty(fc.integer(), async (seed) => {
      const R = generator(seed).frame();
      const turn = (vector) => R.map((row) => dot(row, vector));
      const exchange = study.model.exchange.map(({ J, ...bond }) => ({
        ...bond,
        J: typeof J === "number" ? J : R.map((row) => turn(J.map((entries) => dot(entries, row)))),
      }));
      const model = { exchange, ...(study.model.field && { field: turn(study.model.field) }) };
      const turned = sets.map(({ parameters, spins }) => ({
        parameters,
        spins: repeat(spins.length / 3, (k) => turn(spins.subarray(3 * k, 3 * k + 3))).flat(),
      }));
      t.deepEqual(await traitsOf({ ...study, model }, turned), expected);
    });
    await fc.assert(property, { seed: 2, numRuns: 3 });
  });

/** The 12 × 12 square lattice on a cell of a × b sites, or with `shear`, on a skewed one of the same torus. */
function onOtherCell({ model, ...study }, sets, [a, b], shear) {
  const cells = repeat(a * b, (k) => [k % a, Math.floor(k / a)]);
  const lattice = {
    vectors: [
      [a, 0],
      [shear * a, b],
    ],
    basis: cells.map(([x, y]) => [x / a - (shear * y) / b, y / b]),
    size: [12 / a, 12 / b],
  };
  const exchange = model.exchange.flatMap(({ offset, ...bond }) =>
    offset
      ? cells.map(([x, y], from) => {
          const [u, v] = [x + offset[0], y + offset[1]];
          return {
            ...bond,
            from,
            to: (u % a) + a * (v % b),
            offset: [Math.floor(u / a) - shear * Math.floor(v / b), Math.floor(v / b)],
          };
        })
      : [bond],
  );
  const sites = repeat(144, (k) => {
    const [cell, [x, y]] = [Math.floor(k / cells.length), cells[k % cells.length]];
    const [i, j] = [cell % (12 / a), Math.floor(cell / (12 / a))];
    return ((a * (i + shear * j) + x) % 12) + 12 * (b * j + y);
  });
  const axes = sets[0].spins.length / 144 / sampling.samples;
  const moved = sets.map(({ parameters, spins }) => ({
    parameters,
    spins: spins.map(
      (_, k) => spins[k - (k % (144 * axes)) + axes * sites[Math.floor(k / axes) % 144] + (k % axes)],
    ),
  }));
  return [{ ...study, lattice, model: { ...model, exchange } }, moved];
}

for (const name of ["stripes", "compass", "plaquettes"])
  test(`another cell of the same lattice changes nothing: ${name}`, async (t) => {
    const [study, sets] = [STUDIES[name], await drawn[name]];
    // ξ/L is measured along other steps of the grid, so only the verdicts are the same.
    const verdicts = (all) =>
      all.map(({ orders, ...rest }) => ({
        ...rest,
        orders: orders.filter(([, , , isIndependent]) => isIndependent).map((each) => each.slice(0, -1)),
      }));
    const expected = verdicts(await traitsOf(study, sets));
    for (const [cell, shear] of [
      [[2, 1], 0],
      [[3, 2], 0],
      [[1, 1], 1],
      [[2, 2], 1],
    ])
      t.deepEqual(
        verdicts(await traitsOf(...onOtherCell(study, sets, cell, shear))),
        expected,
        `${cell} ${shear}`,
      );
  });

test("the command line, shards, stored features and a generator give the same phases", async (t) => {
  const study = { ...STUDIES.stripes, sampling: { ...sampling, samples: 700 } };
  const answer = ({ phases, boundaries, hierarchy, survey }) =>
    JSON.parse(
      JSON.stringify({ phases, boundaries, hierarchy, points: survey.points }, (key, value) =>
        ["sample", "structureFactor"].includes(key) ? undefined : value,
      ),
    );
  async function* inPieces() {
    for (const { parameters, spins } of await simulate(study))
      for (const piece of repeat(7, Number))
        yield {
          parameters,
          spins: spins.subarray((piece * spins.length) / 7, ((piece + 1) * spins.length) / 7),
        };
  }
  const expected = answer(await analyze(study));
  t.is(expected.phases.length, 2);
  t.deepEqual(answer(await analyze(study, inPieces())), expected);
  const cwd = scratch(t);
  writeFileSync(
    join(cwd, "study.toml"),
    stringify({ ...study, sampling: { ...study.sampling, keep: "features" } }),
  );
  for (const index of [0, 1, 2])
    await cli(["shard", "study.toml", "--out=out", "--stage=samples", "--count=3", `--index=${index}`], {
      cwd,
    });
  t.notRegex((await cli(["run", "study.toml", "--out", "out"], { cwd })).stderr, /sampling/);
  t.deepEqual(answer(JSON.parse(readFileSync(join(cwd, "out/results.json"), "utf8"))), expected);
});
