/**
 * How the model's group acts on the amplitudes of a family. An amplitude holds the real parts of the
 * fields and then the imaginary ones. An operation that takes unit u of cell R to unit u′ of cell MR + s,
 * and turns the tensors by T, gives A′(q′, u′) = e^(−2πi q′·s) T A(q, u), where q′ = M⁻ᵀ q.
 */
import { unstack } from "../core/algebra.ts";
import * as m from "../core/numbers.ts";
import { movedSite } from "../lattice/operations.ts";
import { standard, unitName } from "../lattice/units.ts";
import { rotation } from "../model/point-groups.ts";
import type { Symmetries } from "../model/symmetry.ts";
import { type Family, representation } from "./families.ts";

/** An orthogonal map of amplitudes. */
export interface Carrier {
  /** The rows, columns and values of its matrix, where it is not zero. */
  entries: number[][];
  forth(amplitude: m.Vector): Float64Array;
  back(amplitude: m.Vector): Float64Array;
  /** `forth`, on the amplitudes from `start` to `end` of a list. Each has interleaved `copies`, which come out one after another. */
  forthAll(from: Float32Array, to: Float32Array, start: number, end: number, copies: number): void;
}

/** An operation of the group, followed by q → −q if `sign` is −1. */
export interface Element {
  operation: number;
  sign: number;
  /** q′ = `matrix` q. */
  matrix: m.Matrix;
}

const byGroup = new WeakMap<Symmetries, Element[]>();

/** The same list for the same group, so that what is known of its waves is shared. */
export function elementsOf(group: Symmetries): Element[] {
  return byGroup.getOrInsertComputed(group, () =>
    [1, -1].flatMap((sign) =>
      group.combined.map(({ operation: { matrix } }, operation) => ({
        operation,
        sign,
        matrix: m.transpose(m.inverse(matrix)).map((row) => row.map((x) => sign * Math.round(x) + 0)),
      })),
    ),
  );
}

interface Target {
  unit: number;
  cos: number;
  sin: number;
}

function carrier(targets: Target[], T: m.Matrix, sign: number): Carrier {
  const [count, half] = [T.length, T.length * targets.length];
  const [images, sources, factors]: number[][] = [[], [], []];
  const add = (image: number, source: number, factor: number): unknown =>
    Math.abs(factor) > 1e-15 && images.push(image) + sources.push(source) + factors.push(factor);
  for (const [u, { unit, cos, sin }] of targets.entries())
    for (let a = 0; a < count; a++)
      for (let b = 0; b < count; b++) {
        const [image, source, c, s] = [unit * count + a, u * count + b, T[a][b] * cos, T[a][b] * sin];
        add(image, source, c);
        add(image, half + source, -s);
        add(half + image, source, sign * s);
        add(half + image, half + source, sign * c);
      }
  const apply = (from: m.Vector, ends: number[], starts: number[]): Float64Array => {
    const to = new Float64Array(2 * half);
    for (let k = 0; k < factors.length; k++) to[ends[k]] += factors[k] * from[starts[k]];
    return to;
  };
  return {
    entries: [images, sources, factors],
    forth: (amplitude) => apply(amplitude, images, sources),
    back: (amplitude) => apply(amplitude, sources, images),
    forthAll(from, to, start, end, copies) {
      for (let first = 2 * half * copies * start; first < 2 * half * copies * end; first += 2 * half * copies)
        for (let c = 0; c < copies; c++)
          for (let k = 0; k < factors.length; k++)
            to[first + 2 * half * c + images[k]] += factors[k] * from[first + sources[k] * copies + c];
    },
  };
}

/** The mean of D S Dᵀ over a group of maps D, for a symmetric S. */
function averaged(S: Float64Array[], carriers: Carrier[]): Float64Array[] {
  if (carriers.length === 1) return S;
  const [size, total] = [S.length, new Float64Array(S.length ** 2)];
  for (const {
    entries: [images, sources, factors],
  } of carriers) {
    const half = new Float64Array(size * size);
    for (let k = 0; k < factors.length; k++)
      for (let b = 0, row = S[sources[k]]; b < size; b++) half[b * size + images[k]] += factors[k] * row[b];
    for (let k = 0; k < factors.length; k++)
      for (let b = 0, factor = factors[k] / carriers.length; b < size; b++)
        total[images[k] * size + b] += factor * half[sources[k] * size + b];
  }
  return unstack(total, size);
}

export class Action {
  readonly family: Family;
  readonly elements: Element[];
  /**
   * Where all rotations are symmetries, each tensor behaves like every other. They then count as that
   * many copies of an amplitude with one entry for each unit, and the maps here act on one copy.
   */
  readonly copies: number;
  /** The rate at which the tensors change as the spins turn about each axis of the group. */
  readonly generators: m.Matrix[];
  /** Projects uniform fields on what the group leaves as it is. Absent if that is nothing. */
  readonly invariants?: Float64Array[];
  readonly #operations: { images: { unit: number; cell: number[]; sign: number }[]; T: m.Matrix }[];
  readonly #carriers = new WeakMap<number[], Map<number, Carrier>>();
  /** Subgroups of the operations on the spins alone. */
  readonly #internal: Carrier[][];

