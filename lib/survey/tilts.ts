/**
 * In a field h, the moment tilts with ξ = √(J/h), so its transverse part can span the lattice although nothing is ordered.
 * It is then as broadly distributed as a Gaussian, where an order is not. So does a nematic's director on a weak easy axis.
 */
import * as m from "../core/numbers.ts";
import { BROAD, isSteady, PART, SPANNING } from "./criteria.ts";
import type { Multiplet } from "./multiplets.ts";
import type { Spectrum } from "./spectrum.ts";

const familyOf = ({ spectrum }: Multiplet): Spectrum["action"]["family"] => spectrum.action.family;

const isOnSite = (multiplet: Multiplet): boolean => familyOf(multiplet).form === "traceless";
const isUniform = ({ candidate }: Multiplet): boolean => m.largest(candidate.wave.star[0]) === 0;
const isFar = ({ reach }: Multiplet): boolean => reach.high > SPANNING;

/** A uniform pattern as a vector over the sublattices, for each component of the multipole. */
function bySublattice({ action: { family } }: Spectrum, pattern: m.Vector): number[][] {
  const [sublattices, components] = [family.units.length, family.tensors.length];
  return m.range(pattern.length / sublattices).map((row) => {
    const first = Math.floor(row / components) * sublattices * components + (row % components);
    return m.range(sublattices).map((b) => pattern[first + b * components]);
  });
}

/** The mean over the sublattices of a uniform pattern of quadrupoles, as a traceless matrix. */
function quadrupoleOf(spectrum: Spectrum, pattern: m.Vector): m.Matrix {
  const { tensors, scales } = spectrum.action.family;
  const weights = bySublattice(spectrum, pattern).map((row) => m.mean(row) / scales[0]);
  const axes = m.range(Math.sqrt(tensors[0].length));
  return axes.map((a) =>
    axes.map((b) => m.sum(weights.map((x, k) => x * tensors[k % tensors.length][a * axes.length + b]))),
  );
}

const onSites = (spectra: Spectrum[], rank: number): Spectrum[] =>
  spectra.filter(({ action: { family } }) => family.form === "traceless" && family.rank === rank);

/** The part of ⟨S ⊗ S⟩ − 1/n that breaks no symmetry. Only single spins with several components have one. */
export function inducedQuadrupole(spectra: Spectrum[]): m.Matrix | undefined {
  const parts = onSites(spectra, 2).filter(({ action }) =>
    action.family.vectors.flat().every((v) => v === 0),
  );
  return parts.length > 0 ? parts.map((own) => quadrupoleOf(own, own.induced)).reduce(m.plus) : undefined;
}

/** A turn of Q gives a P that does not commute with it: |[Q, P]|² ≥ 3/2 |Q|²|P|² for a director. */
function isTurnOf(Q: m.Matrix | undefined, { spectrum, basis }: Multiplet): boolean {
  if (!Q) return false;
  return basis.every((pattern) => {
    const P = quadrupoleOf(spectrum, pattern);
    const commutator = m.plus(m.times(Q, P), m.scaled(m.times(P, Q), -1));
    return m.norm(commutator.flat()) > m.norm(Q.flat()) * m.norm(P.flat());
  });
}

/** Whether some multiplets of one rank together only tilt the multipole that the couplings induce. */
function isTilt(rank: number, far: Multiplet[], spectra: Spectrum[]): boolean {
  const moment = onSites(spectra, rank).flatMap((own) => bySublattice(own, own.induced));
  const square = m.norm(moment.flat()) ** 2;
  const induced = spectra[0].torus.cells * square;
  // 1 for patterns that are shared among the sublattices as the moment is, and 0 for those across it.
  const overlapOf = ({ basis, spectrum }: Multiplet): number => {
    const rows = basis.flatMap((pattern) => bySublattice(spectrum, pattern));
    return m.norm(rows.flatMap((row) => m.apply(moment, row))) ** 2 / (square * basis.length);
  };
  if (!far.every((each) => each.power < induced && overlapOf(each) > 1 / 2)) return false;
  const multiplets = rank === 1 ? far : far.filter((each) => isTurnOf(inducedQuadrupole(spectra), each));
  // The other quadrupoles follow a tilt in second order.
  const follows = (each: Multiplet): boolean =>
    !each.isSteady && multiplets.some(({ power }) => power > each.power);
  if (!far.every((each) => multiplets.includes(each) || follows(each))) return false;
  // The forms that an order turns between vary widely, and their sum does not.
  const squares = m.transpose(multiplets.map((each) => each.squares)).map(m.sum);
  const components = m.sum(
    multiplets.map(({ basis, spectrum }) => (basis.length * spectrum.action.copies) / 2),
  );
  const length = Math.max(...multiplets.map(({ reach }) => reach.value));
  // A wide tilt is bounded by the moment's length, and so is narrower than a Gaussian.
  const isWide = m.mean(squares) > PART.possibly * induced;
  return isWide
    ? !isSteady(squares, length)
    : m.variance(squares) / m.mean(squares) ** 2 > (BROAD * 2) / components;
}

/** Whether the uniform multipoles of a rank that reach far are a tilt. */
export function hasTilt(rank: 1 | 2, families: Multiplet[][], spectra: Spectrum[]): boolean {
  const far = families
    .flat()
    .filter((each) => familyOf(each).rank === rank && isOnSite(each) && isUniform(each) && isFar(each));
  return far.length > 0 && isTilt(rank, far, spectra);
}

/** The multiplets of each family, less a moment's tilt and the products that repeat it. */
export function withoutTilt(families: Multiplet[][], spectra: Spectrum[]): Multiplet[][] {
  if (!hasTilt(1, families, spectra)) return families;
  // A spin's higher multipoles follow its tilt, though their reach can come out shorter.
  const repeats = (each: Multiplet): boolean =>
    isOnSite(each) ? familyOf(each).rank > 1 || isFar(each) : isFar(each) && !each.isSteady;
  return families.map((all) => all.filter((each) => !(isUniform(each) && repeats(each))));
}
