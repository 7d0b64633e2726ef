/** Writes a subspace of feature space as multiplets with simple coefficients and their errors. */
import { deflate, type Eigenpair, overlaps, principal, vectorsOf } from "../core/algebra.ts";
import type { Context } from "../core/context.ts";
import { dot, groupBy, sum } from "../core/numbers.ts";
import type { Channel, Term } from "./channels.ts";
import { type Coefficient, fitted, type Jackknife } from "./fit.ts";
import { nearest, type Replicas } from "./refine.ts";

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

/** One linear combination of terms. */
export interface Combination {
  terms: Coefficient[];
  /** The printed combination in feature space, for each component. */
  vectors: Float64Array[];
}

/** The multiplet's part of each replica of the directions that it was found in. */
export async function replicasOf(
  context: Context,
  { channel, coordinates, vectors }: Multiplet,
  all: Replicas<Eigenpair[]>,
): Promise<Jackknife> {
  const replicas = await context.map(all, context.threads, async (directions) => {
    const own = vectorsOf(await nearest(context, directions, vectors));
    const parts = await principal(context, own.flatMap(channel.project));
    return vectorsOf(await nearest(context, parts, coordinates));
  });
  return replicas as Jackknife;
}

/** `spans` are in the channel's coordinates. */
export function combinationsOf(
  { size, coefficients, term, build }: Channel,
  spans: Jackknife,
): Combination[] {
  const places = new Map<Term["spins"], number>();
  const termOf = (index: number): Term => {
    const found = term(index);
    places.set(found.spins, index);
    return found;
  };
  return fitted(spans.map((rows) => rows.map(coefficients)) as Jackknife, termOf).map((terms) => {
    const printed = new Float64Array(size);
    for (const { spins, coefficient } of terms) printed[places.get(spins)!] = coefficient;
    return { terms, vectors: build(printed) };
  });
}
