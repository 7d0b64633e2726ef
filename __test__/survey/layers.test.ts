/** Layers that order each on their own, against what one such layer is known to do. */
import test from "ava";
import { analyze } from "../../lib/index.ts";
import { generator, near, repeat } from "../helpers.ts";

const characters = ({ phases }) => phases.map(({ character }) => character);
const along = (offset, J) => ({ from: 0, to: 0, offset, J });
const cubic = (exchange, sweep) =>
  analyze({
    lattice: { name: "cubic", size: [12, 12, 8] },
    model: { spin: "ising", exchange },
    sweep,
    sampling: { samples: 128, steps: 256 },
  });
const SQUARE = [along([1, 0, 0], -1), along([0, 1, 0], -1)];

test.serial("a stack of Ising layers has Onsager's transition and Yang's magnetisation", async (t) => {
  const results = await cubic(SQUARE, { T: [1.8, 2.1, 2.4, 2.7, 3] });
  t.deepEqual(characters(results), ["ordered layers", "paramagnet"]);
  const [{ findings, decay, state }] = results.phases;
  t.deepEqual(
    [findings[0].text, decay, state],
    ["M = ⟨S⟩", { kind: "layers", normal: [0, 0, 1] }, undefined],
  );
  near(t, findings[0].values[0], (1 - Math.sinh(2 / 1.8) ** -4) ** 0.25, 0.05);
  // ξ/L passes the line about 1/L above T_c.
  near(t, results.boundaries[0].value, 2.269, 2.269 / 12);
});

test.serial("cold chains are no layers", async (t) => {
  t.deepEqual(characters(await cubic(SQUARE.slice(1), { T: [0.4, 1] })), ["paramagnet"]);
});

test.serial("free layers tie no two stackings together", async (t) => {
  const { points } = await cubic([...SQUARE, along([0, 0, 1], "K")], { T: 1.8, K: [-0.2, 0, 0.2] });
  t.deepEqual(
    points.map(({ phase }) => phase),
    ["I", null, "II"],
  );
});

test.serial("honeycomb layers in a rhombohedral stack order as one does", async (t) => {
  const basis = [0, 1, 2].flatMap((k) =>
    [0, 1].map((b) => [((b + 2 * k) % 3) / 3, ((2 * b + k) % 3) / 3, k / 3]),
  );
  const results = await analyze({
    lattice: {
      vectors: [
        [1, 0, 0],
        [-0.5, Math.sqrt(3) / 2, 0],
        [0, 0, 4.5],
      ],
      basis,
      size: [9, 9, 2],
    },
    model: { spin: "ising", exchange: [{ neighbor: 1, J: 1 }] },
    sweep: { T: [1.2, 2] },
    sampling: { samples: 128 },
  });
  t.deepEqual(characters(results), ["ordered layers", "paramagnet"]);
  t.like(results.phases[0], { decay: { normal: [0, 0, 3] } });
  near(t, results.phases[0].findings[0].value, 0.9, 0.1);
});

const STAGGERED = {
  vectors: [
    [1, 0, 0],
    [-0.5, Math.sqrt(3) / 2, 0],
    [0, 0, 5],
  ],
  basis: [
    [1 / 3, 2 / 3, 1 / 4],
    [2 / 3, 1 / 3, 3 / 4],
  ],
};

test.serial("two free ferromagnetic layers in a cell make no antiferromagnet", async (t) => {
  const phaseOn = async (size) => {
    const model = { spin: "ising", exchange: [{ neighbor: 1, J: -1 }] };
    const {
      phases: [{ character, findings }],
    } = await analyze({
      lattice: { ...STAGGERED, size },
      model,
      sweep: { T: 2 },
      sampling: { samples: 128 },
    });
    return [character, findings.map(({ text }) => text).toSorted()];
  };
  t.deepEqual(await phaseOn([9, 9, 4]), ["ordered layers", ["M = (⟨S₁⟩,  ⟨S₂⟩)"]]);
  t.is((await phaseOn([9, 9, 1]))[0], "ordered in unconnected parts");
});

test.serial("nematic layers are found as one nematic layer is", async (t) => {
  const { phases } = await analyze({
    lattice: { name: "cubic", size: [12, 12, 5] },
    model: { exchange: SQUARE.map(({ offset }) => ({ offset, biquadratic: -1 })) },
    sweep: { T: 0.2 },
    sampling: { samples: 64, steps: 256 },
  });
  t.like(phases, [{ character: "nematic layers", findings: [{ name: "quadrupolar order" }] }]);
});

const FCC = {
  lattice: { name: "fcc", size: 8 },
  model: { spin: "ising", exchange: [{ neighbor: 1, J: 1 }] },
};

/** 64 samples of Néel layers across the Cartesian `axis()`, each layer with the `sign()`. */
function stacks(uniform, T, axis, sign) {
  return repeat(64, () => {
    const [normal, signs, overall] = [axis(), repeat(8, sign), uniform() < 0.5 ? -1 : 1];
    const spins = Int8Array.from({ length: 512 }, (_, site) => {
      const [x, y, z] = [0, 1, 2].map((k) => (site >> (3 * ((k + normal) % 3))) % 8);
      return overall * signs[(x + y) % 8] * ((y + z) % 2 ? -1 : 1) * (uniform() < 0.02 ? -1 : 1);
    });
    return { parameters: { T }, spins };
  });
}

test.serial("random stacks are found whether or not the samples share their axis", async (t) => {
  const { uniform } = generator(3);
  const coin = () => (uniform() < 0.5 ? -1 : 1);
  for (const axis of [() => 0, () => Math.floor(3 * uniform())])
    for (const model of [FCC.model, { spin: "ising" }]) {
      const { phases } = await analyze({ ...FCC, model }, stacks(uniform, 1, axis, coin));
      t.like(phases[0], {
        character: "ordered layers",
        findings: [{ wave: { vector: [0, 0.5, 0.5], arms: 1 } }],
      });
    }
});

test.serial("a temperature that froze with stacking faults lies within the order around it", async (t) => {
  const { uniform } = generator(4);
  const sets = [1, 2, 3].flatMap((T) =>
    stacks(
      uniform,
      T,
      () => Math.floor(3 * uniform()),
      () => (T === 2 && uniform() < 0.5 ? -1 : 1),
    ),
  );
  t.like((await analyze(FCC, sets)).phases, [{ character: "stripe", points: [0, 1, 2] }]);
});

test.serial("stacking faults do not hide the order of the fcc Ising antiferromagnet", async (t) => {
  const results = await analyze({ ...FCC, sweep: { T: [1.4, 2.4] }, sampling: { samples: 128, steps: 512 } });
  t.deepEqual(characters(results), ["ordered layers", "paramagnet"]);
});
