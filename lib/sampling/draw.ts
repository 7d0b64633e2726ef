/** Takes samples from chains in equilibrium, and measures on the way. */
import { seedOf } from "../core/keys.ts";
import { range, sum } from "../core/numbers.ts";
import type { Move } from "../model/hamiltonian.ts";
import { type Branch, SOLID, type Stretch } from "./chains.ts";
import type { Ready } from "./line.ts";
import { CLOSEST } from "./moves.ts";
import { joined, type Moments, OBSERVABLES } from "./series.ts";
import { type Batch, BATCH_NUMBERS } from "./source.ts";

/** A block runs every chain for this many strides, however many samples are kept. */
export const ROUNDS = 32;
/** Where excitations are rare, a block runs until it can expect this many, if that takes no more than so many spin steps. */
const [EVENTS, AFFORDABLE] = [100, 2 ** 17];

export interface Block extends Ready {
  name: string;
  /** The points to sample, and their temperatures, from hot to cold. */
  points: number[];
  temperatures: number[];
  samples: number;
  /** The numbers in a sample. */
  width: number;
  longestStride: number;
}

/** What the chains did during a block. */
export interface Measurement {
  /** By point and observable. */
  moments: Moments[][];
  steps: number;
  drifting: boolean;
  gap: Stretch["gap"];
  moves: Move["kind"][];
  branches?: Branch[];
  ladder?: { temperatures: number[]; acceptance: number[]; roundTrips: number };
}

/** An excitation of the gap Δ is in one of e^(Δ/T) measured spins. A run that could not see one is not lengthened. */
function strideForEvents({ chains, ensemble, width, longestStride }: Block, interval: number): number {
  const perEvent =
    (interval * Math.exp(ensemble.gap / ensemble.temperatures.at(-1)!)) / (ROUNDS * chains.count * width);
  const longest = Math.min(4 * longestStride, AFFORDABLE / (ROUNDS * width));
  return perEvent < 10 * longest ? Math.min(EVENTS * perEvent, longest) : 0;
}

export async function* draw(block: Block): AsyncGenerator<Batch, Measurement> {
  const { chains, ensemble, name, points, width } = block;
  const { temperatures, memory } = ensemble;
  let last = -1;
  const places = block.temperatures.map((T) => (last = temperatures.indexOf(T, last + 1)));
  // Samples lie 1.5 × 2τ apart.
  const apart = Math.min(1.5 * memory * ensemble.steps, block.longestStride / (memory > SOLID ? 8 : 1));
  // Measuring costs little beside a step with moves, and much beside one without.
  const interval =
    ensemble.moves.length > 0 && apart <= 8 ? 1 : apart > 8 && temperatures.length === 1 ? 4 : 2;
  const stride = Math.round(Math.max(CLOSEST, apart, strideForEvents(block, interval)) / interval);
  const fitting = BATCH_NUMBERS / (points.length * chains.count * width);
  const rounds = Math.min(ROUNDS, 2 ** Math.max(0, Math.floor(Math.log2(fitting))));
  const perCall = rounds * chains.count;

  const state = ensemble.state.slice();
  const buffer = new Float32Array(points.length * perCall * width);
  const stretches: Stretch[] = [];
  for (const call of range(ROUNDS / rounds)) {
    const wanted = Math.min(perCall, block.samples - call * perCall);
    const schedule = {
      temperatures,
      interval,
      measurements: rounds * stride,
      stride,
      sampled: wanted > 0 ? places : [],
    };
    stretches.push(await chains.advance([name, call], state, schedule, buffer));
    for (const [k, point] of wanted > 0 ? points.entries() : []) {
      const spins = buffer.subarray(k * perCall * width, (k * perCall + wanted) * width);
      await chains.context.workers.symmetrize(chains.symmetry, seedOf(name, call, k), spins);
      yield { point, spins };
    }
  }

  const offers = ROUNDS * stride * chains.count;
  const ladder = {
    temperatures,
    acceptance: temperatures.slice(1).map((_, k) => sum(stretches.map(({ swaps }) => swaps[k])) / offers),
    roundTrips: sum(stretches.map(({ roundTrips }) => roundTrips)),
  };
  return {
    moments: places.map((place) =>
      range(OBSERVABLES).map((k) => joined(stretches.map(({ moments }) => moments[place][k]))),
    ),
    steps: ROUNDS * stride * interval,
    drifting: ensemble.drifting,
    gap: Math.min(ensemble.gap, ...stretches.map(({ gap }) => gap)),
    moves: [...new Set(ensemble.moves.map((move) => chains.offered()[move].kind))],
    branches: ensemble.branches,
    ladder: temperatures.length > 1 ? ladder : undefined,
  };
}
