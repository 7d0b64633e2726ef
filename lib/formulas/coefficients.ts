/** The coefficient matrix C = Σ λ φφᵀ of a machine, which is formed only where it is small. */
import {
  deflate,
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
import { range } from "../core/numbers.ts";
import type { Features } from "../features/features.ts";
import type { Machine } from "../learning/machines.ts";

/** Up to this many features, all eigenvectors are computed. */
const DENSE = 400;

export class Coefficients {
  readonly context: Context;
  readonly features: Features;
  readonly machine: Machine;
  #compact?: Promise<Float64Array[]>;

  constructor(context: Context, features: Features, machine: Machine) {
    [this.context, this.features, this.machine] = [context, features, machine];
  }

  /** C over the distinct monomials, row by row. */
  compact(): Promise<Float64Array[]> {
    const { rows, coefficients } = this.machine;
    return (this.#compact ??= this.context.workers
      .moment(this.features, rows, coefficients)
      .then((C) => unstack(C, this.features.dimension)));
  }

  /** C v for each vector. */
  async apply(vectors: Float64Array[]): Promise<Float64Array[]> {
    if (this.features.dimension <= DENSE) return overlaps(this.context, vectors, await this.compact());
    const [{ workers }, { rows, coefficients }] = [this.context, this.machine];
    const projections = await workers.project(this.features, rows, stack(vectors));
    const weights = projections.map((x, k) => x * coefficients[Math.floor(k / vectors.length)]);
    return unstack(await workers.combine(this.features, rows, weights), this.features.dimension);
  }

  /** The eigenpairs of C within the space orthogonal to `without`: all, or the strongest of either sign. */
  async spectrum(without: Float64Array[]): Promise<Eigenpair[]> {
    const { context, features, machine } = this;
    const restricted = async (vectors: Float64Array[]): Promise<Float64Array[]> =>
      deflate(context, await this.apply(await deflate(context, vectors, without)), without);
    const d = features.dimension;
    if (d <= DENSE)
      return eigenpairs(
        context,
        await restricted(range(d).map((k) => new Float64Array(d).map((_, i) => Number(i === k)))),
      );

    // Subspace iteration, from support vectors of both classes.
    const count = d > 50_000 ? 12 : 48;
    let basis: Float64Array[] = range(count).map((k) => {
      const row = machine.rows[Math.floor((k * machine.rows.length) / count)];
      return Float64Array.from(features.values.subarray(row * d, (row + 1) * d));
    });
    for (const _ of range(d > 50_000 ? 3 : 6))
      basis = vectorsOf(await principal(context, await restricted(basis)));
    if (basis.length === 0) return [];
    const pairs = await eigenpairs(context, await overlaps(context, basis, await restricted(basis)));
    const vectors = await mix(context, vectorsOf(pairs), basis);
    return pairs.map(({ value }, k) => ({ value, vector: vectors[k] }));
  }
}
