import test from "ava";
import { simulate } from "../../lib/index.ts";
import { agrees, cross, dot, repeat } from "../helpers.ts";

const sampling = { samples: 32_768, seed: 3 };

function bessel(order, x) {
  return repeat(400, (k) => (Math.PI * (k + 0.5)) / 400).reduce(
    (total, a) => total + Math.exp(x * Math.cos(a)) * Math.cos(order * a),
    0,
  );
}

/** ⟨cos θ⟩ of one spin in the field x T. */
const alignment = {
  ising: Math.tanh,
  xy: (x) => bessel(1, x) / bessel(0, x),
  heisenberg: (x) => 1 / Math.tanh(x) - 1 / x,
};

for (const [spin, field] of [
  ["ising", [2]],
  ["xy", [1.2, -1.6]],
  ["heisenberg", [1.2, 0, -1.6]],
]) {
  test(`one ${spin} spin in a field`, async (t) => {
    const points = await simulate({
      lattice: { name: "chain", size: 1 },
      model: { spin, field },
      sweep: { T: [1, 3, 50] },
      sampling,
    });
    for (const { parameters, energy } of points)
      agrees(t, energy, -2 * alignment[spin](2 / parameters.T), 0.03);
  });

  test(`an open ${spin} chain`, async (t) => {
    const model = { spin, exchange: [{ neighbor: 1, J: 1.5 }] };
    const points = await simulate({
      lattice: { name: "chain", size: 20, boundary: "open" },
      model,
      sweep: { T: [0.8, 2] },
      sampling,
    });
    for (const { parameters, energy } of points)
      agrees(t, energy, (-1.5 * 19 * alignment[spin](1.5 / parameters.T)) / 20, 0.005);
  });
}

/** Thermal averages over a list of equally likely states, each as [energy, |m|] per site. */
function thermal(states, sites, T) {
  const weights = states.map(([energy]) => Math.exp((-sites * energy) / T));
  const average = (f) => dot(weights, states.map(f)) / weights.reduce((a, b) => a + b);
  const [energy, magnetization] = [average(([e]) => e), average(([, m]) => m)];
  return {
    energy,
    magnetization,
    specificHeat: (sites * average(([e]) => (e - energy) ** 2)) / T ** 2,
    susceptibility: (sites * average(([, m]) => (m - magnetization) ** 2)) / T,
  };
}

for (const method of ["annealing", "tempering"])
  test(`4 × 4 Ising spins by ${method} match enumeration`, async (t) => {
    const states = repeat(2 ** 16, (bits) => {
      const s = (x, y) => 1 - 2 * ((bits >> (4 * (y % 4) + (x % 4))) & 1);
      const sum = (f) => repeat(16, (k) => f(k % 4, k >> 2)).reduce((a, b) => a + b) / 16;
      return [
        sum(
          (x, y) =>
            -s(x, y) * (s(x + 1, y) + s(x, y + 1) - 0.2 * s(x + 1, y + 1) - 0.2 * s(x + 1, y + 3) + 0.1),
        ),
        Math.abs(sum(s)),
      ];
    });
    const model = {
      spin: "ising",
      exchange: [
        { neighbor: 1, J: -1 },
        { neighbor: 2, J: 0.2 },
      ],
      field: 0.1,
    };
    for (const point of await simulate({
      lattice: { name: "square", size: 4 },
      model,
      sweep: { T: [1.5, 2.3, 4] },
      sampling: { ...sampling, method },
    }))
      for (const [name, exact] of Object.entries(thermal(states, 16, point.parameters.T)))
        agrees(t, point[name], exact, 0.012, name);
  });

const J = [
  [0.9, -0.4, 0.2],
  [0.5, -0.3, 0.7],
  [-0.6, 0.1, 0.4],
];
const A = [
  [0.5, 0.6, 0],
  [0.6, -0.8, 0.3],
  [0, 0.3, 1],
];
const form = (matrix, a, b) =>
  dot(
    a,
    matrix.map((row) => dot(row, b)),
  );
