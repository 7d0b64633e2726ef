/** Orders and constraints are planted in synthetic samples, and must come back with their coefficients. */
import test from "ava";
import { snap } from "../../lib/formulas/notation.ts";
import { agrees, cross, dot, generator, near, repeat, unit } from "../helpers.ts";
import { closing, findings, planted, times } from "./plant.ts";

/** Asserts that a combination is proportional to `expected`, which is keyed by spins and then axes. */
function recovers(t, terms, expected, tolerance = 0.04) {
  const found = Object.fromEntries(
    terms.map(({ spins, axes = [], coefficient }) => [
      spins.join("") + axes.map((a) => "xyz"[a]).join(""),
      coefficient,
    ]),
  );
  const keys = [...new Set([...Object.keys(found), ...Object.keys(expected)])];
  const [ours, planted] = [found, expected].map((values) => unit(keys.map((key) => values[key] ?? 0)));
  keys.forEach((key, k) => near(t, ours[k] * Math.sign(dot(ours, planted)), planted[k], tolerance, key));
}

/** A spin whose mean is `mean`, of length at most 1. */
const biased = ({ uniform, direction }, mean) => (uniform() < Math.hypot(...mean) ? unit(mean) : direction());

for (const seed of [1, 2, 3])
  test(`a dipolar order with random coefficients, seed ${seed}`, async (t) => {
    const random = generator(seed);
    const weights = repeat(4, () => 1.8 * random.uniform() - 0.9);
    const [order, ...rest] = await findings(4, 1, () => {
      const axis = random.direction();
      return () => weights.map((w) => biased(random, times(w, axis)));
    });
    t.like(order, { kind: "order", name: "dipolar order", form: "traceless" });
    recovers(t, order.combinations[0], { ...weights }, 0.02);
    t.true(order.explained > 0.95);
    t.deepEqual(rest, []);
    const [lead, ...others] = order.combinations[0];
    for (const { spins, measured, error } of others)
      agrees(t, { mean: measured, error }, weights[spins[0]] / weights[lead.spins[0]], 0.05);
  });

for (const rank of [0, 1, 2, 3, 4])
  test(`${rank ? `an order of rank ${rank}` : "a constraint"} beside a magnetisation has honest errors`, async (t) => {
    const { phase: terms } = await planted(generator(20 + rank), rank, true);
    t.is(terms.length, 2);
    for (const { measured, error, truth } of terms) agrees(t, { mean: measured, error }, truth, 0.03);
  });

test("a coefficient is a simple number only within three errors of it", (t) => {
  t.deepEqual(
    [snap(0.6875, 0.002), snap(0.67, 0.002), snap(-0.981, 0.002), snap(-0.997, 0.002), snap(0.005, 0.002)],
    [0.6875, 2 / 3, -0.981, -1, 0],
  );
});

test("two orders at once are told apart", async (t) => {
  const random = generator(4);
  const found = await findings(4, 1, () => {
    const [first, second] = [random.direction(), random.direction()];
    return () =>
      [
        [1, 1],
        [-1, 1],
        [1, -1],
        [-1, -1],
      ].map(([a, b]) =>
        biased(
          random,
          first.map((x, k) => 0.6 * a * x + 0.35 * b * second[k]),
        ),
      );
  });
  t.deepEqual(
    found.map(({ text }) => text),
    ["M = ⟨S₁ − S₂ + S₃ − S₄⟩", "M = ⟨S₁ + S₂ − S₃ − S₄⟩"],
  );
});

test("an anisotropic order comes back in plain components", async (t) => {
  const random = generator(5);
  const [order] = await findings(2, 1, () => {
    const sign = Math.sign(random.normal());
    return () =>
      [
        [0.8, 0, -0.4],
        [0, 0.55, 0],
      ].map((mean) => biased(random, times(sign, mean)));
  });
  t.is(order.form, "plain");
  recovers(t, order.combinations[0], { "0x": 0.8, "0z": -0.4, "1y": 0.55 }, 0.02);
  t.regex(order.text, /^M = ⟨Sˣ₁ − 1\/2 Sᶻ₁ \+ \S+ Sʸ₂⟩$/);
});

