/** The updates of many spins at once that a magnet's couplings allow. The sampler tries which of them help. */
import type { Native } from "../core/addon.ts";
import * as m from "../core/numbers.ts";
import { spanOf } from "../lattice/classes.ts";
import {
  cellsOf,
  GEOMETRY_TOLERANCE,
  type Lattice,
  reversed,
  type Site,
  siteAt,
} from "../lattice/lattice.ts";
import { BondGraph, distinct, standard, type Unit, unitName } from "../lattice/units.ts";
import type { Space } from "../study/space.ts";
import type { Move } from "./hamiltonian.ts";
import type { Coupling } from "./exchange.ts";
import { energyScale, fieldsOf, type Magnet } from "./magnet.ts";
import { principalAxes } from "./symmetry.ts";

/** With more neighbours than this no clique is a constraint, and the search would be long. */
const MOST_NEIGHBOURS = 18;

/** What a move adds to the time of a step, as measured with nearest neighbours. */
const COSTS = {
  discrete: { clusters: 1.3, loops: 1, rings: 1.2 },
  continuous: { clusters: 0.75, loops: 0.85, rings: 1.5 },
  // Each site of each ring needs its whole field.
  dipolar: 4,
};

/** A field or an anisotropy below this share of the largest field turns an order too slowly for any cooling. */
const WEAK = 2e-3;

/** Three or four sites, and the bonds between all of them. */
interface Clique {
  sites: Unit;
  bonds: Coupling[][];
}

const strength = ({ J }: Coupling): number => m.largest(J.flat());

export function movesOf({ lattice, dimension }: Space, magnet: Magnet): Move[] {
  if (magnet.bonds.length === 0) return [];
  const cliques = cliquesOf(lattice, magnet.bonds);
  const costs = dimension === 1 ? COSTS.discrete : COSTS.continuous;
  const move = (kind: Move["kind"], mirror: number[][], units: Unit[], neededBelow = 0): Move => ({
    kind,
    cost: costs[kind],
    neededBelow,
    table: () => ({ mirror, units: unitTable(lattice, units) }),
  });
  // Dipoles join all clusters to each other.
  const mirrors = (slack: number): number[][][] =>
    magnet.dipoles ? [] : mirrorsOf(dimension, magnet, slack);
  const exact = mirrors(0);
  const moves = exact.flatMap((mirror): Move[] => {
    const frustrated = cliques.filter((clique) => isFrustrated(clique, mirror[0]));
    const clusters = move("clusters", mirror, []);
    if (frustrated.length === 0) return [clusters];
    // Breaking a clique of Ising spins costs 4J. Once that is as rare as e^(−8), single flips keep the
    // numbers of strings that wind around the lattice, too small a share of any variance for a trial to see.
    const weakest = Math.min(...frustrated.flatMap(({ bonds }) => bonds.flat().map(strength)));
    const neededBelow = dimension === 1 ? weakest / 2 / energyScale(magnet) : 0;
    return [
      move(
        "loops",
        mirror,
        frustrated.map(({ sites }) => sites),
        neededBelow,
      ),
      clusters,
    ];
  });
  // Sweeps turn a whole order in J/A steps, and no invariant sees its direction. Clusters turn it at once.
  for (const mirror of mirrors(WEAK))
    if (!exact.some((own) => `${own}` === `${mirror}`)) moves.push(move("clusters", mirror, [], 1));
  const rings = ringsOf(lattice, cliques);
  if (rings.length === 0) return moves;
  if (!magnet.dipoles) return [...moves, move("rings", [], rings)];
  // Without loops, only rings that wind around the lattice change the ice's polarisation.
  const table = (): Native.MoveTable => ({
    mirror: [],
    units: Uint32Array.from([...unitTable(lattice, rings), ...chainsOf(lattice, cliques)]),
  });
  return [{ kind: "rings", cost: COSTS.dipolar, neededBelow: dimension === 1 ? ICE : 0, table }];
}

/** Below this share of the largest field, Ising dipoles hardly leave the ice rule, so single flips keep the polarisation. */
const ICE = 0.03;

/** The straight chains of the cliques' bonds, each once around the lattice, as a table like that of the units. */
function chainsOf(lattice: Lattice, cliques: Clique[]): number[] {
  const bonds = cliques.flatMap((clique) => clique.bonds.flat()).flatMap((bond) => [bond, reversed(bond)]);
  const spans = bonds.map((bond) => spanOf(lattice, bond));
  const following = spans.map((span, k) =>
    bonds.findIndex(
      ({ from }, next) =>
        from === bonds[k].to && m.isClose([spans[next]], [span], GEOMETRY_TOLERANCE * m.norm(span)),
    ),
  );
  const origin = lattice.size.map(() => 0);
  const chains = cellsOf(lattice.size).flatMap((start) =>
    bonds.map((_, first) => {
      const sites: number[] = [];
      for (let [cell, k] = [start, first]; k >= 0; k = following[k]) {
        const site = siteAt(lattice, cell, origin, bonds[k].from);
        if (site === sites[0]) return sites;
        sites.push(site);
        cell = cell.map((x, axis) => x + bonds[k].offset[axis]);
      }
      return [];
    }),
  );
  return m
    .groupBy(
      chains.filter(({ length }) => length > 2 && length % 2 === 0),
      (sites) => String(sites.toSorted((a, b) => a - b)),
    )
    .flatMap(([sites]) => [sites.length, ...sites]);
}

