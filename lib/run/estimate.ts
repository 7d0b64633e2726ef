/** What a run will take, and the refusal of one that cannot fit. */
import { TksvmError } from "../core/errors.ts";
import { availableMemory } from "../core/machine.ts";
import { best, rounded, sum } from "../core/numbers.ts";
import { LARGEST_SIDE } from "../formulas/matrices.ts";
import { BATCH_NUMBERS } from "../sampling/source.ts";
import { workOnBoundary } from "../scaling/effort.ts";
import { holds } from "../store/files.ts";
import { samplePath } from "../store/samples.ts";
import { roomAt } from "../store/usage.ts";
import { sampleWidth } from "../study/space.ts";
import { HELD_BYTES, reserveSize, surveysAtOnce } from "../survey/reserve.ts";
import { pace } from "./pace.ts";
import { type Plan, sampleCount, samplesPerPoint } from "./plan.ts";

export interface Resources {
  points: number;
  samples: number;
  probes: { name: string; features: number }[];
  /** In bytes. */
  memory: number;
  /** In bytes, beyond what the folder has. */
  disk: number;
  /** Right to within a factor of about three. */
  seconds: number;
  /** The further seconds of `[refine]`, whose points and boundaries are not known yet. */
  refinement?: { perPoint?: number; perBoundary?: number };
}

/** The stages that a command leaves out are left out of its plan. */
export type Work = Pick<Plan, "study" | "source" | "probes" | "random"> &
  Partial<Pick<Plan, "layout" | "sizes">>;

export const bytes = (count: number): string =>
  count >= 1e9 ? `${rounded(count / 1e9, 2)} GB` : `${rounded(Math.max(1, count / 1e6), 2)} MB`;

export function checkMemory(needed: number, what: string, mend: string): void {
  const available = availableMemory();
  if (needed > available)
    throw new TksvmError(
      "limit",
      `${what} would take ${bytes(needed)} of memory, and there is ${bytes(available)}. ${mend}`,
    );
}

/** In steps of one spin: a unit of a part's cost, a monomial of a cluster, a number in the reserve, and a feature of a sample in a machine. */
const [PER_COST, PER_MONOMIAL, PER_RESERVED, PER_FEATURE] = [1, 0.02, 100, 12];
/** The same for starting and drawing, and for each stage of a cooling. */
const [FIXED, PER_CHECKPOINT] = [4e8, 2e6];
/** While a point is surveyed, its spectra take this many times the room of its reserve. */
const SURVEY_COPIES = 8;
/** The links of a gauge model make its state about this many times as large as its triads. */
const GAUGE_STATE = 4;
/** The chains of a further size are held at a few rungs and places at once. */
const SIZE_COPIES = 16;
/** The longest typed array. */
const MOST_NUMBERS = 2 ** 32;

