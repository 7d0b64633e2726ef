/** Equilibrium under default settings, and error bars that hold, against exact results. */
import { dot, mean, range, sum, variance } from "../../lib/core/numbers.ts";
import { simulate, type StudyInput } from "../../lib/index.ts";
import { type Checks, equal, holds, near } from "./checks.ts";

const CRITICAL = 2 / Math.log(1 + Math.SQRT2);

function ising(name: string, size: number, J: number[], T: number | number[], field = 0): StudyInput {
  const exchange = J.map((value, k) => ({ neighbor: k + 1, J: value }));
  return { lattice: { name, size }, model: { spin: "ising", exchange, field }, sweep: { T } };
}

const sampled = (
  study: StudyInput,
  sampling: StudyInput["sampling"] = { samples: 32 },
): ReturnType<typeof simulate> => simulate({ ...study, sampling });

type Exact = Partial<Record<"energy" | "specificHeat" | "magnetization", number>>;

/** From all states, each as its energy and |m| per site. */
function thermal(states: number[][], sites: number, T: number): Exact {
  const lowest = states.reduce((least, [energy]) => Math.min(least, energy), Infinity);
  const weights = states.map(([energy]) => Math.exp((-sites * (energy - lowest)) / T));
  const average = (of: (state: number[]) => number): number => dot(weights, states.map(of)) / sum(weights);
  const energy = average(([e]) => e);
  return {
    energy,
    specificHeat: (sites * average(([e]) => (e - energy) ** 2)) / T ** 2,
    magnetization: average(([, m]) => m),
  };
}

function fourByFour([J1, J2 = 0]: number[], T: number, field = 0): Exact {
  const states = range(2 ** 16).map((bits) => {
    const s = (x: number, y: number): number => 1 - 2 * ((bits >> (4 * (y % 4) + (x % 4))) & 1);
    const perSite = (of: (x: number, y: number) => number): number =>
      mean(range(16).map((k) => of(k % 4, k >> 2)));
    const bonds = (x: number, y: number): number =>
      J1 * (s(x + 1, y) + s(x, y + 1)) + J2 * (s(x + 1, y + 1) + s(x + 1, y + 3));
    return [perSite((x, y) => s(x, y) * (bonds(x, y) - field)), Math.abs(perSite(s))];
  });
  return thermal(states, 16, T);
}

/** The ferromagnet on L × L sites, from Kaufman's partition function. */
function kaufman(L: number, T: number): Exact {
  const logZ = (K: number): number => {
    const gamma = (k: number): number =>
      k === 0
        ? 2 * K + Math.log(Math.tanh(K))
        : Math.acosh(Math.cosh(2 * K) / Math.tanh(2 * K) - Math.cos((Math.PI * k) / L));
    const terms = [0, 1].flatMap((parity) =>
      [Math.cosh, Math.sinh].map((f) =>
        range(L).reduce(
          (product, r) => product * 2 * f((L * gamma(2 * r + parity)) / 2) * Math.exp(-0.6 * L),
          1,
        ),
      ),
    );
    return Math.log(2 * Math.sinh(2 * K)) / 2 + Math.log(sum(terms)) / L ** 2;
  };
  const [K, step] = [1 / T, 1e-4];
  const [below, at, above] = [K - step, K, K + step].map(logZ);
  return {
    energy: (below - above) / (2 * step),
    specificHeat: (K ** 2 * (below - 2 * at + above)) / step ** 2,
  };
}

async function intervals(name: string, study: StudyInput, exact: Exact): Promise<void> {
  const runs: Awaited<ReturnType<typeof simulate>> = [];
  for (const seed of range(100)) runs.push(...(await sampled(study, { samples: 1000, seed: seed + 1 })));
  for (const [key, value] of Object.entries(exact) as [keyof Exact, number][]) {
    const estimates = runs.map((run) => run[key]!);
    const held = estimates.filter((each) => Math.abs(each.mean - value) <= 1.96 * each.error).length;
    const ratio =
      mean(estimates.map(({ error }) => error)) / Math.sqrt(variance(estimates.map((each) => each.mean)));
    holds(
      `${name}, ${key}`,
      held >= 87 && ratio < 1.5 && ratio > 1 / 1.5,
      `${held} of 100 intervals hold, and the errors are ${ratio.toFixed(2)} of the spread`,
    );
  }
}

