/** ⟨|M(Q)|²⟩ / N on a plane of wave vectors, with M(Q) = Σ μᵢ e^(−iQ·rᵢ). */
import { stack } from "../core/algebra.ts";
import type { Context } from "../core/context.ts";
import * as m from "../core/numbers.ts";
import { fillingOf } from "../lattice/lattice.ts";
import type { Space } from "../study/space.ts";

export interface Scattering {
  /** Q = a steps[0] + b steps[1], in the study's reciprocal vectors, for whole |a| ≤ reach[0] and |b| ≤ reach[1]. */
  steps: m.Matrix;
  reach: number[];
  /** For each sublattice, the matrix that takes its spin to μ. */
  moments: m.Matrix[];
  /** Whether only the part of M across Q counts, as for neutrons. */
  isTransverse: boolean;
}

/** By b and then a. N counts the sites that hold a spin. */
export async function scattering(
  context: Context,
  { lattice, dimension }: Space,
  { steps, reach, moments, isTransverse }: Scattering,
  spins: Float32Array,
): Promise<Float64Array> {
  const cartesian = steps.map((step) => m.apply(m.inverse(lattice.vectors), step));
  const perSite = await context.workers.scattering(
    {
      shape: lattice.size,
      basis: stack(lattice.basis.map(m.inSpace)),
      moments: stack(moments.map((matrix) => m.padded(matrix).flat())),
      dimension,
      steps: stack(steps.map(m.inSpace)),
      reach,
      transverse: isTransverse ? stack(cartesian.map(m.inSpace)) : undefined,
    },
    spins,
  );
  return perSite.map((value) => value / fillingOf(lattice));
}
