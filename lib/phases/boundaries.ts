import { median, range } from "../core/numbers.ts";
import type { Parameters } from "../study/expression.ts";
import { type GridLine, gridLines } from "../study/grid.ts";
import type { Phase } from "../study/sweep.ts";
import type { Verdict } from "./hierarchy.ts";
import { between, type Similarity } from "./similarity.ts";

/** Where one row of the sweep passes from one phase to another. */
export interface Boundary {
  /** In ascending order of the parameter. */
  phases: [string, string];
  parameter: string;
  /** The other parameters along this row. */
  at: Parameters;
  /** The median over the probes that see it. */
  value: number;
  /** The uncertainty: from the last point of one phase to the first of the next, widened to hold every probe's value. */
  low: number;
  high: number;
  /** The probes that see it, and where each puts it. */
  probes: { name: string; value: number }[];
}

export function boundariesOf(
  points: Parameters[],
  phases: Phase[],
  probes: { name: string; similarity: Similarity; pairs: Verdict[] }[],
): Boundary[] {
  const phaseOf = new Map(phases.flatMap((phase) => phase.points.map((point) => [point, phase])));
  const lines = gridLines(points);
  return lines.flatMap((line) => {
    const { name: parameter, log } = line.axis;
    const valueAt = (place: number): number => {
      const [a, b] = [Math.floor(place), Math.ceil(place)].map((k) => points[line.points[k]][parameter]);
      return log ? a * (b / a) ** (place % 1) : a + (b - a) * (place % 1);
    };
    const labelled = range(line.points.length).filter((k) => phaseOf.has(line.points[k]));
    return labelled.slice(1).flatMap((last, index): Boundary[] => {
      const first = labelled[index];
      const [from, to] = [first, last].map((k) => phaseOf.get(line.points[k])!);
      // A row that runs along a crossover for most of its length does not cross a boundary.
      if (from === to || (lines.length > 1 && last - first > Math.max(3, 0.6 * line.points.length)))
        return [];
      // Fluctuations change all along a sweep. Where a probe has a formula for the change, only such probes count.
      const explaining = probes.filter(({ pairs }) =>
        pairs.some(
          ({ a, b, findings }) =>
            findings.length > 0 && [a, b].every((name) => name === from.name || name === to.name),
        ),
      );
      const seen = (explaining.length ? explaining : probes).flatMap(({ name, similarity }) => {
        const place = crossing(line, similarity, from, to, (first + last) / 2);
        return place === undefined ? [] : [{ name, place }];
      });
      const places = seen.map(({ place }) => place);
      return [
        {
          phases: [from.name, to.name],
          parameter,
          at: Object.fromEntries(
            Object.entries(points[line.points[first]]).filter(([name]) => name !== parameter),
          ),
          value: valueAt(places.length ? median(places) : (first + last) / 2),
          low: valueAt(Math.floor(Math.min(first, ...places))),
          high: valueAt(Math.ceil(Math.max(last, ...places))),
          probes: seen.map(({ name, place }) => ({ name, value: valueAt(place) })),
        },
      ];
    });
  });
}

/** The place along the line, nearest to `middle`, where a probe finds a point as alike to one phase as to the other. */
function crossing(
  line: GridLine,
  similarity: Similarity,
  from: Phase,
  to: Phase,
  middle: number,
): number | undefined {
  const [first, second] = [from, to].map(({ points }) =>
    line.points.filter((point) => points.includes(point)),
  );
  if (!(between(similarity, first, second) < 0.5)) return undefined;
  const leaning = line.points.map(
    (point) => (between(similarity, [point], second) || 0) - (between(similarity, [point], first) || 0),
  );
  // A critical point is alike to both, so the leaning can rest at zero: take the middle of such a stretch.
  const decided = range(leaning.length).filter((k) => Math.abs(leaning[k]) > 0.05);
  const places = decided.slice(1).flatMap((b, index) => {
    const a = decided[index];
    return leaning[a] < 0 && leaning[b] > 0 ? [a + ((b - a) * leaning[a]) / (leaning[a] - leaning[b])] : [];
  });
  return places.toSorted((a, b) => Math.abs(a - middle) - Math.abs(b - middle))[0];
}
