/**
 * Reaches any temperature by cooling. The chains descend a fixed ladder of rungs, and each point
 * branches off from the rung above it. So a point never depends on the other points of the sweep,
 * and all points share the same chains.
 */
import { keyOf } from "../core/keys.ts";
import type { Space } from "../study/space.ts";
import { settleBranches } from "./branches.ts";
import { type Chains, type Ensemble, MIXED, type Settled, SOLID } from "./chains.ts";
import { type CellState, groundStatesOf } from "./ground-states.ts";
import { chooseMoves, CLOSEST, delayOf, joinedMoves, neededMoves } from "./moves.ts";

/** Each rung is this much colder than the last. The first is at 1. */
const RATIO = Math.SQRT2;
const LEAST_STEPS = 16;
/** While an observable drifts, the chains wait up to this many times the stated steps. */
const PATIENCE = 4;
/** A short trial misses the slowest modes, so a delay of this share of the stated steps never mixes in them. */
const HOPELESS = 1 / 16;

export const rungTemperature = (index: number): number => RATIO ** -index;
export const rungAbove = (temperature: number): number =>
  Math.ceil(-Math.log(temperature) / Math.log(RATIO) - 1e-9) - 1;

type Kind = "rung" | "point";

/** One cooling, from a rung to the next or to a point, in at most `cap` steps. */
interface Leg {
  name: string;
  kind: Kind;
  start: Ensemble;
  temperature: number;
  cap: number;
}

/** Chains in several branches will never agree either. */
const isSolid = ({ memory, branches = [] }: Ensemble): boolean =>
  memory > SOLID || branches.slice(1).some(({ chains }) => chains > 0);
const isSettled = ({ memory, drifting }: Ensemble): boolean => memory <= MIXED && !drifting;

export class Annealing {
  readonly #chains: Chains;
  readonly #space: Space;
  readonly #key: string;
  readonly #steps: number;
  readonly #rungs = new Map<number, Promise<Ensemble>>();
  #groundStates?: Promise<CellState[]>;

  /** `key` names the Hamiltonian and the settings. A cooling takes at most `steps` steps. */
  constructor(chains: Chains, space: Space, key: string, steps: number) {
    [this.#chains, this.#space, this.#key, this.#steps] = [chains, space, key, steps];
  }

  at(temperature: number): Promise<Ensemble> {
    return this.#descend("point", temperature);
  }

  #rung(index: number): Promise<Ensemble> {
    if (!this.#rungs.has(index)) {
      const rung = this.#descend("rung", rungTemperature(index));
      this.#rungs.set(index, rung);
      // Points are taken from hot to cold, so the rungs far above are done with.
      rung.then(
        () => this.#rungs.delete(index - 3),
        () => {},
      );
    }
    return this.#rungs.get(index)!;
  }

  #descend(kind: Kind, temperature: number): Promise<Ensemble> {
    const name = keyOf(this.#key, kind, temperature.toPrecision(12));
    return this.#chains.context.remember("chains", name, async () => {
      const above = rungAbove(temperature);
      const start = above >= 0 ? await this.#rung(above) : await this.#hot(temperature);
      const cap = Math.max(LEAST_STEPS, isSolid(start) ? this.#steps / 8 : this.#steps);
      const seen = await this.#cool({ name, kind, start, temperature, cap });
      const { moments: _, ...cooled } = seen;
      // A rung only has to be a good start for what follows.
      if (temperature >= this.#chains.hamiltonian.ordersBelow || (kind === "rung" && isSettled(cooled)))
        return cooled;
      const contest = {
        chains: this.#chains.using(cooled.moves),
        space: this.#space,
        name,
        temperature,
        groundStates: () => (this.#groundStates ??= groundStatesOf(this.#chains, this.#space, this.#key)),
        steps: this.#steps / (kind === "rung" ? 8 : 2),
        relax: (stretch: unknown[], state: Float32Array) => this.#relax(stretch, { ...cooled, state }),
      };
      return settleBranches(contest, seen);
    });
  }

  async #hot(temperature: number): Promise<Ensemble> {
    const state = await this.#chains.hotStart(this.#key);
    return { temperatures: [temperature], state, moves: [], steps: 0, memory: 0, drifting: false, gap: 0 };
  }

