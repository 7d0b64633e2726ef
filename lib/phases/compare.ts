/**
 * Whether two points can lie in one phase, by Landau's criterion and its analogue for liquids.
 *
 * A point's traits are its orders, its constraints, and the symmetry that its state keeps. An order is present
 * where ξ/L exceeds `SPANNING` by more than its error, absent where ξ/L is below `SHORT`, and unclear between.
 * Two points differ only if a trait is present at one and absent at the other.
 */
import * as m from "../core/numbers.ts";
import type { Torus } from "../lattice/torus.ts";
import { unitName } from "../lattice/units.ts";
import type { Element } from "../survey/action.ts";
import { type Constraint, holds, isSpannedBy } from "../survey/constraints.ts";
import { MOST, SAME_REPRESENTATION, SHORT, SPANNING } from "../survey/criteria.ts";
import { isOnRod } from "../survey/layers.ts";
import type { Interval, Order } from "../survey/orders.ts";
import type { Survey } from "../survey/survey.ts";
import { isPinned, isPinnedAt, isSame, opposite } from "../survey/waves.ts";

/** A point's traits, with its group's operations on wave vectors. */
export interface Traits extends Pick<Survey, "symmetry" | "orders" | "isOrdered" | "kept" | "constraints"> {
  elements: Element[];
}

/** Tests of an order's ξ/L, from the weakest to the strictest. */
export const LEVELS = {
  /** ξ/L is at least that of a critical point. */
  unclear: ({ reach, share }: Order): boolean => reach.value > SHORT && share > 1 - MOST,
  /** ξ/L is within its error of spanning the lattice, or above. */
  possibly: ({ reach, share }: Order): boolean =>
    reach.value > SHORT && reach.high > SPANNING && share > 1 - MOST,
  /** It spans the lattice in some of the samples, and in most. */
  partly: ({ reach, share }: Order): boolean => reach.value > SPANNING && share > 1 - MOST,
  likely: ({ reach, share }: Order): boolean => reach.value > SPANNING && share >= MOST,
  surely: ({ reach, share }: Order): boolean => reach.low > SPANNING && share >= MOST,
};
export type Level = keyof typeof LEVELS;

/** The orders that define the point's phase. One that a near-critical order of lower rank would imply does not. */
export const defining = ({ orders }: Traits): Order[] =>
  orders.filter(
    (order) =>
      order.state?.isIndependent &&
      LEVELS.surely(order) &&
      !orders.some((other) => other.rank < order.rank && LEVELS.unclear(other) && !other.state),
  );

export const hasOrder = (point: Traits): boolean =>
  point.isOrdered && point.orders.some(({ reach }) => reach.low > SPANNING);

/** Whether the errors leave it open if an order spans the lattice. */
export const isOnTheLine = ({ orders }: Traits): boolean =>
  orders.some(
    (order) => order.rank === orders[0].rank && LEVELS.possibly(order) && order.reach.low <= SPANNING,
  );

export const isLessSymmetric = ({ symmetry: a }: Traits, { symmetry: b }: Traits): boolean =>
  (a[0] - b[0] || a[1] - b[1]) < 0;

/** tr(P Q) of the projectors on two orders' amplitudes, and the rank of each. At different q, only their tensors compare. */
function overlapOf(a: Order, b: Order): number[] {
  const mixing = a.tensors.map((tensor) => b.tensors.map((other) => m.dot(tensor, other)));
  if (!isSame(a.wave.star[0], b.wave.star[0]))
    return [m.norm(mixing.flat()) ** 2, a.tensors.length, b.tensors.length];
  const names = b.units.map(unitName);
  const places = a.units.map((unit, u) => (unitName(unit) === names[u] ? u : names.indexOf(unitName(unit))));
  const inA = b.patterns.map((pattern) =>
    [0, names.length].flatMap((part) =>
      places.flatMap((u) =>
        mixing.map((row) =>
          u < 0 ? 0 : m.dot(row, pattern.slice((part + u) * row.length, (part + u + 1) * row.length)),
        ),
      ),
    ),
  );
  return [m.norm(a.patterns.flatMap((pattern) => m.apply(inA, pattern))) ** 2, a.patterns.length, inA.length];
}

