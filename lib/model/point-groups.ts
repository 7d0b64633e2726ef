import * as m from "../core/numbers.ts";

/** The rotation by 2π / `order` about an axis, by Rodrigues' formula. */
export function rotation(axis: number[], order: number): m.Matrix {
  const n = m.normalized(axis);
  const [cos, sin] = [Math.cos((2 * Math.PI) / order), Math.sin((2 * Math.PI) / order)];
  return m.transpose(
    m
      .identity(3)
      .map((e) => m.cross(n, e).map((x, a) => sin * x + cos * e[a] + (1 - cos) * m.dot(n, e) * n[a])),
  );
}

export const matrixName = (matrix: m.Matrix): string =>
  matrix
    .flat()
    .map((x) => Math.round(x * 1e5) + 0)
    .join();

/** No finite group of 3 × 3 matrices that occurs in a crystal or a gauge model is larger. */
const LARGEST_ORDER = 120;

/** The group that the matrices generate, or nothing if it is not finite. */
export function closure(generators: m.Matrix[]): m.Matrix[] | undefined {
  const group = new Map([[matrixName(m.identity(3)), m.identity(3)]]);
  for (const element of group.values()) {
    for (const next of generators.map((generator) => m.times(element, generator)))
      group.getOrInsert(matrixName(next), next);
    if (group.size > LARGEST_ORDER) return undefined;
  }
  return [...group.values()];
}

const [x, , z] = m.identity(3);
const inversion = m.diagonal([-1, -1, -1]);
const dihedral = (order: number): m.Matrix[] => [rotation(z, order), rotation(x, 2)];
const tetrahedral = [...dihedral(2), rotation([1, 1, 1], 3)];
const octahedral = [...tetrahedral, rotation(z, 4)];
const icosahedral = [...tetrahedral, rotation([0, 1, (1 + Math.sqrt(5)) / 2], 5)];

/** Generators, by Schoenflies symbol. D∞h acts on its one axis as ±1. */
const GENERATORS = {
  Dinfh: [inversion],
  D2: dihedral(2),
  D2h: [...dihedral(2), inversion],
  D3: dihedral(3),
  D3h: [...dihedral(3), m.diagonal([1, 1, -1])],
  D6h: [...dihedral(6), inversion],
  T: tetrahedral,
  Td: [...tetrahedral, m.scaled(rotation(z, 4), -1)],
  Th: [...tetrahedral, inversion],
  O: octahedral,
  Oh: [...octahedral, inversion],
  I: icosahedral,
  Ih: [...icosahedral, inversion],
};

export const pointGroup = (name: keyof typeof GENERATORS): m.Matrix[] => closure(GENERATORS[name])!;
