/** Finds the wave vectors at which a family's samples peak. */
import * as m from "../core/numbers.ts";
import type { Torus } from "../lattice/torus.ts";
import type { Element } from "./action.ts";
import { BRAGG, PART } from "./criteria.ts";

/** Wave vectors that the group relates, in units of the primitive reciprocal vectors. */
export interface Wave {
  /** One of each ±q, in a standard order. The first stands for all. */
  star: number[][];
  /** Projects on the directions in which the first can move and keep its symmetry. Zero if symmetry pins it. */
  freedom: m.Matrix;
}

/** |A(q)|², summed over a family, for each sample and for their mean. */
export interface Power {
  samples: Float32Array[];
  mean: Float32Array;
  fields: number;
}

/** A wave, and the grid's wave vectors that count as it. */
export interface Candidate {
  wave: Wave;
  members: number[];
  /** Where each sample is strongest among them. */
  peaks: number[];
}

export const isPinned = ({ freedom }: Pick<Wave, "freedom">): boolean => m.largest(freedom.flat()) < 1e-9;
export const isSame = (q: number[], other: number[]): boolean =>
  q.every((x, k) => Math.abs(m.folded(x - other[k])) < 1e-9);
export const opposite = (q: number[]): number[] => q.map((x) => -x);

export const littleGroup = (elements: Element[], q: number[]): Element[] =>
  elements.filter(({ matrix }) => isSame(m.apply(matrix, q), q));

function freedomOf(elements: Element[], q: number[]): m.Matrix {
  const little = littleGroup(elements, q);
  return m.scaled(little.map(({ matrix }) => matrix).reduce(m.plus), 1 / little.length);
}

export const isPinnedAt = (elements: Element[], q: number[]): boolean =>
  isPinned({ freedom: freedomOf(elements, q) });

export function waveAt(elements: Element[], q: number[]): Wave {
  const images = elements
    .map(({ matrix }) => m.apply(matrix, q).map((x) => (Math.abs(m.folded(x)) < 1e-9 ? 0 : m.modulo(x, 1))))
    .toSorted((a, b) => a.map((x, k) => x - b[k]).find((x) => Math.abs(x) > 1e-9) ?? 0);
  const star: number[][] = [];
  for (const image of images)
    if (!star.some((known) => isSame(known, image) || isSame(known, opposite(image)))) star.push(image);
  return { star, freedom: freedomOf(elements, star[0]) };
}

/** The wave at q or, if the grid misses one that symmetry pins within a step of it, that one. */
function nearestWave(torus: Torus, elements: Element[], q: number[]): Wave {
  // The points that a crystal's operations pin have these periods.
  const pinned = [1, 2, 3, 4, 6]
    .map((period) => q.map((x) => Math.round(period * x) / period))
    .filter((near) => torus.apart(near, q) < 1 - 1e-9 && isPinnedAt(elements, near));
  return waveAt(elements, pinned.length ? m.best(pinned, (near) => -torus.apart(near, q)) : q);
}

/**
 * A pinned wave has its star, or the grid's points around it. Any other is free to slide, and frozen
 * chains choose different ones, so it has all of about its length.
 */
export function membersOf(torus: Torus, elements: Element[], wave: Wave): number[] {
  if (isPinned(wave)) {
    const around = wave.star.flatMap((q) => {
      const nearest = torus.indexOf(q);
      const all = torus.isOnGrid(q) ? [nearest] : [nearest, ...torus.around(nearest).flat()];
      return all.filter((index) => torus.apart(torus.wave(index), q) < 1 - 1e-9);
    });
    return [...new Set(around)];
  }
  const { lengths } = torus;
  const length = lengths[torus.indexOf(wave.star.find((q) => torus.isOnGrid(q))!)];
  const reach = 1.5 * Math.min(...torus.steps.map((step) => torus.length(step)));
  const members: number[] = [];
  for (let index = 1; index < lengths.length; index++)
    if (Math.abs(lengths[index] - length) < reach) members.push(index);
  const isFree = (q: number[]): boolean =>
    q.some((x) => Math.abs(m.folded(12 * x)) > 1e-9) || !isPinnedAt(elements, q);
  return members.filter((index) => isFree(torus.wave(index)));
}

function strongest(power: Float32Array, members: number[]): number {
  let top = members[0];
  for (const index of members) if (power[index] > power[top]) top = index;
  return top;
}

