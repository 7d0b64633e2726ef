import { addon, type Native } from "../core/addon.ts";
import { refuse } from "../core/errors.ts";
import type { Parameters } from "../study/expression.ts";
import type { Study } from "../study/schema.ts";
import type { Space } from "../study/space.ts";
import { energyScale, magnetOf, magnetTable } from "./magnet.ts";
import { symmetriesOf, symmetryTable } from "./symmetry.ts";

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

export function modelOf(space: Space, model: Study["model"]): (point: Parameters) => Hamiltonian {
  if (model.spin === "triad" || model.gauge)
    refuse("model", "only Heisenberg, XY and Ising spins can be sampled");
  const magnetAt = magnetOf(space, model);
  return (point) => {
    const magnet = magnetAt(point);
    const scale = energyScale(magnet);
    if (!Number.isFinite(scale)) refuse("model", "the couplings are too large. Give them in a larger unit.");
    const isLinear = !model.anisotropy && magnet.bonds.every(({ K }) => K === 0);
    return {
      couplings: magnet,
      scale,
      cost:
        ((isLinear ? 0.5 : 1.5) + magnet.bonds.length / space.lattice.basis.length / 4) *
        (space.dimension / 3),
      system: () => addon.System.magnet(magnetTable(space, magnet, scale)),
      symmetry: () => new addon.Symmetry(symmetryTable(space, symmetriesOf(space, magnet))),
    };
  };
}