/** ln 2 − ∫ C d ln T, by the trapezoid rule, with C = z / 2T² above the hottest point. */
async function residualEntropy(name: string, size: number, neighbours: number, exact: number): Promise<void> {
  const T = range(48).map((k) => 0.05 * 1000 ** (k / 47));
  const points = await sampled(ising(name, size, [1], T), { samples: 4096 });
  const heat = points.map(({ specificHeat }) => specificHeat.mean);
  const integral =
    ((sum(heat) - (heat[0] + heat[47]) / 2) * Math.log(1000)) / 47 + neighbours / 4 / T[47] ** 2;
  near(`${name}, residual entropy`, Math.LN2 - integral, exact, 0.03 * exact);
  equal(
    `${name}, frozen points`,
    T.filter((_, k) => points[k].diagnostics.frozen),
    [],
  );
}

export const equilibriumChecks: Checks = {
  async "error-bars"() {
    await intervals("cold", ising("square", 4, [-1], 0.8), fourByFour([-1], 0.8));
    await intervals("critical", ising("square", 32, [-1], CRITICAL), kaufman(32, CRITICAL));
    await intervals(
      "first-order, 4 × 4",
      ising("square", 4, [1, -1], 0.4, 3.98),
      fourByFour([1, -1], 0.4, 3.98),
    );
    // Every excitation costs more than 40 T, which leaves two Néel states and the polarised one.
    const levels = [
      [-9, 0],
      [-9, 0],
      [-8.999, 1],
    ];
    await intervals("first-order, 8³", ising("cubic", 8, [1, -1], 0.5, 5.999), thermal(levels, 512, 0.5));
  },
  async "residual-entropies"() {
    await residualEntropy("pyrochlore", 8, 6, 0.205);
    await residualEntropy("triangular", 48, 6, 0.32307);
    await residualEntropy("kagome", 24, 4, 0.50183);
  },
  async "one-domain"() {
    const [critical, cold] = await sampled(ising("square", 256, [-1], [CRITICAL, 1.8]));
    near(
      "square, energy at T_c",
      critical.energy.mean,
      -Math.SQRT2 - 0.62244 / 256,
      4 * critical.energy.error,
    );
    // Yang's magnetisation, and Potts's on the triangular lattice.
    const x = Math.exp(-4 / 2.8);
    const [triangular] = await sampled(ising("triangular", 192, [-1], 2.8));
    for (const [name, { magnetization }, exact] of [
      ["square", cold, (1 - Math.sinh(2 / 1.8) ** -4) ** 0.125],
      ["triangular", triangular, (1 - (16 * x ** 3) / ((1 + 3 * x) * (1 - x) ** 3)) ** 0.125],
    ] as const)
      near(`${name}, |m|`, magnetization!.mean, exact, 4 * magnetization!.error);
    // No reflection heals the walls of these: stripes, and Néel order just below the field that ends it.
    for (const [name, study, exact] of [
      ["square stripes", ising("square", 128, [-1, 0.8], 0.2), -1.6],
      ["honeycomb Néel", ising("honeycomb", 48, [1, -1], 0.3, 2.9), -4.5],
      ["cubic Néel", ising("cubic", 20, [1, -1], 0.5, 5.9), -9],
      ["triangular up-up-down", ising("triangular", 96, [1, -0.2], 0.2, 3), -2.6],
    ] as const) {
      const [{ energy, diagnostics }] = await sampled(study);
      near(`${name}, energy`, energy.mean, exact, 1e-5);
      equal(`${name}, frozen`, diagnostics.frozen, false);
    }
  },
};