/**
 * The spaces on which every J acts as a number, each as a basis: a mirror whose normal lies in one
 * leaves the bonds' energy as it is. If some suit the field and the anisotropy too, to within a share
 * `slack` of the largest field, only those count.
 */
function mirrorsOf(dimension: number, magnet: Magnet, slack: number): number[][][] {
  const scale = energyScale(magnet);
  const tolerance = 1e-9 * scale;
  const exchange = magnet.bonds.flatMap(({ J }) => [J, m.transpose(J)]);
  const isNormal = (n: number[]): boolean =>
    m.norm(n.slice(dimension)) < 1e-9 && exchange.every((J) => m.norm(m.cross(m.apply(J, n), n)) < tolerance);
  const fields = m
    .groupBy(fieldsOf(magnet), String)
    .map(([h]) => h.map((a) => h.map((b) => (a / (m.norm(h) || 1)) * b)));
  const onSites = [...magnet.anisotropy, ...fields];
  const agree = (matrices: m.Matrix[], a: number[], b: number[], within: number): boolean =>
    matrices.every((M) => Math.abs(m.dot(a, m.apply(M, a)) - m.dot(b, m.apply(M, b))) < within);
  const spaces = (more: m.Matrix[]): number[][][] => {
    // The eigenvectors of a generic sum are those that its terms share. J Jᵀ singles out the axis of a D.
    const terms = [...exchange, ...more].flatMap((J) => [
      m.plus(J, m.transpose(J)),
      m.scaled(m.times(J, m.transpose(J)), 1 / scale),
    ]);
    const generic = terms.map((term, k) => m.scaled(term, 1.5 + Math.sin(k * k + 1))).reduce(m.plus);
    const normals = principalAxes(generic).filter(isNormal);
    const isAlike = (a: number[], b: number[]): boolean =>
      agree([generic], a, b, tolerance) ||
      (agree(exchange, a, b, tolerance) && agree(more, a, b, slack * scale));
    return m.groupBy(normals, (n) => normals.findIndex((other) => isAlike(other, n)));
  };
  const suited = spaces(onSites);
  return suited.length > 0 ? suited : spaces([]);
}

/** Whether no choice of signs along n satisfies all bonds of any of its triangles. */
function isFrustrated({ bonds }: Clique, n: number[]): boolean {
  const along = (a: number, b: number): number => m.dot(n, m.apply(bonds[b][a].J, n));
  return m
    .pairsOf(bonds.length)
    .every(([a, b]) => m.range(a).every((c) => along(c, a) * along(c, b) * along(a, b) > 0));
}

const graphOf = (lattice: Lattice, bonds: Coupling[]): BondGraph =>
  new BondGraph(lattice.basis.length, lattice.size.length, bonds);

/** Cliques that share no bond, from the strongest bonds down, until they join up: two to a site. */
function cliquesOf(lattice: Lattice, bonds: Coupling[]): Clique[] {
  const nameOf = (ends: Site[]): string => unitName(standard(ends).unit);
  const free = new Map(
    bonds.map((bond) => [
      nameOf([
        [...bond.offset.map(() => 0), bond.from],
        [...bond.offset, bond.to],
      ]),
      bond,
    ]),
  );
  const cliques: Clique[] = [];
  while (free.size > 0 && m.sum(cliques.map(({ sites }) => sites.length)) < 2 * lattice.basis.length) {
    const strongest = Math.max(...[...free.values()].map(strength));
    const tier = [...free].filter(([, bond]) => strength(bond) >= 0.6 * strongest);
    const graph = graphOf(
      lattice,
      tier.map(([, bond]) => bond),
    );
    if (graph.degree > MOST_NEIGHBOURS) break;
    for (const sites of distinct(graph.cliques().map((all) => all.slice(0, 4))).toSorted(
      (a, b) => b.length - a.length,
    )) {
      const names = sites.map((site, b) => sites.slice(0, b).map((earlier) => nameOf([earlier, site])));
      if (new Set(names.flat().filter((name) => free.has(name))).size < names.flat().length) continue;
      cliques.push({ sites, bonds: names.map((row) => row.map((name) => free.get(name)!)) });
      for (const name of names.flat()) free.delete(name);
    }
    for (const [name] of tier) free.delete(name);
  }
  return cliques;
}

/** Where each site joins two cliques, the shortest rings through them. Flipping one keeps every clique's sum. */
function ringsOf(lattice: Lattice, cliques: Clique[]): Unit[] {
  const sublattices = cliques.flatMap(({ sites }) => sites.map((site) => site.at(-1)!));
  if (sublattices.length === 0 || m.groupBy(sublattices, Number).some(({ length }) => length !== 2))
    return [];
  const graph = graphOf(
    lattice,
    cliques.flatMap(({ bonds }) => bonds.flat()),
  );
  return graph
    .loops()
    .filter(({ length }) => length % 2 === 0)
    .map((loop) => graph.around(loop));
}

/** Each copy of the units that lies within the lattice: the number of its sites, and then the sites. */
function unitTable(lattice: Lattice, units: Unit[]): Uint32Array {
  const table: number[] = [];
  for (const cell of cellsOf(lattice.size))
    for (const unit of units) {
      const sites = unit.map((site) => siteAt(lattice, cell, site, site.at(-1)!));
      if (!sites.includes(-1)) table.push(sites.length, ...sites);
    }
  return Uint32Array.from(table);
}