test("a quadrupolar order with unequal sites", async (t) => {
  const random = generator(6);
  const [order] = await findings(3, 2, () => {
    const axis = random.direction();
    return () =>
      [0.8, 0.4, 0].map((strength) =>
        times(Math.sign(random.normal()), biased(random, times(strength, axis))),
      );
  });
  t.is(order.text, "Q = ⟨S₁⊗S₁ + 1/2 S₂⊗S₂⟩, symmetric and traceless");
  t.is(
    order.latex,
    String.raw`Q = \langle \mathbf{S}_{1}\otimes \mathbf{S}_{1} + \tfrac{1}{2}\,\mathbf{S}_{2}\otimes \mathbf{S}_{2}\rangle _{\text{symmetric, traceless}}`,
  );
});

test("a nematic with a fixed director is an order too", async (t) => {
  const random = generator(7);
  const found = await findings(1, 2, () => () => [
    times(Math.sign(random.normal()), biased(random, [0, 0, 0.6])),
  ]);
  recovers(t, found.find(({ kind }) => kind === "order").combinations[0], {
    "00xx": 1,
    "00yy": 1,
    "00zz": -2,
  });
});

test("a scalar chirality", async (t) => {
  const random = generator(8);
  const [order] = await findings(3, 3, () => {
    const hand = Math.sign(random.normal());
    return () => {
      const spins = repeat(3, random.direction);
      return spins.map((spin) => times(hand * Math.sign(dot(spins[0], cross(spins[1], spins[2]))), spin));
    };
  });
  t.like(order, { name: "scalar chiral order", text: "O = ⟨S₁·(S₂×S₃)⟩" });
});

for (const seed of [9, 10])
  test(`a constraint with random coefficients, seed ${seed}`, async (t) => {
    const random = generator(seed);
    const weights = repeat(3, () => Math.sign(random.normal()) * (0.6 + 0.4 * random.uniform()));
    const [constraint, ...rest] = await findings(4, 2, () => () => [
      ...closing(random, weights),
      random.direction(),
    ]);
    t.like(constraint, { kind: "constraint", form: "traceless" });
    recovers(t, constraint.combinations[0], { ...weights }, 0.02);
    t.true(constraint.value < 0.05);
    t.deepEqual(rest, []);
  });

test("two constraints and an order in one matrix", async (t) => {
  const random = generator(11);
  const found = await findings(6, 2, () => {
    const axis = random.direction();
    return () => {
      const paired = random.direction();
      return [...closing(random, [1, -1, 1.5]), paired, paired, times(Math.sign(random.normal()), axis)];
    };
  });
  t.deepEqual(
    found.map(({ text }) => text),
    ["Q = ⟨S₆⊗S₆⟩, symmetric and traceless", "S₁ − S₂ + 3/2 S₃ = 0,  S₄ − S₅ = 0"],
  );
});

test("an anisotropic constraint", async (t) => {
  const random = generator(12);
  const [constraint] = await findings(2, 2, () => () => {
    const [first, angle] = [random.direction(), 2 * Math.PI * random.uniform()];
    const radius = Math.sqrt(1 - first[0] ** 2);
    return [first, [radius * Math.cos(angle), radius * Math.sin(angle), -first[0]]];
  });
  t.is(constraint.text, "Sˣ₁ + Sᶻ₂ = 0");
});

test("a constraint that is no sum of squares", async (t) => {
  const random = generator(13);
  const found = await findings(
    2,
    2,
    () => () =>
      random
        .frame()
        .slice(0, 2)
        .map((spin, k, [first]) => (k ? unit(spin.map((x, a) => x + first[a] / Math.sqrt(3))) : spin)),
  );
  t.deepEqual(
    found.map(({ text }) => text),
    ["S₁·S₂ = 1/2"],
  );
});

test("noise yields no finding", async (t) => {
  const random = generator(14);
  for (const rank of [1, 2, 3])
    t.deepEqual(await findings(3, rank, () => () => repeat(3, random.direction)), []);
});
