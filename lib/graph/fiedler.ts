/** The graph of a probe: a vertex for each point, and an edge for each pair, weighted by its bias. */
import type { Context } from "../core/context.ts";
import { dot, largest, range, sum } from "../core/numbers.ts";
import type { Study } from "../study/schema.ts";

export type Weighting = Pick<Study["graph"], "weight" | "rho_c">;

/** 0 at |ρ| = 1, where two phases differ, and 1 far from it or where there is no ρ. */
export function edgeWeight(rho: number | null, { weight, rho_c }: Weighting): number {
  if (rho === null) return 1;
  const x = Math.abs(Math.abs(rho) - 1) / rho_c;
  return { lorentzian: 1 - 1 / (1 + x * x), gaussian: 1 - Math.exp(-(x * x) / 2), box: x > 1 ? 1 : 0 }[
    weight
  ];
}

export interface Partition {
  /** Of unit length, and negative at the first vertex where it is not zero. */
  fiedler: number[];
  /** The Laplacian's second eigenvalue. */
  connectivity: number;
  /** The connected components, if there are several. */
  components?: number[][];
  note?: string;
}

/** The Fiedler vector of a symmetric matrix of weights. A negative weight pushes its two ends apart. */
export async function partition({ workers }: Context, weights: number[][]): Promise<Partition> {
  const size = weights.length;
  if (weights.every((row, a) => row.every((weight, b) => a === b || weight > 1 - 1e-9)))
    return {
      fiedler: weights.map(() => 0),
      connectivity: size,
      note: "This probe tells no two points apart, so its Fiedler vector is zero.",
    };

  const components = componentsOf(weights);
  if (components.length > 1) {
    // Every vector that is constant on each component has eigenvalue 0. This one gives each its own level.
    const levels = range(size).map((vertex) => components.findIndex((members) => members.includes(vertex)));
    const centre = sum(levels) / size;
    const note = `The graph falls into ${components.length} unconnected parts, and the Fiedler vector has one level for each. Raise graph.radius or lower graph.rho_c to join them.`;
    return { fiedler: oriented(levels.map((level) => level - centre)), connectivity: 0, components, note };
  }

  // Adding 3 to every entry lifts the constant vector above all others, so none can mix with it.
  const laplacian = new Float64Array(size * size);
  for (const [a, row] of weights.entries())
    laplacian.set(
      row.map((weight, b) => 3 + (a === b ? sum(row) - weight : -weight)),
      a * size,
    );
  const { values, vectors } = await workers.eigen(laplacian);
  return { fiedler: oriented(Array.from(vectors.subarray(0, size))), connectivity: values[0] };
}

function oriented(vector: number[]): number[] {
  const top = largest(vector);
  const factor = -Math.sign(vector.find((x) => Math.abs(x) > 1e-6 * top)!) / Math.sqrt(dot(vector, vector));
  return vector.map((x) => x * factor);
}

function componentsOf(weights: number[][]): number[][] {
  const unseen = new Set(weights.keys());
  const components: number[][] = [];
  for (const start of unseen) {
    const members = [start];
    unseen.delete(start);
    for (const a of members)
      for (const b of unseen) if (Math.abs(weights[a][b]) > 1e-12 && unseen.delete(b)) members.push(b);
    components.push(members.toSorted((a, b) => a - b));
  }
  return components;
}
