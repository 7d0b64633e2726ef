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

test("cold spin ice is marked frozen, and warm spin ice is not", async (t) => {
  const model = { spin: "ising", exchange: heisenberg.exchange };
  const [cold, warm] = await simulate({
    lattice: { name: "pyrochlore", size: 3 },
    model,
    sweep: { T: [0.1, 2] },
    sampling: { samples: 500 },
  });
  t.like(cold.diagnostics, { frozen: true });
  t.true(cold.diagnostics.effectiveSamples < 50 && cold.diagnostics.agreement > 2);
  t.like(warm.diagnostics, { frozen: false });
  t.true(warm.diagnostics.effectiveSamples > 300);
});

test("the chains work longer at a critical point", async (t) => {
  const model = { spin: "ising", exchange: [{ neighbor: 1, J: -1 }] };
  const [critical, hot] = await simulate({
    lattice: { name: "square", size: 24 },
    model,
    sweep: { T: [2.3, 5] },
  });
  t.true(critical.diagnostics.autocorrelationTime > 5 * hot.diagnostics.autocorrelationTime);
  t.true(critical.diagnostics.effectiveSamples > 500);
});
