/**
 * A machine finds a subspace, but its widest margin tilts it by a few per cent. So the coefficients come
 * from the second moment of the samples themselves, and their errors from leaving out independent chains.
 */
import {
  type Eigenpair,
  eigenpairs,
  mix,
  overlaps,
  principal,
  stack,
  unstack,
  vectorsOf,
} from "../core/algebra.ts";
import type { Context } from "../core/context.ts";
import { dot, norm, normalized, range, sum } from "../core/numbers.ts";
import type { Channel } from "./channels.ts";
import type { Evidence } from "./finding.ts";
import type { Jackknife } from "./fit.ts";

/** A quantity on all samples, and then with each fold left out. */
export type Replicas<T> = [whole: T, ...rest: T[]];

/** From a sum over each fold, the mean over all folds and over all but each. */
export function leavingOut(sums: Float64Array[], counts: number[]): Replicas<Float64Array> {
  const total = sums.reduce((a, b) => a.map((x, k) => x + b[k]));
  const all = sum(counts);
  return [
    total.map((x) => x / all),
    ...sums.map((own, f) => total.map((x, k) => (x - own[k]) / (all - counts[f]))),
  ];
}

/** The `count` of the orthonormal `candidates` that lie most within the span of `wanted`. */
export async function nearest<T extends Eigenpair>(
  context: Context,
  candidates: T[],
  wanted: Float64Array[],
  count = wanted.length,
): Promise<T[]> {
  const within = (await overlaps(context, vectorsOf(candidates), wanted)).map(norm);
  const chosen = range(candidates.length)
    .toSorted((a, b) => within[b] - within[a])
    .slice(0, count);
  return chosen.toSorted((a, b) => a - b).map((k) => candidates[k]);
}

/** M x for each replica, where M = ⟨(φ − c)(φ − c)ᵀ⟩ in a channel's coordinates, and c is the mean for random spins. */
async function timesMoment(
  evidence: Evidence,
  channel: Channel,
  folds: Uint32Array[],
  coordinates: Float64Array[],
): Promise<Replicas<Float64Array[]>> {
  const vectors = coordinates.flatMap((x) => channel.build(channel.coefficients(x)));
  const { context, features } = evidence;
  const centre = await evidence.constants();
  const offsets = vectors.map((vector) => dot(vector, centre));
  const sums = await context.map(folds, context.threads, async (rows) => {
    const along = await context.workers.project(features, rows, stack(vectors));
    const totals = offsets.map(() => 0);
    for (let k = 0; k < along.length; k++)
      totals[k % totals.length] += along[k] -= offsets[k % totals.length];
    const images = unstack(await context.workers.combine(features, rows, along), centre.length);
    const moved = new Float64Array(coordinates.length * channel.size);
    for (const [v, image] of images.entries()) {
      const part = channel.project(image.map((x, k) => x - totals[v] * centre[k]))[v % channel.multiplicity];
      for (let t = 0; t < part.length; t++)
        moved[Math.floor(v / channel.multiplicity) * part.length + t] += part[t];
    }
    return moved;
  });
  const replicas = leavingOut(
    sums,
    folds.map(({ length }) => length),
  );
  return replicas.map((all) => unstack(all, channel.size)) as Replicas<Float64Array[]>;
}

/** The eigenpairs of a symmetric matrix within the span of `basis`, given its `images`. */
async function within(
  context: Context,
  basis: Float64Array[],
  images: Float64Array[],
): Promise<(Eigenpair & { image: Float64Array })[]> {
  const pairs = await eigenpairs(context, await overlaps(context, basis, images));
  const [vectors, moved] = await Promise.all(
    [basis, images].map((each) => mix(context, vectorsOf(pairs), each)),
  );
  return pairs.map(({ value }, k) => ({ value, vector: vectors[k], image: moved[k] }));
}

/** The eigenvectors of the samples' moment M that the machine's `directions` in a channel point at, by two Lanczos steps. */
export async function refinedOrders(
  evidence: Evidence,
  channel: Channel,
  points: number[],
  directions: Float64Array[],
): Promise<Jackknife> {
  const { context } = evidence;
  const folds = evidence.folds(points);
  const whole = [Uint32Array.from(folds.flatMap((rows) => Array.from(rows)))];
  const orthonormal = async (vectors: Float64Array[]): Promise<Float64Array[]> =>
    vectorsOf((await principal(context, vectors.map(normalized))).filter(({ value }) => value > 1e-10));
  let basis = directions;
  for (const _ of range(2))
    basis = await orthonormal([...directions, ...(await timesMoment(evidence, channel, whole, basis))[0]]);
  const pairs = await within(context, basis, (await timesMoment(evidence, channel, whole, basis))[0]);
  // Stronger orders stay in the subspace, so that they cannot leak into the weaker ones.
  const weakest = Math.min(...(await nearest(context, pairs, directions)).map(({ value }) => value));
  const strong = vectorsOf(pairs.filter(({ value }) => value >= weakest));
  const replicas = await context.map(
    await timesMoment(evidence, channel, folds, strong),
    1,
    async (images) => {
      const moved = await within(context, strong, images);
      const found = moved.map(({ value, image }) => ({
        value,
        vector: Float64Array.from(normalized(image)),
      }));
      return vectorsOf(await nearest(context, found, directions));
    },
  );
  return replicas as Jackknife;
}