/** The peaks of one sample among the members, the strongest first, one of each ±q. */
export function armsOf(torus: Torus, power: Float32Array, members: number[]): number[] {
  const least = PART.possibly * power[strongest(power, members)];
  const arms: number[] = [];
  for (const index of members.filter((k) => power[k] >= least).toSorted((a, b) => power[b] - power[a])) {
    const q = torus.wave(index);
    const isNew = (arm: number): boolean =>
      [q, opposite(q)].every((near) => torus.apart(torus.wave(arm), near) > 1 + 1e-9);
    if (arms.every(isNew) && arms.push(index) === MOST_ARMS) break;
  }
  return arms;
}

const MOST_ARMS = 8;
/** Only the highest values of the mean power are looked at. */
const HIGHEST = 96;

/**
 * Whether the peaks rise above their neighbours, in every direction, by more than the largest of many
 * fluctuations would. Half of an order's peak does, even if it falls between two of the grid's points.
 */
function standsOut(torus: Torus, { samples, fields }: Power, peaks: number[], available: number): boolean {
  const sides = torus.steps.map(() => 0);
  samples.forEach((power, s) =>
    torus
      .around(peaks[s])
      .forEach((pair, k) => (sides[k] += (power[pair[0]] + power[pair[1]]) / 2 / peaks.length)),
  );
  const excess = m.mean(peaks.map((peak, s) => samples[s][peak])) - Math.max(...sides);
  const luck = luckOf(torus, peaks, available, 2 * fields);
  return excess > BRAGG / 2 + Math.min(...sides) * Math.max(luck, Math.sqrt(2 * luck));
}

/** The selection bias of the largest of n peaks, relative to their mean: 2 ln n / `components`. The samples' agreement gives n. */
export function luckOf(torus: Torus, peaks: number[], available: number, components: number): number {
  const counts = new Map<number, number>();
  let coincidences = 0;
  for (const peak of peaks) {
    const pair = Math.min(peak, torus.opposite(peak));
    const earlier = counts.get(pair) ?? 0;
    coincidences += 2 * earlier;
    counts.set(pair, earlier + 1);
  }
  const rivals = Math.min(available, (peaks.length * (peaks.length - 1)) / coincidences);
  return (2 * Math.log(rivals)) / components;
}

const known = new WeakMap<Element[], Map<number, Omit<Candidate, "peaks">>>();

/** The same for every point that has this group. A large lattice's lists are too long to keep. */
function waveNear(torus: Torus, elements: Element[], index: number): Omit<Candidate, "peaks"> {
  if (!known.has(elements) || torus.cells > 4096) known.set(elements, new Map());
  return known.get(elements)!.getOrInsertComputed(index, () => {
    const wave = nearestWave(torus, elements, torus.wave(index));
    return { wave, members: membersOf(torus, elements, wave) };
  });
}

/** Up to `most` waves that could be Bragg peaks, the sharpest first. With 0, only q = 0 is tried. */
export function candidatesOf(torus: Torus, elements: Element[], power: Power, most: number): Candidate[] {
  const { samples, mean } = power;
  const least = most ? m.quantile(mean, Math.max(0, 1 - HIGHEST / mean.length)) : Infinity;
  const maxima: { index: number; excess: number }[] = [];
  for (let index = 0, left = 2 * HIGHEST; index < mean.length && left > 0; index++) {
    if (index > 0 && (mean[index] < least || mean[index] === 0 || left-- === 0)) continue;
    let [highest, flank] = [0, 0];
    for (const [a, b] of torus.around(index))
      [highest, flank] = [Math.max(highest, mean[a], mean[b]), Math.max(flank, (mean[a] + mean[b]) / 2)];
    if (highest <= 1.001 * mean[index]) maxima.push({ index, excess: mean[index] - flank });
  }

  const [found, taken] = [[] as Candidate[], new Set<number>()];
  for (const { index } of maxima.toSorted((a, b) => b.excess - a.excess)) {
    if (taken.has(index)) continue;
    const { wave, members: all } = waveNear(torus, elements, index);
    const members = all.filter((member) => !taken.has(member));
    if (members.length === 0) continue;
    const peaks = samples.map((own) => strongest(own, members));
    if (!standsOut(torus, power, peaks, members.length)) break;
    for (const member of members) taken.add(member).add(torus.opposite(member));
    if (found.push({ wave, members, peaks }) >= most) break;
  }
  return found;
}
