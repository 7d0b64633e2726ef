/**
 * Ordered layers that are stacked at random give S(q) a rod, and no peak. One layer of each sample is then
 * repeated through the lattice. That has a peak, whose neighbours within the plane give the layer's own ξ/L.
 */
import * as m from "../core/numbers.ts";
import type { Torus } from "../lattice/torus.ts";
import type { Unit } from "../lattice/units.ts";
import { DIRECTIONS } from "./correlation.ts";
import { BRAGG } from "./criteria.ts";
import type { Power } from "./waves.ts";

/** The layer of the cell R is `normal`·R, and `shift` leads from one layer to the next. */
export interface Stacking {
  normal: number[];
  shift: number[];
}

/** The wave vectors of the grid on a line along `normal`. */
interface Rod {
  normal: number[];
  line: number[];
}

const NEAREST = m.combinations(m.range(3).map(() => [0, 1, -1]));

/** Whether two waves are the same within each layer. */
export const isOnRod = (normal: number[], q: number[], other: number[]): boolean =>
  m
    .cross(
      normal,
      q.map((x, k) => x - other[k]),
    )
    .every((x) => Math.abs(m.folded(x)) < 1e-9);

/** The rods of the mean power through a wave vector: lines along which most of it is as high as a Bragg peak. */
function rodsThrough(torus: Torus, { mean }: Power, peak: number): Rod[] {
  return torus.layers
    .map(({ normal, count }) => ({
      normal,
      line: m
        .range(count)
        .map((k) => torus.indexOf(torus.wave(peak).map((x, a) => x + (k * normal[a]) / count))),
    }))
    .filter(({ line }) => m.median(line.map((index) => mean[index])) > BRAGG);
}

/** The wave that equals q within a layer, and repeats from one layer to the next. */
const repeating = ({ normal, shift }: Stacking, q: number[]): number[] =>
  q.map((x, k) => x - m.dot(q, shift) * normal[k]);

/** The shortest shift that fits the lattice. Of equals, that with the shortest wave, so that all domains land on one star. */
function stackingOf(torus: Torus, normal: number[], q: number[]): Stacking {
  const demerits = (shift: number[]): number[] => {
    const wave = repeating({ normal, shift }, q);
    const distance = m.norm(m.apply(m.transpose(torus.primitive.lattice.vectors), shift));
    return [
      Number(!torus.isOnGrid(wave)),
      m.rounded(distance),
      m.rounded(torus.lengths[torus.indexOf(wave)]),
    ];
  };
  const [{ shift }] = NEAREST.filter((each) => m.dot(normal, each) === 1)
    .map((each) => ({ shift: each, order: demerits(each) }))
    .toSorted((a, b) => m.lexically(a.order, b.order));
  return { normal, shift };
}

function highest(power: Float32Array): number {
  let top = 0;
  for (let index = 1; index < power.length; index++) if (power[index] > power[top]) top = index;
  return top;
}

/** Whether all sites of a unit lie in one layer. */
function isFlat(torus: Torus, normal: number[], unit: Unit): boolean {
  const above = torus.layersInCell(normal);
  return new Set(unit.map((site) => m.dot(normal, site) + above[site[3]])).size === 1;
}

/**
 * How to repeat a layer of each sample, if the power has a rod. Symmetry can give each sample other layers.
 * None of the `units` may reach from a layer into its copies.
 */
export function stackingsOf(torus: Torus, power: Power, units: Unit[]): Stacking[] | undefined {
  const rodsAt = (peak: number): Rod[] =>
    rodsThrough(torus, power, peak).filter(({ normal }) =>
      units.every((unit) => isFlat(torus, normal, unit)),
    );
  const usual = highest(power.mean);
  const rods = new Map([[usual, rodsAt(usual)]]);
  if (rods.get(usual)!.length === 0) return undefined;
  const known = new Map<string, Stacking>();
  return power.samples.map((own) => {
    const top = highest(own);
    const peak = rods.getOrInsertComputed(top, rodsAt).length > 0 ? top : usual;
    const { normal } = m.best(rods.get(peak)!, ({ line }) => m.sum(line.map((index) => own[index])));
    return known.getOrInsertComputed(`${normal} ${peak}`, () => stackingOf(torus, normal, torus.wave(peak)));
  });
}

/** Each sample, with its middle layer in the place of all others. */
export function restacked(torus: Torus, spins: Float32Array, stackings: Stacking[]): Float32Array {
  const [result, width] = [new Float32Array(spins.length), spins.length / stackings.length];
  stackings.forEach(({ normal, shift }, s) => {
    const sources = torus.inMiddleLayer(normal, shift);
    for (let site = 0, each = width / sources.length; site < sources.length; site++)
      for (let k = 0; k < each; k++)
        result[s * width + site * each + k] = spins[s * width + sources[site] * each + k];
  });
  return result;
}

/** The shortest steps from a peak within the layers, one for each direction. */
export function stepsWithin(torus: Torus, stacking: Stacking): number[][] {
  const length = (step: number[]): number =>
    m.norm(m.cross(torus.cartesian(stacking.normal), torus.cartesian(step)));
  const steps = torus.steps
    .filter((step) => length(step) > 1e-9)
    .toSorted((a, b) => length(a) - length(b))
    .map((step) => repeating(stacking, step));
  const isNew = (step: number[], k: number): boolean =>
    steps.slice(0, k).every((other) => m.norm(m.cross(step, other)) > 1e-12);
  return steps.filter(isNew).slice(0, DIRECTIONS + 1);
}
