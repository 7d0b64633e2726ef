/** A study, checked as a whole and resolved into the things that the stages work on. */
import { refuse } from "../core/errors.ts";
import { sum } from "../core/numbers.ts";
import { type Layout, layoutOf } from "../graph/graphs.ts";
import { randomParts } from "../sampling/random.ts";
import { Simulation } from "../sampling/simulation.ts";
import type { Part, Source } from "../sampling/source.ts";
import { type Probe, probesOf } from "../study/probes.ts";
import type { Study } from "../study/schema.ts";
import { spaceOf } from "../study/space.ts";
import { type Phase, statedPhases } from "../study/sweep.ts";

export interface Plan {
  study: Study;
  source: Source;
  probes: Probe[];
  /** The configurations at infinite temperature, as samples of one more point. */
  random: Part[];
  layout: Layout;
  /** Absent if they are to be found. */
  phases?: Phase[];
}

export const sampleCount = (parts: Part[]): number => sum(parts.map(({ counts }) => sum(counts.values())));

export function planFor(study: Study, source: Source): Plan {
  const { space, points, parts } = source;
  if (study.phases && Object.keys(study.phases).length === 0)
    refuse("phases", "the table is empty. Remove it to have the phases found.");
  // About as many as a phase has.
  const random =
    study.pooling.random ??
    Math.round(Math.min(25_000, Math.max(64, sampleCount(parts) / Math.min(points.length, 3))));
  return {
    study,
    source,
    probes: probesOf(space, study.probe),
    random: randomParts(space, points.length, random, study.sampling.seed),
    layout: layoutOf(study, points),
    phases: study.phases && statedPhases(study.phases, points),
  };
}

export async function sourceOf(study: Study, _base: string): Promise<Source> {
  return new Simulation(spaceOf(study), study);
}
