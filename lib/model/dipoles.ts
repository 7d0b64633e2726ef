/** H = μ₀ Σ_pairs [μᵢ·μⱼ − 3 (μᵢ·r̂)(μⱼ·r̂)] / 4π r³, over all periodic images and with no surface term. */
import { addon, type Native } from "../core/addon.ts";
import { refuse } from "../core/errors.ts";
import * as m from "../core/numbers.ts";
import { spanOf } from "../lattice/classes.ts";
import { cellsOf, type Lattice, shellBonds, siteCount } from "../lattice/lattice.ts";
import { evaluate, type Parameters } from "../study/expression.ts";
import type { Study } from "../study/schema.ts";
import type { Sites } from "./sites.ts";
import { BOLTZMANN, PERMEABILITY } from "./units.ts";

export interface Dipoles {
  /** μ₀ μ_B², in the unit of T times the cube of the lattice's unit of length. */
  strength: number;
  /** For each sublattice, the matrix from the unit spin's components to its moment in Bohr magnetons. */
  moments: m.Matrix[];
  /** For unit strength, about the largest field that a spin can feel. */
  reach: number;
}

/** A sweep costs N², which beyond this takes minutes. */
const MOST_SITES = 2 ** 15;
/** The shells that bound the field. The farther ones largely cancel. */
const NEAR = 3;

/** Returns the dipoles at any point, if the model has them. */
export function dipolesOf(
  lattice: Lattice,
  sites: Sites,
  { dipolar, units }: Study["model"],
): (point: Parameters) => Dipoles | undefined {
  const key = "model.dipolar";
  if (dipolar === undefined || dipolar === false) return () => undefined;
  if (lattice.size.length < 3 || lattice.periodic.includes(false))
    refuse(
      key,
      "Ewald's sums need three lattice vectors and periodic boundaries. For a layer, add a third vector, long and with size 1.",
    );
  if (siteCount(lattice) > MOST_SITES)
    refuse(
      key,
      `${siteCount(lattice)} sites are more than the limit of ${MOST_SITES} for dipoles. Use fewer cells.`,
    );
  let moments: m.Matrix[];
  try {
    moments = sites.momentsAt({});
  } catch (error) {
    if (!/has no value here/.test((error as Error).message)) throw error;
    refuse(
      "model.g",
      "with dipoles it cannot depend on the sweep. Give numbers, and sweep model.dipolar instead.",
    );
  }
  // The largest singular value of each.
  const sizes = moments.map((moment) => Math.sqrt(m.eigenvalues(m.times(moment, m.transpose(moment)))[0]));
  const local = sizes.map(() => 0);
  for (const bond of m.range(NEAR).flatMap((k) => shellBonds(lattice, k + 1)))
    for (const end of [bond.from, bond.to])
      local[end] += (sizes[bond.from] * sizes[bond.to]) / (2 * Math.PI * m.norm(spanOf(lattice, bond)) ** 3);
  return (point) => {
    const strength =
      (dipolar === true ? 1 : evaluate(key, dipolar, point)) * (units ? PERMEABILITY / BOLTZMANN : 1);
    return strength === 0 ? undefined : { strength, moments, reach: Math.max(...local) };
  };
}

/** W from each sublattice of the first cell to each site, nine numbers each. */
export function tensorsOf({ vectors, basis, size }: Lattice, splitting = 1): Float64Array {
  const cells = cellsOf(size);
  const places = basis.flatMap((from) =>
    cells.flatMap((cell) => basis.flatMap((to) => cell.map((x, k) => (x + to[k] - from[k]) / size[k]))),
  );
  return addon.dipolarTensors(
    m.times(m.diagonal(size), vectors).flat(),
    Float64Array.from(places),
    splitting,
  );
}

/** The coupling of two unit spins at unit strength. `pair` counts through the tensors of `tensorsOf`. */
export function pairCoupling(tensors: Float64Array, moments: m.Matrix[], pair: number): m.Matrix {
  const sites = tensors.length / 9 / moments.length;
  const W = m.range(3).map((a) => Array.from(tensors.subarray(9 * pair + 3 * a, 9 * pair + 3 * a + 3)));
  return m.times(m.transpose(moments[Math.floor(pair / sites)]), W, moments[pair % moments.length]);
}

interface Folded {
  /** As the sampler takes them. */
  matrices: Float64Array;
  /** For each sublattice, the anisotropy that its own images give it. */
  own: m.Matrix[];
}

function foldedOn(lattice: Lattice, moments: m.Matrix[], dimension: number): Folded {
  const [tensors, sites, count] = [tensorsOf(lattice), siteCount(lattice), moments.length];
  const [matrices, own] = [new Float64Array(count * sites * dimension ** 2), [] as m.Matrix[]];
  for (let pair = 0; pair < count * sites; pair++) {
    const J = pairCoupling(tensors, moments, pair);
    if (pair % sites === Math.floor(pair / sites)) own.push(m.scaled(J, 1 / 2));
    else
      matrices.set(
        J.slice(0, dimension).flatMap((row) => row.slice(0, dimension)),
        pair * dimension ** 2,
      );
  }
  return { matrices, own };
}

/** Every point of a sweep has the same moments, so they name the sums of each size. */
const known = new WeakMap<m.Matrix[], Map<string, Folded>>();

/** The sampler's table in units of `scale`, and what a spin's own images add to its anisotropy. */
export function dipoleTable(
  lattice: Lattice,
  dimension: number,
  { strength, moments }: Dipoles,
  scale: number,
): { table: Native.DipoleTable; own: m.Matrix[] } {
  const bySize = known.getOrInsert(moments, new Map());
  const { matrices, own } = bySize.getOrInsertComputed(String(lattice.size), () =>
    foldedOn(lattice, moments, dimension),
  );
  return {
    table: { size: lattice.size, matrices: matrices.map((x) => (x * strength) / scale) },
    own: own.map((A) => m.scaled(A, strength)),
  };
}
