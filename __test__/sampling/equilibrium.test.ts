import test from "ava";
import { analyze, simulate } from "../../lib/index.ts";
import { agrees, dot, near, repeat } from "../helpers.ts";

const shells = (...J) => J.map((value, k) => ({ neighbor: k + 1, J: value }));
const ising = (name, size, J, T, field = 0) => ({
  lattice: { name, size },
  model: { spin: "ising", exchange: shells(...J), field },
  sweep: { T },
  sampling: { samples: 512 },
});

/** Averages over all states of L × M Ising spins, with bonds [dx, dy, J] from each site. */
function enumerated([L, M], bonds, field, T) {
  const N = L * M;
  const ends = repeat(N, (k) =>
    bonds.map(([dx, dy, J]) => [k, ((k + dx + L) % L) + L * ((Math.floor(k / L) + dy) % M), J]),
  ).flat();
  const states = repeat(2 ** N, (bits) => {
    const m = repeat(N, (k) => 1 - 2 * ((bits >> k) & 1)).reduce((a, b) => a + b);
    return [
      ends.reduce((E, [a, b, J]) => E + (((bits >> a) ^ (bits >> b)) & 1 ? -J : J), -field * m),
      Math.abs(m),
    ];
  });
  const lowest = states.reduce((least, [E]) => Math.min(least, E), Infinity);
  const weights = states.map(([E]) => Math.exp((lowest - E) / T));
  const average = (f) => dot(weights, states.map(f)) / weights.reduce((a, b) => a + b);
  const E = average(([e]) => e);
  return {
    energy: E / N,
    specificHeat: average(([e]) => (e - E) ** 2) / N / T ** 2,
    magnetization: average(([, m]) => m) / N,
  };
}

// oxfmt-ignore
const square = (J1, J2) => [[1, 0, J1], [0, 1, J1], [1, 1, J2], [-1, 1, J2]];

test("clusters take a large ferromagnet through its critical point and into one domain", async (t) => {
  const [critical, cold] = await simulate(ising("square", 64, [-1], [2.269185, 1.8]));
  t.deepEqual(critical.diagnostics.moves, ["clusters"]);
  t.true(critical.diagnostics.autocorrelationTime < 3);
  // Ferdinand and Fisher's correction for the size, and Yang's magnetisation.
  agrees(t, critical.energy, -Math.SQRT2 - 0.62244 / 64, 0.002);
  agrees(t, cold.magnetization, (1 - Math.sinh(2 / 1.8) ** -4) ** 0.125, 3e-4);
});

test("clusters serve an antiferromagnet in a field, and an easy axis", async (t) => {
  const axis = {
    ...ising("square", 48, [1], 1.85),
    model: { exchange: [{ neighbor: 1, J: [0, 0, 2] }], anisotropy: -0.5 },
  };
  for (const study of [ising("square", 48, [1], 2.25, 0.5), axis])
    t.deepEqual((await simulate(study))[0].diagnostics.moves, ["clusters"]);
});

test("a hot lattice, and one that no cluster helps, get sweeps alone", async (t) => {
  for (const study of [ising("square", 32, [-1], 5), ising("square", 24, [-1, 0.7], 1.4)])
    t.deepEqual((await simulate(study))[0].diagnostics.moves, []);
});

// Square ice as a user would write it: two sites to a cell, and the six bonds of a crossed square.
const checkerboard = {
  // oxfmt-ignore
  lattice: { vectors: [[1, 0], [0, 1]], basis: [[0.5, 0], [0, 0.5]], size: 8 },
  // oxfmt-ignore
  model: { spin: "ising", exchange: [...shells(1), { from: 0, to: 0, offset: [1, 0], J: 1 }, { from: 1, to: 1, offset: [0, 1], J: 1 }] },
};

test("cold ice moves, on the pyrochlore lattice, in the plane and in a field", async (t) => {
  for (const [study, energy] of [
    [ising("pyrochlore", 4, [1], 0.05), -1],
    [{ ...ising("square", 8, [1], 0.05), ...checkerboard }, -1],
    [ising("kagome", 12, [1], 0.05, 1), -1],
  ]) {
    const [point] = await simulate(study);
    agrees(t, point.energy, energy, 1e-6);
    t.true(point.diagnostics.moves.includes("loops") && !point.diagnostics.frozen);
    t.true(point.diagnostics.effectiveSamples > 300);
  }
});

