/** Local frames. With them a spin's components are those along its own site's axes: z for Ising spins, x and y for XY spins. */
import { refuse } from "../core/errors.ts";
import * as m from "../core/numbers.ts";
import type { Lattice } from "../lattice/lattice.ts";
import { type Motion, motionsOf } from "../lattice/space-group.ts";
import { evaluate } from "../study/expression.ts";
import type { Study } from "../study/schema.ts";
import { checkSublattice } from "../study/space.ts";
import { closure, matrixName } from "./point-groups.ts";

type Entry = NonNullable<Study["model"]["frames"]>[number];

/** The rows are x, y and z. Without an x, it is the Cartesian axis that lies least along z, made perpendicular. */
function frameOf(key: string, entry: Entry): m.Matrix {
  const unit = (name: "x" | "z", vector: number[]): number[] =>
    m.norm(vector) > 1e-9
      ? m.normalized(vector)
      : refuse(`${key}.${name}`, "give a direction that is not 0, and for x not along z");
  const numbers = (name: "x" | "z"): number[] | undefined =>
    entry[name]?.map((value) => evaluate(`${key}.${name}`, value, {}));
  const z = unit("z", numbers("z")!);
  const y = unit("x", m.cross(z, numbers("x") ?? m.best(m.identity(3), (axis) => -Math.abs(m.dot(axis, z)))));
  return [m.cross(y, z), y, z];
}

/**
 * The motions that carry a frame to each equivalent site. Those of a normal subgroup that reaches each site in one
 * way are preferred: every symmetry then acts alike on all sites' components, as in the usual frames of a pyrochlore.
 */
function carriersOf(lattice: Lattice, sublattice: number): Map<number, Motion> {
  const [motions, start] = [motionsOf(lattice), [...lattice.size.map(() => 0), sublattice]];
  const targets = motions.map(({ move }) => move(start).at(-1)!);
  const rotations = m
    .groupBy(
      motions.map(({ spin }) => spin),
      matrixName,
    )
    .map(([R]) => R);
  const conjugates = (R: m.Matrix): m.Matrix[] => rotations.map((Q) => m.times(Q, R, m.transpose(Q)));
  const normal = m
    .groupBy(
      rotations.map((R) => closure(conjugates(R))!),
      (group) => group.map(matrixName).toSorted().join(" "),
    )
    .map(([group]) => group);
  const subgroups = m
    .combinations([normal, normal])
    .map(([a, b]) => new Set(closure([...a, ...b])!.map(matrixName)));
  const reached = (names: Set<string>): number[] =>
    m.range(motions.length).filter((k) => names.has(matrixName(motions[k].spin)));
  const smallest = subgroups
    .toSorted((a, b) => a.size - b.size)
    .find((names) => new Set(reached(names).map((k) => targets[k])).size === new Set(targets).size);
  const chosen = smallest ? reached(smallest) : m.range(motions.length);
  return new Map(chosen.toReversed().map((k) => [targets[k], motions[k]]));
}

/** For each sublattice. One that is not listed gets the frame of an equivalent one that is, or else the crystal's axes. */
export function framesOf(lattice: Lattice, entries: Entry[]): m.Matrix[] {
  const frames: m.Matrix[] = [];
  for (const [k, entry] of entries.entries()) {
    const key = `model.frames[${k}]`;
    checkSublattice(key, lattice, entry.sublattice);
    if (frames[entry.sublattice])
      refuse(key, `sublattice ${entry.sublattice} has a frame already. Remove one.`);
    frames[entry.sublattice] = frameOf(key, entry);
  }
  for (const [k, { sublattice }] of entries.entries()) {
    const open = [...carriersOf(lattice, sublattice)].filter(([target]) => !frames[target]);
    const [start, axis] = [[...lattice.size.map(() => 0), sublattice], frames[sublattice][2]];
    const isTurned = ({ move, spin }: Motion): boolean =>
      move(start).at(-1) === sublattice && m.norm(m.cross(m.apply(spin, axis), axis)) > 2e-3;
    if (open.length > 0 && motionsOf(lattice).some(isTurned))
      refuse(
        `model.frames[${k}].z`,
        `this is no axis of the symmetry of sublattice ${sublattice}, so it cannot be carried to the others. Check it against \`tksvm bonds\`, or give every sublattice its frame.`,
      );
    for (const [target, { spin }] of open) frames[target] = m.times(frames[sublattice], m.transpose(spin));
  }
  return lattice.basis.map((_, b) => frames[b] ?? m.identity(3));
}

/** The directions in the crystal of a spin's components, as rows, and zeros for those that it lacks. */
export const componentsOf = (frame: m.Matrix, dimension: number): m.Matrix =>
  m.padded(dimension === 1 ? [frame[2]] : frame.slice(0, dimension));
