/** Names an ordered state by its properties alone. */
import * as m from "../core/numbers.ts";
import { type Lattice, shellBonds } from "../lattice/lattice.ts";
import { periodOf, translationsFor } from "../lattice/magnetic-cell.ts";
import { isSame, opposite } from "../survey/waves.ts";
import {
  allDirectionsOf,
  armCount,
  directionsOf,
  type Harmonic,
  merged,
  momentAt,
  type Texture,
} from "./state.ts";

/** ⟨m_i·m_j⟩ over the cells, between a sublattice and one that lies `offset` away. */
function correlation(harmonics: Harmonic[], from: number, to: number, offset: number[]): number {
  return m.sum(
    harmonics.map(({ q, real, imaginary }) => {
      const angle = 2 * Math.PI * m.dot(q, offset);
      const even = m.dot(real[from], real[to]) + m.dot(imaginary[from], imaginary[to]);
      const odd = m.dot(imaginary[from], real[to]) - m.dot(real[from], imaginary[to]);
      return (even * Math.cos(angle) + odd * Math.sin(angle)) / (isSame(q, opposite(q)) ? 1 : 2);
    }),
  );
}

/** Cosines of the angles that names stand for are this far apart, so half of it tells them apart. */
const NEAR = 0.25 / 2;

const isUniform = ({ q }: Harmonic): boolean => m.largest(q.map(m.folded)) < 1e-9;

/** Such as "up-up-down", for collinear moments of about one length. */
function sequenceOf(harmonics: Harmonic[]): string | undefined {
  const { q } = harmonics[0];
  const turns = (cell: number[]): number => m.modulo(m.dot(q, cell) + 1e-9, 1);
  const moments = translationsFor([q])
    .toSorted((a, b) => turns(a) - turns(b))
    .map((cell) => momentAt(harmonics, [...cell, 0]));
  const axis = m.best(moments, m.norm);
  const signs = moments.map((moment) => m.dot(moment, axis) / m.dot(axis, axis));
  if (signs.some((sign) => Math.abs(sign) < 1 / 3)) return undefined;
  const majority = Math.sign(m.sum(signs.map(Math.sign))) || 1;
  const words = signs.map((sign) => (sign * majority > 0 ? "up" : "down"));
  return words
    .map((_, start) => [...words.slice(start), ...words.slice(0, start)].join("-"))
    .toSorted()
    .at(-1);
}

/**
 * Three coplanar moments about an induced one. Their parts along it vary as (1, 1, −2), and those across it as
 * (1, −1, 0) or as (1, 1, −2) too. Single samples tilt, so the overlap of the two is averaged over all.
 */
function letterOf(samples: Harmonic[][], { real: [induced] }: Harmonic): string | undefined {
  if (m.norm(induced) === 0) return undefined;
  const axis = m.normalized(induced);
  const measures = samples.map((harmonics) => {
    const moments = translationsFor([harmonics[0].q]).map((cell) => momentAt(harmonics, [...cell, 0]));
    const [along, across] = [m.apply(moments, axis), moments.map((moment) => m.cross(moment, axis))];
    const overlap = m.norm(m.apply(m.transpose(across), along)) / m.norm(along) / m.norm(across.flat());
    return [overlap ** 2, m.product(m.normalized(along))];
  });
  const [overlap, skew] = m.transpose(measures).map(m.estimate);
  if (overlap.mean > 2 / 3) return "V";
  // In a weak field, three spins at 120° turn almost freely in their plane.
  if (overlap.mean > 1 / 3 || Math.abs(skew.mean) < 3 * skew.error) return undefined;
  return skew.mean < 0 ? "Y" : "Ψ";
}

export function textureName(
  lattice: Lattice,
  { orders, induced, noise, samples }: Texture,
  isLocked: boolean,
): string {
  const [harmonics, [primary]] = [merged(orders.flat()), orders];
  const origin = lattice.size.map(() => 0);
  const square = (b: number): number => correlation(harmonics, b, b, origin);
  const cosines = shellBonds(lattice, 1).map(
    ({ from, to, offset }) => correlation(harmonics, from, to, offset) / Math.sqrt(square(from) * square(to)),
  );
  const isEverywhere = (cosine: number): boolean => cosines.every((x) => Math.abs(x - cosine) < NEAR);
  const net = m
    .transpose(
      [...harmonics.filter(isUniform), { ...induced, real: m.scaled(induced.real, 0) }].flatMap(
        ({ real }) => real,
      ),
    )
    .map(m.sum);
  const hasNet =
    m.norm(net) ** 2 > noise * lattice.basis.length * m.sum(lattice.basis.map((_, b) => square(b)));
  const [own, all] = [directionsOf(orders, noise), allDirectionsOf({ orders, induced, noise })];
  const canted = (name: string): string => (all > own ? `canted ${name}` : name);

  const arms = armCount(primary);
  if (arms > 1) return `${["double", "triple", "quadruple"][arms - 2] ?? arms}-q`;
  if (harmonics.every(isUniform) && hasNet)
    return isEverywhere(1) ? "ferromagnetic" : own === 1 ? "ferrimagnetic" : "non-collinear ferromagnetic";
  if (!isLocked)
    return directionsOf([harmonics.slice(0, 1)], noise) === 1
      ? all > 1
        ? "fan"
        : "spin-density wave"
      : all === 3
        ? "conical"
        : "spiral";
  if (own === 1 && isEverywhere(-1)) return canted("Néel");
  const isTriangular =
    cosines.some((x) => Math.abs(x + 1 / 2) < NEAR) &&
    cosines.every((x) => [-1, -1 / 2, 1].some((y) => Math.abs(x - y) < NEAR));
  if (own === 2 && isTriangular && orders.every((each) => directionsOf([each], noise) === 2))
    return canted("120°");
  if (
    lattice.basis.some(
      (_, b) =>
        square(b) + m.norm(induced.real[b]) ** 2 <
        noise * m.largest(lattice.basis.map((_site, other) => square(other))),
    )
  )
    return "partially ordered";
  const period = periodOf(primary[0].q);
  if (period === 1) return own === 1 ? canted("antiferromagnetic") : "non-collinear antiferromagnetic";
  if (own === 1 && period === 2)
    return canted(origin.length === 2 && m.mean(cosines) > NEAR ? "zigzag" : "stripe");
  const isSimple = lattice.basis.length === 1;
  const letter = isSimple && all === 2 && period === 3 && letterOf(samples, induced);
  if (letter) return `${letter} state`;
  return (isSimple && all === 1 && sequenceOf([...harmonics, induced])) || `period-${period}`;
}

/** From the name of the primary order, its wave vector, and the number of independent orders of its rank. */
export function multipolarName(order: string, wave: number[], independent: number): string {
  const kind = order.replace(/^in-plane | order$/g, "");
  if (wave.some(Boolean)) return `modulated ${kind}`;
  return { quadrupolar: independent > 1 ? "biaxial nematic" : "nematic", bond: "bond-nematic" }[kind] ?? kind;
}