/** Throws if the work does not fit the memory, or the disk that holds `folder`. */
export async function checkResources(
  { study, source, probes, random, layout, sizes = [] }: Work,
  threads: number,
  folder?: string,
): Promise<Resources> {
  const { space, points, parts } = source;
  const [samples, width] = [sampleCount(parts), sampleWidth(space)];
  const rows = samples + sampleCount(random);
  const { isSampled, checkpoints = { all: 0, largest: 0 } } = source;
  const undone = parts.filter((part) => !folder || !holds(folder, samplePath(part)));
  const pairs = layout?.count ?? 0;

  // The survey's own probes are not known yet. They see only the reserve, and have about this many features in all.
  const reserved =
    layout && !space.shots
      ? sum(samplesPerPoint(source).map((count) => Math.min(count, reserveSize(space))))
      : 0;
  const chosen = reserved > 0 && probes.length === 0 ? [3, 21, 36, 45] : [];
  const reserve = 4 * width * reserved;
  const features =
    4 * rows * sum(probes.map(({ dimension }) => dimension)) +
    4 * (reserved + sampleCount(random)) * sum(chosen);
  const widest = probes.length ? best(probes, ({ dimension }) => dimension) : undefined;
  const d = widest?.dimension ?? 0;
  // The solver keeps a centred copy of the features, or their coordinates in the samples' span.
  const solver =
    d > 8 * rows ? 64 * rows ** 2 + 1000 * d : 4 * rows * d + 24 * Math.min(d, LARGEST_SIDE) ** 2;
  const state = isSampled ? 4 * study.sampling.chains * width * (study.model.gauge ? GAUGE_STATE : 1) : 0;
  const atOnce =
    study.sampling.method === "tempering"
      ? 4 * checkpoints.largest
      : Math.min(2 * points.length + 6, 10 * threads);
  const batches = 8 * Math.max(BATCH_NUMBERS, 32 * width) * Math.min(parts.length + 1, threads + 1);
  const needs: [number, string, string][] = [
    [
      features + solver + 150 * rows,
      "The features",
      `Lower sampling.samples or pooling.random, or the rank or cluster of ${widest?.name}.`,
    ],
    [
      atOnce * state + batches + 300 * width,
      "The chains",
      "Lower lattice.size, sampling.chains or --threads.",
    ],
    [
      SIZE_COPIES *
        4 *
        study.sampling.chains *
        sum(sizes.map((own) => (own.source ? 0 : sampleWidth(own.space)))),
      "The other sizes",
      "Lower refine.sizes or sampling.chains.",
    ],
    [
      300 * pairs * (probes.length + chosen.length),
      "The graphs",
      "Remove graph.complete, lower graph.radius, or use fewer points or probes.",
    ],
    [
      (folder ? Math.min(reserve, HELD_BYTES) : reserve) +
        (reserved &&
          4 *
            width *
            (SURVEY_COPIES * reserveSize(space) * Math.min(points.length, surveysAtOnce(space, threads)) +
              points.length)),
      "The survey",
      "Lower lattice.size or --threads, or use fewer points.",
    ],
  ];
  const memory = 2e8 + sum(needs.map(([size]) => size));
  const [, what, mend] = best(needs, ([size]) => size);
  if (rows * d > MOST_NUMBERS)
    throw new TksvmError(
      "limit",
      `${widest!.name} would have ${rows} × ${d} features, and the limit is ${MOST_NUMBERS}. ${needs[0][2]}`,
    );
  checkMemory(memory, `${what}, with the rest of the run,`, mend);

  const kept =
    isSampled && (study.sampling.keep === "samples" || !layout) ? 4 * width * sampleCount(undone) : 0;
  const fresh = undone.length / parts.length;
  // A matrix for each pair of a few phases, and the report.
  const sides = probes.map(
    ({ spins, rank, dimension }) =>
      [(spins * space.dimension) ** rank, dimension].find((side) => side <= LARGEST_SIDE) ?? 0,
  );
  const outputs = layout ? 1.5e6 + 8 * Math.min(3, points.length) * sum(sides.map((side) => side ** 2)) : 0;
  const disk = folder ? kept + fresh * (features + reserve + outputs + state * checkpoints.all) : 0;
  if (folder)
    await checkDisk(
      folder,
      disk,
      kept > disk / 2
        ? 'Set keep = "features" in [sampling], or lower sampling.samples.'
        : "Lower sampling.samples, or use smaller probes.",
    );

  const sampling =
    PER_COST * sum([...undone, ...random].map(({ cost }) => cost)) + PER_CHECKPOINT * fresh * checkpoints.all;
  const extracting =
    PER_MONOMIAL *
    rows *
    sum(probes.map(({ dimension, spins }) => (dimension * width) / spins / space.dimension));
  const learning =
    (((pairs + 20) * samples) / points.length) *
    sum(probes.map(({ dimension }) => PER_FEATURE * (20 + Math.min(dimension, 8 * rows))));
  const surveying =
    PER_RESERVED * width * reserved +
    ((pairs * reserved) / points.length) * PER_FEATURE * sum(chosen.map((dimension) => 20 + dimension));
  const seconds = (await pace()) * (FIXED + (sampling + extracting + learning + surveying) / threads);
  const perBoundary =
    isSampled &&
    sizes.length > 0 &&
    ((await pace()) *
      workOnBoundary(
        study,
        sizes.map((own) => own.space),
        points[0],
      )) /
      threads;
  return {
    ...(study.refine &&
      layout && {
        refinement: {
          perPoint: study.refine.levels
            ? ((await pace()) * (sampling + extracting + learning + surveying)) / threads / points.length
            : undefined,
          perBoundary: perBoundary || undefined,
        },
      }),
    points: points.length,
    samples,
    probes: probes.map(({ name, dimension }) => ({ name, features: dimension })),
    memory,
    disk,
    seconds,
  };
}

async function checkDisk(folder: string, needed: number, mend: string): Promise<void> {
  const { path: existing, free } = await roomAt(folder);
  if (needed > free)
    throw new TksvmError(
      "limit",
      `The run would take ${bytes(needed)} of disk, and ${existing} has ${bytes(free)} free. ${mend}`,
    );
}
