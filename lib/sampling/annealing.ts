/**
 * Reaches any temperature by cooling. The chains descend a fixed ladder of rungs, and each point
 * branches off from the rung above it. So a point never depends on the other points of the sweep,
 * and all points share the same chains.
 */
import { keyOf } from "../core/keys.ts";
import { type Chains, type Ensemble, MIXED } from "./chains.ts";

/** Each rung is this much colder than the last. The first is at 1. */
const RATIO = Math.SQRT2;
const LEAST_STEPS = 16;
/** While an observable drifts, the chains wait up to this many times the stated steps. */
const PATIENCE = 4;
/** With more memory than this the chains are frozen solid, and only fast modes are left to relax. */
const SOLID = 0.9;

const rungAbove = (temperature: number): number =>
  Math.ceil(-Math.log(temperature) / Math.log(RATIO) - 1e-9) - 1;

export class Annealing {
  readonly #chains: Chains;
  readonly #key: string;
  readonly #steps: number;
  readonly #rungs = new Map<number, Promise<Ensemble>>();

  /** `key` names the Hamiltonian and the settings. A cooling takes at most `steps` steps. */
  constructor(chains: Chains, key: string, steps: number) {
    this.#chains = chains;
    this.#key = key;
    this.#steps = steps;
  }

  at(temperature: number): Promise<Ensemble> {
    return this.#descend("point", temperature, 1 / 4);
  }

  #rung(index: number): Promise<Ensemble> {
    if (!this.#rungs.has(index)) {
      const rung = this.#descend("rung", RATIO ** -index, 1);
      this.#rungs.set(index, rung);
      // Points are taken from hot to cold, so the rungs far above are done with.
      rung.then(
        () => this.#rungs.delete(index - 3),
        () => {},
      );
    }
    return this.#rungs.get(index)!;
  }

  #descend(kind: string, temperature: number, hold: number): Promise<Ensemble> {
    const name = keyOf(this.#key, kind, temperature.toPrecision(12));
    return this.#chains.context.remember("chains", name, async () => {
      const above = rungAbove(temperature);
      if (above >= 0) return this.#cool(name, await this.#rung(above), temperature, hold);
      const state = await this.#chains.hotStart(this.#key);
      return this.#cool(
        name,
        { temperatures: [temperature], state, steps: 0, memory: 0, drifting: false },
        temperature,
        hold,
      );
    });
  }

  /** Cools again from the start, four times slower, until the chains mix: waiting heals no defect.
   * After each cooling the chains stay for as long, or for the share `hold` of the cap. */
  async #cool(name: string, start: Ensemble, temperature: number, hold: number): Promise<Ensemble> {
    const [temperatures, cooling] = [[temperature], start.temperatures[0] / temperature];
    const share = Math.log(cooling) / Math.log(RATIO);
    const cap = Math.max(LEAST_STEPS, start.memory > SOLID ? this.#steps / 8 : this.#steps);
    let effort = Math.max(LEAST_STEPS, start.memory < MIXED / 4 ? start.steps / 4 : start.steps);
    for (; ; effort *= 4) {
      effort = Math.min(effort, cap);
      const state = start.state.slice();
      let steps = Math.min(effort, Math.max(LEAST_STEPS, hold * cap));
      await this.#chains.settle(
        [name, effort],
        state,
        temperatures,
        Math.max(LEAST_STEPS, effort * share),
        cooling,
      );
      let seen = await this.#chains.settle([name, effort, steps], state, temperatures, steps);
      if (effort < cap && (seen.memory > MIXED || seen.drifting)) continue;
      while (seen.drifting && steps < (PATIENCE * this.#steps) / 2)
        seen = await this.#chains.settle([name, effort, (steps *= 2)], state, temperatures, steps);
      return { temperatures, state, steps, memory: seen.memory, drifting: seen.drifting };
    }
  }
}