/** Whether the subspace of `inner` lies within that of `outer`, on the units that they share. */
export function isWithin(inner: Constraint, outer: Constraint): boolean {
  const shares = inner.members.flatMap(({ unit, vectors, total }) => {
    const same = outer.members.find((member) => unitName(member.unit) === unitName(unit));
    if (!same) return [];
    if (inner.form !== "sum") return [Number(m.isClose(vectors, same.vectors, 0))];
    // Sums of Ising spins differ by 2, so a mean halfway between two sums is consistent with both.
    const isOtherTotal = Math.abs(total! - same.total!) > 1.5;
    return [Number(!isOtherTotal && isSpannedBy(vectors, same.widened ?? same.vectors))];
  });
  return inner.form === outer.form && m.mean(shares) > 1 / 2;
}

const isTight = (interval: Interval | undefined): boolean =>
  interval === undefined || interval[0] === interval[1];

/**
 * What tells apart states with the same order parameter: the number of spin directions, and the size of the
 * residual group. The number of wave vectors stands in where that group is unknown, since one group allows several.
 */
function shapeOf({ kept, symmetry }: Traits, { state }: Order): (Interval | undefined)[] {
  return [kept ? undefined : state!.arms, symmetry[0] > 0 ? state!.directions : undefined, ...(kept ?? [])];
}

const lacksConstraint = ({ constraints }: Traits, second: Traits, level: Level = "unclear"): boolean =>
  constraints
    .filter(holds)
    .some(
      (own) =>
        !second.constraints.some((other) => (level === "unclear" || holds(other)) && isWithin(own, other)),
    );

export class Comparison {
  readonly #torus: Pick<Torus, "apart">;

  constructor(torus: Pick<Torus, "apart">) {
    this.#torus = torus;
  }

