/**
 * Splits the amplitudes at one wave into the group's representations. Every sample's peak is first carried
 * to the same arm. The eigenspaces of ⟨A Aᵀ⟩, averaged over the group, are then the representations.
 */
import type { Native } from "../core/addon.ts";
import { eigenpairs, stack, unstack, vectorsOf } from "../core/algebra.ts";
import type { Context } from "../core/context.ts";
import * as m from "../core/numbers.ts";
import type { Action, Carrier, Element } from "./action.ts";
import { DIRECTIONS, lorentzian, type Profile, type Reach, reachOf } from "./correlation.ts";
import { BRAGG, isSteady, LACKING, PART } from "./criteria.ts";
import { type Stacking, stepsWithin } from "./layers.ts";
import { ownArms, removeShape, summits } from "./shape.ts";
import type { Spectrum } from "./spectrum.ts";
import { armsOf, type Candidate, isPinned, littleGroup, luckOf, opposite } from "./waves.ts";

/** One wave vector of a sample, and its amplitude there. */
export interface Arm {
  q: number[];
  amplitude: Float64Array;
}

export interface Multiplet {
  spectrum: Spectrum;
  candidate: Candidate;
  /** An orthonormal basis of one copy, at the first arm of the star. */
  basis: Float64Array[];
  /** The mean square of one of its components, where random spins give 1. */
  power: number;
  reach: Reach;
  /** Its squared amplitude in each sample. */
  squares: number[];
  /** Whether it has about the same size in all. A soft mode of another order spans the lattice too, but has not. */
  isSteady: boolean;
  /** Of single layers: whether the whole samples peak at this wave too, so that theirs is the favoured stacking. */
  isFavoured?: boolean;
}

/** Whether each sample has the multiplet. */
export function holdersOf({ squares }: Multiplet): boolean[] {
  const least = LACKING * m.mean(squares);
  return squares.map((square) => square > least);
}

const carriers = new WeakMap<Action, Map<string, Carrier>>();

/** Takes the amplitude at a wave vector to the first arm of the star, or as near to it as can be. */
export function carriersOf(
  { action, torus }: Spectrum,
  {
    wave: {
      star: [arm],
    },
  }: Candidate,
): (q: number[]) => Carrier {
  // On an open lattice no two samples peak at quite the same q.
  if (!carriers.has(action) || torus.openSteps.length > 0) carriers.set(action, new Map());
  const [known, target] = [carriers.get(action)!, String(arm)];
  return (q) =>
    known.getOrInsertComputed(`${q} ${target}`, () => {
      const distance = ({ matrix }: Element): number =>
        torus.length(m.apply(matrix, q).map((x, k) => m.folded(x - arm[k])));
      return action.carrier(
        m.best(action.elements, (element) => -Math.round(1e9 * distance(element))),
        q,
      );
    });
}

/** Along an open edge the true peak falls between the grid's points: where symmetry pins it, or else where its shape says. */
function truePeak({ torus, power }: Spectrum, { wave }: Candidate, sample: number, index: number): number[] {
  const q = torus.wave(index);
  if (torus.openSteps.length === 0) return q;
  if (isPinned(wave))
    return torus.towards(
      q,
      m.best([...wave.star, ...wave.star.map(opposite)], (near) => -torus.apart(near, q)),
    );
  const at = (step: number[], sign: number): number =>
    power.samples[sample][torus.indexOf(q.map((x, k) => x + sign * step[k]))];
  const offsets = torus.openSteps.map((step) => lorentzian([at(step, 0), at(step, 1), at(step, -1)]).offset);
  return q.map((x, k) => x + m.dot(offsets, m.transpose(torus.openSteps)[k]));
}

/** The neighbours of a peak along each direction, the stronger first. */
function flanksOf({ torus, power, hasHole }: Spectrum, peak: number, stacking?: Stacking): number[][] {
  const pairs = stacking
    ? stepsWithin(torus, stacking).map((step) =>
        [1, -1]
          .map((sign) => torus.wave(peak).map((x, k) => x + sign * step[k]))
          .map((q) => ({ q, index: torus.indexOf(q) })),
      )
    : torus.around(peak).map((pair) => pair.map((index) => ({ q: torus.wave(index), index })));
  const height = (...flanks: { index: number }[]): number =>
    m.sum(flanks.map(({ index }) => power.mean[index]));
  return pairs
    .map((pair) => pair.map((flank, k) => (hasHole && flank.index === 0 ? pair[1 - k] : flank)))
    .map((pair) => pair.toSorted((a, b) => height(b) - height(a)))
    .toSorted((a, b) => height(...b) - height(...a))
    .filter((_, k, { length }) => k < DIRECTIONS || k === length - 1)
    .flatMap((pair) => pair.map(({ q }) => q));
}

/** Each sample's amplitudes at its list of wave vectors, carried as the first of them is to the first arm. A row is one copy. */
export async function carriedOf(
  context: Context,
  spectrum: Spectrum,
  candidate: Candidate,
  lists: number[][][],
): Promise<Native.FeatureMatrix> {
  const [{ copies }, places] = [spectrum.action, lists[0].length];
  const [carrierAt, raw] = [carriersOf(spectrum, candidate), await spectrum.table(context, lists)];
  const [values, known] = [new Float32Array(raw.length), new Map<number[], Carrier>()];
  lists.forEach(([peak], s) =>
    known
      .getOrInsertComputed(peak, () => carrierAt(peak))
      .forthAll(raw, values, s * places, (s + 1) * places, copies),
  );
  return { values, dimension: (2 * spectrum.power.fields) / copies };
}

interface Eigenspace {
  power: number;
  basis: Float64Array[];
}

