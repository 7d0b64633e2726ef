/** The skyrmion number of a texture in two dimensions: the solid angles of its triangles, over 4π (Berg and Lüscher). */
import * as m from "../core/numbers.ts";
import { both } from "../formulas/notation.ts";
import { toStudy } from "../lattice/primitive.ts";
import { MOST } from "../survey/criteria.ts";
import type { PhaseFinding } from "./finding.ts";
import type { Subject } from "./orders.ts";

const SAMPLES = 16;

/** The two triangles of the first sublattice that halve a cell along its shorter diagonal, both anticlockwise. */
function trianglesOf([a, b]: m.Matrix): number[][][] {
  // oxfmt-ignore
  const halves = m.dot(a, b) > 0 ? [[[0, 0], [1, 0], [0, 1]], [[1, 0], [1, 1], [0, 1]]] : [[[0, 0], [1, 0], [1, 1]], [[0, 0], [1, 1], [0, 1]]];
  return halves.map((corners) =>
    (a[0] * b[1] > a[1] * b[0] ? corners : corners.toReversed()).map((cell) => [...cell, 0]),
  );
}

function solidAngle(a: number[], b: number[], c: number[]): number {
  return 2 * Math.atan2(m.dot(a, m.cross(b, c)), 1 + m.dot(a, b) + m.dot(b, c) + m.dot(c, a));
}

/** Given only if it is not zero, and about the same in most samples, at every point of the phase. */
export async function skyrmionFinding({
  context,
  surveyor,
  points,
  clearest,
}: Subject): Promise<PhaseFinding[]> {
  const { torus } = surveyor.settings;
  const triangles = trianglesOf(torus.primitive.lattice.vectors);
  const corners = triangles
    .flatMap((sites) => m.transpose(sites.map((site) => Array.from(torus.places(0, site)))))
    .filter((sites) => !sites.includes(-1));
  const numbers = await context.map(points, context.threads, async (point) => {
    const { spins, count } = await surveyor.reserve.of(point, SAMPLES);
    return m.range(count).map((s) => {
      const spin = (site: number): number[] =>
        m.range(3).map((a) => spins[(s * spins.length) / count + 3 * site + a]);
      return m.sum(corners.map(([a, b, c]) => solidAngle(spin(a), spin(b), spin(c)))) / (4 * Math.PI);
    });
  });
  const sizes = numbers.map((each) => Math.round(m.median(each.map(Math.abs))));
  const isSteady = (each: number[], k: number): boolean =>
    sizes[k] > 0 &&
    each.filter((n) => Math.abs(Math.abs(n) / sizes[k] - 1) < 1 / 2).length >= MOST * each.length;
  if (!numbers.every(isSteady)) return [];
  const upward = numbers[points.indexOf(clearest)].map((n) => Number(n > 0));
  const spontaneous = Math.abs(2 * m.mean(upward) - 1) < MOST;
  const sign = spontaneous ? both("±", "\\pm ") : m.mean(upward) < 1 / 2 ? both("−", "-") : both("");
  const [low, high] = [Math.min(...sizes), Math.max(...sizes)];
  const total = (side: "text" | "latex", to: string): string =>
    sign[side] + low + (high > low ? `${to}${sign[side]}${high}` : "");
  return [
    {
      kind: "order",
      name: "skyrmion number",
      text: `N = Σ_△ Ω/4π = ${total("text", " to ")},  tan Ω/2 = S₁·(S₂×S₃) / (1 + S₁·S₂ + S₂·S₃ + S₃·S₁)`,
      latex: String.raw`N = \sum_\triangle \frac{\Omega}{4\pi} = ${total("latex", "\\text{ to }")},\quad \tan\frac{\Omega}{2} = \frac{\mathbf{S}_1\cdot(\mathbf{S}_2\times\mathbf{S}_3)}{1 + \mathbf{S}_1\cdot\mathbf{S}_2 + \mathbf{S}_2\cdot\mathbf{S}_3 + \mathbf{S}_3\cdot\mathbf{S}_1}`,
      spontaneous,
      rank: 3,
      spins: 3,
      form: "triple",
      sites: triangles[0].map((site) => toStudy(torus.primitive, site)),
      normalization: "the median of |N| over the samples, on the whole lattice",
      values: surveyor.points.map((_, point) => sizes[points.indexOf(point)] ?? 0),
      value: m.median(sizes),
    },
  ];
}
