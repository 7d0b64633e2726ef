import { range } from "../core/numbers.ts";
import { cellsOf, isEmpty, type Lattice, siteAt, siteCount } from "./lattice.ts";

/** One site, one cell, a block of cells, or a list of sites, each as its cell and then its sublattice. */
export type ClusterShape = "site" | "cell" | number[] | number[][];

export const isBlock = (shape: ClusterShape): shape is number[] => typeof shape[0] === "number";

/** The sites of one cluster, each as its cell and then its sublattice. */
export function clusterSites(lattice: Lattice, shape: ClusterShape): number[][] {
  const origin = lattice.size.map(() => 0);
  if (shape === "site") return [[...origin, 0]];
  if (shape !== "cell" && !isBlock(shape)) return shape;
  const cells = shape === "cell" ? [origin] : cellsOf(shape);
  return cells.flatMap((cell) => lattice.basis.map((_, sublattice) => [...cell, sublattice]));
}

/**
 * The site numbers of every cluster. Blocks tile the lattice unless they are `sliding`; the other
 * shapes stand at every cell. Clusters that cross an open boundary or an empty site are left out.
 */
export function placeClusters(lattice: Lattice, shape: ClusterShape, sliding: boolean): number[][] {
  if (shape === "site")
    return range(siteCount(lattice)).flatMap((site) => (isEmpty(lattice, site) ? [] : [[site]]));
  const sites = clusterSites(lattice, shape);
  return cellsOf(lattice.size)
    .filter((cell) => sliding || !isBlock(shape) || cell.every((x, axis) => x % shape[axis] === 0))
    .map((cell) => sites.map((site) => siteAt(lattice, cell, site, site[cell.length])))
    .filter((cluster) => cluster.every((site) => site >= 0 && !isEmpty(lattice, site)));
}