  /** An incommensurate q changes within one phase, along the line or plane that its little group leaves fixed. Single layers match any stacking. */
  #isSameWave([a, first]: [Traits, Order], [b, second]: [Traits, Order]): boolean {
    const stars = [first, second].map(({ wave }) => wave.star.flatMap((q) => [q, opposite(q)]));
    if (stars[0].some((q) => stars[1].some((other) => isSame(q, other)))) return true;
    const isLayerOf = ({ layers }: Order, star: number[][]): boolean =>
      layers !== undefined && star.some((q) => isOnRod(layers.normal, layers.q, q));
    if (isLayerOf(first, stars[1]) || isLayerOf(second, stars[0])) return true;
    const isHeld = ({ wave, state }: Order, { elements }: Traits): boolean =>
      isPinned(wave) ? isPinnedAt(elements, wave.star[0]) : state?.isLocked === true;
    if (isHeld(first, b) || isHeld(second, a)) return false;
    const reaches = (from: Order, to: Order, { elements }: Traits): boolean =>
      to.choices
        .flatMap((q) => elements.map(({ matrix }) => m.apply(matrix, q)))
        .some((q) => {
          const [start] = from.wave.star;
          const slid = m.apply(
            from.wave.freedom,
            q.map((x, k) => m.folded(x - start[k])),
          );
          return (
            this.#torus.apart(
              q,
              start.map((x, k) => x + slid[k]),
            ) <
              1 + 1e-9 || from.choices.some((own) => this.#torus.apart(q, own) < 2 + 1e-9)
          );
        });
    return reaches(first, second, b) || reaches(second, first, a);
  }

  /** The orders of `b` that together are the order `wanted` of `a`; none if it lacks that. */
  counterparts(a: Traits, wanted: Order, b: Traits, counts: (order: Order) => boolean): Order[] {
    const found = b.orders
      .filter((order) => order.rank === wanted.rank && order.form === wanted.form && counts(order))
      .filter((order) => this.#isSameWave([a, wanted], [b, order]))
      .map((order) => ({ order, overlap: overlapOf(wanted, order) }))
      .filter(({ overlap: [shared] }) => shared > 1e-6);
    const smaller = Math.min(found[0]?.overlap[1], m.sum(found.map(({ overlap }) => overlap[2])));
    const shared = m.sum(found.map(({ overlap }) => overlap[0]));
    return shared > SAME_REPRESENTATION * smaller ? found.map(({ order }) => order) : [];
  }

  /** Whether `b` has the order `wanted` of `a`. */
  has(a: Traits, wanted: Order, b: Traits, level: Level): boolean {
    // Ordered spins imply orders of higher rank, which are not all looked for.
    const isImplied =
      wanted === a.orders[0] && level !== "surely" && hasOrder(b) && b.orders[0].rank < wanted.rank;
    return isImplied || this.counterparts(a, wanted, b, LEVELS[level]).length > 0;
  }

  #lacksOrder(a: Traits, b: Traits, level: Level): boolean {
    const forms = a.orders.filter(({ state }) => state?.isTurning);
    const has = (order: Order): boolean =>
      (forms.includes(order) ? forms : [order]).some((form) => this.has(a, form, b, level));
    // Where degenerate orders share the samples, none defines the point, but one of them must be there.
    const orders = defining(a);
    return orders.length > 0
      ? !orders.every(has)
      : hasOrder(a) && !a.orders.filter(({ state }) => state).some(has);
  }

  /** The `shapeOf` `a` beside that of `b`, for each independent order that spans both under the same group. */
  #shapes(a: Traits, b: Traits): { own: Interval; other: Interval; isLocked: boolean }[] {
    if (isLessSymmetric(a, b) || isLessSymmetric(b, a)) return [];
    const hasState = ({ state, share }: Order): boolean => state !== undefined && share >= MOST;
    return a.orders
      .filter((order) => hasState(order) && order.state!.isIndependent)
      .flatMap((order) => {
        const [twin] = this.counterparts(a, order, b, hasState);
        const others = twin ? shapeOf(b, twin) : [];
        return shapeOf(a, order).flatMap((own, k) =>
          own && others[k]
            ? [{ own, other: others[k], isLocked: isPinned(order.wave) || a.kept !== undefined }]
            : [],
        );
      });
  }

  /** At a commensurate q, a shape that varies between samples only shows degenerate states, so it is not compared. */
  #isOtherShape(a: Traits, b: Traits): boolean {
    return this.#shapes(a, b).some(
      ({ own, other, isLocked }) =>
        (own[0] > other[1] || own[1] < other[0]) && (!isLocked || (isTight(own) && isTight(other))),
    );
  }

  /** Why two points lie in different phases, if they do. A trait counts as there from `level` on. */
  difference(a: Traits, b: Traits, level: Level = "unclear"): "symmetry" | "constraint" | undefined {
    const both = (test: (first: Traits, second: Traits) => boolean): boolean => test(a, b) || test(b, a);
    if (both((first, second) => this.#lacksOrder(first, second, level) || this.#isOtherShape(first, second)))
      return "symmetry";
    // Within an ordered phase, a constraint that sets in is no transition.
    return !hasOrder(a) && !hasOrder(b) && both((first, second) => lacksConstraint(first, second, level))
      ? "constraint"
      : undefined;
  }

  /** Whether `a` has something that `b` lacks: an order, another state of the same orders or, unless its spins are ordered, a constraint. */
  exceeds(a: Traits, b: Traits): boolean {
    const isRicher = (first: Traits, second: Traits): boolean => {
      const orders = !hasOrder(first)
        ? []
        : defining(first).length
          ? defining(first)
          : first.orders.slice(0, 1);
      return (
        orders.some((order) => this.counterparts(first, order, second, LEVELS.possibly).length === 0) ||
        (orders[0]?.rank !== 1 && lacksConstraint(first, second, "surely"))
      );
    };
    return isRicher(a, b) || (!isRicher(b, a) && this.#isOtherShape(a, b));
  }

  /** Which of an ordered and a less ordered side a point between them joins, by its ξ/L without the error. Neither, if only some samples are ordered, or if its own order could be that of either side. */
  nearer(point: Traits, sides: Traits[]): number | undefined {
    const richer =
      sides.length === 2 ? sides.map((side, k) => this.#lacksOrder(side, sides[1 - k], "possibly")) : [];
    if (richer[0] === richer[1] || (isLoose(point) && sides.every(hasOrder))) return undefined;
    const ordered = richer.indexOf(true);
    if (!this.#lacksOrder(sides[ordered], point, "likely")) return ordered;
    return this.#lacksOrder(sides[ordered], point, "partly") ? 1 - ordered : undefined;
  }

  /** Whether `next` is as clear as `anchor` in every trait, so that further points can be compared with it instead. */
  confirms(next: Traits, anchor: Traits): boolean {
    const isKnown = (order: Order): boolean => this.has(next, order, anchor, "unclear");
    const keepsConstraints = (): boolean =>
      !lacksConstraint(anchor, next, "surely") &&
      next.constraints.every((own) => holds(own) || anchor.constraints.some((other) => isWithin(own, other)));
    return (
      !isLessSymmetric(anchor, next) &&
      (isLoose(anchor) || !isLoose(next)) &&
      !this.#lacksOrder(anchor, next, "surely") &&
      unclearOrders(next).every(isKnown) &&
      this.#shapes(anchor, next).every(({ own, other }) => other[0] >= own[0] && other[1] <= own[1]) &&
      (hasOrder(anchor) || keepsConstraints())
    );
  }
}

/** Whether the lattice is too small to hold the stacking of an order, or its direction. */
const isLoose = ({ orders }: Traits): boolean =>
  orders.some(({ layers, state }) => state && (layers || state.isTurning));

const unclearOrders = ({ orders }: Traits): Order[] =>
  orders.filter((order) => LEVELS.unclear(order) && !LEVELS.surely(order));

/** How many of a point's traits are unclear. */
export function doubtsOf(point: Traits): number {
  const loose = defining(point).flatMap((order) =>
    shapeOf(point, order).filter((interval) => !isTight(interval)),
  );
  const constraints = hasOrder(point) ? [] : point.constraints.filter((constraint) => !holds(constraint));
  return unclearOrders(point).length + loose.length + constraints.length + Number(isLoose(point));
}

/**
 * The point that a phase is described from: of those with its most frequent group, the one with the strongest order or
 * constraint and the fewest unclear traits. The `inner` ones are preferred, since a state is softest at the edges of its phase.
 */
export function clearestOf(traits: Traits[], points: number[], inner = points): number {
  const ordered = points.filter((point) => hasOrder(traits[point]));
  const likely = points.filter(
    (point) => hasOrder(traits[point]) || traits[point].orders.some(LEVELS.likely),
  );
  const common = m.best(
    m.groupBy(
      ordered.length > 0 && likely.length > points.length / 2 ? ordered : points,
      (point) => `${traits[point].symmetry} ${hasOrder(traits[point])}`,
    ),
    ({ length }) => length,
  );
  const firm = common.filter((point) => !isLoose(traits[point]));
  const usual = firm.length > 0 ? firm : common;
  // An order that turns leans most to its true direction where it is strongest.
  const turning = (point: number): number =>
    m.sum(traits[point].orders.map(({ state }) => (state?.isTurning ? state.weight : 0)));
  if (usual.every(turning)) return m.best(usual, turning);
  // Where one order gives way to another, the first is strongest at the edge of the phase.
  const strength = (own: Traits): number =>
    own.orders[0]?.state
      ? Math.min(...[own.orders[0], ...defining(own)].map(({ state }) => state!.weight))
      : 1 - Math.min(1, ...own.constraints.map(({ level }) => level));
  // Where q changes within the phase, the point has its median length.
  const length = (point: number): number =>
    m.norm(traits[point].orders[0]?.state ? traits[point].orders[0].wave.star[0].map(m.folded) : []);
  const middle = m.quantile(usual.map(length), 1 / 2);
  return m.best(
    usual.filter((point) => Math.abs(length(point) - middle) < 1e-9),
    (point) => strength(traits[point]) / (inner.includes(point) ? 1 : 2) - doubtsOf(traits[point]),
  );
}
