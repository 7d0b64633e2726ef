/** Each stage on its own, on arrays in memory. No files are involved. */
import type { Table } from "apache-arrow";
import { stack } from "../core/algebra.ts";
import { type Cache, Context, MemoryCache, type Options } from "../core/context.ts";
import { refuse } from "../core/errors.ts";
import type { SampleInput } from "../data/memory.ts";
import { meanSpins } from "../experiment/response.ts";
import { expandWhole } from "../formulas/matrices.ts";
import { learnPairs, type PairResult } from "../formulas/pairs.ts";
import { type Graph, learnGraphs as graphsOf } from "../graph/graphs.ts";
import type { PredictedPoint } from "../phases/classify.ts";
import type { Results } from "../results/results.ts";
import { type StructureFactor, structureFactorOf } from "../results/survey.ts";
import type { Thermodynamics } from "../sampling/averages.ts";
import { drainParts } from "../sampling/drain.ts";
import { Simulation } from "../sampling/simulation.ts";
import type { Parameters } from "../study/expression.ts";
import { probesOf } from "../study/probes.ts";
import type { StudyInput } from "../study/schema.ts";
import { sampleWidth, spaceOf } from "../study/space.ts";
import type { Phase } from "../study/sweep.ts";
import { absorb } from "./absorb.ts";
import { analyzeFeatures, evidenceOf, phasesFor, poolsOf } from "./analysis.ts";
import { applyMachines, type NewSamples } from "./apply.ts";
import { checkMemory, checkResources } from "./estimate.ts";
import { refined } from "./levels.ts";
import { measure, type Measured, reserveOf } from "./measure.ts";
import { type Plan, planFor, planOf, studyOf } from "./plan.ts";

/** The samples of one point of a sweep, and what was measured while they were drawn. */
export interface SimulatedPoint extends Thermodynamics {
  parameters: Parameters;
  /** By sample, site and component. */
  spins: Float32Array;
}

/** Runs the Monte Carlo of a study. */
export async function simulate(study: string | StudyInput, options: Options = {}): Promise<SimulatedPoint[]> {
  const parsed = await studyOf(study);
  const source = new Simulation(spaceOf(parsed), parsed);
  const width = sampleWidth(source.space);
  checkMemory(
    4 * width * parsed.sampling.samples * source.points.length,
    "The samples",
    "Lower sampling.samples, or use `sample`, which writes them to disk.",
  );
  const spins = source.points.map(() => new Float32Array(parsed.sampling.samples * width));
  const filled = source.points.map(() => 0);
  const starts = new Map(
    source.parts.map((part) => [
      part,
      new Map(
        [...part.counts].map(([point, count]) => [point, (filled[point] += count * width) - count * width]),
      ),
    ]),
  );
  return new Context(options).run(async (context) => {
    await drainParts(
      context,
      "sampling",
      source.parts,
      async () => false,
      async (part) => {
        const next = starts.get(part)!;
        for await (const batch of part.batches(context)) {
          spins[batch.point].set(batch.spins, next.get(batch.point));
          next.set(batch.point, next.get(batch.point)! + batch.spins.length);
        }
      },
    );
    const { thermodynamics } = await source.measurements(context);
    return source.points.map((parameters, point) => ({
      parameters,
      spins: spins[point],
      ...thermodynamics[point],
    }));
  });
}

/** The features of all samples, which the later stages work on. */
export interface FeatureSet extends Measured {
  points: Parameters[];
  /** Absent for measurements of quantum states. */
  structureFactor?: StructureFactor;
  /** For the later stages, like `parts` and `survey`. Their shape may change. */
  plan: Plan;
  /** With `[refine]`: what its rounds have cooled and measured, which would otherwise be sampled again. */
  cache?: Cache;
}

