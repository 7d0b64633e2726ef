import type { Context } from "../core/context.ts";
import { siteCount } from "../lattice/lattice.ts";
import type { Hamiltonian } from "../model/hamiltonian.ts";
import type { Study } from "../study/schema.ts";
import type { Space } from "../study/space.ts";
import { Annealing } from "./annealing.ts";
import { Chains, type Ensemble } from "./chains.ts";
import { temper } from "./tempering.ts";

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

  constructor(key: string, hamiltonian: Hamiltonian, space: Space, settings: Study["sampling"]) {
    [this.key, this.hamiltonian, this.#space, this.#settings] = [key, hamiltonian, space, settings];
  }

  /** Chains in equilibrium at one temperature, or on a tempering ladder through several, which reports shares of its work. */
  hold(
    context: Context,
    name: string,
    temperatures: number[],
    advance: (share: number) => void,
  ): Promise<Ready> {
    if (!this.#held.has(name))
      this.#held.set(name, { ready: this.#equilibrate(context, name, temperatures, advance), holders: 0 });
    this.#held.get(name)!.holders++;
    return this.#held.get(name)!.ready;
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
