import type { Native } from "../core/addon.ts";
import type { Context } from "../core/context.ts";
import { seedOf } from "../core/keys.ts";
import type { Estimate } from "../core/numbers.ts";
import type { Hamiltonian, Move } from "../model/hamiltonian.ts";
import { LANES } from "./lanes.ts";
import { drifts, memory, type Moments, momentsOf, splitSeries } from "./series.ts";

/** One of several states that chains do not leave. */
export interface Branch {
  /** Whether cooling reached it, or only a start from an ordered state. */
  start: "cooled" | "ordered";
  /** ln Z, up to a constant that all branches share. */
  logWeight: Estimate;
  /** By observable. */
  moments: Moments[];
  /** How many of the ensemble's chains are in it. */
  chains: number;
}

/** Chains in equilibrium, as far as the effort allowed. Temperatures are in the sampler's unit. */
export interface Ensemble {
  /** One temperature, or a tempering ladder from hot to cold. */
  temperatures: number[];
  state: Float32Array;
  /** The moves of its steps, by their places among those that the Hamiltonian offers. */
  moves: number[];
  /** The length of the last equilibration, and the `memory` of the slowest observable in it. */
  steps: number;
  memory: number;
  /** Whether an observable was still changing. */
  drifting: boolean;
  gap: Stretch["gap"];
  /** If there are several; the heaviest first. */
  branches?: Branch[];
}

export interface Stretch {
  /** By temperature and observable. */
  moments: Moments[][];
  /** At the first temperature: the energy per site, by chain and measurement. */
  energies: Float64Array[];
  memory: number;
  drifting: boolean;
  /** The least energy that one flip costs in a typical chain. It is 0 for continuous spins. */
  gap: number;
  swaps: number[];
  roundTrips: number;
}

/** With what its last stretch measured. */
export type Settled = Ensemble & Pick<Stretch, "moments">;

/** Chains have mixed when they ran for ten autocorrelation times. */
export const MIXED = 0.2;
/** With more memory they differ more from each other than in time: they are frozen solid, and running longer hardly helps. */
export const SOLID = 0.5;

/** What the chains of one Hamiltonian share, whichever moves they make. */
interface Family {
  context: Context;
  hamiltonian: Hamiltonian;
  count: number;
  symmetry: Native.Symmetry;
  systemOf: ReturnType<Hamiltonian["systems"]>;
  offered?: Move[];
  systems: Map<string, Native.System>;
}

const offeredIn = (family: Family): Move[] => (family.offered ??= family.hamiltonian.moves());

/** Runs the chains of one Hamiltonian, with one choice of moves. */
export class Chains {
  readonly context: Context;
  readonly hamiltonian: Hamiltonian;
  /** The chains of an ensemble. */
  readonly count: number;
  readonly symmetry: Native.Symmetry;
  readonly system: Native.System;
  readonly #family: Family;

  private constructor(family: Family, system: Native.System) {
    ({
      context: this.context,
      hamiltonian: this.hamiltonian,
      count: this.count,
      symmetry: this.symmetry,
    } = family);
    [this.#family, this.system] = [family, system];
  }

  /** With sweeps of single spins alone. */
  static of(context: Context, hamiltonian: Hamiltonian, count: number): Chains {
    const [symmetry, systemOf] = [hamiltonian.symmetry(), hamiltonian.systems()];
    return Chains.#with({ context, hamiltonian, count, symmetry, systemOf, systems: new Map() }, [], true);
  }

  static #with(family: Family, moves: number[], hasSweeps: boolean): Chains {
    const build = (): Native.System =>
      family.systemOf(
        moves.map((move) => offeredIn(family)[move]),
        hasSweeps,
      );
    return new Chains(family, family.systems.getOrInsertComputed([hasSweeps, ...moves].join(), build));
  }

  offered(): Move[] {
    return offeredIn(this.#family);
  }

  using(moves: number[], hasSweeps = true): Chains {
    return Chains.#with(this.#family, moves, hasSweeps);
  }

  onCell(size: number[]): Chains | undefined {
    const system = this.hamiltonian.onCell(size);
    return system && new Chains(this.#family, system);
  }

  hotStart(name: string, count = this.count): Promise<Float32Array> {
    return this.context.workers.hotStart(this.system, count / LANES, seedOf(name));
  }

  /** Advances `state` in place. `name` seeds the random numbers, and must name this stretch alone. */
  async advance(
    name: unknown[],
    state: Float32Array,
    schedule: Pick<Native.Schedule, "temperatures" | "interval" | "measurements"> & Partial<Native.Schedule>,
    samples: Float32Array = new Float32Array(0),
  ): Promise<Stretch> {
    const split = this.context.threads > this.count / LANES;
    const defaults = { cooling: 1, tune: false, sampled: [], stride: 1, seed: seedOf(name), split };
    const { series, gap, swaps, roundTrips } = await this.context.workers.advance(
      this.system,
      { ...defaults, ...schedule },
      state,
      samples,
    );
    const observed = splitSeries(series, schedule.temperatures.length, schedule.measurements);
    const moments = observed.map((observables) => observables.map(momentsOf));
    const drifting = schedule.measurements % 2 === 0 && observed.flat().some(drifts);
    return {
      moments,
      energies: observed[0][0],
      memory: Math.max(...moments.flat().map(memory)),
      drifting,
      gap,
      swaps,
      roundTrips,
    };
  }

  /** Cools by the factor `cooling` down to `temperature`. */
  async cool(
    name: unknown[],
    state: Float32Array,
    temperature: number,
    steps: number,
    cooling: number,
  ): Promise<void> {
    await this.advance(name, state, {
      temperatures: [temperature],
      interval: Math.ceil(steps),
      measurements: 1,
      cooling,
      tune: true,
    });
  }

  /** Equilibrates for `steps` steps. */
  settle(name: unknown[], state: Float32Array, temperatures: number[], steps: number): Promise<Stretch> {
    // Tempering swaps at each measurement, so it measures often.
    const interval = Math.min(Math.ceil(steps / 64), temperatures.length > 1 ? 2 : 16);
    return this.advance(name, state, {
      temperatures,
      interval,
      measurements: 2 * Math.ceil(steps / interval / 2),
      tune: true,
    });
  }
}
