/** What the couplings bring about without breaking a symmetry. */
import * as m from "../core/numbers.ts";
import { type Formula, notationOf } from "../formulas/write.ts";
import { principalAxes } from "../model/symmetry.ts";
import { MACROSCOPIC } from "../survey/criteria.ts";
import type { PhaseFinding } from "./finding.ts";
import type { Subject } from "./orders.ts";

/** The uniform moment that a field induces, along its direction at the phase's most polarised point. */
export function momentFinding({ points, surveys, surveyor }: Subject): PhaseFinding[] {
  const moments = surveys.map(({ induced }) => m.transpose(induced).map(m.mean));
  const top = moments[m.best(points, (point) => m.norm(moments[point]))];
  if (m.norm(top) < MACROSCOPIC) return [];
  const { space } = surveyor.settings;
  const term = { spins: [0], coefficient: 1, measured: 1, error: 0 };
  const formula: Formula = { kind: "order", rank: 1, spins: 1, form: "traceless", combinations: [[term]] };
  const axis = m.best(m.range(top.length), (a) => Math.abs(top[a]));
  const isAxial = points.every((point) => m.norm(moments[point]) - Math.abs(moments[point][axis]) < 1e-9);
  if (isAxial && space.dimension > 1)
    Object.assign(formula, { form: "plain", combinations: [[{ ...term, axes: [axis] }]] });
  const values = moments.map((moment) => (isAxial ? moment[axis] : m.norm(moment)));
  return [
    {
      ...formula,
      name: "induced moment",
      ...notationOf(formula, space, "m"),
      spontaneous: false,
      normalization: isAxial ? "the mean, per site" : "the length of the mean, per site",
      values,
      value: m.median(points.map((point) => values[point])),
    },
  ];
}

/** ⟨(n·S)²⟩ along the director n of a nematic that an easy axis holds. Near its end the director turns freely. */
export function directorFinding({ points, surveys, surveyor }: Subject): PhaseFinding[] {
  const tilted = points.filter((point) => surveys[point].isDirectorTilted);
  if (tilted.length <= points.length / 2) return [];
  const { space } = surveyor.settings;
  const along = (n: number[], Q: m.Matrix = []): number => m.sum(m.apply(Q, n).map((x, a) => x * n[a]));
  const top = surveys[m.best(tilted, (point) => m.norm(surveys[point].quadrupole!.flat()))].quadrupole!;
  const axes = principalAxes(m.range(3).map((a) => m.inSpace(top[a] ?? [])));
  const n = m.best(axes, (axis) => along(axis, top));
  const terms = m
    .range(space.dimension)
    .flatMap((b) =>
      m.range(b + 1).map((a) => ({ axes: [a, b], coefficient: (a === b ? 1 : 2) * n[a] * n[b] })),
    )
    .filter(({ coefficient }) => Math.abs(coefficient) > 1e-9)
    .map((term) => ({ ...term, spins: [0, 0], measured: term.coefficient, error: 0 }));
  const formula: Formula = { kind: "order", rank: 2, spins: 1, form: "plain", combinations: [terms] };
  const values = surveys.map(({ quadrupole }) => along(n, quadrupole) + 1 / space.dimension);
  return [
    {
      ...formula,
      name: "induced quadrupole",
      ...notationOf(formula, space, "Q"),
      spontaneous: false,
      normalization: "the mean, per site",
      values,
      value: m.median(points.map((point) => values[point])),
    },
  ];
}
