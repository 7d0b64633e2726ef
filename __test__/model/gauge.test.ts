import test from "ava";
import { analyze, simulate } from "../../lib/index.ts";
import { pointGroup } from "../../lib/model/point-groups.ts";
import { agrees, dot, example, generator, near, repeat } from "../helpers.ts";

test("the generators give groups of the right order", (t) => {
  const orders = {
    Dinfh: 2,
    D2: 4,
    D2h: 8,
    D3: 6,
    D3h: 12,
    T: 12,
    Td: 24,
    Th: 24,
    O: 24,
    Oh: 48,
    I: 60,
    Ih: 120,
  };
  t.deepEqual(Object.fromEntries(Object.keys(orders).map((name) => [name, pointGroup(name).length])), orders);
});

// On an open chain the links can be gauged away, and each bond is one matrix with the weight exp Tr(J R).
const chain = (group, J) =>
  simulate({
    lattice: { name: "chain", size: 6, boundary: "open" },
    model: { spin: "triad", gauge: { group, J } },
    sweep: {},
    sampling: { samples: 32_768 },
  });

for (const [group, signs] of [
  ["T", [1]],
  ["Td", [1, -1]],
  ["Ih", [1, -1]],
])
  test(`an open ${group} chain has its exact energy`, async (t) => {
    // A rotation by θ has the trace 1 + 2 cos θ, and the Haar measure 1 − cos θ.
    const states = signs.flatMap((sign) =>
      repeat(200, (k) => Math.cos((Math.PI * (k + 0.5)) / 200)).map((cos) => [
        1.3 * sign * (1 + 2 * cos),
        1 - cos,
      ]),
    );
    const moment = (power) =>
      states.reduce((total, [x, measure]) => total + measure * x ** power * Math.exp(x), 0);
    agrees(t, (await chain(group, 1.3))[0].energy, (-5 / 6) * (moment(1) / moment(0)), 0.005);
  });

test("an open D∞h chain is a Heisenberg chain", async (t) => {
  agrees(t, (await chain("Dinfh", [0, 0, 2]))[0].energy, (-5 / 6) * 2 * (1 / Math.tanh(2) - 0.5), 0.005);
});

test("J must commute with the group", (t) =>
  t.throwsAsync(chain("Oh", [1, 1, 2]), { message: /commute with Oh/ }));

for (const [name, rank, J] of [
  ["td", 3, [1.5, 3.5]],
  ["oh", 4, [2, 5]],
  ["ih", 6, [3, 8]],
])
  test.serial(`gauge-${name} has no order below rank ${rank}, and there an invariant tensor`, async (t) => {
    const study = { ...example(`gauge-${name}`), sweep: { J }, sampling: { samples: 500, steps: 512 } };
    const { probes, phases } = await analyze(study);
    t.is(phases.length, 2);
    t.deepEqual(
      probes
        .filter(({ pairs }) => pairs.some(({ findings }) => findings.length > 0))
        .map((probe) => probe.rank),
      [rank],
    );

    // The tensor, contracted with one vector throughout, is a polynomial in that vector's body components.
    const [terms] = probes.at(-1).pairs[0].findings[0].combinations;
    const value = (v) =>
      terms.reduce(
        (total, { spins, coefficient }) => total + spins.reduce((x, spin) => x * v[spin], coefficient),
        0,
      );
    const random = generator(1);
    const vectors = repeat(30, random.direction);
    const size = Math.hypot(...vectors.map(value));
    const change = (matrix) =>
      Math.hypot(...vectors.map((v) => value(matrix.map((row) => dot(row, v))) - value(v))) / size;
    near(t, Math.max(...pointGroup(study.model.gauge.group).map(change)), 0, 0.03);
    t.true(change(random.frame()) > 0.3);
  });
