/** The symmetries that an ordered state keeps. */
import * as m from "../core/numbers.ts";
import type { Symmetries } from "../model/symmetry.ts";
import type { Action } from "./action.ts";
import type { Arm } from "./multiplets.ts";
import { isSame, opposite } from "./waves.ts";

/** What one sample has of one order. The orders of a state count equally, however weak. */
export interface Part {
  action: Action;
  arms: Arm[];
  /** Of its layers, if only they are ordered. */
  normal?: number[];
}

/** An amplitude at q stands for that at −q too. */
export const weightOf = ({ q, amplitude }: Arm): number =>
  (isSame(q, opposite(q)) ? 1 : 2) * m.norm(amplitude) ** 2;

/** How much the state changes under turns about each principal axis of the group's rotations: 0 if not at all, and about 1 for each part that does. */
export function stiffnesses(parts: Part[]): number[] {
  const axes = parts[0].action.generators.length;
  const grams = parts.map(({ action: { generators }, arms }) => {
    const changes = generators.map((generator) =>
      arms.flatMap(({ amplitude }) =>
        m.range(amplitude.length).map((k) => {
          const start = k - (k % generator.length);
          return m.dot(generator[k - start], amplitude.subarray(start));
        }),
      ),
    );
    const gram = changes.map((left) => changes.map((right) => m.dot(left, right)));
    const [trace, size] = [m.sum(gram.map((row, a) => row[a])), m.sum(arms.map(weightOf))];
    return m.padded(m.scaled(gram, trace > 1e-12 * size ? 1 / trace : 0));
  });
  return m.eigenvalues(grams.reduce(m.plus)).slice(0, axes);
}

const zeros = (): number[] => [0, 0, 0, 0, 0, 0, 0, 0, 0];

/** Σ_u Re(e^(−iφ) conj(left_u) ⊗ right_u) in Cartesian components, as its parts with cos φ and sin φ. */
function correlation({ family: { tensors } }: Action, left: Float64Array, right: Float64Array): number[][] {
  const [count, half] = [tensors.length, left.length / 2];
  const parts = [zeros(), zeros()];
  for (let i = 0; i < count; i++)
    for (let j = 0; j < count; j++) {
      let [real, imaginary] = [0, 0];
      for (let u = 0; u < half; u += count) {
        real += left[u + i] * right[u + j] + left[half + u + i] * right[half + u + j];
        imaginary += left[u + i] * right[half + u + j] - left[half + u + i] * right[u + j];
      }
      const [first, second] = [tensors[i], tensors[j]];
      for (let a = 0; a < first.length; a++)
        for (let b = 0; b < second.length; b++) {
          parts[0][3 * a + b] += real * first[a] * second[b];
          parts[1][3 * a + b] += imaginary * first[a] * second[b];
        }
    }
  return parts;
}

const asMatrix = (entries: number[]): m.Matrix => [0, 3, 6].map((start) => entries.slice(start, start + 3));

/** The principal values of Σ m ⊗ m over a dipolar part, relative to the largest: 1, 0, 0 if it is collinear. */
export function spread({ action, arms }: Part): number[] {
  const moments = arms.map(({ amplitude }) => asMatrix(correlation(action, amplitude, amplitude)[0]));
  return m.eigenvalues(moments.reduce(m.plus)).map((value, _, [top]) => value / top);
}

const forms = new WeakMap<Symmetries, number[][][]>();

/** With a turn by θ about the group's one axis, Σ R_ab N_ab is u·N + v·N cos θ + w·N sin θ. These are u, v and w for each discrete R. */
function formsOf({ axes: [n], internal }: Symmetries): number[][][] {
  if (!n) return internal.map((R) => [R.flat(), zeros(), zeros()]);
  const along = n.map((x) => n.map((y) => x * y));
  const turns = [
    along,
    m.plus(m.identity(3), m.scaled(along, -1)),
    m.identity(3).map((axis) => m.cross(n, axis)),
  ];
  return internal.map((R) => turns.map((turn) => m.times(turn, R).flat()));
}

