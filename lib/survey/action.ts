/**
 * How the model's group acts on the amplitudes of a family. An amplitude holds the real parts of the
 * fields and then the imaginary ones. An operation that takes unit u of cell R to unit u′ of cell MR + s,
 * and turns the tensors by T, gives A′(q′, u′) = e^(−2πi q′·s) T A(q, u), where q′ = M⁻ᵀ q.
 */
import * as m from "../core/numbers.ts";
import { movedSite } from "../lattice/operations.ts";
import { standard, unitName } from "../lattice/units.ts";
import { rotation } from "../model/point-groups.ts";
import type { Symmetries } from "../model/symmetry.ts";
import { type Family, representation } from "./families.ts";

/** An orthogonal map of amplitudes. */
export interface Carrier {
  forth(amplitude: m.Vector): Float64Array;
  back(amplitude: m.Vector): Float64Array;
}

/** An operation of the group, followed by q → −q if `sign` is −1. */
export interface Element {
  operation: number;
  sign: number;
  /** q′ = `matrix` q. */
  matrix: m.Matrix;
}

export function elementsOf({ combined }: Symmetries): Element[] {
  return [1, -1].flatMap((sign) =>
    combined.map(({ operation: { matrix } }, operation) => ({
      operation,
      sign,
      matrix: m.transpose(m.inverse(matrix)).map((row) => row.map((x) => sign * Math.round(x) + 0)),
    })),
  );
}

interface Target {
  unit: number;
  cos: number;
  sin: number;
}

function carrier(targets: Target[], T: m.Matrix, sign: number): Carrier {
  const [count, half] = [T.length, T.length * targets.length];
  const apply = (from: m.Vector, isBack: boolean): Float64Array => {
    const to = new Float64Array(2 * half);
    for (let u = 0; u < targets.length; u++) {
      const { unit, cos, sin } = targets[u];
      for (let a = 0; a < count; a++)
        for (let b = 0; b < count; b++) {
          const [image, source, c, s] = [unit * count + a, u * count + b, T[a][b] * cos, T[a][b] * sin];
          if (isBack) {
            to[source] += c * from[image] + sign * s * from[half + image];
            to[half + source] += sign * c * from[half + image] - s * from[image];
          } else {
            to[image] += c * from[source] - s * from[half + source];
            to[half + image] += sign * (s * from[source] + c * from[half + source]);
          }
        }
    }
    return to;
  };
  return { forth: (amplitude) => apply(amplitude, false), back: (amplitude) => apply(amplitude, true) };
}

/** The mean of D S Dᵀ over some maps D. */
function averaged(S: Float64Array[], carriers: Carrier[]): Float64Array[] {
  const total = S.map((row) => new Float64Array(row.length));
  for (const { forth } of carriers) {
    const half = S.map(forth);
    for (const [a, row] of total.entries()) {
      const image = forth(half.map((column) => column[a]));
      for (let b = 0; b < row.length; b++) row[b] += image[b] / carriers.length;
    }
  }
  return total;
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
    // Four turns stand for all, as far as first and second moments can tell.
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
  carrier({ operation, sign, matrix }: Element, q: number[]): Carrier {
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
    return new Float64Array(count * copies[0].length).map((_, k) => copies[k % count][Math.floor(k / count)]);
  }
}
