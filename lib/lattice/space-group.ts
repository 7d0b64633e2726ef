/** The symmetry of an infinite crystal, as it moves sites and turns spins. It is the crystal's, whatever the couplings are. */
import { refuse } from "../core/errors.ts";
import * as m from "../core/numbers.ts";
import { cholesky } from "../core/squares.ts";
import { GEOMETRY_TOLERANCE, type Lattice, type Site } from "./lattice.ts";
import {
  cartesian,
  type LatticeOperation,
  latticeOperations,
  latticeTranslations,
  movedSite,
  placed,
} from "./operations.ts";
import { primitiveOf, toPrimitive, toStudy } from "./primitive.ts";

/** x → `matrix` x + `shift`, in fractional coordinates. */
export interface Operation {
  matrix: m.Matrix;
  shift: number[];
}

export const imageOf = ({ matrix, shift }: Operation, position: number[]): number[] =>
  m.apply(matrix, position).map((x, k) => x + shift[k]);

/** Shifts of a space group are multiples of this, in its usual cells. */
const TWENTY_FOURTHS = 24;

/** Such as "-y+1/2, x-y, z+0.3333". */
export function parseOperation(key: string, text: string): Operation {
  const rows = text
    .toLowerCase()
    .replaceAll(/\s/g, "")
    .split(",")
    .map((part) => {
      const terms = [...part.matchAll(/([+-]?)(?:(\d*\.?\d+)(?:\/(\d+))?\*?([xyz])?|([xyz]))/gy)];
      const row = [0, 0, 0, terms.map(([whole]) => whole).join("") === part ? 0 : Number.NaN];
      for (const [, sign, above = "1", below = "1", scaled, plain] of terms)
        row[(plain ?? scaled) ? "xyz".indexOf(plain ?? scaled) : 3] +=
          (Number(`${sign}1`) * Number(above)) / Number(below);
      return row;
    });
  const matrix = rows.map((row) => row.slice(0, 3));
  if (
    rows.length !== 3 ||
    !rows.every((row) => Number.isFinite(row[3])) ||
    !matrix.flat().every(Number.isInteger) ||
    Math.abs(m.determinant(matrix)) !== 1
  )
    refuse(key, `"${text}" is no symmetry operation. Write it as "-y, x-y, z+1/3".`);
  const snapped = (x: number): number =>
    Math.abs(m.folded(TWENTY_FOURTHS * x)) < 0.02 ? Math.round(TWENTY_FOURTHS * x) / TWENTY_FOURTHS : x;
  return { matrix, shift: rows.map((row) => snapped(row[3])) };
}

export function operationText({ matrix, shift }: Operation): string {
  const signed = (x: number, unit: string): string =>
    x ? `${x < 0 ? "-" : "+"}${Math.abs(x) === 1 ? "" : Math.abs(x)}${unit}` : "";
  return matrix
    .map((row, a) => {
      const x = m.modulo(shift[a] + 1e-10, 1) - 1e-10;
      const below = m.range(TWENTY_FOURTHS + 1).find((n) => n > 0 && Math.abs(m.folded(n * x)) < 1e-9);
      const constant = below === 1 ? "" : below ? `+${Math.round(below * x)}/${below}` : `+${x.toFixed(14)}`;
      return (row.map((entry, b) => signed(entry, "xyz"[b])).join("") + constant).replace(/^\+/, "");
    })
    .join(",");
}

/** 48 rotations, each with at most this many translations within a cell. */
const MOST_OPERATIONS = 48 * 64;

const isSameOperation = (a: Operation, b: Operation): boolean =>
  a.shift.every((x, k) => Math.abs(m.folded(x - b.shift[k])) < GEOMETRY_TOLERANCE);

/** The group of some operations, up to translations by whole cells. The identity comes first. */
export function generated(generators: Operation[], key = "lattice.operations"): Operation[] {
  const group = [{ matrix: m.identity(3), shift: [0, 0, 0] }];
  const byMatrix = new Map([[String(group[0].matrix), [group[0]]]]);
  for (const element of group)
    for (const generator of generators) {
      const next = {
        matrix: m.times(generator.matrix, element.matrix),
        shift: imageOf(generator, element.shift),
      };
      const same = byMatrix.getOrInsertComputed(String(next.matrix), () => []);
      if (same.some((other) => isSameOperation(next, other))) continue;
      same.push(next);
      if (group.push(next) > MOST_OPERATIONS)
        refuse(key, "the operations form no space group. Check them for a slip.");
    }
  return group;
}

/** A few operations that generate all. */
export function generatorsOf(operations: Operation[]): Operation[] {
  let [generators, group] = [[] as Operation[], generated([])];
  for (const operation of operations)
    if (
      !group.some((own) => String(own.matrix) === String(operation.matrix) && isSameOperation(own, operation))
    )
      group = generated((generators = [...generators, operation]));
  return generators;
}

const metricOf = (vectors: m.Matrix): m.Matrix => m.times(vectors, m.transpose(vectors));

