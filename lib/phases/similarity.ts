import type { Context } from "../core/context.ts";
import { mean, range } from "../core/numbers.ts";
import { partition } from "../graph/fiedler.ts";
import { type Graph, weightMatrix } from "../graph/graphs.ts";

/** Edge weights between all points; NaN where a pair has no machine. */
export type Similarity = number[][];

export const similarityOf = ({ edges, fiedler }: Graph): Similarity =>
  weightMatrix(range(fiedler.length), edges, Number.NaN);

/** The mean weight between two sets of points, or NaN if no edge joins them. */
export function between(similarity: Similarity, first: number[], second: number[]): number {
  return mean(
    first.flatMap((a) => second.map((b) => similarity[a][b])).filter((weight) => !Number.isNaN(weight)),
  );
}

/** The Fiedler vector of the graph on some points alone. */
export async function fiedlerOn(
  context: Context,
  similarity: Similarity,
  points: number[],
): Promise<number[]> {
  const weights = points.map((a) => points.map((b) => similarity[a][b] || 0));
  return (await partition(context, weights)).fiedler;
}
