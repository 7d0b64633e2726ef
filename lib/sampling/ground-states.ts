/** Ordered states to start from, found by cooling small periodic cells, where nothing has to nucleate. */
import { groupBy, product, range } from "../core/numbers.ts";
import { fitsAxis, type Lattice, sitesWithin } from "../lattice/lattice.ts";
import { sampleWidth, type Space } from "../study/space.ts";
import type { Chains } from "./chains.ts";
import { LANES } from "./lanes.ts";

const LARGEST_CELL = 256;
/** The temperatures that the cells pass, and the steps from each to the next. */
const [COOLING, STEPS] = [[0.5, 0.01, 1e-5], 64];
/** After that cooling, equal states agree this well in the energy, and in the moments. */
const [SAME_ENERGY, SAME_MOMENT] = [1e-4, 0.03];

export interface CellState {
  cell: number[];
  spins: Float32Array;
  energy: number;
  /** |m|, and the squared moments of short periods. */
  moments: number[];
}

/** Cubes, and rows along each axis for long spirals. */
function trialCells(lattice: Lattice): number[][] {
  const { size, basis } = lattice;
  const widest = (axis: number, period: number): number =>
    range(period + 1).findLast((p) => period % p === 0 && fitsAxis(lattice, axis, p))!;
  const cells = [
    ...range(16).map((k) => size.map((_, axis) => widest(axis, k + 1))),
    ...size.map((length, axis) => size.map((_, other) => (other === axis ? length : 1))),
  ];
  const most = Math.max(1, Math.min(LARGEST_CELL / basis.length, product(size) / 4));
  return groupBy(cells, String)
    .map(([cell]) => cell)
    .filter((cell) => product(cell) <= most)
    .toSorted((a, b) => product(a) - product(b));
}

/** The distinct states that the cells end in, the lowest first. */
export async function groundStatesOf(chains: Chains, space: Space, key: string): Promise<CellState[]> {
  const { lattice } = space;
  const found: CellState[] = [];
  for (const cell of trialCells(lattice)) {
    const small = chains.onCell(cell);
    if (!small) continue;
    const width = (sampleWidth(space) / product(lattice.size)) * product(cell);
    const [state, samples] = [await small.hotStart(key, LANES), new Float32Array(LANES * width)];
    for (const k of [1, 2])
      await small.cool([key, cell, k], state, COOLING[k], STEPS, COOLING[k - 1] / COOLING[k]);
    const last = { temperatures: COOLING.slice(-1), interval: 4, measurements: 1, sampled: [0] };
    const [energy, ...moments] = (await small.advance([key, cell], state, last, samples)).moments[0];
    for (const k of range(LANES))
      found.push({
        cell,
        spins: samples.subarray(k * width, (k + 1) * width),
        energy: energy.means[k],
        moments: moments.slice(0, 2).map(({ means }) => means[k]),
      });
  }
  return distinctStates(found);
}

/** By energy. Of those that are alike or tie, the one in the smallest cell comes first. */
function distinctStates(states: CellState[]): CellState[] {
  const isSame = (a: CellState, b: CellState): boolean =>
    Math.abs(a.energy - b.energy) < SAME_ENERGY &&
    a.moments.every((x, k) => Math.abs(x - b.moments[k]) < SAME_MOMENT);
  const lowest = Math.min(...states.map(({ energy }) => energy));
  const level = ({ energy }: CellState): number => Math.max(energy, lowest + SAME_ENERGY);
  const kept: CellState[] = [];
  for (const state of states.toSorted((a, b) => level(a) - level(b)))
    if (!kept.some((other) => isSame(state, other))) kept.push(state);
  return kept;
}

/** A state whose whole energy is this many T above the lowest has no weight, unless by its entropy. */
const FAR_ABOVE = 20;
const MOST_STARTS = 4;

/** A pack of samples of the whole lattice: in turn, the lowest states that could have weight at this temperature. */
export function orderedStarts(
  space: Space,
  states: CellState[],
  temperature: number,
): Float32Array | undefined {
  const [width, cells] = [sampleWidth(space), product(space.lattice.size)];
  const sites = cells * space.lattice.basis.length;
  const starts = states
    .filter(({ energy }) => energy < states[0].energy + SAME_ENERGY + (FAR_ABOVE * temperature) / sites)
    .slice(0, MOST_STARTS);
  if (starts.length === 0) return undefined;
  const [samples, perSite] = [new Float32Array(LANES * width), width / sites];
  for (const [k, { cell, spins }] of starts.entries()) {
    const sources = sitesWithin(space.lattice, cell);
    for (let place = 0; place < width; place++)
      samples[k * width + place] = spins[sources[Math.floor(place / perSite)] * perSite + (place % perSite)];
  }
  for (let k = starts.length; k < LANES; k++)
    samples.copyWithin(k * width, (k - starts.length) * width, (k - starts.length + 1) * width);
  return samples;
}
