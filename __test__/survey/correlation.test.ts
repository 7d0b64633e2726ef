/** ξ/L and the structure factor, against closed forms. */
import test from "ava";
import { analyze, computeFeatures } from "../../lib/index.ts";
import { lorentzian } from "../../lib/survey/correlation.ts";
import { generator, near, repeat } from "../helpers.ts";

test("three values of a Lorentzian give its width and its centre", (t) => {
  for (const [decay, offset] of [
    [0.07, 0],
    [0.3, 0.2],
    [0, 0.5],
    [0, 0.31],
  ]) {
    const found = lorentzian([0, 1, -1].map((k) => 5 / (decay + (k - offset) ** 2)));
    near(t, found.decay, decay, 1e-9);
    near(t, found.offset, offset, 1e-9);
  }
});

test("the Ising chain has its exact structure factor and correlation length", async (t) => {
  const [size, T] = [64, 0.6];
  const study = {
    lattice: { name: "chain", size },
    model: { spin: "ising", exchange: [{ neighbor: 1, J: -1 }] },
    sweep: { T: [T, 2] },
  };
  const { structureFactor, survey } = await computeFeatures(study);
  const exact = (temperature, q) => {
    const x = Math.tanh(1 / temperature);
    return (
      (((1 - x ** size) / (1 + x ** size)) * (1 - x * x)) / (1 - 2 * x * Math.cos(2 * Math.PI * q) + x * x)
    );
  };
  // Each of 128 samples gives an exponential variable, so a mean is good to 9%, and that of 31 such to 1.6%.
  const ratios = structureFactor.waves
    .slice(1, 32)
    .map(([q], k) => structureFactor.values[1][k + 1] / exact(2, q));
  near(t, ratios.reduce((a, b) => a + b) / 31, 1, 0.05);
  for (const ratio of ratios) near(t, ratio, 1, 0.35);
  const [{ reach }] = survey.surveys[0].orders;
  const length = Math.sqrt(exact(T, 0) / exact(T, 1 / size) - 1) / (2 * Math.PI);
  t.true(reach.low < length && length < reach.high && reach.high < 2.5 * reach.low, JSON.stringify(reach));
});

test("the strongest of many peaks of noise is no order", async (t) => {
  const { uniform } = generator(1);
  const spins = Int8Array.from(repeat(16 * 200 * 200, () => (uniform() < 0.5 ? 1 : -1)));
  const { survey } = await computeFeatures(
    { lattice: { name: "square", size: 200 }, model: { spin: "ising" } },
    [{ parameters: {}, spins }],
  );
  t.deepEqual(
    survey.surveys[0].orders.filter(({ reach }) => reach.value > 0.3),
    [],
  );
});

test("a wave that falls between the points of an open lattice's grid keeps its weight", async (t) => {
  const { uniform, normal } = generator(2);
  const q = [0.2317, 0.4];
  const spins = repeat(32, () => {
    const phase = uniform();
    return repeat(
      19 * 16,
      (k) => 2 * Math.PI * (q[0] * (k % 19) + q[1] * Math.floor(k / 19) + phase) + 0.2 * normal(),
    ).flatMap((angle) => [Math.cos(angle), Math.sin(angle)]);
  }).flat();
  const { phases } = await analyze(
    { lattice: { name: "square", size: [19, 16], boundary: "open" }, model: { spin: "xy" } },
    [{ parameters: {}, spins }],
  );
  t.like(phases[0], { character: "spiral", state: { geometry: "coplanar", cell: undefined } });
  near(t, phases[0].findings[0].value, Math.exp(-0.04), 0.02);
  phases[0].state.waves.harmonics[0].q.forEach((x, axis) => near(t, Math.abs(x), q[axis], 0.004));
});
