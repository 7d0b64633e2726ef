import type { Context } from "../core/context.ts";
import { largest, mean } from "../core/numbers.ts";
import { type Link, partition } from "../graph/fiedler.ts";
import type { Graph } from "../graph/graphs.ts";

/** The weights of one probe's edges, by their points. */
export class Similarity {
  readonly #weights: Map<number, number>[];

  constructor({ edges, fiedler }: Graph) {
    this.#weights = fiedler.map(() => new Map());
    for (const { a, b, weight } of edges) {
      this.#weights[a].set(b, weight);
      this.#weights[b].set(a, weight);
    }
  }

  /** Nothing if the pair has no machine. */
  of(a: number, b: number): number | undefined {
    return this.#weights[a].get(b);
  }

  /** Where a pair has no machine, as across a corner of a sparse graph, the best way through one more point stands for it. */
  near(a: number, b: number): number {
    return (
      this.of(a, b) ??
      largest([...this.#weights[a]].map(([c, weight]) => Math.min(weight, this.of(c, b) ?? 0)))
    );
  }

  #links(first: number[], second: number[]): Link[] {
    const ends = new Set(second);
    return first.flatMap((a) =>
      [...this.#weights[a]].filter(([b]) => ends.has(b)).map(([b, weight]) => ({ a, b, weight })),
    );
  }

  /** The mean weight between two sets of points, or NaN if no edge joins them. */
  between(first: number[], second: number[]): number {
    return mean(this.#links(first, second).map(({ weight }) => weight));
  }

  /** The Fiedler vector of the graph on some points alone. */
  async fiedlerOn(context: Context, points: number[]): Promise<number[]> {
    return (
      await partition(
        context,
        points,
        this.#links(points, points).filter(({ a, b }) => a < b),
      )
    ).fiedler;
  }
}
