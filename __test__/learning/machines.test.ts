import { readFileSync } from "node:fs";
import test from "ava";
import { train } from "../../lib/learning/machines.ts";
import { fixture, generator, inContext, near, repeat } from "../helpers.ts";

async function learn(values, dimension, [a, b], nu, order = (rows) => rows) {
  const classes = [repeat(a, (k) => k), repeat(b, (k) => a + k)].map((rows) => Uint32Array.from(order(rows)));
  const features = { values: Float32Array.from(values), dimension, probe: { kernel: "quadratic" } };
  return (
    await inContext((context) => train(context, features, classes, [[0, 1]], { nu, support: true }))
  )[0];
}

for (const [name, { dimension, counts, nu, rho }] of Object.entries(
  JSON.parse(readFileSync(fixture("libsvm/expected.json"), "utf8")),
)) {
  const values = new Float32Array(new Uint8Array(readFileSync(fixture(`libsvm/${name}.f32`))).buffer);

  test(`${name}: ρ is that of converged LIBSVM`, async (t) => {
    const machine = await learn(values, dimension, counts, nu);
    t.is(machine.status, "resolved");
    near(t, machine.rho / rho, 1, 1e-3);
  });

  test(`${name}: scaling and shuffling change nothing`, async (t) => {
    const { uniform } = generator(1);
    const shuffle = (rows) =>
      rows
        .map((row) => [uniform(), row])
        .sort((x, y) => x[0] - y[0])
        .map(([, row]) => row);
    for (const scale of [1e-12, 3e-3, 7e9])
      near(
        t,
        (
          await learn(
            values.map((x) => x * scale),
            dimension,
            counts,
            nu,
            shuffle,
          )
        ).rho / rho,
        1,
        1e-3,
      );
  });
}

test("two classes from one distribution are indistinguishable in few and in many dimensions", async (t) => {
  const { normal } = generator(2);
  for (const dimension of [1, 6, 20, 165, 1500])
    for (const [nu, count, offset] of [
      [0.1, 400, 0],
      [0.5, 400, 30],
      [0.5, 40, 0],
    ])
      t.like(
        await learn(
          repeat(2 * count * dimension, () => offset + normal()),
          dimension,
          [count, count],
          nu,
        ),
        { status: "indistinguishable", rho: null },
      );
});

test("identical samples are indistinguishable", async (t) => {
  for (const value of [0, 1])
    t.is(
      (
        await learn(
          repeat(600, () => value),
          3,
          [100, 100],
          0.1,
        )
      ).status,
      "indistinguishable",
    );
});

test("a weak biaxial order on top of a strong uniaxial one is resolved", async (t) => {
  const { normal, frame } = generator(3);
  // Two tensors in a random frame: a strong one that fluctuates, and one that is 20 times weaker or absent.
  const sample = (biaxial) => {
    const [l, m, n] = frame();
    const strength = 1 + 0.1 * normal();
    const pairs = [
      [0, 0],
      [1, 1],
      [2, 2],
      [0, 1],
      [0, 2],
      [1, 2],
    ];
    const tensor = (entry) =>
      pairs.map(([a, b]) => (a === b ? 1 : Math.SQRT2) * entry(a, b) + 0.002 * normal());
    return [
      ...tensor((a, b) => strength * n[a] * n[b]),
      ...tensor((a, b) => biaxial * (l[a] * l[b] - m[a] * m[b])),
    ];
  };
  for (const nu of [0.1, 0.5]) {
    const machine = await learn(
      [...repeat(800, () => sample(0.05)), ...repeat(800, () => sample(0))].flat(),
      12,
      [800, 800],
      nu,
    );
    t.is(machine.status, "resolved");
    near(t, machine.rho, -1, 0.3);
  }
});

test("classes too unequal for ν are thinned", async (t) => {
  const { normal } = generator(4);
  const machine = await learn(
    [...repeat(50 * 3, () => 5 + normal() / 10), ...repeat(3000 * 3, () => normal() / 10)],
    3,
    [50, 3000],
    0.5,
  );
  near(t, machine.rho, -1, 0.01);
});
