/**
 * In a field h, the moment tilts with ξ = √(J/h), so its transverse part can span the lattice although nothing is ordered.
 * It is then as broadly distributed as a Gaussian, where an order is not.
 */
import * as m from "../core/numbers.ts";
import { BROAD, isSteady, PART, SPANNING } from "./criteria.ts";
import type { Multiplet } from "./multiplets.ts";
import type { Spectrum } from "./spectrum.ts";

const familyOf = ({ spectrum }: Multiplet): Spectrum["action"]["family"] => spectrum.action.family;

const isUniformAndFar = ({ candidate, reach }: Multiplet): boolean =>
  m.largest(candidate.wave.star[0]) === 0 && reach.high > SPANNING;

/** Whether some multiplets together only tilt the moment that the field induces. */
function isTilt(multiplets: Multiplet[], spectra: Spectrum[]): boolean {
  const induced = m.sum(
    spectra
      .filter(({ action }) => action.family.rank === 1)
      .map((own) => own.torus.cells * m.norm(own.induced) ** 2),
  );
  if (multiplets.some(({ power }) => power > induced)) return false;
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
  const isOnSite = (multiplet: Multiplet): boolean => familyOf(multiplet).form === "traceless";
  const moments = families.flat().filter((each) => familyOf(each).rank === 1 && isUniformAndFar(each));
  if (moments.length === 0 || !isTilt(moments, spectra)) return families;
  return families.map((all) =>
    all.filter((each) => !isUniformAndFar(each) || (each.isSteady && !isOnSite(each))),
  );
}
