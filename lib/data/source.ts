/** The files of `[data]`, as a source of samples. */
import { stat } from "node:fs/promises";
import type { Context } from "../core/context.ts";
import { keyOf, seedOf } from "../core/keys.ts";
import { groupBy, range, sum } from "../core/numbers.ts";
import { symmetryOf } from "../model/model.ts";
import { type Batch, BATCH_NUMBERS, type Part, PointList, type Source } from "../sampling/source.ts";
import type { Study } from "../study/schema.ts";
import { sampleWidth, type Space } from "../study/space.ts";
import { unreadable } from "./container.ts";
import { Dataset } from "./dataset.ts";
import { openData } from "./open.ts";
import { findFiles } from "./paths.ts";
import { select } from "./selection.ts";
import { joined } from "./vectors.ts";

/** Small files share a part, and a large one is cut into several, of about this many numbers. */
const PART_NUMBERS = 2 ** 27;

/** Consecutive samples of one dataset. */
interface Stretch {
  dataset: Dataset;
  /** Names the file as it is now, and the stretch. */
  key: unknown;
  first: number;
  /** The point of each sample. */
  points: Uint16Array;
}

export async function dataSource(study: Study, space: Space, base: string): Promise<Source> {
  const data = study.data!;
  const [list, stretches] = [new PointList(), [] as Stretch[]];
  const width = sampleWidth({ ...space, shots: undefined });
  for (const file of await findFiles([data.path].flat(), base, space)) {
    const { size, mtimeMs } = await stat(file.path);
    for (const container of await openData(file.path))
      for (const selection of select(file, container, data)) {
        const dataset = await Dataset.of(selection, space, data).catch((error) =>
          Promise.reject(damagedData(selection.where, error)),
        );
        const at = await dataset
          .parameters()
          .catch((error) => Promise.reject(damagedData(selection.where, error)));
        const points = new Uint16Array(dataset.count).map((_, sample) =>
          list.add(selection.where, at(sample)),
        );
        const most = dataset.seekable && !space.shots ? Math.ceil(PART_NUMBERS / width) : dataset.count;
        for (let first = 0; first < dataset.count; first += most)
          stretches.push({
            dataset,
            first,
            points: points.subarray(first, first + most),
            key: [selection.where, size, mtimeMs, first],
          });
      }
  }

  // The points are sorted, so that the order of the files and the samples does not matter.
  const points = list.points.toSorted(
    (a, b) =>
      Object.keys(a)
        .map((name) => a[name] - b[name])
        .find(Boolean) ?? 0,
  );
  const places = list.points.map((point) => points.indexOf(point));
  for (const stretch of stretches) stretch.points = stretch.points.map((point) => places[point]);

  let load = 0;
  const lots = groupBy(stretches, (stretch) =>
    space.shots
      ? 0
      : Math.floor(
          ((load += Math.max(stretch.points.length * width, PART_NUMBERS / 256)) - 1) / PART_NUMBERS,
        ),
  );
  const parts = lots.map((lot) => partOf(study, { space, points }, lot));
  return { space, points, parts };
}

const damagedData = (where: string, error: unknown): Error =>
  unreadable(where, "the file is damaged or cut short. Copy or write it again.", error);

function partOf(
  study: Study,
  { space, points }: Pick<Source, "space" | "points">,
  stretches: Stretch[],
): Part {
  const { path: _, symmetrize, ...settings } = study.data!;
  const [width, shots] = [sampleWidth(space), space.shots ?? 1];
  const rows = new Map<number, number>();
  for (const stretch of stretches)
    for (const point of stretch.points) rows.set(point, (rows.get(point) ?? 0) + 1);
  // Shots that fill no whole sample are left over.
  const counts = new Map([...rows].map(([point, count]) => [point, Math.floor(count / shots)]));
  const key = keyOf(
    space,
    settings,
    symmetrize && [study.model, study.sampling.seed],
    stretches.map((stretch) => stretch.key),
    [...counts.keys()].map((point) => points[point]),
  );

  async function* batches(context: Context): AsyncGenerator<Batch> {
    // Samples wait here by point until there are enough to fill the SIMD lanes.
    const waiting = new Map<number, Float32Array[]>();
    const sent = new Map<number, number>();
    let held = 0;
    async function* flush(): AsyncGenerator<Batch> {
      for (const [point, pieces] of waiting) {
        const all = pieces.length === 1 ? pieces[0] : joined(pieces);
        const spins = all.subarray(0, all.length - (all.length % width));
        waiting.set(point, spins.length < all.length ? [all.slice(spins.length)] : []);
        if (spins.length === 0) continue;
        if (symmetrize)
          await context.workers.symmetrize(
            symmetryAt(point),
            seedOf(study.sampling.seed, points[point], stretches[0].first, sent.get(point)),
            spins,
          );
        sent.set(point, (sent.get(point) ?? 0) + spins.length);
        yield { point, spins };
      }
      held = 0;
    }
    const symmetries = new Map<number, ReturnType<typeof symmetryOf>>();
    const symmetryAt = (point: number): ReturnType<typeof symmetryOf> =>
      symmetries.get(point) ??
      symmetries.set(point, symmetryOf(space, study.model, points[point])).get(point)!;

    for (const { dataset, first, points: own } of stretches) {
      try {
        for await (const lot of dataset.read(first, first + own.length)) {
          context.signal.throwIfAborted();
          const each = width / shots;
          const pointOf = (row: number): number => own[lot.first - first + row];
          let start = 0;
          for (const end of range(lot.spins.length / each + 1))
            if (end > start && (end * each === lot.spins.length || pointOf(end) !== pointOf(start))) {
              if (!waiting.has(pointOf(start))) waiting.set(pointOf(start), []);
              waiting.get(pointOf(start))!.push(lot.spins.subarray(start * each, end * each));
              start = end;
            }
          if ((held += lot.spins.length) >= BATCH_NUMBERS) yield* flush();
        }
      } catch (error) {
        throw context.signal.aborted ? error : damagedData(dataset.where, error);
      }
    }
    yield* flush();
  }
  return { key, counts, cost: 2 * sum(counts.values()) * width, batches };
}
