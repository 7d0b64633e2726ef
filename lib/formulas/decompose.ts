/** Writes a subspace of feature space as multiplets with simple coefficients and their errors. */
import { deflate, type Eigenpair, mix, overlaps, principal, vectorsOf } from "../core/algebra.ts";
import type { Context } from "../core/context.ts";
import { dot, groupBy, mean, sum } from "../core/numbers.ts";
import type { Channel, Term } from "./channels.ts";
import { snap } from "./notation.ts";

/** Combinations of one channel's terms that are about equally strong. */
export interface Multiplet {
  channel: Channel;
  /** Orthonormal. */
  coordinates: Float64Array[];
  /** In feature space, for each of `coordinates` and each component. */
  vectors: Float64Array[];
}

/** A multiplet counts if this share of it lies in the subspace. */
const CONTAINED = 0.9;
/** Strengths within this factor are degenerate, as far as samples can tell. */
const DEGENERATE = 0.75;

/** Splits the span of `directions`, whose values are positive strengths, among the channels in turn. */
export async function multipletsOf(
  context: Context,
  directions: Eigenpair[],
  channels: Channel[],
): Promise<Multiplet[]> {
  const multiplets: Multiplet[] = [];
  let left = vectorsOf(directions);
  for (const channel of channels) {
    if (sum(left.map((vector) => dot(vector, vector))) < CONTAINED) break;
    const parts = left.map(channel.project);
    const candidates = await principal(
      context,
      parts.flatMap((components, k) =>
        components.map((x) => x.map((entry) => entry * Math.sqrt(directions[k].value))),
      ),
    );
    const contained = await overlaps(context, vectorsOf(candidates), parts.flat());
    const accepted = candidates.filter(
      (_, k) => dot(contained[k], contained[k]) > CONTAINED * channel.multiplicity,
    );
    let group = 0;
    for (const members of groupBy(accepted.entries(), ([k, { value }]) =>
      k > 0 && value < DEGENERATE * accepted[k - 1].value ? ++group : group,
    )) {
      const coordinates = members.map(([, { vector }]) => vector);
      const vectors = coordinates.flatMap((x) => channel.build(channel.coefficients(x)));
      multiplets.push({ channel, coordinates, vectors });
      left = await deflate(context, left, vectors);
    }
  }
  return multiplets;
}

/** A symmetric matrix with noise. Eigenvalues that are not in `spectrum` are taken as zero. */
export interface NoisyMatrix {
  spectrum: Eigenpair[];
  /** For each fold of the samples, its own estimate of M v less M v. */
  deviations(vectors: Float64Array[]): Promise<Float64Array[][]>;
}

/** The coordinates as each fold alone would give them, by first-order perturbation theory. */
async function replicasOf(
  context: Context,
  { channel, coordinates, vectors }: Multiplet,
  { spectrum, deviations }: NoisyMatrix,
): Promise<Float64Array[][]> {
  const others = vectorsOf(spectrum);
  const inside = (await overlaps(context, others, vectors)).map((row) => dot(row, row));
  const own = sum(spectrum.map(({ value }, j) => value * inside[j])) / sum(inside);
  // δv = Σⱼ uⱼ (uⱼ·δM v) / (e − eⱼ), over the eigenvectors outside the multiplet.
  const rest = others.length < vectors[0].length ? 1 / own : 0;
  const gap = (value: number): number =>
    Math.sign(own - value) * Math.max(Math.abs(own - value), 0.1 * Math.abs(own));
  const gains = spectrum.map(
    ({ value }, j) => (inside[j] > 0.5 || value === own ? 0 : 1 / gap(value)) - rest,
  );
  const replicas: Float64Array[][] = [];
  for (const kicks of await deviations(vectors)) {
    const known = await mix(
      context,
      (await overlaps(context, kicks, others)).map((row) => row.map((x, j) => x * gains[j])),
      others,
    );
    const shifts = kicks.map(
      (kick, k) => channel.project(kick.map((x, i) => rest * x + known[k][i]))[k % channel.multiplicity],
    );
    const count = channel.multiplicity;
    replicas.push(
      coordinates.map((x, g) =>
        shifts
          .slice(g * count, (g + 1) * count)
          .reduce((total, shift) => total.map((entry, t) => entry + shift[t] / count), x),
      ),
    );
  }
  return replicas;
}

