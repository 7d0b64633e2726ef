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
import { groupBy, range } from "../core/numbers.ts";
import type { Features } from "../features/features.ts";
import type { Machine } from "../learning/machines.ts";

/** The support vectors are dealt into this many folds, whose spread gives the errors. */
export const FOLDS = 8;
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
    return this.#through(this.machine.rows, this.machine.coefficients, vectors);
  }

  /** For each fold, how far its own estimate of C v lies from C v. */
  async deviations(vectors: Float64Array[]): Promise<Float64Array[][]> {
    const parts = await Promise.all(
      folds(this.machine).map(({ rows, coefficients }) => this.#through(rows, coefficients, vectors)),
    );
    return aboutTheirSum(parts);
  }

  async #through(
    rows: Uint32Array,
    coefficients: Float64Array,
    vectors: Float64Array[],
  ): Promise<Float64Array[]> {
    const { workers } = this.context;
    if (rows.length === 0) return vectors.map((vector) => vector.map(() => 0));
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

export type Terms = Pick<Machine, "rows" | "coefficients">;

/** Each fold has a consecutive stretch of each class, so that the folds differ in point and in time. */
export function folds({ rows, coefficients }: Terms): Terms[] {
  const classes = groupBy(
    range(rows.length).sort((a, b) => rows[a] - rows[b]),
    (k) => Math.sign(coefficients[k]),
  );
  return range(FOLDS).map((fold) => {
    const members = classes.flatMap((list) =>
      list.slice((fold * list.length) / FOLDS, ((fold + 1) * list.length) / FOLDS),
    );
    return {
      rows: Uint32Array.from(members, (k) => rows[k]),
      coefficients: Float64Array.from(members, (k) => coefficients[k]),
    };
  });
}

/** From each fold's part of a sum, its estimate of the whole less the whole. */
export function aboutTheirSum(parts: Float64Array[][]): Float64Array[][] {
  const totals = parts[0].map((_, k) =>
    parts.reduce((total, part) => total.map((x, i) => x + part[k][i]), new Float64Array(parts[0][k].length)),
  );
  return parts.map((part) => part.map((vector, k) => vector.map((x, i) => FOLDS * x - totals[k][i])));
}
