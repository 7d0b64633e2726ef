/** Finds the phases: connected sets of points that break the same symmetries and obey the same constraints. */
import type { Context } from "../core/context.ts";
import * as m from "../core/numbers.ts";
import type { Evidence } from "../formulas/finding.ts";
import type { Graph } from "../graph/graphs.ts";
import { LARGEST_UNIT } from "../lattice/units.ts";
import { termsOf } from "../model/magnet.ts";
import type { Grid } from "../study/grid.ts";
import type { Study } from "../study/schema.ts";
import type { Phase } from "../study/sweep.ts";
import { elementsOf } from "../survey/action.ts";
import { holds } from "../survey/constraints.ts";
import type { Survey, Surveyor } from "../survey/survey.ts";
import { Comparison, defining, hasOrder, isLessSymmetric, LEVELS, type Traits } from "./compare.ts";
import { cutAtJumps, cutByGraphs, type Witness } from "./cuts.ts";
import { type Course, stepsAlong } from "./jumps.ts";
import { crossovers, regionsOf } from "./regions.ts";
import { Similarity } from "./similarity.ts";

/** What the survey found at every point. Measurements of quantum states have none. */
export interface Surveyed {
  surveyor: Surveyor;
  surveys: Survey[];
  traits: Traits[];
  comparison: Comparison;
}

export function surveyed(surveyor: Surveyor, surveys: Survey[]): Surveyed {
  const traits = surveys.map((survey, point) => ({
    ...survey,
    elements: elementsOf(surveyor.settingAt(point).group),
  }));
  return { surveyor, surveys, traits, comparison: new Comparison(surveyor.settings.torus) };
}

export interface Discovery {
  phases: Phase[];
  /** Pairs of points between which a mean jumps, and those where it may. */
  jumps: number[][];
  steep: number[][];
  /** Points that may or may not be ordered. */
  undecided: number[];
  /** The jumps whose two sides are mixed at some points between. */
  mixtures: Course[];
  /** Neighbours in one region between which a susceptibility peaks. */
  peaks: number[][];
}

/** The stated rows whose ends have couplings as close as any two neighbours in them, as an angle's do. */
function closedRows({ surveyor: { settings } }: Surveyed, { points, lines, stated }: Grid): number[][] {
  const couplings = (point: number): Map<string, number> => termsOf(settings.magnetAt(points[point]));
  const distance = (a: Map<string, number>, b: Map<string, number>): number =>
    m.norm([...new Set([...a.keys(), ...b.keys()])].map((key) => (a.get(key) ?? 0) - (b.get(key) ?? 0)));
  return lines
    .filter(({ axis }) => axis.name !== "T")
    .map((line) => line.points.filter((point) => point < stated))
    .filter((row) => row.length > 3)
    .flatMap((row) => {
      const all = row.map(couplings);
      const widest = Math.max(...all.slice(1).map((next, k) => distance(all[k], next)));
      return distance(all[0], all.at(-1)!) < 1.01 * widest ? [[row[0], row.at(-1)!]] : [];
    });
}

/** Whether the middle of three points in a row has only a uniform moment that both others induce, as at h = 0 in a magnet. */
function isReversal({ traits, surveys }: Surveyed, [before, point, after]: number[]): boolean {
  const orders = defining(traits[point]);
  return (
    orders.length > 0 &&
    orders.every(({ rank, wave }) => rank === 1 && m.largest(wave.star.flat()) === 0) &&
    [before, after].every(
      (side) => isLessSymmetric(traits[side], traits[point]) && !hasOrder(traits[side]),
    ) &&
    m.dot(surveys[before].induced.flat(), surveys[after].induced.flat()) < 0
  );
}

/** Whether the middle of three points lies between two ordered ones, and has only higher multipoles that one of them has too. */
function isRemnant({ traits, comparison }: Surveyed, path: number[]): boolean {
  const [before, own, after] = path.map((point) => traits[point]);
  const isFrom = (side: Traits): boolean =>
    defining(own).every(
      (order) =>
        order.rank > side.orders[0].rank &&
        comparison.counterparts(own, order, side, LEVELS.surely).length > 0,
    );
  return defining(own).length > 0 && [before, after].every(hasOrder) && [before, after].some(isFrom);
}

function roman(number: number): string {
  return "X".repeat(number / 10) + ["", "I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX"][number % 10];
}

