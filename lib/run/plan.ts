/** A study, checked as a whole and resolved into the things that the stages work on. */
import { refuse, TksvmError } from "../core/errors.ts";
import { best, dot, mean, median, sum } from "../core/numbers.ts";
import { outcomeTable } from "../data/encodings.ts";
import { type Layout, layoutOf } from "../graph/graphs.ts";
import { randomParts } from "../sampling/random.ts";
import { Simulation } from "../sampling/simulation.ts";
import { binsFor, FEWEST_SAMPLES, type Part, type Source } from "../sampling/source.ts";
import { describePoint } from "../study/expression.ts";
import { gridAxes } from "../study/grid.ts";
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

export function planFor(study: Study, source: Source): Plan {
  const { space, points } = source;
  if (study.phases && Object.keys(study.phases).length === 0)
    refuse("phases", "the table is empty. Remove it to have the phases found.");
  const counts = samplesPerPoint(source);
  const poor = counts.findIndex((count) => count < FEWEST_SAMPLES);
  const finest = best(gridAxes(points), ({ values }) => values.length)?.name;
  const mend =
    study.data && finest && median(counts) < FEWEST_SAMPLES
      ? `If ${finest} is a measured value, leave it out of data.parameters. If it is a parameter that differs from sample to sample, add to [data]:\n  bins = { ${finest} = ${binsFor(sum(counts))} }`
      : "Add samples, or leave the point out.";
  if (poor >= 0)
    throw new TksvmError(
      "data",
      `${describePoint(points[poor]) || "The one point"} has ${counts[poor]} samples, and a machine needs at least ${FEWEST_SAMPLES}; a few hundred are good. ${mend}`,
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
