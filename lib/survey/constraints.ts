/**
 * The local constraints of one point. A constraint is a combination of a unit's spins that hardly
 * fluctuates, where independent spins with the same distribution on each site would. So neither a field
 * nor an anisotropy makes one. It must also leave the spins free, or it is short-range order.
 */
import { eigenpairs, mix, overlaps, principal, vectorsOf } from "../core/algebra.ts";
import type { Context } from "../core/context.ts";
import * as m from "../core/numbers.ts";
import { copiesWithin, type Unit } from "../lattice/units.ts";
import { CONSTRAINT, FROZEN, PART } from "./criteria.ts";
import { leavesFreedom } from "./freedom.ts";
import type { Moments } from "./moments.ts";
import type { Settings } from "./setting.ts";

export interface Constraint {
  /** Σ v·S is fixed; |Σ ±S| = 1 on an odd number of Ising spins; S₁ ⋯ Sₙ = ±1; or S₁·S₂ is fixed. */
  form: "sum" | "modulus" | "product" | "angle";
  /** Equivalent units that obey it, each with an orthonormal basis of the v, or with the signs. A field
   * that polarises the spins freezes them along itself, and so hides any sum there; `widened` includes those.
   * One sum of Ising spins has a `total`, which cannot drift. */
  members: { unit: Unit; vectors: number[][]; widened?: number[][]; total?: number }[];
  /** How far it is violated: 0 if never, and 1 if as much as by independent spins or as any other combination. */
  level: number;
}

export const holds = ({ level }: Constraint): boolean => level < CONSTRAINT.holds;

/** Whether one orthonormal basis spans another, to the nearest whole dimension. */
export const isSpannedBy = (vectors: m.Vector[], basis: m.Vector[]): boolean =>
  vectors.length - m.sum(vectors.flatMap((v) => basis.map((u) => m.dot(u, v) ** 2))) < 1 / 2;

/** A basis of the sums that some constraints on smaller units fix within a unit. */
async function fixedWithin(
  context: Context,
  constraints: Constraint[],
  unit: Unit,
  axes: number,
): Promise<Float64Array[]> {
  const vectors = constraints
    .flatMap(({ form, members }) => (form === "sum" ? members : []))
    .flatMap((part) =>
      copiesWithin(part.unit, unit).flatMap((places) =>
        part.vectors.map((v) =>
          m
            .range(unit.length * axes)
            .map((i) => v[places.indexOf(Math.floor(i / axes)) * axes + (i % axes)] ?? 0),
        ),
      ),
    );
  return vectorsOf((await principal(context, vectors)).filter(({ value }) => value > PART.possibly));
}

/** Equivalent units, with their moments. Bilinear couplings put sums on cliques only. */
export interface Orbit {
  members: { unit: Unit; moments: Moments }[];
  hasSums: boolean;
}

/** The variances of a unit's normal modes relative to independent spins, the smallest first, and their vectors if the first is `below`. */
export async function modesOf(
  context: Context,
  { mean, second }: Moments,
  axes: number,
  below = CONSTRAINT.gone,
): Promise<{ values: number[]; vectors: Float64Array[] }> {
  const covariance = second.map((row, a) =>
    row.map((x, b) => x - mean[a] * mean[b] + (a === b ? FROZEN / axes : 0)),
  );
  const independent = covariance.map((row, a) =>
    row.map((x, b) => (Math.floor(a / axes) === Math.floor(b / axes) ? x : 0)),
  );
  const white = (await eigenpairs(context, independent)).map(({ value, vector }) =>
    vector.map((x) => x / Math.sqrt(value)),
  );
  const pairs = (
    await eigenpairs(context, await overlaps(context, await overlaps(context, white, covariance), white))
  ).toReversed();
  const values = pairs.map(({ value }) => value);
  return { values, vectors: values[0] < below ? await mix(context, vectorsOf(pairs), white) : [] };
}

type Measured = Orbit["members"][number] & Awaited<ReturnType<typeof modesOf>>;

/** The constraint on those units of an orbit where it is not gone. */
function across(
  form: Constraint["form"],
  found: (Constraint["members"][number] & { level: number })[],
): Constraint[] {
  const present = found.filter(({ level }) => level < CONSTRAINT.gone);
  const members = present.map(({ level: _level, ...member }) => member);
  return members.length ? [{ form, members, level: m.mean(present.map(({ level }) => level)) }] : [];
}

