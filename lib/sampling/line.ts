import type { Context } from "../core/context.ts";
import { refuse } from "../core/errors.ts";
import { keyOf } from "../core/keys.ts";
import { siteCount } from "../lattice/lattice.ts";
import type { Hamiltonian } from "../model/hamiltonian.ts";
import { describePoint, type Parameters } from "../study/expression.ts";
import type { Study } from "../study/schema.ts";
import type { Space } from "../study/space.ts";
import { Annealing } from "./annealing.ts";
import { Chains, type Ensemble } from "./chains.ts";
import { SAMPLER_VERSION } from "./source.ts";
import { temper } from "./tempering.ts";

/** Below this temperature, relative to the couplings, single precision loses the fluctuations. */
const COLDEST = 1e-7;

/** The temperature of a point, in the sampler's unit. */
export function temperatureAt(point: Parameters, { scale }: Hamiltonian): number {
  const temperature = (point.T ?? 1) / scale;
  if (!(temperature >= COLDEST))
    refuse(
      "sweep.T",
      `${describePoint(point)} is too cold. Use T ≥ ${(COLDEST * scale).toPrecision(1)} with these couplings.`,
    );
  return Math.min(temperature, 1e20);
}

export const lineKey = (
  { couplings }: Hamiltonian,
  space: Space,
  { seed, chains, steps }: Study["sampling"],
): string => keyOf(SAMPLER_VERSION, space, couplings, seed, chains, steps);

/** All that drawing samples needs. */
export interface Ready {
  /** With the ensemble's moves. */
  chains: Chains;
  ensemble: Ensemble;
}

/** The chains of one Hamiltonian. They are in memory only while some of its ensembles are held. */
export class Line {
  readonly key: string;
  readonly hamiltonian: Hamiltonian;
  readonly #space: Space;
  readonly #settings: Study["sampling"];
  readonly #held = new Map<string, { ready: Promise<Ready>; holders: number }>();
  #engine?: { chains: Chains; annealing: Annealing };

  constructor(hamiltonian: Hamiltonian, space: Space, settings: Study["sampling"]) {
    [this.hamiltonian, this.#space, this.#settings] = [hamiltonian, space, settings];
    this.key = lineKey(hamiltonian, space, settings);
  }

  /** Chains in equilibrium at one temperature, or on a tempering ladder through several, which reports shares of its work. */
  hold(
    context: Context,
    name: string,
    temperatures: number[],
    advance: (share: number) => void,
  ): Promise<Ready> {
    const held = this.#held.getOrInsertComputed(name, () => ({
      ready: this.#equilibrate(context, name, temperatures, advance),
      holders: 0,
    }));
    held.holders++;
    return held.ready;
  }

  release(name: string): void {
    if (--this.#held.get(name)!.holders === 0) this.#held.delete(name);
    if (this.#held.size === 0) this.#engine = undefined;
  }

  async #equilibrate(
    context: Context,
    name: string,
    temperatures: number[],
    advance: (share: number) => void,
  ): Promise<Ready> {
    const { steps, chains: count } = this.#settings;
    if (!this.#engine) {
      const chains = Chains.of(context, this.hamiltonian, count);
      this.#engine = { chains, annealing: new Annealing(chains, this.#space, this.key, steps) };
    }
    const { chains, annealing } = this.#engine;
    const ladder = {
      chains,
      annealing,
      name,
      sites: siteCount(this.#space.lattice),
      temperatures,
      steps: 2 * steps,
      advance,
    };
    const ensemble = await (temperatures.length === 1
      ? annealing.at(temperatures[0])
      : context.remember("chains", name, () => temper(ladder)));
    return { chains: chains.using(ensemble.moves), ensemble };
  }
}