test("loops weigh the windings of the triangular antiferromagnet as enumeration does", async (t) => {
  // oxfmt-ignore
  const exact = enumerated([6, 3], [[1, 0, 1], [0, 1, 1], [-1, 1, 1]], 0.02, 0.05);
  const [point] = await simulate({
    ...ising("triangular", [6, 3], [1], 0.05, 0.02),
    sampling: { samples: 16_384 },
  });
  for (const key of Object.keys(exact)) agrees(t, point[key], exact[key], 0.002, key);
});

test("an ordered state replaces a supercooled one, and the results say so", async (t) => {
  const { points, notes } = await analyze({
    ...ising("cubic", 8, [1, -1], 0.5, ["h"]),
    sweep: { T: 0.5, h: [5.9, 6.2] },
    probe: [{ cluster: "site", rank: 1 }],
  });
  agrees(t, points[0].energy, -9, 1e-5);
  agrees(t, points[1].energy, -9.2, 1e-5);
  const [ordered, cooled] = points[0].branches;
  t.deepEqual([ordered.start, cooled.start, points[1].branches], ["ordered", "cooled", undefined]);
  // One polarised state against two Néel states.
  near(t, Math.log(cooled.weight.mean), (-0.1 * 512) / 0.5 - Math.LN2, 0.5);
  t.regex(notes.join(), /metastable state at 1 of 2 points \(T = 0.5, h = 5.9\)/);
});

test("at a first-order point both branches count, with the weights of enumeration", async (t) => {
  const [point] = await simulate(ising("square", 4, [1, -1], 0.4, 3.98));
  t.is(point.branches.length, 2);
  for (const [key, exact] of Object.entries(enumerated([4, 4], square(1, -1), 3.98, 0.4)))
    agrees(t, point[key], exact, 0.02, key);
});

test("tempering at a first-order point keeps the weights of enumeration", async (t) => {
  const points = await simulate({
    ...ising("square", 4, [1, -1], [0.4, 0.5], 3.98),
    sampling: { method: "tempering", chains: 256 },
  });
  for (const point of points)
    for (const [key, exact] of Object.entries(enumerated([4, 4], square(1, -1), 3.98, point.parameters.T)))
      agrees(t, point[key], exact, 0.04, key);
});

test("walls that no reflection heals are gone", async (t) => {
  const [{ energy, diagnostics }] = await simulate({
    ...ising("square", 48, [-1, 0.8], 0.2),
    sampling: { samples: 32, steps: 128 },
  });
  agrees(t, energy, -1.6, 1e-6);
  t.false(diagnostics.frozen);
});

test("rare excitations get an interval, seen or not", async (t) => {
  for (const T of [0.8, 0.55, 0.45, 0.01]) {
    const [point] = await simulate({ ...ising("square", 4, [-1], T), sampling: { samples: 1000, seed: 3 } });
    for (const [key, exact] of Object.entries(enumerated([4, 4], square(-1, 0), 0, T))) {
      t.true(point[key].error > 0);
      agrees(t, point[key], exact, 1e-3, `${key} at T = ${T}`);
    }
  }
});

test("a cold magnet finds the direction that a weak anisotropy favours", async (t) => {
  const [sites, samples, anisotropy, T] = [512, 512, -0.0003, 0.03];
  const [{ spins }] = await simulate({
    lattice: { name: "cubic", size: 8 },
    model: { exchange: shells(-1), anisotropy },
    sweep: { T },
    sampling: { samples },
  });
  // It turns as one spin in the potential N A z². The spread of z² is 0.23, and spin waves take 0.01.
  const z = repeat(1000, (k) => (k + 0.5) / 1000);
  const weights = z.map((x) => Math.exp((-sites * anisotropy * x * x) / T));
  const exact =
    dot(
      weights,
      z.map((x) => x * x),
    ) / weights.reduce((a, b) => a + b);
  const along = spins.filter((_, k) => k % 3 === 2);
  near(t, dot(along, along) / along.length, exact - 0.01, (4 * 0.23) / Math.sqrt(samples));
});
