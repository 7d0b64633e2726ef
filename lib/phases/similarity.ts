import { dot, mean, range } from "../core/numbers.ts";
import { type Graph, weightMatrix } from "../graph/graphs.ts";

/** Edge weights between all points; NaN where a pair has no machine. */
export type Similarity = number[][];

export function similarityOf(graphs: Graph[], points: number): Similarity {
  const each = graphs.map(({ edges }) => weightMatrix(range(points), edges, Number.NaN));
  // Two points are alike only if every probe finds them so.
  return each.reduce((least, weights) =>
    least.map((row, a) => row.map((weight, b) => Math.min(weight, weights[a][b]))),
  );
}

/** The mean weight between two sets of points, or NaN if no edge joins them. */
export function between(similarity: Similarity, first: number[], second: number[]): number {
  return mean(
    first.flatMap((a) => second.map((b) => similarity[a][b])).filter((weight) => !Number.isNaN(weight)),
  );
}

/** Groups of mutually alike points, by average linkage, the largest first. */
export function plateaus(similarity: Similarity, vertices: number[]): number[][] {
  const rows = vertices.map((a) => Float64Array.from(vertices, (b) => similarity[a][b] || 0));
  const lengths = rows.map((row) => Math.sqrt(dot(row, row)));
  // A point at a transition is alike to both sides. Weighing by how alike the neighbourhoods are
  // makes it join last, so that it cannot tie the sides together.
  const links = rows.map((row, a) =>
    row.map((weight, b) =>
      a === b || weight === 0 ? 0 : (weight * dot(row, rows[b])) / (lengths[a] * lengths[b]),
    ),
  );
  const groups = new Map(vertices.map((point, index) => [index, [point]]));
  const closest = (a: number): number =>
    links[a].reduce((top, link, b) => (link > links[a][top] ? b : top), a);
  const partners = new Map([...groups.keys()].map((a) => [a, closest(a)]));
  for (;;) {
    const [a, b] = [...partners].reduce((top, pair) =>
      links[pair[0]][pair[1]] > links[top[0]][top[1]] ? pair : top,
    );
    if (links[a][b] < 0.45) break;
    const [first, second] = [groups.get(a)!, groups.get(b)!];
    for (const c of groups.keys()) {
      links[a][c] = links[c][a] =
        c === a
          ? 0
          : (first.length * links[a][c] + second.length * links[b][c]) / (first.length + second.length);
      links[c][b] = 0;
    }
    first.push(...second);
    groups.delete(b);
    partners.delete(b);
    for (const [c, partner] of partners)
      if (c === a || partner === a || partner === b) partners.set(c, closest(c));
  }
  return [...groups.values()]
    .map((members) => members.toSorted((x, y) => x - y))
    .toSorted((x, y) => y.length - x.length);
}