  constructor(family: Family, group: Symmetries) {
    const { units, vectors, tensors, form, charge } = family;
    this.family = family;
    this.elements = elementsOf(group);
    this.copies = group.axes.length === 3 ? tensors.length : 1;
    const T = (R: m.Matrix): m.Matrix => (this.copies > 1 ? [[1]] : representation(family, R));
    const numbers = new Map(units.map((unit, u) => [`${unitName(unit)} ${vectors[u]}`, u]));
    this.#operations = group.combined.map(({ operation, spin }) => ({
      T: T(spin),
      images: units.map((sites, u) => {
        const { unit, cell, sign } = standard(sites.map((site) => movedSite(operation, site)));
        const isOdd = form === "cross" || form === "triple";
        return { unit: numbers.get(`${unitName(unit)} ${vectors[u]}`)!, cell, sign: isOdd ? sign : 1 };
      }),
    }));
    // For first and second moments of tensors of one charge, the mean over four quarter turns of their phase is that over U(1).
    const turns = charge
      ? [1, 2, 3, 4].map((k) => rotation(group.axes[0], (4 * charge) / k))
      : [m.identity(3)];
    this.#internal = [group.internal, turns].map((matrices) =>
      matrices.map((R) => this.#inPlace(T(R), 1, 0)),
    );
    this.generators = group.axes.map((axis) => {
      const small = representation(family, rotation(axis, 1e4));
      return m.plus(small, m.scaled(m.transpose(small), -1));
    });

    const origin = units[0][0].slice(0, -1).map(() => 0);
    const uniform = this.elements
      .filter(({ sign }) => sign > 0)
      .map((element) => this.carrier(element, origin));
    const count = this.copies > 1 ? 0 : units.length * tensors.length;
    const projector = m.range(count).map((field) =>
      [...this.#internal, uniform]
        .reduce(
          (vector, carriers) => {
            const images = carriers.map(({ forth }) => forth(vector));
            return vector.map((_, k) => m.sum(images.map((image) => image[k])) / images.length);
          },
          new Float64Array(2 * count).map((_, k) => Number(k === field)),
        )
        .subarray(0, count),
    );
    if (m.sum(projector.map((row, k) => row[k])) > 0.5) this.invariants = projector;
  }

  #inPlace(T: m.Matrix, cos: number, sin: number): Carrier {
    return carrier(
      this.family.units.map((_, unit) => ({ unit, cos, sin })),
      T,
      1,
    );
  }

  /** Takes the amplitude at q to that of the moved sample at the image of q. */
  carrier(element: Element, q: number[]): Carrier {
    // The grid's wave vectors come again and again, as the same arrays.
    const known = this.#carriers.getOrInsertComputed(q, () => new Map());
    return known.getOrInsertComputed(element.sign * (element.operation + 1), () => this.#carrier(element, q));
  }

  #carrier({ operation, sign, matrix }: Element, q: number[]): Carrier {
    const { images, T } = this.#operations[operation];
    const image = m.apply(matrix, q);
    const targets = images.map(({ unit, cell, sign: parity }) => {
      const angle = -2 * Math.PI * sign * m.dot(image, cell);
      return { unit, cos: parity * Math.cos(angle), sin: parity * Math.sin(angle) };
    });
    return carrier(targets, T, sign);
  }

  /** Averages a second moment of amplitudes at q over the `little` group of q, the spins' operations and translations. */
  symmetrised(S: Float64Array[], q: number[], little: Element[]): Float64Array[] {
    const one = m.identity(this.family.tensors.length / this.copies);
    const phases = [this.#inPlace(one, 1, 0), this.#inPlace(one, 0, 1)];
    return [phases, ...this.#internal, little.map((element) => this.carrier(element, q))].reduce(averaged, S);
  }

  split(amplitude: m.Vector): m.Vector[] {
    const { copies } = this;
    if (copies === 1) return [amplitude];
    return m.range(copies).map((c) => {
      const copy = new Float64Array(amplitude.length / copies);
      for (let k = 0; k < copy.length; k++) copy[k] = amplitude[k * copies + c];
      return copy;
    });
  }

  /** The operations on the spins alone that are not rotations about the group's axes. */
  get spinOperations(): Carrier[] {
    return this.#internal[0];
  }

  /** A basis of one copy, as a basis of all. */
  expanded(basis: Float64Array[]): Float64Array[] {
    const [copies, empty] = [m.range(this.copies), new Float64Array(basis[0].length)];
    return copies.flatMap((c) => basis.map((one) => this.joined(copies.map((k) => (k === c ? one : empty)))));
  }

  joined(copies: Float64Array[]): Float64Array {
    const count = copies.length;
    if (count === 1) return copies[0];
    const whole = new Float64Array(count * copies[0].length);
    for (let k = 0; k < whole.length; k++) whole[k] = copies[k % count][Math.floor(k / count)];
    return whole;
  }
}
