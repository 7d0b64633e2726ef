/** The stages in order: features → graphs → phases → pooled machines → formulas. */
import type { Context } from "../core/context.ts";
import { groupBy, pairsOf } from "../core/numbers.ts";
import { extractFeatures, type Features } from "../features/features.ts";
import { Coefficients } from "../formulas/coefficients.ts";
import { Evidence } from "../formulas/finding.ts";
import { interpret } from "../formulas/interpret.ts";
import { blockWeights } from "../formulas/tables.ts";
import { type Graph, learnGraphs } from "../graph/graphs.ts";
import { type Status, trainPools } from "../learning/machines.ts";
import { describeHamiltonian, describeLattice } from "../model/describe.ts";
import { boundariesOf } from "../phases/boundaries.ts";
import { discoverPhases } from "../phases/discover.ts";
import { headlineOf } from "../phases/headline.ts";
import { hierarchyOf } from "../phases/hierarchy.ts";
import { similarityOf } from "../phases/similarity.ts";
import { Simulation } from "../sampling/simulation.ts";
import type { Part } from "../sampling/source.ts";
import { FORMAT } from "../store/files.ts";
import { type Phase, RANDOM } from "../study/sweep.ts";
import { notesOn } from "../results/notes.ts";
import { type Plan, samplesPerPoint } from "./plan.ts";
import type { PairResult, Results } from "../results/results.ts";

/** The results of one probe, with what they were computed from. */
export interface Learned {
  evidence: Evidence;
  graph: Graph;
  pairs: { result: PairResult; C: Coefficients }[];
}

/** The results that need no learning. The samples must have been drawn. */
export async function sampledResults(context: Context, { study, source, random }: Plan): Promise<Results> {
  const { space, points, parts } = source;
  const measured = source instanceof Simulation ? await source.measurements(context) : undefined;
  const samples = samplesPerPoint(source);
  const results: Results = {
    format: FORMAT,
    description: [describeLattice(study, space), ...(measured ? describeHamiltonian(study, space) : [])],
    phases: [],
    hierarchy: [],
    notComparable: [],
    boundaries: [],
    notes: [],
    points: points.map((parameters, point) => ({
      parameters,
      phase: null,
      samples: samples[point],
      ...measured?.thermodynamics[point],
    })),
    probes: [],
    tempering: measured?.tempering ?? [],
    study,
    space,
    parts: [...parts, ...random].map(({ key, counts }) => ({ key, counts: [...counts] })),
  };
  return { ...results, notes: notesOn(results) };
}

/** `parts` are the source's, perhaps by way of a folder. */
export function featuresFor(
  context: Context,
  { source, random, probes }: Plan,
  parts: Part[],
): Promise<Features[]> {
  return extractFeatures(
    context,
    source instanceof Simulation ? "sampling" : "reading",
    source.space,
    [...parts, ...random],
    probes,
  );
}

/** The phases and then the random class, which the pooled machines are trained between. */
export const poolsOf = (phases: Phase[], points: number): Phase[] => [
  ...phases,
  { name: RANDOM, points: [points] },
];

export async function phasesFor(
  { phases, source: { points }, layout, study }: Plan,
  evidence: Evidence[],
  graphs: Graph[],
): Promise<Phase[]> {
  return (
    phases ??
    discoverPhases(evidence, points, layout.vertices, similarityOf(graphs, points.length), study.pooling.nu)
  );
}

export async function learnPairs(evidence: Evidence, pools: Phase[], nu: number): Promise<Learned["pairs"]> {
  const { context, features } = evidence;
  const { rank, spins, kernel, distinct } = features.probe;
  const machines = await trainPools(
    context,
    features,
    pools.map(({ points }) => points),
    nu,
  );
  return context.map(pairsOf(pools.length), context.threads, async ([a, b], index) => {
    const { status, rho } = machines[index];
    const C = new Coefficients(context, features, machines[index]);
    const result: PairResult = {
      a: pools[a].name,
      b: pools[b].name,
      status,
      rho,
      matrix: null,
      findings: await interpret(evidence, C, [pools[a], pools[b]]),
    };
    if (rho !== null && rank === 2 && spins > 1 && kernel === "quadratic" && !distinct)
      result.blockWeights = await blockWeights(C, evidence.language().basis);
    return { result, C };
  });
}

export async function analyzeFeatures(
  context: Context,
  plan: Plan,
  all: Features[],
): Promise<{ results: Results; learned: Learned[] }> {
  const { study, source, layout } = plan;
  const { points } = source;
  const graphs = await learnGraphs(context, all, layout, study.graph, points.length);
  const evidence = all.map((features) => new Evidence(context, features, source));
  const phases = await phasesFor(plan, evidence, graphs);

  const advance = context.stage("formulas", all.length);
  const learned = await context.map(evidence, 2, async (each, index) => ({
    evidence: each,
    graph: graphs[index],
    pairs: await learnPairs(each, poolsOf(phases, points.length), study.pooling.nu).finally(advance),
  }));

  const results = await sampledResults(context, plan);
  results.probes = learned.map(({ evidence: { features }, graph: { edges, ...graph }, pairs }) => {
    const statuses: Record<Status, number> = { resolved: 0, indistinguishable: 0, "not converged": 0 };
    for (const same of groupBy(edges, ({ status }) => status)) statuses[same[0].status] = same.length;
    return { ...features.probe, ...graph, statuses, pairs: pairs.map(({ result }) => result) };
  });
  for (const { name, points: members } of phases)
    for (const point of members) results.points[point].phase = name;
  results.phases = phases.map((phase) => {
    const found = results.probes.flatMap((probe) =>
      probe.pairs
        .find(({ a, b }) => a === phase.name && b === RANDOM)!
        .findings.map((finding) => ({ probe, finding })),
    );
    return { ...phase, findings: headlineOf(found) };
  });
  results.boundaries = boundariesOf(
    points,
    phases,
    graphs.map((graph, index) => ({
      ...results.probes[index],
      similarity: similarityOf([graph], points.length),
    })),
  );
  Object.assign(results, hierarchyOf(results.probes.flatMap(({ pairs }) => pairs)));
  return { results: { ...results, notes: notesOn(results) }, learned };
}
