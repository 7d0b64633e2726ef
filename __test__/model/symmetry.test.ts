import test from "ava";
import { addon } from "../../lib/core/addon.ts";
import { magnetOf, magnetTable } from "../../lib/model/magnet.ts";
import { symmetriesOf, symmetryTable } from "../../lib/model/symmetry.ts";
import { parseStudy } from "../../lib/study/parse.ts";
import { sampleWidth, spaceOf } from "../../lib/study/space.ts";
import { dot, example, heisenberg, inContext, near, repeat } from "../helpers.ts";

function energy({ sites, components: D, bonds, couplings, anisotropy, field }, sample) {
  const spin = (site) => [0, 1, 2].map((a) => (a < D ? sample[site * D + a] : 0));
  const form = (entries, start, a, b) =>
    dot(
      a,
      [0, 3, 6].map((row) => dot(b, entries.subarray(start + row))),
    );
  const onBonds = repeat(bonds.length / 3, (k) => {
    const [a, b, start] = [spin(bonds[3 * k]), spin(bonds[3 * k + 1]), 10 * bonds[3 * k + 2]];
    return form(couplings, start, a, b) + couplings[start + 9] * dot(a, b) ** 2;
  });
  const onSites = repeat(
    sites,
    (k) =>
      (anisotropy.length ? form(anisotropy, (9 * k) % anisotropy.length, spin(k), spin(k)) : 0) -
      dot(field, spin(k)),
  );
  return [...onBonds, ...onSites].reduce((a, b) => a + b);
}

const on = (name, size, model) => ({ lattice: { name, size }, model });
const kitaev = example("kitaev-gamma").model;
const chiral = [
  { offset: [1, 0], J: -1, D: [0, 0.3, 0] },
  { offset: [0, 1], J: -1, D: [-0.3, 0, 0] },
];

// The study, its point, and the expected continuous axes, spin operations and lattice operations.
const cases = {
  kagome: [on("kagome", 3, heisenberg), {}, [3, 2, 12]],
  "a rectangle": [on("square", [4, 6], heisenberg), {}, [3, 2, 4]],
  "an open lattice": [
    { lattice: { name: "square", size: 4, boundary: ["open", "periodic"] }, model: heisenberg },
    {},
    [3, 2, 1],
  ],
  "a tilted field": [on("triangular", 3, { ...heisenberg, field: [1, 2, 3] }), {}, [1, 2, 12]],
  "a tilted easy axis": [
    on("square", 4, {
      ...heisenberg,
      anisotropy: [
        [1, 2, 2],
        [2, 4, 4],
        [2, 4, 4],
      ],
    }),
    {},
    [1, 4, 8],
  ],
  XXZ: [on("pyrochlore", 2, example("xxz-pyrochlore").model), { Jpm: 0.1 }, [1, 4, 48]],
  Kitaev: [on("honeycomb", 3, kitaev), { K: 1, G: 0, h: 0 }, [0, 8, 12]],
  "Kitaev–Γ": [on("honeycomb", 3, kitaev), { K: 1, G: 0.3, h: 0 }, [0, 2, 12]],
  "Kitaev–Γ in a field": [on("honeycomb", 3, kitaev), { K: 1, G: 0.3, h: 1 }, [0, 1, 12]],
  "a chiral magnet": [on("square", 4, { exchange: chiral, field: [0, 0, 0.1] }), {}, [0, 1, 8]],
  XY: [on("dice", 3, { ...heisenberg, spin: "xy" }), {}, [1, 4, 12]],
  "Ising in a field": [on("fcc", 3, { ...heisenberg, spin: "ising", field: 1 }), {}, undefined],
};

for (const [name, [input, point, expected]] of Object.entries(cases))
  test(`every symmetry of ${name} preserves the energy`, async (t) => {
    const study = parseStudy(input);
    const space = spaceOf(study);
    const magnet = magnetOf(space, study.model)(point);
    const [symmetries, table, width] = [
      symmetriesOf(space, magnet),
      magnetTable(space, magnet, 1),
      sampleWidth(space),
    ];
    if (expected)
      t.deepEqual(
        [symmetries.axes, symmetries.internal, symmetries.combined].map(({ length }) => length),
        expected,
      );

    const copies = new Float32Array(600 * width);
    const original = new Float32Array(width);
    await inContext(async ({ workers }) => {
      await workers.randomize(
        { count: table.sites, components: space.dimension, proper: false },
        1,
        original,
      );
      repeat(600, (k) => copies.set(original, k * width));
      await workers.symmetrize(new addon.Symmetry(symmetryTable(space, symmetries)), 2, copies);
    });
    const images = repeat(600, (k) => copies.subarray(k * width, (k + 1) * width));
    near(
      t,
      Math.max(...images.map((image) => Math.abs(energy(table, image) - energy(table, original)))),
      0,
      1e-4,
    );
    t.true(new Set(images.map(String)).size > 80);
  });
