/**
 * In a field h, the moment tilts with ξ = √(J/h), so its transverse part can span the lattice although nothing is ordered.
 * It is then as broadly distributed as a Gaussian, where an order is not.
 */
import * as m from "../core/numbers.ts";
import { BROAD, isSteady, PART, SPANNING } from "./criteria.ts";
import type { Multiplet } from "./multiplets.ts";
import type { Spectrum } from "./spectrum.ts";

const familyOf = ({ spectrum }: Multiplet): Spectrum["action"]["family"] => spectrum.action.family;

const isUniform = ({ candidate }: Multiplet): boolean => m.largest(candidate.wave.star[0]) === 0;
const isFar = ({ reach }: Multiplet): boolean => reach.high > SPANNING;

/** A uniform pattern of moments as a vector over the sublattices, for each spin component. */
function bySublattice({ action: { family } }: Spectrum, pattern: m.Vector): number[][] {
  const [sublattices, components] = [family.units.length, family.tensors.length];
  return m.range(pattern.length / sublattices).map((row) => {
    const first = Math.floor(row / components) * sublattices * components + (row % components);
    return m.range(sublattices).map((b) => pattern[first + b * components]);
  });
}

/** Whether some multiplets together only tilt the moment that the field induces. */
function isTilt(multiplets: Multiplet[], spectra: Spectrum[]): boolean {
  const moment = spectra
    .filter(({ action }) => action.family.rank === 1)
    .flatMap((own) => bySublattice(own, own.induced));
  const square = m.norm(moment.flat()) ** 2;
  const induced = spectra[0].torus.cells * square;
  // 1 for patterns that are shared among the sublattices as the moment is, and 0 for those across it.
  const overlapOf = ({ basis, spectrum }: Multiplet): number => {
    const rows = basis.flatMap((pattern) => bySublattice(spectrum, pattern));
    return m.norm(rows.flatMap((row) => m.apply(moment, row))) ** 2 / (square * basis.length);
  };
  if (!multiplets.every((each) => each.power < induced && overlapOf(each) > 1 / 2)) return false;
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

/** The multiplets of each family, less a tilt and the products that repeat it. */
export function withoutTilt(families: Multiplet[][], spectra: Spectrum[]): Multiplet[][] {
  const moments = families
    .flat()
    .filter((each) => familyOf(each).rank === 1 && isUniform(each) && isFar(each));
  if (moments.length === 0 || !isTilt(moments, spectra)) return families;
  // A spin's higher multipoles follow its tilt, though their reach can come out shorter.
  const repeats = (each: Multiplet): boolean =>
    familyOf(each).form === "traceless"
      ? familyOf(each).rank > 1 || isFar(each)
      : isFar(each) && !each.isSteady;
  return families.map((all) => all.filter((each) => !(isUniform(each) && repeats(each))));
}