/** Of a 3 × 3 matrix, the last with the sign of its determinant. Written out, since it runs for every operation on every sample. */
function singularValues([a, b, c, d, e, f, g, h, i]: number[]): number[] {
  const [xy, xz, yz] = [a * d + b * e + c * f, a * g + b * h + c * i, d * g + e * h + f * i];
  const squares = m.eigenvalues([
    [a * a + b * b + c * c, xy, xz],
    [xy, d * d + e * e + f * f, yz],
    [xz, yz, g * g + h * h + i * i],
  ]);
  const sign = Math.sign(a * (e * i - f * h) + b * (f * g - d * i) + c * (d * h - e * g));
  return squares.map((square, k) => Math.sqrt(Math.max(0, square)) * (k === 2 ? sign : 1));
}

const handsOf = new WeakMap<Symmetries, number[]>();

/** For each discrete operation on the spins, the largest Σ R_ab N_ab that the group's rotations can add to it. */
function bestOverlaps(group: Symmetries, entries: number[]): number[] {
  if (group.axes.length === 3) {
    const [large, middle, small] = singularValues(entries);
    const hands = handsOf.getOrInsertComputed(group, ({ internal }) =>
      internal.map((R) => Math.sign(m.determinant(R))),
    );
    return hands.map((hand) => large + middle + hand * small);
  }
  return forms.getOrInsertComputed(group, formsOf).map((own) => {
    let [fixed, cos, sin] = [0, 0, 0];
    for (let k = 0; k < 9; k++) {
      fixed += own[0][k] * entries[k];
      cos += own[1][k] * entries[k];
      sin += own[2][k] * entries[k];
    }
    return fixed + Math.sqrt(cos * cos + sin * sin);
  });
}

/** An operation of the lattice with a translation, and how well the state keeps it. */
export interface Overlap {
  operation: number;
  translation: number[];
  /** With each of the group's discrete operations on the spins, and its best rotation. */
  turned: number[];
  /** With no turn of the spins beyond the operation's own. */
  plain: number;
}

/** The overlap of a dipolar state with its images. Without `translations`, only the spins are turned. */
export function overlapsOf(group: Symmetries, parts: Part[], translations?: number[][]): Overlap[] {
  const { elements } = parts[0].action;
  const still = translations ?? [parts[0].arms[0].q.map(() => 0)];
  const weights = parts.map(({ arms }) => {
    const total = parts.length * m.sum(arms.map(weightOf));
    return arms.map((arm) => weightOf(arm) / m.norm(arm.amplitude) ** 2 / total || 0);
  });
  return m.range(translations ? group.combined.length : 1).flatMap((operation) => {
    const terms: { q: number[]; weight: number; N: number[][] }[] = [];
    parts.forEach(({ action, arms }, part) =>
      arms.forEach((arm, k) => {
        const add = (q: number[], target: Arm, image: Float64Array): unknown =>
          terms.push({ q, weight: weights[part][k], N: correlation(action, target.amplitude, image) });
        if (!translations) return add(arm.q, arm, arm.amplitude);
        for (const element of [elements[operation], elements[operation + elements.length / 2]]) {
          const q = m.apply(element.matrix, arm.q);
          const target = arms.find((other) => isSame(other.q, q));
          if (target)
            return add(
              q,
              target,
              action.joined(action.split(arm.amplitude).map(action.carrier(element, arm.q).forth)),
            );
        }
      }),
    );
    return still.map((translation) => {
      const sum = zeros();
      for (const { q, weight, N } of terms) {
        const angle = 2 * Math.PI * m.dot(q, translation);
        const [cos, sin] = [weight * Math.cos(angle), weight * Math.sin(angle)];
        for (let k = 0; k < 9; k++) sum[k] += cos * N[0][k] + sin * N[1][k];
      }
      return {
        operation,
        translation,
        turned: bestOverlaps(group, sum),
        plain: sum[0] + sum[4] + sum[8],
      };
    });
  });
}