export function keepsMetric(vectors: m.Matrix, { matrix }: Operation): boolean {
  const metric = metricOf(vectors);
  return m.isClose(
    metricOf(m.times(m.transpose(matrix), vectors)),
    metric,
    GEOMETRY_TOLERANCE * m.largest(metric.flat()),
  );
}

/** The vectors without the rounding that keeps a group's `matrices` from being exact rotations. The first keeps its direction, and the second its plane. */
export function idealised(vectors: m.Matrix, matrices: m.Matrix[]): m.Matrix {
  const triangle = (metric: m.Matrix): m.Matrix =>
    cholesky(metric).map((row) => vectors.map((_, k) => row[k] ?? 0));
  const mean = m.scaled(
    matrices.map((matrix) => metricOf(m.times(m.transpose(matrix), vectors))).reduce(m.plus),
    1 / matrices.length,
  );
  const exact = m.times(triangle(mean), m.inverse(triangle(metricOf(vectors))), vectors);
  return exact.map((row) => row.map((x) => (Math.abs(x) < 1e-12 * m.norm(row) ? 0 : m.rounded(x, 15))));
}

/** An operation of the crystal. Spins are axial vectors, so inversion leaves them as they are. */
export interface Motion {
  move(site: Site): Site;
  /** The rotation of space, and that of the spins. */
  space: m.Matrix;
  spin: m.Matrix;
}

const motionOf = (move: Motion["move"], space: m.Matrix): Motion => ({
  move,
  space,
  spin: m.scaled(space, Math.sign(m.determinant(space))),
});

/** A plane is its own mirror image, and a chain may be turned about itself. */
const acrossAxes = (axes: number): m.Matrix[] =>
  m
    .combinations([
      [m.identity(3), ...(axes < 3 ? [m.diagonal([1, 1, -1])] : [])],
      [m.identity(3), ...(axes < 2 ? [m.diagonal([1, -1, 1])] : [])],
      [
        m.identity(3),
        ...(axes < 2
          ? [
              [
                [1, 0, 0],
                [0, 0, 1],
                [0, 1, 0],
              ],
            ]
          : []),
      ],
    ])
    .map((factors) => m.times(...factors));

function statedMotions(lattice: Lattice): Motion[] {
  const key = "lattice.operations";
  const operations = generated(lattice.operations!.map((text) => parseOperation(key, text)));
  const exact = {
    ...lattice,
    vectors: idealised(
      lattice.vectors,
      operations.map(({ matrix }) => matrix),
    ),
  };
  return operations.map((operation) => {
    const own =
      keepsMetric(lattice.vectors, operation) &&
      placed(lattice.basis, operation.matrix, imageOf(operation, lattice.basis[0]));
    if (!own)
      refuse(
        key,
        `${operationText(operation)} does not take the lattice to itself. Check it, and that the basis has every site.`,
      );
    return motionOf((site) => movedSite(own, site), cartesian(exact, own));
  });
}

/** Those of the magnetic sites alone, found on the primitive cell. */
function bareMotions(lattice: Lattice): Motion[] {
  const kinds = lattice.basis.map((_, b) => lattice.species?.[b] ?? lattice.unbonded?.includes(b));
  const keeps =
    (own: unknown[]) =>
    ({ images }: LatticeOperation): boolean =>
      images.every(({ sublattice }, b) => own[sublattice] === own[b]);
  const translations = latticeTranslations(lattice).filter(keeps(kinds));
  const primitive = primitiveOf(lattice, translations);
  const inner = primitive.lattice.basis.map(
    (_, b) => kinds[primitive.sites.findIndex((site) => site.at(-1) === b)],
  );
  const operations = latticeOperations(primitive.lattice).filter(keeps(inner));
  const inStudy = operations.map(({ matrix }) =>
    m.times(m.inverse(m.transpose(primitive.cell)), matrix, m.transpose(primitive.cell)),
  );
  const exact = {
    ...primitive.lattice,
    vectors: m.times(m.inverse(primitive.cell), idealised(lattice.vectors, inStudy)),
  };
  return translations.flatMap((translation) =>
    operations.flatMap((operation) =>
      acrossAxes(lattice.size.length).map((across) =>
        motionOf(
          (site) =>
            movedSite(translation, toStudy(primitive, movedSite(operation, toPrimitive(primitive, site)))),
          m.times(across, cartesian(exact, operation)),
        ),
      ),
    ),
  );
}

const known = new Map<string, Motion[]>();

/** All, up to translations by whole cells: from the lattice's `operations`, or else from its sites. The identity comes first. */
export function motionsOf(lattice: Lattice): Motion[] {
  const { vectors, basis, species, operations, unbonded } = lattice;
  const isStill = ({ move, space }: Motion): number =>
    Number(m.isClose(space, m.identity(3), 1e-9) && move([...vectors.map(() => 0), 0]).at(-1) === 0);
  return known.getOrInsertComputed(JSON.stringify([vectors, basis, species, operations, unbonded]), () =>
    (operations ? statedMotions(lattice) : bareMotions(lattice)).toSorted((a, b) => isStill(b) - isStill(a)),
  );
}