const plane = (matrix) => matrix.slice(0, 2).map((row) => row.slice(0, 2));
const h = [0.3, -0.5, 0.4];
const zeeman = (a, b) => -dot(a, h) - dot(b, h);

// Each is a model of two spins, and its energy written out by hand.
const terms = {
  "diagonal exchange": [
    "heisenberg",
    { J: [1, -0.5, 2] },
    {},
    (a, b) => a[0] * b[0] - 0.5 * a[1] * b[1] + 2 * a[2] * b[2],
  ],
  "a full exchange matrix": ["heisenberg", { J }, { field: h }, (a, b) => form(J, a, b) + zeeman(a, b)],
  "Dzyaloshinskii–Moriya exchange": [
    "heisenberg",
    { J, D: [0.4, 1, -0.7] },
    {},
    (a, b) => form(J, a, b) + dot([0.4, 1, -0.7], cross(a, b)),
  ],
  "an easy axis": [
    "heisenberg",
    { J: 1 },
    { anisotropy: -2, field: h },
    (a, b) => dot(a, b) - 2 * (a[2] ** 2 + b[2] ** 2) + zeeman(a, b),
  ],
  "anisotropy on one sublattice": [
    "heisenberg",
    { J },
    { anisotropy: [{ sublattice: 1, A }] },
    (a, b) => form(J, a, b) + form(A, b, b),
  ],
  "biquadratic exchange": [
    "heisenberg",
    { J: 0.5, biquadratic: -1.5 },
    {},
    (a, b) => 0.5 * dot(a, b) - 1.5 * dot(a, b) ** 2,
  ],
  "biquadratic exchange alone": ["heisenberg", { biquadratic: 2 }, {}, (a, b) => 2 * dot(a, b) ** 2],
  "an XY exchange matrix": [
    "xy",
    { J: plane(J) },
    { field: h.slice(0, 2) },
    (a, b) => form(J, a, b) + zeeman(a, b),
  ],
  "XY anisotropy and biquadratic exchange": [
    "xy",
    { J: -1, biquadratic: 0.8 },
    { anisotropy: plane(A) },
    (a, b) => -dot(a, b) + 0.8 * dot(a, b) ** 2 + form(A, a, a) + form(A, b, b),
  ],
};

const circle = (count, z) =>
  repeat(count, (k) => [
    ...[Math.cos, Math.sin].map((f) => Math.sqrt(1 - z * z) * f((2 * Math.PI * k) / count)),
    z,
  ]);
// A Fibonacci grid integrates these smooth weights to about 1e-4.
const grids = {
  xy: circle(64, 0),
  heisenberg: repeat(610, (k) => circle(610, (2 * k + 1) / 610 - 1)[(k * 377) % 610]),
};

for (const [name, [spin, bond, rest, energy]] of Object.entries(terms))
  test(`${name} matches quadrature`, async (t) => {
    const lattice = { vectors: [[1]], basis: [[0], [0.3]], size: 1, boundary: "open" };
    const model = { spin, exchange: [{ from: 0, to: 1, offset: [0], ...bond }], ...rest };
    const [point] = await simulate({
      lattice,
      model,
      sweep: { T: 0.6 },
      sampling: { ...sampling, samples: 65_536 },
    });
    const exact = thermal(
      grids[spin].flatMap((a) =>
        grids[spin].map((b) => [energy(a, b) / 2, Math.hypot(...a.map((x, k) => x + b[k])) / 2]),
      ),
      2,
      0.6,
    );
    for (const key of ["energy", "specificHeat", "magnetization"])
      agrees(t, point[key], exact[key], 0.01, key);
  });

test("the unit of energy does not matter", async (t) => {
  const at = async (unit) =>
    (
      await simulate({
        lattice: { name: "chain", size: 30 },
        model: { exchange: [{ neighbor: 1, J: unit }] },
        sweep: { T: 0.2 * unit },
      })
    )[0];
  const { energy, specificHeat } = await at(1e-22);
  agrees(t, { mean: energy.mean * 1e22, error: energy.error * 1e22 }, -alignment.heisenberg(5), 0.002);
  agrees(t, specificHeat, 1 - (5 / Math.sinh(5)) ** 2, 0.05);
});
