/** The graph of a probe: a vertex for each point, and an edge for each pair, weighted by its bias. */
import type { Context } from "../core/context.ts";
import { dot, groupBy, largest, sum } from "../core/numbers.ts";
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

/** Two points and the weight between them. A negative weight pushes them apart. */
export interface Link {
  a: number;
  b: number;
  weight: number;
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

/** The Fiedler vector of a graph, with an entry for each of its `vertices`. */
export async function partition({ workers }: Context, vertices: number[], links: Link[]): Promise<Partition> {
  const size = vertices.length;
  const components = componentsOf(vertices, links);
  if (components.length > 1) {
    // Every vector that is constant on each component has eigenvalue 0. This one gives each its own level.
    const levelOf = new Map(components.flatMap((members, level) => members.map((vertex) => [vertex, level])));
    const levels = vertices.map((vertex) => levelOf.get(vertex)!);
    const centre = sum(levels) / size;
    const note = `The graph falls into ${components.length} unconnected parts, and the Fiedler vector has one level for each. Raise graph.radius or lower graph.rho_c to join them.`;
    return { fiedler: oriented(levels.map((level) => level - centre)), connectivity: 0, components, note };
  }
  const place = new Map(vertices.map((vertex, k) => [vertex, k]));
  const { values, vectors } = await workers.fiedler(
    size,
    new Uint32Array(2 * links.length).map((_, k) => place.get(links[k >> 1][k % 2 ? "b" : "a"])!),
    Float64Array.from(links, ({ weight }) => weight),
  );
  if (links.every(({ weight }) => weight > 1 - 1e-9))
    return {
      fiedler: vertices.map(() => 0),
      connectivity: size > 1 ? values[0] : size,
      note: "This probe tells no two points apart, so its Fiedler vector is zero.",
    };

  return { fiedler: oriented(Array.from(vectors)), connectivity: values[0] };
}

function oriented(vector: number[]): number[] {
  const top = largest(vector);
  const factor = -Math.sign(vector.find((x) => Math.abs(x) > 1e-6 * top)!) / Math.sqrt(dot(vector, vector));
  return vector.map((x) => x * factor);
}

export function componentsOf(vertices: number[], links: Link[]): number[][] {
  const parents = new Map(vertices.map((vertex) => [vertex, vertex]));
  const rootOf = (vertex: number): number => {
    while (parents.get(vertex) !== vertex)
      vertex = parents.set(vertex, parents.get(parents.get(vertex)!)!).get(vertex)!;
    return vertex;
  };
  for (const { a, b, weight } of links) if (Math.abs(weight) > 1e-12) parents.set(rootOf(a), rootOf(b));
  return groupBy(vertices, rootOf);
}