  /** Cools again from the start, four times slower, until the chains mix: waiting heals no defect. */
  async #cool(leg: Leg): Promise<Settled> {
    const { name, kind, start, temperature } = leg;
    const needed = neededMoves(this.#chains, temperature);
    const inherited = joinedMoves(start.moves, needed);
    const earlier = Math.max(4 * LEAST_STEPS, start.memory < MIXED / 4 ? start.steps / 4 : start.steps);
    // A point takes the word of a frozen rung that no move helps.
    if (kind === "point" && isSolid(start)) return this.#escalate(leg, inherited, earlier);

    const pilot = await this.#attempt(leg, inherited, LEAST_STEPS);
    const isQuick = !pilot.drifting && delayOf(pilot.memory, pilot.steps) < 2 * CLOSEST;
    // A rung also asks whether the moves that it came with are still needed.
    if (isQuick && (kind === "point" || inherited.length === needed.length)) return pilot;
    const moves = await chooseMoves(this.#chains, name, pilot, this.#steps * HOPELESS);
    if (`${moves}` !== `${inherited}`) return this.#escalate(leg, moves, (isQuick ? 1 : 4) * LEAST_STEPS);
    return isSettled(pilot) ? pilot : this.#escalate(leg, moves, earlier);
  }

  async #escalate(leg: Leg, moves: number[], effort: number): Promise<Settled> {
    for (; ; effort *= 4) {
      const seen = await this.#attempt(leg, moves, Math.min(effort, leg.cap));
      if (effort >= leg.cap || isSettled(seen)) return this.#outwait([leg.name], seen);
    }
  }

  /** After the cooling a rung stays for as long, and a point for at most a quarter of the cap. */
  async #attempt(
    { name, kind, start, temperature, cap }: Leg,
    moves: number[],
    effort: number,
  ): Promise<Settled> {
    const [state, cooling] = [start.state.slice(), start.temperatures[0] / temperature];
    const steps = Math.max(LEAST_STEPS, effort * (Math.log(cooling) / Math.log(RATIO)));
    await this.#chains.using(moves).cool([name, moves, effort], state, temperature, steps, cooling);
    const stay = Math.min(effort, Math.max(LEAST_STEPS, kind === "rung" ? cap : cap / 4));
    return this.#stay([name, moves, effort], { ...start, temperatures: [temperature], state, moves }, stay);
  }

  /** Runs chains that have no cooling behind them for longer and longer, until they mix. */
  async #relax(name: unknown[], ensemble: Ensemble): Promise<Settled> {
    await this.#stay(name, ensemble, 4 * LEAST_STEPS);
    for (let steps = 16 * LEAST_STEPS; ; steps *= 2) {
      const seen = await this.#stay(name, ensemble, steps);
      if (steps >= this.#steps / 2 || isSettled(seen)) return this.#outwait(name, seen);
    }
  }

  async #outwait(name: unknown[], seen: Settled): Promise<Settled> {
    while (seen.drifting && seen.steps < (PATIENCE * this.#steps) / 2)
      seen = await this.#stay(name, seen, 2 * seen.steps);
    return seen;
  }

  /** Advances the ensemble's state in place. */
  async #stay(name: unknown[], { temperatures, state, moves }: Ensemble, steps: number): Promise<Settled> {
    const { moments, memory, drifting, gap } = await this.#chains
      .using(moves)
      .settle([...name, steps], state, temperatures, steps);
    return { temperatures, state, moves, steps, memory, drifting, gap, moments };
  }
}
