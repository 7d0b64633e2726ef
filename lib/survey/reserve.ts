/**
 * A bounded number of each point's samples, which are kept whatever becomes of the rest. The survey and
 * the probes that it chooses work on these alone, so they give the same answers on every route.
 */
import type { Cache } from "../core/context.ts";
import { TksvmError } from "../core/errors.ts";
import { keyOf } from "../core/keys.ts";
import { groupBy, range, sum, joined } from "../core/numbers.ts";
import type { Onlooker } from "../features/features.ts";
import type { Batch, Part, Source } from "../sampling/source.ts";
import { sampleWidth, type Space } from "../study/space.ts";

/** 128 samples give ξ/L to about 4%. Large lattices get fewer. */
const [FEWEST, MOST, NUMBERS] = [16, 128, 2 ** 19];

const TOGETHER = 32;
export const HELD_BYTES = 2e8;

/** Sample k comes from chain k mod `chains`, which is a multiple of this. So the folds are independent. */
export const FOLDS = 16;

export const reserveSize = (space: Space): number =>
  Math.max(FEWEST, Math.min(MOST, Math.floor(NUMBERS / sampleWidth(space))));

/** The points that are surveyed side by side. Small ones are mostly work for Node's thread, so more must wait for the others. */
export const surveysAtOnce = (space: Space, threads: number): number =>
  reserveSize(space) * sampleWidth(space) < NUMBERS / 3 ? 3 * threads : threads + 1;

/** Multiples of the golden ratio spread evenly over time and over the chains, and more samples only thin them out. */
export const isReserved = (sample: number, total: number, size: number): boolean =>
  ((sample * 0.6180339887498949) % 1) * total < size;

/** The reserve of one point. */
export interface Kept {
  spins: Float32Array;
  count: number;
  /** Its samples, in independent sets. */
  folds: number[][];
}

/** The reserved samples of one point that lie in one part. */
interface Piece {
  key: string;
  point: number;
  /** Their numbers within the point, and the number of the part's first sample of it. */
  samples: number[];
  first: number;
}

export class Reserve implements Onlooker {
  /** Names the reserve of each point. */
  readonly keys: string[];
  /** Each holds a few points, so that their features share a file. */
  readonly parts: Part[];
  readonly #store: Cache;
  readonly #width: number;
  readonly #held = new Map<number, Float32Array>();
  /** One block for all that are held: the system gets it back whole, and would not get back many small ones. */
  #room?: Float32Array;
  readonly #byPart = new Map<string, Piece[]>();
  readonly #byPoint: Piece[][];

  constructor({ space, points, parts }: Source, store: Cache) {
    [this.#store, this.#width, this.#byPoint] = [store, sampleWidth(space), points.map(() => [])];
    const [totals, seen, size] = [points.map(() => 0), points.map(() => 0), reserveSize(space)];
    for (const part of parts) for (const [point, count] of part.counts) totals[point] += count;
    for (const { key, counts } of parts) {
      const pieces = [...counts].flatMap(([point, count], place) => {
        const [first, samples] = [seen[point], [] as number[]];
        for (; seen[point] < first + count; seen[point]++)
          if (isReserved(seen[point], totals[point], size)) samples.push(seen[point]);
        return samples.length ? [{ key: keyOf(key, place, first, samples), point, samples, first }] : [];
      });
      this.#byPart.set(key, pieces);
      for (const piece of pieces) this.#byPoint[piece.point].push(piece);
    }
    this.keys = this.#byPoint.map((pieces) => keyOf(pieces.map(({ key }) => key)));
    const load = (point: number): Promise<Kept> => this.of(point);
    const together = Math.max(1, Math.min(TOGETHER, Math.floor((4 * NUMBERS) / size / this.#width)));
    this.parts = groupBy(points.keys(), (point) => Math.floor(point / together)).map((members) => {
      const counts = new Map(
        members.map((point) => [point, sum(this.#byPoint[point].map(({ samples }) => samples.length))]),
      );
      return {
        key: keyOf(members.map((point) => this.keys[point])),
        counts,
        cost: sum(counts.values()) * this.#width,
        async *batches() {
          for (const point of members) yield { point, spins: (await load(point)).spins };
        },
      };
    });
  }

  async has(part: Part): Promise<boolean> {
    for (const { key } of this.#byPart.get(part.key) ?? [])
      if (!(await this.#store.has("reserve", key))) return false;
    return true;
  }

  collector(part: Part): (batch: Batch) => Promise<void> {
    const width = this.#width;
    const open = new Map(
      (this.#byPart.get(part.key) ?? []).map((piece) => [
        piece.point,
        { ...piece, found: [] as Float32Array[] },
      ]),
    );
    return async ({ point, spins }) => {
      const piece = open.get(point);
      if (!piece) return;
      const { key, samples, first, found } = piece;
      piece.first += spins.length / width;
      for (const sample of samples.slice(found.length).filter((k) => k < piece.first))
        found.push(spins.slice((sample - first) * width, (sample - first + 1) * width));
      if (found.length === samples.length && open.delete(point))
        await this.#store.put("reserve", key, { spins: joined(found) });
    };
  }

  /** Takes the reserve from elsewhere than the parts. `sampleOf` knows every sample that `isReserved`. */
  async fill(sampleOf: (point: number, sample: number) => Float32Array): Promise<void> {
    for (const { key, point, samples } of this.#byPoint.flat())
      await this.#store.put("reserve", key, {
        spins: joined(samples.map((sample) => sampleOf(point, sample))),
      });
  }

  /** Several stages read every point, so the first ones stay in memory. */
  async #spinsOf(point: number): Promise<Float32Array> {
    if (this.#held.has(point)) return this.#held.get(point)!;
    const pieces: Float32Array[] = [];
    for (const { key } of this.#byPoint[point]) {
      const piece = await this.#store.get<{ spins: Float32Array }>("reserve", key);
      if (!piece)
        throw new TksvmError("folder", "A file of cache/reserve was removed during the run. Run again.");
      pieces.push(piece.spins);
    }
    const all = pieces.length === 1 ? pieces[0] : joined(pieces);
    return this.#store.isInMemory ? all : this.#hold(point, all);
  }

  #hold(point: number, spins: Float32Array): Float32Array {
    const wanted = (): number => sum(this.parts.map(({ cost }) => cost));
    const room = (this.#room ??= new Float32Array(Math.min(wanted(), HELD_BYTES / 4)));
    if (spins.length > room.length) return spins;
    return this.#held.getOrInsertComputed(point, () => {
      room.set(spins);
      this.#room = room.subarray(spins.length);
      return room.subarray(0, spins.length);
    });
  }

  /** With `most`, about that many of them. */
  async of(point: number, most = Infinity): Promise<Kept> {
    const [all, width] = [await this.#spinsOf(point), this.#width];
    const numbers = this.#byPoint[point].flatMap(({ samples }) => samples);
    const rows = range(numbers.length).filter((row) => isReserved(row, numbers.length, most));
    return {
      spins:
        rows.length === numbers.length
          ? all
          : joined(rows.map((row) => all.subarray(row * width, (row + 1) * width))),
      count: rows.length,
      folds: groupBy(range(rows.length), (k) => numbers[rows[k]] % FOLDS),
    };
  }
}