export interface Coefficient extends Term {
  /** As printed: a simple number if one lies within three errors of `measured`. */
  coefficient: number;
  measured: number;
  error: number;
}

/** One linear combination of terms. */
export interface Combination {
  terms: Coefficient[];
  /** The printed combination in feature space, for each component. */
  vectors: Float64Array[];
}

/** Gauss–Jordan elimination in place, on given pivots or else on the earliest of the large entries. */
function eliminate(rows: Float64Array[], given: number[] = []): number[] {
  return rows.map((_, r) => {
    const weights = new Float64Array(rows[0].length);
    if (given[r] === undefined)
      for (const row of rows.slice(r)) for (let t = 0; t < row.length; t++) weights[t] += row[t] ** 2;
    const top = weights.reduce((a, b) => Math.max(a, b));
    const pivot = given[r] ?? weights.findIndex((weight) => weight >= (rows.length > 1 ? 0.1 : 0.02) * top);
    rows.splice(r, rows.length, ...rows.slice(r).sort((a, b) => Math.abs(b[pivot]) - Math.abs(a[pivot])));
    const lead = (rows[r] = rows[r].map((x) => x / rows[r][pivot]));
    for (const row of rows)
      if (row !== lead) for (let t = 0, factor = row[pivot]; t < row.length; t++) row[t] -= factor * lead[t];
    return pivot;
  });
}

/** Thermal fluctuations tilt an eigenvector by about this much, however many samples there are. */
const SYSTEMATIC = 0.002;

/** The multiplet in reduced row echelon form, which is unique and as sparse as its symmetry allows. */
export async function combinationsOf(
  context: Context,
  multiplet: Multiplet,
  matrix: NoisyMatrix,
): Promise<Combination[]> {
  const { channel, coordinates } = multiplet;
  const rows = coordinates.map((x) => channel.coefficients(x));
  const pivots = eliminate(rows);
  const replicas = (await replicasOf(context, multiplet, matrix)).map((replica) =>
    replica.map((x) => channel.coefficients(x)),
  );
  // A fold strays √folds times further than the whole; shrunk to that size, elimination stays linear.
  const shrunk = replicas.map((replica) =>
    replica.map((row, g) =>
      channel.coefficients(coordinates[g]).map((x, t) => x + (row[t] - x) / Math.sqrt(replicas.length - 1)),
    ),
  );
  for (const replica of shrunk) eliminate(replica, pivots);
  return rows.map((row, r) => {
    const errors = row.map((x, t) => Math.sqrt(mean(shrunk.map((replica) => (replica[r][t] - x) ** 2))));
    // Eight folds give a rough error, and among many terms some would fall far short by chance.
    const typical = Math.sqrt(dot(errors, errors) / errors.length);
    const reach = errors.map((error, t) =>
      pivots.includes(t)
        ? 0
        : Math.hypot(Math.max(error, typical), SYSTEMATIC * Math.max(1, Math.abs(row[t]))),
    );
    const zero = Math.max(1, Math.sqrt(2 * Math.log(20 * row.length * rows.length)) / 3);
    const printed = row.map((x, t) => (snap(x, zero * reach[t]) === 0 ? 0 : snap(x, reach[t])));
    const terms = Array.from(printed.keys()).filter((t) => printed[t] !== 0);
    return {
      terms: terms.map((t) => ({
        ...channel.term(t),
        coefficient: printed[t],
        measured: row[t],
        error: reach[t],
      })),
      vectors: channel.build(printed),
    };
  });
}