/** Ordered before constrained before neither, and otherwise as they come in the sweep. */
function named(regions: number[][], traits?: Traits[]): Phase[] {
  const rank = ([clearest]: number[]): number =>
    !traits ? 0 : hasOrder(traits[clearest]) ? 0 : traits[clearest].constraints.some(holds) ? 1 : 2;
  return regions
    .toSorted((a, b) => rank(a) - rank(b) || Math.min(...a) - Math.min(...b))
    .map((members, index) => ({ name: roman(index + 1), points: members.toSorted((a, b) => a - b) }));
}

/** The most points in a row that are tried as mixtures of the two beside them. */
const MOST_MIXTURES = 12;

export interface Grounds {
  study: Study;
  grid: Grid;
  /** The points that take part. */
  vertices: number[];
  survey?: Surveyed;
  evidence: Evidence[];
  graphs: Graph[];
}

export async function discoverPhases(context: Context, grounds: Grounds): Promise<Discovery> {
  const { study, grid, vertices, survey, evidence, graphs } = grounds;
  const similarities = graphs.map((graph) => new Similarity(graph));
  const witnesses: Witness[] = evidence
    .map((each, k) => ({ evidence: each, similarity: similarities[k] }))
    .filter(
      ({ evidence: { features } }) =>
        !survey || (study.probe.length > 0 && features.probe.spins > LARGEST_UNIT),
    );
  const byGraphs = (region: number[]): Promise<number[][]> =>
    cutByGraphs(region, witnesses, study.pooling.nu);
  if (!survey)
    return {
      phases: named(await byGraphs(vertices)),
      jumps: [],
      steep: [],
      undecided: [],
      mixtures: [],
      peaks: [],
    };

  const { surveyor, traits, comparison } = survey;
  const included = new Set(vertices);
  const rows = grid.lines.map((line) => line.points.filter((point) => included.has(point)));
  const runs = (length: number): number[][] =>
    rows.flatMap((row) => row.slice(length - 1).map((_, k) => row.slice(k, k + length)));
  const ends = (path: number[]): number[] => [path[0], path.at(-1)!];
  const neighbours = grid.neighbours(vertices, closedRows(survey, grid));
  const { regions, undecided } = regionsOf(comparison, traits, neighbours, runs(3));

  // A finite lattice moves a drifting wave vector in steps, and those are no jumps.
  const regionOf = new Map(regions.flatMap((members) => members.map((point) => [point, members])));
  const isSteady = (point: number): boolean => defining(traits[point]).every(({ state }) => state!.isLocked);
  // Halved steps can put several points within the rounding of one jump.
  const longer = m
    .range(MOST_MIXTURES - 1)
    .flatMap((k) => runs(k + 4))
    .filter((path) => grid.distance(path[0], path.at(-1)!) <= 2);
  const paths = [...runs(2), ...runs(3), ...longer]
    .filter((path) => ends(path).every((end) => regionOf.has(end) && isSteady(end)))
    .filter((path) => regionOf.get(path[0]) === regionOf.get(path.at(-1)!));
  const steps = await stepsAlong(context, surveyor, study.model, paths);
  const thin = runs(3).filter((path) =>
    ends(path).every((end) => regionOf.get(end) !== regionOf.get(path[1])),
  );
  const jumping = paths.filter((_, k) => steps[k].step === "jump");
  const holdsAnother = (path: number[]): boolean =>
    jumping.some((other) => other !== path && other.every((point) => path.includes(point)));
  const crossing = [
    ...jumping.filter((path) => !holdsAnother(path)),
    ...thin.filter((path) => isReversal(survey, path)),
  ];
  // A point that only mixes its two neighbours is their boundary.
  const between = [...crossing, ...thin.filter((path) => isRemnant(survey, path))].flatMap((path) =>
    path.slice(1, -1),
  );
  const mixed = new Set([...between, ...crossovers(traits, rows)]);
  const jumps = crossing.map(ends).filter((pair) => !pair.some((point) => mixed.has(point)));

  const parts = await context.map(regions, 1, async (region) => {
    const pure = region.filter((point) => !mixed.has(point));
    const sides = pure.length ? await cutAtJumps(context, pure, jumps, neighbours, similarities) : [];
    return (
      await context.map(sides, 1, async (side) => (hasOrder(traits[side[0]]) ? [side] : byGraphs(side)))
    ).flat();
  });
  const steep = paths.filter((_, k) => steps[k].step === "steep").map(ends);
  const mixtures = steps.filter(({ path }) => path.length > 2 && crossing.includes(path));
  const peaks = steps.flatMap(({ path, hidesPeak }) => (hidesPeak && path.length === 2 ? [path] : []));
  return { phases: named(parts.flat(), traits), jumps, steep, undecided, mixtures, peaks };
}
