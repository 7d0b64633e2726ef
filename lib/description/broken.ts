/** Which symmetries a phase breaks, in words. */
import * as m from "../core/numbers.ts";
import { fieldsOf } from "../model/magnet.ts";
import { KEPT, MOST, PART } from "../survey/criteria.ts";
import { isOnRod } from "../survey/layers.ts";
import { type Spanning, translationsOn } from "../survey/orders.ts";
import { overlapsOf, type Part, stiffnesses } from "../survey/residual.ts";
import { isPinned, isSame, opposite } from "../survey/waves.ts";
import type { Subject } from "./orders.ts";

/** Whether an operation of the lattice keeps the wave vectors of a sample and, if no spin can undo it, its uniform pattern. */
function keepsArms(
  { order, multiplet }: Spanning,
  { action, arms, normal }: Part,
  operation: number,
): boolean {
  const { torus } = multiplet.spectrum;
  const element = action.elements[operation];
  const strong = arms.filter(
    ({ amplitude }) => m.norm(amplitude) ** 2 >= PART.surely * m.norm(arms[0].amplitude) ** 2,
  );
  const reach = isPinned(order.wave) ? 2 : 1;
  const isThere = (q: number[]): boolean =>
    strong.some((arm) =>
      [q, opposite(q)].some((near) =>
        normal ? isOnRod(normal, arm.q, near) : torus.apart(arm.q, near) <= reach + 1e-9,
      ),
    );
  if (normal && m.norm(m.cross(normal, m.apply(element.matrix, normal))) > 1e-9) return false;
  if (!strong.every(({ q }) => isThere(m.apply(element.matrix, q)))) return false;
  const [{ q, amplitude }] = arms;
  const isRigid = action.generators.every((generator) => m.largest(generator.flat()) < 1e-9);
  if (
    !isRigid ||
    !isSame(
      q,
      q.map(() => 0),
    )
  )
    return true;
  const image = action.carrier(element, q).forth(amplitude);
  return action.spinOperations.some(
    ({ forth }) => m.dot(forth(image), amplitude) > KEPT.possibly * m.norm(amplitude) ** 2,
  );
}

/** Lattice operations count as broken only if no translation and no operation on the spins makes up for them. */
export function brokenBy({ surveyor, clearest }: Subject, spanning: Spanning[]): string[] {
  const { settings, points } = surveyor;
  const { group } = surveyor.settingAt(clearest);
  const samples = m.range(spanning[0].parts.length);
  const isUsual = (test: (sample: number) => boolean): boolean =>
    samples.filter(test).length >= MOST * samples.length;
  const dipolar = spanning.filter(({ order }) => order.rank === 1);
  const translations = dipolar.length ? translationsOn(dipolar) : undefined;
  const overlaps =
    translations &&
    samples.map((s) =>
      overlapsOf(
        group,
        dipolar.map(({ parts }) => parts[s]),
        translations,
      ),
    );
  const isBroken = (s: number, operation: number): boolean =>
    overlaps
      ? overlaps[s].every((each) => each.operation !== operation || Math.max(...each.turned) < KEPT.possibly)
      : spanning.some((each) => !keepsArms(each, each.parts[s], operation));
  const breaksLattice = (handedness: number): boolean =>
    isUsual((s) =>
      group.combined.some(
        ({ operation: { matrix } }, k) =>
          Math.round(m.determinant(m.padded(matrix, 1))) === handedness && isBroken(s, k),
      ),
    );

  const turns = isUsual((s) => stiffnesses(spanning.map(({ parts }) => parts[s]))[0] > PART.surely);
  const axis = group.axes[0]?.findIndex((x) => Math.abs(x) > 1 - 1e-9);
  const about =
    group.axes.length === 3
      ? ""
      : ` about ${"xyz"[axis] ?? `(${group.axes[0]?.map((x) => m.rounded(x, 3)).join(", ")})`}`;
  const isReversible =
    settings.space.vectors === 1 && m.largest(fieldsOf(settings.magnetAt(points[clearest])).flat()) === 0;
  const lattice = breaksLattice(1) ? "rotations" : breaksLattice(-1) ? "reflections" : undefined;
  const broken = [
    turns && `spin rotations${about}`,
    isReversible && spanning.some(({ order }) => order.rank % 2 === 1) && "time reversal",
    spanning.some(({ order }) => m.largest(order.wave.star[0]) > 0) && "translations",
    lattice && `${lattice} of the lattice`,
  ].filter((name) => typeof name === "string");
  return broken.length > 0 ? broken : ["a discrete symmetry of the spins"];
}