/** The eigenspaces of the symmetrised second moment of some `samples`' amplitudes at their peaks, the strongest first. */
export async function eigenspaces(
  context: Context,
  { action, power }: Spectrum,
  { wave }: Candidate,
  carried: Native.FeatureMatrix,
  samples: number[],
): Promise<Eigenspace[]> {
  const [q] = wave.star;
  const [{ copies }, { values, dimension }] = [action, carried];
  const perSample = values.length / dimension / power.samples.length;
  const rows = new Uint32Array(samples.length * copies).map(
    (_, k) => samples[Math.floor(k / copies)] * perSample + (k % copies),
  );
  const moment = action.symmetrised(
    unstack(await context.workers.moment(carried, rows, new Float64Array(rows.length).fill(1)), dimension),
    q,
    littleGroup(action.elements, q),
  );
  const pairs = await eigenpairs(context, moment);
  let level = Infinity;
  return m
    .groupBy(pairs, ({ value }) => (level - value > 1e-9 * pairs[0].value ? (level = value) : level))
    .map((same) => ({ power: (2 * same[0].value) / rows.length, basis: vectorsOf(same) }));
}

/** Two layers within one cell are as free as any. Their sum and their difference are then one order. */
function withStrongestJoined(spaces: Eigenspace[]): Eigenspace[] {
  const strong = spaces.filter(({ power }) => power >= PART.surely * spaces[0].power);
  return [{ ...spaces[0], basis: strong.flatMap(({ basis }) => basis) }, ...spaces.slice(strong.length)];
}

/** The representations at a wave whose peak is higher than random spins'. */
export async function multipletsOf(
  context: Context,
  spectrum: Spectrum,
  candidate: Candidate,
): Promise<Multiplet[]> {
  const { action, torus, folds, stackings } = spectrum;
  const { peaks, members } = candidate;
  const profiles = new Map<number | string, number[][]>();
  let lists = peaks.map((peak, s) =>
    profiles.getOrInsertComputed(stackings ? JSON.stringify([peak, stackings[s]]) : peak, () => [
      torus.wave(peak),
      ...flanksOf(spectrum, peak, stackings?.[s]),
    ]),
  );
  if (torus.filling < 1) {
    const tops = await summits(
      context,
      spectrum,
      lists.map(([peak]) => [peak]),
    );
    lists = lists.map((list, s) => list.map((q) => q.map((x, k) => x + tops[s][0][k] - list[0][k])));
  }
  const carried = await carriedOf(context, spectrum, candidate, lists);
  const all = await eigenspaces(context, spectrum, candidate, carried, m.range(peaks.length));
  const spaces = (stackings ? withStrongestJoined(all) : all).filter(({ power }) => power > BRAGG);
  if (spaces.length === 0) return [];
  const [places, vectors] = [lists[0].length, spaces.flatMap(({ basis }) => basis)];
  const rows = new Uint32Array(peaks.length * places * action.copies);
  for (let row = 0; row < rows.length; row++) rows[row] = row;
  const along = await context.workers.project(carried, rows, stack(vectors));

  return spaces.map((space) => {
    const { basis } = space;
    const [first, power] = [vectors.indexOf(basis[0]), new Float64Array(peaks.length * places)];
    for (let row = 0; row < rows.length; row++)
      for (let k = first; k < first + basis.length; k++)
        power[Math.floor(row / action.copies)] += along[row * vectors.length + k] ** 2;
    if (torus.filling < 1) removeShape(torus, lists, power);
    const summed = folds.map((samples) => {
      const total = (place: number): number => samples.reduce((sum, s) => sum + power[s * places + place], 0);
      return m.range((places - 1) / 2).map((k): Profile => [total(0), total(2 * k + 1), total(2 * k + 2)]);
    });
    const centres = peaks.map((_, s) => power[s * places]);

    const luck = luckOf(torus, peaks, members.length, basis.length * action.copies);
    const reach = reachOf(summed, luck, !isPinned(candidate.wave));
    return {
      spectrum,
      candidate,
      ...space,
      reach,
      squares: centres,

      isSteady: isSteady(centres, reach.value),
    };
  });
}

/** For each of the `samples`, its arms with their part in the multiplet, the strongest first. */
export async function statesOf(
  context: Context,
  multiplet: Pick<Multiplet, "spectrum" | "candidate" | "basis">,
  samples: number[],
): Promise<Arm[][]> {
  const { spectrum, candidate, basis } = multiplet;
  const { action, torus, power } = spectrum;
  let arms = samples.map((s) =>
    armsOf(torus, power.samples[s], candidate.members).map((index) =>
      truePeak(spectrum, candidate, s, index),
    ),
  );
  if (torus.filling < 1 && !isPinned(candidate.wave)) arms = await summits(context, spectrum, arms, samples);
  const carrierAt = carriersOf(spectrum, candidate);
  const projected = (vector: Float64Array): Float64Array => {
    const part = new Float64Array(vector.length);
    for (const pattern of basis)
      for (let k = 0, overlap = m.dot(pattern, vector); k < part.length; k++) part[k] += overlap * pattern[k];
    return part;
  };
  const states = (await spectrum.amplitudes(context, arms, samples)).map((amplitudes, s) =>
    amplitudes
      .map((amplitude, k) => {
        const { forth, back } = carrierAt(arms[s][k]);
        const copies = action.split(amplitude).map((copy) => back(projected(forth(copy))));
        return { q: arms[s][k], amplitude: action.joined(copies) };
      })
      .toSorted((a, b) => m.norm(b.amplitude) - m.norm(a.amplitude)),
  );
  return torus.filling < 1 ? states.map((own) => ownArms(torus, own)) : states;
}
