import { estimate, type Estimate } from "../core/numbers.ts";
import type { Measurement } from "./draw.ts";
import { fluctuation, joined, memory, OBSERVABLES } from "./series.ts";

export interface Diagnostics {
  /** Of the slowest observable, in Monte Carlo steps. For frozen chains, a lower bound. */
  autocorrelationTime: number;
  effectiveSamples: number;
  /** Gelman and Rubin's R̂, capped at 100: 1 where the chains agree. */
  agreement: number;
  /** The chains disagree or still drift, so averages over them may be out of equilibrium. */
  frozen: boolean;
}

/** Per site, with errors from the spread between chains. */
export interface Thermodynamics {
  energy: Estimate;
  specificHeat: Estimate;
  /** ⟨|m|⟩. Triads have none. */
  magnetization?: Estimate;
  /** N (⟨m²⟩ − ⟨|m|⟩²) / T. */
  susceptibility?: Estimate;
  diagnostics: Diagnostics;
}

const FROZEN_ABOVE = 1.2;

interface Conditions {
  /** The point's place in each measurement. */
  place: number;
  temperature: number;
  scale: number;
  sites: number;
  samples: number;
  isMagnet: boolean;
}

export function thermodynamicsOf(
  blocks: Measurement[],
  { place, temperature, scale, sites, samples, isMagnet }: Conditions,
): Thermodynamics {
  const observed = Array.from({ length: OBSERVABLES }, (_, k) =>
    joined(blocks.map(({ moments }) => moments[place][k])),
  );
  const [energy, magnetization] = observed;
  const times = ({ mean, error }: Estimate, factor: number): Estimate => ({
    mean: mean * factor,
    error: error * factor,
  });
  const slowest = Math.max(...observed.map(memory));
  const agreement = 1 / Math.sqrt(Math.max(1e-4, 1 - slowest));
  return {
    energy: times(estimate(energy.means), scale),
    specificHeat: times(fluctuation(energy), sites * (scale / temperature) ** 2),
    ...(isMagnet && {
      magnetization: estimate(magnetization.means),
      susceptibility: times(fluctuation(magnetization), sites / temperature),
    }),
    diagnostics: {
      autocorrelationTime: (slowest * blocks[0].steps * blocks.length) / 2,
      effectiveSamples: Math.round(Math.min(samples, energy.means.length / slowest)),
      agreement,
      frozen: agreement > FROZEN_ABOVE || blocks[0].drifting,
    },
  };
}
