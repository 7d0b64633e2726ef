import type { Native } from "../core/addon.ts";

/** A Hamiltonian at one point of the sweep: all that the sampling needs to know of it. */
export interface Hamiltonian {
  /** Data that is equal for equal Hamiltonians. */
  couplings: unknown;
  /** The sampler's unit of energy, a temperature at which nothing is ordered. */
  scale: number;
  /** The time of a step per site, relative to the kagome Heisenberg model. */
  cost: number;
  system(): Native.System;
  symmetry(): Native.Symmetry;
}
