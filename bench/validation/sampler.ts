/** The sampler against critical temperatures and reference energies. */
import { estimate, mean, range, sum } from "../../lib/core/numbers.ts";
import { simulate, type StudyInput } from "../../lib/index.ts";
import { type Checks, example, near } from "./checks.ts";

const CHAINS = 32;

/** 1 − ⟨m⁴⟩ / 3⟨m²⟩² at each temperature, for each chain. */
async function binder(
  name: string,
  size: number,
  spin: "ising" | "heisenberg",
  T: number[],
): Promise<number[][]> {
  const [samples, components] = [16_384, spin === "ising" ? 1 : 3];
  const study: StudyInput = {
    lattice: { name, size },
    model: { spin, exchange: [{ neighbor: 1, J: -1 }] },
    sweep: { T },
    sampling: { samples },
  };
  return (await simulate(study)).map(({ spins }) => {
    const width = spins.length / samples;
    const squares = range(samples).map((sample) => {
      const total = [0, 0, 0];
      for (let k = 0; k < width; k++) total[k % components] += spins[sample * width + k];
      return sum(total.map((x) => x * x));
    });
    return range(CHAINS).map((chain) => {
      const own = squares.filter((_, sample) => sample % CHAINS === chain);
      return 1 - mean(own.map((x) => x * x)) / (3 * mean(own) ** 2);
    });
  });
}

/** The temperature at which the Binder cumulants of two sizes cross. */
async function critical(
  name: string,
  sizes: number[],
  spin: "ising" | "heisenberg",
  known: number,
): Promise<void> {
  // Close together, since the difference of the cumulants is curved.
  const T = [0.996 * known, 1.004 * known];
  const [small, large] = [await binder(name, sizes[0], spin, T), await binder(name, sizes[1], spin, T)];
  const [cold, hot] = T.map((_, k) => estimate(large[k].map((value, chain) => value - small[k][chain])));
  const slope = (hot.mean - cold.mean) / (T[1] - T[0]);
  near(
    `${name} ${spin}, T_c`,
    T[0] - cold.mean / slope,
    known,
    (3 * Math.hypot(cold.error, hot.error)) / 2 / Math.abs(slope),
  );
}

/** T, and (E/N + 1)/T with its error on 32 × 32 cells, from an independent annealing program. */
// oxfmt-ignore
const KAGOME = [[1.3895, 0.4576, 3e-4], [0.37276, 0.7947, 4e-4], [0.1, 0.9798, 4e-4], [0.01116, 0.9697, 6e-4], [0.002994, 0.9397, 6e-4], [0.001, 0.9265, 7e-4], [1e-5, 0.9176, 5e-4]];

export const samplerChecks: Checks = {
  "critical-points": async () => {
    await critical("square", [16, 32], "ising", 2.26919);
    await critical("cubic", [8, 14], "heisenberg", 1.443);
  },
  "kagome-energies": async () => {
    const points = await simulate({ ...example("kagome-paper"), sweep: { T: KAGOME.map(([T]) => T) } });
    for (const [k, [T, value, error]] of KAGOME.entries())
      near(
        `(E/N + 1)/T at T = ${T}`,
        (points[k].energy.mean + 1) / T,
        value,
        3 * Math.hypot(error, points[k].energy.error / T),
      );
  },
};
