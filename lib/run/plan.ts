/** A study, checked as a whole and resolved into the things that the stages work on. */
import { refuse, TksvmError } from "../core/errors.ts";
import { dot, mean, sum } from "../core/numbers.ts";
import { outcomeTable } from "../data/encodings.ts";
import { type Layout, layoutOf } from "../graph/graphs.ts";
import { randomParts } from "../sampling/random.ts";
import { Simulation } from "../sampling/simulation.ts";
import type { Part, Source } from "../sampling/source.ts";
import { describePoint } from "../study/expression.ts";
import { type Probe, probesOf } from "../study/probes.ts";
import type { Study } from "../study/schema.ts";
import { spaceOf } from "../study/space.ts";
import { type Phase, statedPhases } from "../study/sweep.ts";
import { reserveSize } from "../survey/reserve.ts";

export interface Plan {
  study: Study;
  source: Source;
  /** None if the survey is to choose them. */
  probes: Probe[];
  /** The configurations at infinite temperature, as samples of one more point. */
  random: Part[];
  layout: Layout;
  /** Absent if they are to be found. */
  phases?: Phase[];
}

export const sampleCount = (parts: Part[]): number => sum(parts.map(({ counts }) => sum(counts.values())));

export function samplesPerPoint({ points, parts }: Source): number[] {
  const counts = points.map(() => 0);
  for (const part of parts) for (const [point, count] of part.counts) counts[point] += count;
  return counts;
}

const FEWEST_SAMPLES = 8;

export function planFor(study: Study, source: Source): Plan {
  const { space, points } = source;
  if (study.phases && Object.keys(study.phases).length === 0)
    refuse("phases", "the table is empty. Remove it to have the phases found.");
  const counts = samplesPerPoint(source);
  const poor = counts.findIndex((count) => count < FEWEST_SAMPLES);
  if (poor >= 0)
    throw new TksvmError(
      "data",
      `${describePoint(points[poor]) || "The one point"} has ${counts[poor]} samples, and a machine needs at least ${FEWEST_SAMPLES}; a few hundred are good. Add samples, or leave the point out.`,
    );
  const outcomes = study.data && outcomeTable(study.data);
  // About as many as a phase has.
  const probes = probesOf(space, study.probe);
  const seen = sum(counts.map((count) => Math.min(count, probes.length > 0 ? Infinity : reserveSize(space))));
  const random =
    study.pooling.random ?? Math.round(Math.min(25_000, Math.max(64, seen / Math.min(points.length, 3))));
  return {
    study,
    source,
    probes,
    random: randomParts(
      space,
      points.length,
      random,
      study.sampling.seed,
      outcomes && Math.sqrt(mean(outcomes.map((vector) => dot(vector, vector)))),
    ),
    layout: layoutOf(study, points),
    phases: study.phases && statedPhases(study.phases, points),
  };
}

export async function sourceOf(study: Study, base: string): Promise<Source> {
  if (!study.data) return new Simulation(spaceOf(study), study);
  if (study.sweep) refuse("sweep", "a study has either [sweep] or [data]. Remove one.");
  const { dataSource } = await import("../data/source.ts");
  return dataSource(study, spaceOf(study), base);
}