/** The k lowest modes of the moments have the level λₖ / min(1, λₖ₊₁). The longest list comes first. */
async function sumsOn(context: Context, measured: Measured[]): Promise<Constraint[]> {
  const sums: Constraint[] = [];
  for (let count = measured[0].values.length - 1; count > 0; count--) {
    const found = await context.map(measured, 1, async ({ unit, values, vectors, moments: { mean } }) => {
      const axes = mean.length / unit.length;
      // Ising spins sum to every other whole number, and a mean between two of those is a violation.
      const isPlainSum =
        axes === 1 && count === 1 && vectors[0]?.every((x) => Math.abs(x) > m.largest(vectors[0]) / 2);
      const total = isPlainSum
        ? m.dot(
            vectors[0].map((x) => Math.sign(x * vectors[0][0])),
            mean,
          )
        : undefined;
      const off = total === undefined ? 0 : 2 * m.folded((total - unit.length) / 2);
      const astray = off ** 2 / (unit.length - m.dot(mean, mean) + FROZEN);
      const level = (values[count - 1] + astray) / Math.min(1, values[count]);
      const lowest = level < CONSTRAINT.gone ? vectors.slice(0, count) : [];

      const polarised = unit
        .map((_, k) => mean.map((x, i) => (Math.floor(i / axes) === k ? x : 0)))
        .filter((moment) => axes > 1 && lowest.length > 0 && m.norm(moment) > 1 / 2);
      const basisOf = async (list: m.Vector[]): Promise<number[][]> =>
        (await principal(context, list.map(m.normalized))).flatMap(({ value, vector }) =>
          value > FROZEN ? [Array.from(vector)] : [],
        );
      return {
        unit,
        level,
        total: total !== undefined && level < CONSTRAINT.holds ? total - off : total,
        vectors: await basisOf(lowest),
        ...(polarised.length > 0 && { widened: await basisOf([...lowest, ...polarised]) }),
      };
    });
    sums.push(...across("sum", found));
  }
  return sums;
}

const relative = (violation: number, otherwise: number): number =>
  (violation + FROZEN) / (otherwise + FROZEN);

/** An odd number of Ising spins cannot sum to 0. */
function modulusOn(measured: Measured[]): Constraint[] {
  const found = measured.flatMap(({ unit, moments: { mean, second }, values, vectors }) => {
    if (unit.length % 2 === 0 || !(values[0] < CONSTRAINT.gone * Math.min(1, values[1]))) return [];
    if (vectors[0].some((x) => Math.abs(x) < m.largest(vectors[0]) / 2)) return [];
    const signs = Array.from(vectors[0], (x) => Math.sign(x * vectors[0][0]));
    const independent = unit.length - m.dot(mean, mean) + m.dot(signs, mean) ** 2;
    return [
      { unit, vectors: [signs], level: relative(m.dot(signs, m.apply(second, signs)) - 1, independent - 1) },
    ];
  });
  return across("modulus", found);
}

/** Counts as far as neither the single spins nor any two of them account for it. */
function productOn(measured: Measured[]): Constraint[] {
  const found = measured.map(({ unit, moments: { mean, second, higher = 0 } }) => {
    const explained = m.largest([m.product(mean), ...m.pairsOf(unit.length).map(([a, b]) => second[a][b])]);
    return { unit, vectors: [[Math.sign(higher)]], level: relative(1 - Math.abs(higher), 1 - explained) };
  });
  return across("product", found);
}

function angleOn(measured: Measured[], axes: number): Constraint[] {
  const found = measured.flatMap(({ unit, moments: { mean, second, higher } }) => {
    if (higher === undefined) return [];
    const each = m.range(axes);
    const dot = m.sum(each.map((a) => second[a][axes + a]));
    const independent =
      m.sum(each.flatMap((a) => each.map((b) => second[a][b] * second[axes + a][axes + b]))) -
      m.dot(mean.slice(0, axes), mean.slice(axes)) ** 2;
    return [{ unit, vectors: [[1]], level: relative(axes * (higher - dot ** 2), axes * independent) }];
  });
  return across("angle", found);
}

/** `orbits` come with the smallest units first. Returns the constraints that hold, or are on their way to. */
export async function constraintsOf(
  context: Context,
  settings: Settings,
  orbits: Orbit[],
): Promise<Constraint[]> {
  const axes = settings.space.dimension;
  let admitted: Constraint[] = [];
  for (const { members, hasSums } of orbits) {
    const measured = await context.map(members, 4, async (member) => ({
      ...member,
      ...(hasSums ? await modesOf(context, member.moments, axes) : { values: [1], vectors: [] }),
    }));
    const [{ unit }] = members;
    const sums = await sumsOn(context, measured);
    const moduli = axes === 1 ? modulusOn(measured) : [];
    const others =
      sums.length + moduli.length > 0
        ? []
        : axes > 1
          ? angleOn(measured, axes)
          : unit.length > 2
            ? productOn(measured)
            : [];
    const fresh = await context.map(sums, 1, async (sum) => {
      const [first] = sum.members;
      const known = admitted.filter((smaller) => holds(smaller) || !holds(sum));
      return isSpannedBy(first.vectors, await fixedWithin(context, known, first.unit, axes)) ? [] : [sum];
    });

    const own: Constraint[] = [];
    for (const constraint of [...fresh.flat(), ...moduli, ...others])
      if (
        !own.some((known) => known.form === constraint.form && holds(known)) &&
        (await leavesFreedom(context, settings, [...admitted.filter(holds), constraint]))
      )
        own.push(constraint);
    // A set of sums on a larger unit stands for those on its parts that it holds.
    const [whole] = own.filter(({ form }) => form === "sum").map((sum) => sum.members[0]);
    const inner = await context.map(whole ? admitted : [], 1, (smaller) =>
      fixedWithin(context, [smaller], whole.unit, axes),
    );
    admitted = [
      ...admitted.filter(
        (_, k) => !inner[k]?.length || !inner[k].every((v) => isSpannedBy([v], whole.vectors)),
      ),
      ...own,
    ];
  }
  return admitted;
}
