/** Derives the symmetries of a magnet from its couplings. */
import type { Native } from "../core/addon.ts";
import * as m from "../core/numbers.ts";
import { bondName, type Lattice, reversed } from "../lattice/lattice.ts";
import {
  cartesian,
  type LatticeOperation,
  latticeOperations,
  latticeTranslations,
  movedBond,
  sourceSites,
} from "../lattice/operations.ts";
import type { Space } from "../study/space.ts";
import { energyScale, fieldsOf, type Magnet } from "./magnet.ts";
import { closure, matrixName, pointGroup, rotation } from "./point-groups.ts";

export interface Symmetries {
  /** The axes of continuous spin rotations: none, one or three. */
  axes: number[][];
  /** Discrete operations on the spins alone. */
  internal: m.Matrix[];
  /** Lattice operations, each with a spin matrix that completes it to a symmetry. */
  combined: { operation: LatticeOperation; spin: m.Matrix }[];
}

const TOLERANCE = 1e-9;

export function symmetriesOf({ lattice, dimension }: Space, magnet: Magnet): Symmetries {
  const operations = latticeOperations(lattice);
  const still = operations.find(
    ({ matrix, images }) => m.isClose(matrix, m.identity(matrix.length), 0) && images[0].sublattice === 0,
  )!;
  const preserves = invariance(lattice, magnet);
  // Only matrices that keep the spins' own components among themselves will do.
  const fits = (R: m.Matrix): boolean =>
    R.every((row, a) => row.every((x, b) => a < dimension === b < dimension || Math.abs(x) < TOLERANCE));
  const directions = specialDirections(magnet);

  // A rotation by an irrational part of a turn generates all rotations about its axis.
  const turns = directions.filter((axis) => {
    const R = rotation(axis, Math.E);
    return fits(R) && preserves(still, R);
  });
  const axes = turns.length > 1 ? m.identity(3) : turns;
  const candidates =
    axes.length === 3
      ? [m.identity(3), m.diagonal([-1, -1, -1])]
      : spinMatrices(lattice, operations, directions).filter(fits);

  // With a continuous axis n, four operations are left: ±1 along n, and a mirror through it or none.
  const found = candidates.filter((R) => preserves(still, R));
  const coset = (R: m.Matrix): string =>
    [Math.sign(m.determinant(R)), Math.sign(m.dot(axes[0], m.apply(R, axes[0])))].join();
  const internal = axes.length > 0 ? m.groupBy(found, coset).map(([R]) => R) : (closure(found) ?? found);
  const combined = operations.flatMap((operation) => {
    const spin = candidates.find((R) => preserves(operation, R));
    return spin ? [{ operation, spin }] : [];
  });
  return { axes, internal, combined };
}

/** The translations by part of a cell that leave the magnet as it is, with no turn of the spins. */
export function translationsOf(lattice: Lattice, magnet: Magnet): LatticeOperation[] {
  const preserves = invariance(lattice, magnet);
  return latticeTranslations(lattice).filter((operation) => preserves(operation, m.identity(3)));
}

/** Whether moving the sites and multiplying each spin by R leaves every term as it was. */
function invariance(lattice: Lattice, magnet: Magnet): (operation: LatticeOperation, R: m.Matrix) => boolean {
  const tolerance = TOLERANCE * energyScale(magnet);
  const fields = fieldsOf(magnet);
  const directed = magnet.bonds.flatMap((bond) => [
    bond,
    { ...reversed(bond), J: m.transpose(bond.J), K: bond.K },
  ]);
  const byName = new Map(directed.map((bond) => [bondName(bond), bond]));
  return (operation, R) => {
    const becomes = (from: m.Matrix, to: m.Matrix): boolean =>
      m.isClose(m.times(R, from, m.transpose(R)), to, tolerance);
    // Dipoles are tied to the lattice, so their moments must turn with it, or all the opposite way.
    const turnsWithLattice = (moments: m.Matrix[]): boolean =>
      [1, -1].some((sign) => {
        const Q = m.scaled(cartesian(lattice, operation), sign);
        return moments.every((moment, b) =>
          m.isClose(
            m.times(Q, moment),
            m.times(moments[operation.images[b].sublattice], R),
            1e3 * TOLERANCE * m.largest(moment.flat()),
          ),
        );
      });
    return (
      (!magnet.dipoles || turnsWithLattice(magnet.dipoles.moments)) &&
      fields.every((h, b) =>
        m.isClose([m.apply(R, h)], [fields[operation.images[b].sublattice]], tolerance),
      ) &&
      magnet.bonds.every((bond) => {
        const image = byName.get(bondName(movedBond(operation, bond)));
        return image !== undefined && Math.abs(image.K - bond.K) <= tolerance && becomes(bond.J, image.J);
      }) &&
      magnet.anisotropy.every((A, b) => becomes(A, magnet.anisotropy[operation.images[b].sublattice]))
    );
  };
}

