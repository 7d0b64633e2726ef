/** The time for an independent sample on one core, against other Monte Carlo programs. */
import { Context } from "../../lib/core/context.ts";
import { siteCount } from "../../lib/lattice/lattice.ts";
import { simulate, type StudyInput } from "../../lib/index.ts";
import { Simulation } from "../../lib/sampling/simulation.ts";
import type { Thermodynamics } from "../../lib/sampling/thermodynamics.ts";
import { parseStudy } from "../../lib/study/parse.ts";
import { spaceOf } from "../../lib/study/space.ts";
import { type Benchmarks, peer, ratio, row, table, timed } from "./harness.ts";

const ferromagnet = (
  name: string,
  size: number,
  spin: string,
  T: number,
  sampling: StudyInput["sampling"],
): StudyInput =>
  ({
    lattice: { name, size },
    model: { spin, exchange: [{ neighbor: 1, J: -1 }] },
    sweep: { T },
    sampling,
  }) as StudyInput;

/** Variance / error², for the slower of the energy and |m|. */
function independentSamples(
  { energy, specificHeat, magnetization, susceptibility }: Thermodynamics,
  T: number,
  sites: number,
): number {
  return (
    Math.min(
      (specificHeat.mean * T * T) / energy.error ** 2,
      (susceptibility!.mean * T) / magnetization!.error ** 2,
    ) / sites
  );
}

/** Seconds per independent sample, with the measuring and the taking of samples, once the chains are in equilibrium. */
function inEquilibrium(input: StudyInput): Promise<number> {
  const study = parseStudy(input);
  const simulation = new Simulation(spaceOf(study), study);
  return new Context({ threads: 1 }).run(async (context) => {
    const [part] = simulation.parts;
    await part.prepare!(context);
    const seconds = await timed(async () => {
      for await (const _ of part.batches(context));
    });
    const [measured] = (await simulation.measurements(context)).thermodynamics;
    return (
      seconds / independentSamples(measured, simulation.points[0].T, siteCount(simulation.space.lattice))
    );
  });
}

export const samplerBenchmarks: Benchmarks = {
  async samplers() {
    table(
      "µs per independent sample",
      "spinmc, Wolff",
      "spinmc, Metropolis",
      "Spirit",
      "tksvm",
      "against the fastest",
    );
    const size = 12;
    for (const T of [0.3, 1.443]) {
      let independent = 0;
      // Here the cooling and the storing of samples are counted too.
      const seconds = await timed(async () => {
        const [measured] = await simulate(
          ferromagnet("cubic", size, "heisenberg", T, { samples: 32_768, chains: 128 }),
          { threads: 1 },
        );
        independent = independentSamples(measured, T, size ** 3);
      });
      const job = {
        size,
        T,
        runs: 48,
        equilibration: 1000,
        steps: 3000,
        peers: ["wolff", "metropolis", "spirit"],
      };
      const theirs = peer<number[]>("heisenberg.py", job);
      row(
        `T = ${T}`,
        ...[...theirs, seconds / independent].map((time) => 1e6 * time),
        ratio(Math.min(...theirs), seconds / independent),
      );
    }
  },

  async critical() {
    table("ms per independent sample at T_c", "peer", "its time", "tksvm", "ratio");
    const onsager = 2 / Math.log(1 + Math.SQRT2);
    const ising = await inEquilibrium(
      ferromagnet("square", 256, "ising", onsager, { samples: 8192, chains: 256 }),
    );
    for (const [name, theirs] of Object.entries(
      peer<Record<string, number>>("ising.py", { size: 256, T: onsager }),
    ))
      row("Ising, 256²", name, 1e3 * theirs, 1e3 * ising, ratio(theirs, ising));
    const heisenberg = await inEquilibrium(
      ferromagnet("cubic", 32, "heisenberg", 1.443, { samples: 2048, chains: 64 }),
    );
    const [wolff] = peer<number[]>("heisenberg.py", {
      size: 32,
      T: 1.443,
      runs: 32,
      equilibration: 4000,
      steps: 4000,
      peers: ["wolff"],
    });
    row("Heisenberg, 32³", "spinmc, Wolff", 1e3 * wolff, 1e3 * heisenberg, ratio(wolff, heisenberg));
  },
};
