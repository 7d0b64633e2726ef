import { addon } from "../core/addon.ts";
import { combinations, range } from "../core/numbers.ts";
import type { Probe } from "../study/probes.ts";
import type { Space } from "../study/space.ts";

/** Every tuple of `length` numbers below `count`, the last running fastest. */
export const tuples = (count: number, length: number): number[][] =>
  combinations(range(length).map(() => range(count)));

/** What each feature means. The variable of component a of the cluster's spin α is α × `axes` + a. */
export class Basis {
  readonly rank: number;
  readonly spins: number;
  readonly axes: number;
  readonly size: number;
  /** A feature is its monomial times this. */
  readonly weights: Float64Array;
  readonly #monomials: Uint32Array;

  constructor(space: Space, { spins, rank, distinct }: Pick<Probe, "spins" | "rank" | "distinct">) {
    const variables = spins * space.dimension;
    const map = new addon.FeatureMap(
      variables,
      rank,
      new Uint32Array(variables),
      distinct ? space.vectors * space.dimension : undefined,
    );
    [this.rank, this.spins, this.axes] = [rank, spins, space.dimension];
    [this.weights, this.#monomials] = [map.weights(), map.monomials()];
    this.size = this.weights.length;
  }

  /** The variables of a feature, ascending. */
  variables(feature: number): number[] {
    return Array.from(this.#monomials.subarray(feature * this.rank, (feature + 1) * this.rank));
  }

  /** The symmetric matrix ⟨s sᵀ⟩ that features of rank 2 stand for. */
  matrixOf(features: ArrayLike<number>): number[][] {
    const side = range(this.spins * this.axes);
    const matrix = side.map(() => side.map(() => 0));
    for (let feature = 0; feature < this.size; feature++) {
      const [a, b] = [this.#monomials[2 * feature], this.#monomials[2 * feature + 1]];
      matrix[a][b] = matrix[b][a] = features[feature] / this.weights[feature];
    }
    return matrix;
  }

  /** The feature of the product of component `axes[k]` of spin `spins[k]`, or −1 if it is left out. */
  indexOf(spins: number[], axes: number[]): number {
    const wanted = spins.map((spin, k) => spin * this.axes + axes[k]).sort((a, b) => a - b);
    for (let [low, high] = [0, this.size]; low < high;) {
      const middle = (low + high) >> 1;
      let order = 0;
      for (let k = 0; order === 0 && k < this.rank; k++)
        order = this.#monomials[middle * this.rank + k] - wanted[k];
      if (order === 0) return middle;
      if (order < 0) low = middle + 1;
      else high = middle;
    }
    return -1;
  }

  /** The vector v such that v·φ = Σ tensor[a₁…aₙ] ⟨S^α₁_a₁ ⋯ S^αₙ_aₙ⟩, as a map from feature to entry. */
  functional(spins: number[], tensor: ArrayLike<number>): Map<number, number> {
    const entries = new Map<number, number>();
    for (const [k, axes] of (this.#components ??= tuples(this.axes, this.rank)).entries()) {
      const feature = Math.abs(tensor[k]) > 1e-12 ? this.indexOf(spins, axes) : -1;
      if (feature >= 0) entries.set(feature, (entries.get(feature) ?? 0) + tensor[k] / this.weights[feature]);
    }
    return entries;
  }

  #components?: number[][];
}
