import test from "ava";
import { analyze, simulate } from "../../lib/index.ts";
import { agrees, example, heisenberg, near } from "../helpers.ts";

const kagome = {
  lattice: { name: "kagome", size: 6 },
  model: heisenberg,
  sweep: { T: [0.01, 0.03, 0.3] },
  sampling: { samples: 100 },
};

test("samples depend on the seed, and not on the threads or on other points", async (t) => {
  const [one, five] = await Promise.all([1, 5].map((threads) => simulate(kagome, { threads })));
  t.deepEqual(one, five);
  t.deepEqual((await simulate({ ...kagome, sweep: { T: 0.03 } }))[0], one[1]);
  t.notDeepEqual((await simulate({ ...kagome, sampling: { samples: 100, seed: 2 } }))[2].spins, one[2].spins);
});

test("more samples extend the earlier ones", async (t) => {
  const [[few], [many]] = await Promise.all(
    [100, 1500].map((samples) => simulate({ ...kagome, sweep: { T: 0.3 }, sampling: { samples } })),
  );
  t.deepEqual(many.spins.subarray(0, few.spins.length), few.spins);
});

test("tempering agrees with annealing, on a ladder that it fills in", async (t) => {
  const annealed = await simulate({ ...kagome, sampling: { samples: 2000 } });
  const { points, tempering } = await analyze({
    ...kagome,
    sampling: { samples: 2000, method: "tempering" },
    probe: [{ cluster: "site", rank: 2 }],
  });
  for (const [k, point] of points.entries())
    for (const key of ["energy", "specificHeat"]) {
      const difference = {
        mean: point[key].mean - annealed[k][key].mean,
        error: Math.hypot(point[key].error, annealed[k][key].error),
      };
      agrees(t, difference, 0, key === "energy" ? 0.003 * point.parameters.T : 0.03, key);
    }
  const [{ temperatures, acceptance, roundTrips }] = tempering;
  t.true(temperatures.length > 20);
  t.true(acceptance.every((share) => share > 0.2 && share < 0.8));
  t.true(roundTrips > 0);
});

test("the pyrochlore antiferromagnet has a quarter of its modes free", async (t) => {
  const [{ energy, specificHeat, diagnostics }] = await simulate({
    lattice: { name: "pyrochlore", size: 4 },
    model: heisenberg,
    sweep: { T: 1e-3 },
  });
  // Three global rotations and finite-size modes shift 3/4 by a few parts in N = 256.
  near(t, (energy.mean + 1) / 1e-3, 0.75, 0.015);
  agrees(t, specificHeat, 0.75, 0.03);
  t.false(diagnostics.frozen);
});

test("the Kitaev model approaches −|K|/2", async (t) => {
  const [{ energy }] = await simulate({
    ...example("kitaev-gamma"),
    lattice: { name: "honeycomb", size: 6 },
    sweep: { K: -2, G: 0, h: 0, T: 0.004 },
  });
  near(t, energy.mean + 1, 0.004 * 0.75, 0.0005);
});

test("chains that freeze into different states are marked, and symmetry-related domains are not", async (t) => {
  const [glass] = await simulate({ ...kagome, sweep: { T: 1e-5 }, sampling: { samples: 500, steps: 256 } });
  t.like(glass.diagnostics, { frozen: true });
  t.true(glass.diagnostics.effectiveSamples < 100 && glass.diagnostics.agreement > 2);
  // Stripes along x or y, and 120° order of either chirality.
  for (const [name, size, spin, exchange] of [
    [
      "square",
      10,
      "ising",
      [
        { neighbor: 1, J: -1 },
        { neighbor: 2, J: 1 },
      ],
    ],
    ["triangular", 15, "xy", heisenberg.exchange],
  ]) {
    const [{ diagnostics }] = await simulate({
      lattice: { name, size },
      model: { spin, exchange },
      sweep: { T: 0.1 },
    });
    t.true(!diagnostics.frozen && diagnostics.effectiveSamples > 500, name);
  }
});

test("the chains work longer where they are slower", async (t) => {
  const [cold, hot] = await simulate({
    ...kagome,
    lattice: { name: "kagome", size: 12 },
    sweep: { T: [0.012, 1] },
    sampling: { samples: 1000 },
  });
  t.true(cold.diagnostics.autocorrelationTime > 5 * hot.diagnostics.autocorrelationTime);
  t.true(cold.diagnostics.effectiveSamples > 400);
});