/** The features of `samples` for the study's probes. Without `samples`, the study makes or reads its own. */
export async function computeFeatures(
  study: string | StudyInput,
  samples?: SampleInput | Table,
  options: Options = {},
): Promise<FeatureSet> {
  const [parsed, memory] = [await studyOf(study), new MemoryCache()];
  if (samples && parsed.refine)
    refuse("refine", "this needs [sweep] or [data]. Remove it, or save the samples of each size to files.");
  return new Context(options, samples || parsed.refine ? memory : undefined).run(async (context) => {
    const space = spaceOf(parsed);
    const stated = samples
      ? planFor(
          parsed,
          await absorb(
            context,
            space,
            [...probesOf(space, parsed.probe), ...meanSpins(space, parsed.model)],
            samples,
          ),
        )
      : await planOf(parsed);
    const check = (plan: Plan): Promise<unknown> => checkResources(plan, context.threads);
    await check(stated);
    const { plan } = await refined(context, stated, {
      store: memory,
      partsOf: ({ source }) => source.parts,
      check,
    });
    const measured = await measure(context, plan, plan.source.parts, reserveOf(plan, memory));
    return {
      ...measured,
      points: plan.source.points,
      structureFactor: measured.survey && structureFactorOf(measured.survey),
      plan,
      cache: parsed.refine && memory,
    };
  });
}

/** For each probe, machines between pairs of points, and the Fiedler vector of their graph. */
export function learnGraphs({ plan, probes, points }: FeatureSet, options: Options = {}): Promise<Graph[]> {
  return new Context(options).run((context) =>
    graphsOf(context, probes, plan.layout, plan.study.graph, points.length),
  );
}

/** The study's `[phases]`, or else those that the points' symmetries and constraints and the graphs show. */
export function findPhases(features: FeatureSet, graphs: Graph[], options: Options = {}): Promise<Phase[]> {
  return new Context(options).run(
    async (context) => (await phasesFor(context, features.plan, features, graphs)).phases,
  );
}

function checkPhases(phases: Phase[], points: Parameters[]): void {
  if (phases.some((phase) => phase.points.length === 0 || phase.points.some((point) => !(point in points))))
    refuse("phases", `each phase needs points, numbered from 0 to ${points.length - 1}`);
}

/** The machine for two phases, and what it says. */
export interface LearnedPair extends Omit<PairResult, "matrix" | "compactMatrix" | "blockNorms"> {
  probe: string;
  /** The expanded C, row by row. Null if there is none, or its side exceeds 3072. */
  matrix: Float64Array | null;
}

/** For each probe, a machine between every two of the phases and `Tinf`, with its formulas. */
export async function learnFormulas(
  features: FeatureSet,
  phases: Phase[],
  options: Options = {},
): Promise<LearnedPair[]> {
  const { plan, points } = features;
  checkPhases(phases, points);
  return new Context(options).run(async (context) => {
    const learned: LearnedPair[] = [];
    for (const evidence of evidenceOf(context, plan, features)) {
      for (const { result, C } of await learnPairs(
        evidence,
        poolsOf(phases, points.length),
        plan.study.pooling.nu,
      )) {
        const matrix = await expandWhole(C, evidence.language().basis);
        learned.push({
          ...result,
          probe: evidence.features.probe.name,
          matrix: matrix ? stack(matrix) : null,
        });
      }
    }
    return learned;
  });
}

/** Trains the machines between `phases`, and applies them to new samples. */
export async function classify(
  features: FeatureSet,
  phases: Phase[],
  input: NewSamples,
  options: Options = {},
): Promise<PredictedPoint[]> {
  const { plan, probes, points } = features;
  checkPhases(phases, points);
  const known = {
    space: plan.source.space,
    probes: probes.map(({ probe }) => probe),
    phases: phases.map(({ name }) => name),
  };
  return new Context(options).run((context) =>
    applyMachines(known, input, options, (index) =>
      learnPairs(
        evidenceOf(context, plan, features)[index],
        poolsOf(phases, points.length),
        plan.study.pooling.nu,
      ),
    ),
  );
}

/** Every stage at once. Without `samples`, the study makes or reads its own. */
export async function analyze(
  study: string | StudyInput,
  samples?: SampleInput | Table,
  options: Options = {},
): Promise<Results> {
  const features = await computeFeatures(study, samples, options);
  return new Context(options, features.cache).run(
    async (context) => (await analyzeFeatures(context, features.plan, features)).results,
  );
}