/** The coordinate axes, the field, the Dzyaloshinskii–Moriya vectors and the principal axes. */
function specialDirections({ bonds, anisotropy, field, fields = [field] }: Magnet): number[][] {
  const matrices = m.groupBy([...bonds.map(({ J }) => J), ...anisotropy], String).map(([matrix]) => matrix);
  const vectors = matrices.flatMap((J) => [
    [J[1][2] - J[2][1], J[2][0] - J[0][2], J[0][1] - J[1][0]],
    ...principalAxes(m.plus(J, m.transpose(J))),
  ]);
  const units = [...m.identity(3), ...fields, ...vectors].filter((v) => m.norm(v) > 0).map(m.normalized);
  return units
    .filter((v, index) => units.findIndex((u) => m.norm(m.cross(u, v)) < 1e-7) === index)
    .slice(0, 16);
}

/** The eigenvectors of a symmetric matrix, by Jacobi's rotations. */
export function principalAxes(matrix: m.Matrix): number[][] {
  let axes = m.identity(3);
  for (let step = 0; step < 18; step++) {
    const [a, b, A] = [(step + 1) % 3, (step + 2) % 3, m.times(axes, matrix, m.transpose(axes))];
    if (Math.abs(A[a][b]) <= 1e-14 * m.largest(matrix.flat())) continue;
    const angle = Math.atan((2 * A[a][b]) / (A[a][a] - A[b][b])) / 2;
    axes = m.times(rotation(m.identity(3)[step % 3], (-2 * Math.PI) / angle), axes);
  }
  return axes;
}

/** The spin matrices worth trying: crystallographic ones about each special direction, and the lattice's own. */
function spinMatrices(lattice: Lattice, operations: LatticeOperation[], directions: number[][]): m.Matrix[] {
  const standard = [...pointGroup("Oh"), ...pointGroup("D6h")];
  const framed = directions.slice(2).flatMap((axis) => {
    const normal = m.cross(
      m.best(directions, (other) => m.norm(m.cross(other, axis))),
      axis,
    );
    const side = m.normalized(normal);
    const frame = [side, m.cross(axis, side), axis];
    return standard.map((R) => m.times(m.transpose(frame), R, frame));
  });
  const spatial = operations
    .map((operation) => cartesian(lattice, operation))
    .filter((R) => m.isClose(m.times(R, m.transpose(R)), m.identity(3), TOLERANCE));
  return m
    .groupBy([...standard, ...framed, ...spatial, ...spatial.map((R) => m.scaled(R, -1))], matrixName)
    .map(([R]) => R);
}

const sourcesByLattice = new WeakMap<Lattice, Map<string, Uint32Array>>();

export function symmetryTable(
  { lattice, dimension, vectors }: Space,
  { axes, internal, combined }: Symmetries,
): Native.SymmetryTable {
  const known = sourcesByLattice.getOrInsert(lattice, new Map());
  const sources = combined.map(({ operation }) =>
    known.getOrInsertComputed(JSON.stringify(operation), () => sourceSites(lattice, operation)),
  );
  const matrices = combined.map(({ spin }) => spin.flat());
  return {
    size: lattice.size,
    periodic: lattice.periodic,
    sources,
    matrices,
    internal: internal.map((R) => R.flat()),
    axes,
    dimension,
    vectors,
  };
}
