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

/** Σ_u Re(e^(−iφ) conj(left_u) ⊗ right_u) in Cartesian components, as its parts with cos φ and sin φ. */
function correlation({ family: { tensors } }: Action, left: Float64Array, right: Float64Array): number[][] {
  const [count, half] = [tensors.length, left.length / 2];
  const parts = [0, 1].map(() => Array<number>(9).fill(0));
  for (let i = 0; i < count; i++)
    for (let j = 0; j < count; j++) {
      let [real, imaginary] = [0, 0];
      for (let u = 0; u < half; u += count) {
        real += left[u + i] * right[u + j] + left[half + u + i] * right[half + u + j];
        imaginary += left[u + i] * right[half + u + j] - left[half + u + i] * right[u + j];
      }
      for (let a = 0; a < tensors[i].length; a++)
        for (let b = 0; b < tensors[j].length; b++) {
          parts[0][3 * a + b] += real * tensors[i][a] * tensors[j][b];
          parts[1][3 * a + b] += imaginary * tensors[i][a] * tensors[j][b];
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

/** For each discrete operation on the spins, the largest Σ R_ab N_ab that the group's rotations can add to it. */
function bestOverlaps({ axes, internal }: Symmetries, N: m.Matrix): number[] {
  if (axes.length === 3) {
    const [a, b, c] = m.eigenvalues(N.map((row) => m.apply(N, row))).map((x) => Math.sqrt(Math.max(0, x)));
    return internal.map((R) => a + b + Math.sign(m.determinant(N) * m.determinant(R)) * c);
  }
  return internal.map((R) => {
    if (axes.length === 0) return m.sum(R.map((row, a) => m.dot(row, N[a])));
    const [M, [n]] = [N.map((row) => m.apply(R, row)), axes];
    const [along, twist] = [
      m.dot(n, m.apply(M, n)),
      [M[1][2] - M[2][1], M[2][0] - M[0][2], M[0][1] - M[1][0]],
    ];
    return along + Math.hypot(M[0][0] + M[1][1] + M[2][2] - along, m.dot(n, twist));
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
  return m.range(translations ? group.combined.length : 1).flatMap((operation) => {
    const terms = parts.flatMap(({ action, arms }) => {
      const total = parts.length * m.sum(arms.map(weightOf));
      return arms.flatMap((arm) => {
        const weight = weightOf(arm) / m.norm(arm.amplitude) ** 2 / total || 0;
        if (!translations)
          return [{ q: arm.q, weight, N: correlation(action, arm.amplitude, arm.amplitude) }];
        for (const element of [elements[operation], elements[operation + elements.length / 2]]) {
          const q = m.apply(element.matrix, arm.q);
          const target = arms.find((other) => isSame(other.q, q));
          if (!target) continue;
          const image = action.joined(action.split(arm.amplitude).map(action.carrier(element, arm.q).forth));
          return [{ q, weight, N: correlation(action, target.amplitude, image) }];
        }
        return [];
      });
    });
    return still.map((translation) => {
      const sum = Array<number>(9).fill(0);
      for (const { q, weight, N } of terms) {
        const angle = 2 * Math.PI * m.dot(q, translation);
        const [cos, sin] = [weight * Math.cos(angle), weight * Math.sin(angle)];
        for (let k = 0; k < 9; k++) sum[k] += cos * N[0][k] + sin * N[1][k];
      }
      return {
        operation,
        translation,
        turned: bestOverlaps(group, asMatrix(sum)),
        plain: sum[0] + sum[4] + sum[8],
      };
    });
  });
}
