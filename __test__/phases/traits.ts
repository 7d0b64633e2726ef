/** Points with made-up traits, on a square lattice of 24 × 24 cells. */
import { CRYSTALS } from "../../lib/lattice/catalog.ts";
import { latticeOperations, latticeTranslations } from "../../lib/lattice/operations.ts";
import { primitiveOf } from "../../lib/lattice/primitive.ts";
import { Torus } from "../../lib/lattice/torus.ts";
import { Comparison } from "../../lib/phases/compare.ts";
import { elementsOf } from "../../lib/survey/action.ts";
import { isPinned, waveAt } from "../../lib/survey/waves.ts";

const lattice = { ...CRYSTALS.square, size: [24, 24], periodic: [true, true] };
const elements = elementsOf({ combined: latticeOperations(lattice).map((operation) => ({ operation })) });
export const comparison = new Comparison(
  new Torus(lattice, primitiveOf(lattice, latticeTranslations(lattice))),
);

// oxfmt-ignore
const AXES = { z: [[0, 0, 1]], xy: [[1, 0, 0], [0, 1, 0]], xyz: [[1, 0, 0], [0, 1, 0], [0, 0, 1]] };

/** An order of the spins' `axes` at q, with ξ/L = `length` ± 0.03. */
export function order(
  q,
  length,
  { axes = "z", share = 1, arms = [1, 1], rank = 1, isIndependent = true } = {},
) {
  const [wave, count] = [waveAt(elements, q), 2 * AXES[axes].length];
  return {
    rank,
    form: "traceless",
    units: [[[0, 0, 0]]],
    tensors: AXES[axes],
    patterns: Array.from({ length: count }, (_, a) =>
      Array.from({ length: count }, (_entry, b) => Number(a === b)),
    ),
    wave,
    choices: [wave.star[0]],
    reach: { value: length, low: length - 0.03, high: length + 0.03 },
    share,
    state: length > 0.6 ? { weight: 0.5, isIndependent, isLocked: isPinned(wave), arms } : undefined,
  };
}

/** Σ v·S = 0 on a bond. */
export const sum = (level, vectors = [[Math.SQRT1_2, Math.SQRT1_2]]) => ({
  form: "sum",
  level,
  // oxfmt-ignore
  members: [{ unit: [[0, 0, 0], [1, 0, 0]], vectors }],
});

export function point(...traits) {
  const orders = traits.filter(({ wave }) => wave);
  return {
    symmetry: traits.find(Array.isArray) ?? [1, 16],
    elements,
    orders,
    isOrdered: orders.reduce((total, { state, share }) => total + (state ? share : 0), 0) >= 0.75,
    constraints: traits.filter(({ members }) => members),
  };
}
