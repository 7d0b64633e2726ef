/** The sweep that `[refine]` leads to. `levels` samples in rounds, each of which adds points where neighbours differ. */
import type { Cache, Context } from "../core/context.ts";
import { best, product } from "../core/numbers.ts";
import { Cells, differenceIn } from "../phases/cells.ts";
import { discoverPhases, type Discovery } from "../phases/discover.ts";
import { MAX_SAMPLES, Simulation } from "../sampling/simulation.ts";
import type { Part } from "../sampling/source.ts";
import type { Parameters } from "../study/expression.ts";
import type { Study } from "../study/schema.ts";
import { resized, sizeName } from "../study/sizes.ts";
import { MAX_POINTS } from "../study/sweep.ts";
import type { Surveyor } from "../survey/survey.ts";
import { readParts, reserveOf, surveyAll } from "./measure.ts";
import { type Plan, planFor } from "./plan.ts";

/** A round for each level, and as many again to follow what the finest points show. Files get no new points. */
export const roundsOf = ({ refine, sweep }: Study): number => (sweep ? 2 * (refine?.levels ?? 0) : 0);

/** Where the samples of a plan are kept, and whether it still fits. */
export interface Keeper {
  store: Cache;
  partsOf(plan: Plan): Part[];
  check(plan: Plan): Promise<unknown>;
}

/** The phases as the survey alone finds them. It needs no machines. */
async function roughPhases(
  context: Context,
  plan: Plan,
  { store, partsOf }: Keeper,
  earlier?: Surveyor,
): Promise<Discovery & { surveyor: Surveyor }> {
  const [{ study, grid, layout }, reserve] = [plan, reserveOf(plan, store)!];
  await readParts(context, plan, partsOf(plan), reserve);
  const survey = await surveyAll(context, plan, reserve, earlier);
  const grounds = { study, grid, vertices: layout.vertices, survey, evidence: [], graphs: [] };
  return { ...(await discoverPhases(context, grounds)), surveyor: survey.surveyor };
}

/** The levels with which a jump is sought, where the sizes would otherwise have nothing to measure. */
const SEARCHING = 3;

/** A small lattice can hide an order, and a coarse sweep a jump. So if the study shows no boundary, its sizes look again. */
async function withBoundary(context: Context, stated: Plan, keeper: Keeper): Promise<Plan> {
  const { study, source, sizes, phases, grid } = stated;
  if (sizes.length === 0 || phases || grid.lines.length === 0) return stated;
  if ((await roughPhases(context, stated, keeper)).phases.length > 1) return stated;
  const own = { size: source.space.lattice.size, space: source.space, source: study.data && source };
  const largest = best([own, sizes.at(-1)!], ({ size }) => product(size));
  const wider = {
    ...resized(study, largest.size),
    refine: { ...(study.sweep && { levels: SEARCHING }), ...study.refine },
  };
  const plan = planFor(wider, largest.source ?? new Simulation(largest.space, wider), sizes);
  await keeper.check(plan);
  const note = `The ${sizeName(own.size)} cells of lattice.size show no boundary, so the sweep was done on the largest of refine.sizes.`;
  return { ...plan, notes: largest === own ? [] : [note] };
}

/** The plan with the points of some rounds, by default all. Those of the last may not be sampled yet. */
export async function refined(
  context: Context,
  stated: Plan,
  keeper: Keeper,
  rounds = Infinity,
): Promise<{ plan: Plan; added: Parameters[][] }> {
  const added: Parameters[][] = [];
  let plan = rounds > 0 ? await withBoundary(context, stated, keeper) : stated;
  const { study, source, sizes, notes } = plan;
  if (roundsOf(study) === 0) return { plan, added };
  const cells = new Cells(study.sweep!, source.points);
  let surveyor: Surveyor | undefined;
  while (added.length < Math.min(rounds, roundsOf(study))) {
    const [{ grid, layout }, rough] = [plan, await roughPhases(context, plan, keeper, surveyor)];
    ({ surveyor } = rough);
    const fresh = cells.halve(study.refine!.levels!, differenceIn(rough, layout.vertices));
    if (fresh.length === 0) break;
    if (grid.points.length + fresh.length > Math.min(MAX_POINTS, MAX_SAMPLES / study.sampling.samples)) {
      const note = `refine.levels stopped at ${grid.points.length} points, since the next round would pass the limit of a study. Narrow the sweep, or lower the levels.`;
      return { plan: { ...plan, notes: [...notes, note] }, added };
    }
    added.push(fresh);
    plan = { ...planFor(study, new Simulation(source.space, study, added), sizes), notes };
    await keeper.check(plan);
  }
  return { plan, added };
}
