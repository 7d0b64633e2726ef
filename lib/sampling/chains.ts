import type { Native } from "../core/addon.ts";
import type { Context } from "../core/context.ts";
import { seedOf } from "../core/keys.ts";
import { drifts, memory, type Moments, momentsOf, splitSeries } from "./series.ts";

/** Chains in equilibrium, as far as the effort allowed. Temperatures are in the sampler's unit. */
export interface Ensemble {
  /** One temperature, or a tempering ladder from hot to cold. */
  temperatures: number[];
  state: Float32Array;
  /** The length of the last equilibration, and the `memory` of the slowest observable in it. */
  steps: number;
  memory: number;
  /** Whether an observable was still changing. */
  drifting: boolean;
}

export interface Stretch {
  /** By temperature and observable. */
  moments: Moments[][];
  memory: number;
  drifting: boolean;
  swaps: number[];
  roundTrips: number;
}

/** Chains have mixed when they ran for ten autocorrelation times. */
export const MIXED = 0.2;

/** Runs the chains of one Hamiltonian. */
export class Chains {
  readonly context: Context;
  readonly system: Native.System;
  readonly count: number;

  constructor(context: Context, system: Native.System, count: number) {
    this.context = context;
    this.system = system;
    this.count = count;
  }

  hotStart(name: string): Promise<Float32Array> {
    return this.context.workers.hotStart(this.system, this.count / 16, seedOf(name));
  }

  /** Advances `state` in place. `name` seeds the random numbers, and must name this stretch alone. */
  async advance(
    name: unknown[],
    state: Float32Array,
    schedule: Pick<Native.Schedule, "temperatures" | "interval" | "measurements"> & Partial<Native.Schedule>,
    samples: Float32Array = new Float32Array(0),
  ): Promise<Stretch> {
    const split = this.context.threads > this.count / 16;
    const defaults = { cooling: 1, tune: false, sampled: [], stride: 1, seed: seedOf(name), split };
    const { series, swaps, roundTrips } = await this.context.workers.advance(
      this.system,
      { ...defaults, ...schedule },
      state,
      samples,
    );
    const observed = splitSeries(series, schedule.temperatures.length, this.count);
    const moments = observed.map((observables) => observables.map(momentsOf));
    const drifting = schedule.measurements % 2 === 0 && observed.flat().some(drifts);
    return { moments, memory: Math.max(...moments.flat().map(memory)), drifting, swaps, roundTrips };
  }

  /** Equilibrates for `steps` steps, cooling by the factor `cooling` on the way. */
  settle(
    name: unknown[],
    state: Float32Array,
    temperatures: number[],
    steps: number,
    cooling = 1,
  ): Promise<Stretch> {
    // Tempering swaps at each measurement, so it measures often.
    const interval = Math.min(Math.ceil(steps / 64), temperatures.length > 1 ? 2 : 16);
    return this.advance(name, state, {
      temperatures,
      interval,
      measurements: 2 * Math.ceil(steps / interval / 2),
      cooling,
      tune: true,
    });
  }
}
