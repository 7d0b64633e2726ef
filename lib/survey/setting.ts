/** What a model says of a point before any sample is seen: its group, and the units of its bond graph. */
import { TksvmError } from "../core/errors.ts";
import { keyOf } from "../core/keys.ts";
import * as m from "../core/numbers.ts";
import { clusterSites } from "../lattice/clusters.ts";
import {
  type Bond,
  bondName,
  isForward,
  reversed,
  shellBonds,
  shifted,
  thinAxes,
} from "../lattice/lattice.ts";
import { type LatticeOperation, latticeTranslations } from "../lattice/operations.ts";
import { type Primitive, primitiveOf, toPrimitive } from "../lattice/primitive.ts";
import { Torus } from "../lattice/torus.ts";
import { BondGraph, distinct, LARGEST_UNIT, orbitsOf, type Unit, unitName } from "../lattice/units.ts";
import { triadSymmetries } from "../model/gauge.ts";
import { type Magnet, magnetOf } from "../model/magnet.ts";
import { type Symmetries, symmetriesOf, translationsOf } from "../model/symmetry.ts";
import type { Parameters } from "../study/expression.ts";
import type { Probe } from "../study/probes.ts";
import type { Study } from "../study/schema.ts";
import type { Space } from "../study/space.ts";

/** Lists of equivalent units. */
export interface Units {
  bonds: Unit[][];
  triples: Unit[][];
  /** With the small clusters of the study's probes. */
  cliques: Unit[][];
  loops: Unit[][];
}

export interface Setting {
  /** Equal for points that are examined alike. */
  key: string;
  /** Of the infinite crystal, on its primitive cell. A finite lattice's shape and edges break no symmetry. */
  group: Symmetries;
  units: Units;
  /** Whether the energy has terms beyond the bilinear ones, or may have. */
  isNonlinear: boolean;
}

/** In a denser graph, cliques are many and none is special. */
const MOST_NEIGHBOURS = 26;

/** What `compute` gives, unless the model has no value there. */
function ifDefined<T>(compute: () => T): T | undefined {
  try {
    return compute();
  } catch (error) {
    if (error instanceof TksvmError) return undefined;
    throw error;
  }
}

function onPrimitiveCell(
  primitive: Primitive,
  { bonds, anisotropy, field, fields, dipoles }: Magnet,
): Magnet {
  const moved = bonds.map(({ from, to, offset, J, K }) => {
    const [start, end] = [primitive.sites[from], toPrimitive(primitive, [...offset, to])];
    const bond = { from: start.at(-1)!, to: end.at(-1)!, offset: shifted(end, start, -1).slice(0, -1) };
    return isForward(bond) ? { ...bond, J, K } : { ...reversed(bond), J: m.transpose(J), K };
  });
  const firsts = primitive.lattice.basis.map((_, b) =>
    primitive.sites.findIndex((site) => site.at(-1) === b),
  );
  return {
    bonds: m.groupBy(moved, bondName).map(([bond]) => bond),
    anisotropy: firsts.map((b) => anisotropy[b]),
    field,
    fields: fields && firsts.map((b) => fields[b]),
    dipoles: dipoles && { ...dipoles, moments: firsts.map((b) => dipoles.moments[b]) },
  };
}

/** The bonds from the strongest down, in classes of equal strength. */
function byStrength({ bonds }: Magnet): Bond[][] {
  const strength = ({ J, K }: Magnet["bonds"][number]): number => m.rounded(m.norm([...J.flat(), K]), 6);
  return m
    .groupBy(
      bonds.toSorted((a, b) => strength(b) - strength(a)),
      strength,
    )
    .map((same) => same.map(({ from, to, offset }) => ({ from, to, offset })));
}

/** The model of a study, as the survey of its points needs it. */
export class Settings {
  readonly space: Space;
  readonly torus: Torus;
  /** Whether the samples came without couplings, so that the group is the largest that the lattice allows. */
  readonly isAssumed: boolean;
  /** The highest rank of the multipoles on a site that are tried. */
  readonly highestRank: number;
  readonly magnetAt: (point: Parameters) => Magnet;
  readonly #clusters: Unit[];
  readonly #byMagnet = new Map<string, Setting>();
  readonly #byKey = new Map<string, Setting>();

  /** `probes` are the study's own. `first` is any point. */
  constructor(space: Space, model: Study["model"], probes: Probe[], first: Parameters, isSampled: boolean) {
    const stated = ifDefined(() => {
      const magnetAt = magnetOf(space, model);
      return magnetAt(first) && magnetAt;
    });
    this.space = space;
    this.magnetAt = stated ?? magnetOf(space, { spin: model.spin, exchange: [] });
    this.isAssumed = !isSampled && !model.gauge && !(stated && (model.exchange.length > 0 || model.dipolar));
    this.highestRank = Math.max(space.vectors > 1 ? 4 : 3, ...probes.map(({ rank }) => rank));

    // Off any special value of the parameters, so that all points share the cell.
    const nearby = Object.entries(first).map(([name, x], k) => [
      name,
      x + (1 + Math.abs(x)) * 1e-4 * Math.sqrt(2 + k),
    ]);
    const generic = this.isAssumed ? undefined : ifDefined(() => this.magnetAt(Object.fromEntries(nearby)));
    const { lattice } = space;
    const translations = generic
      ? translationsOf(lattice, generic)
      : latticeTranslations(lattice).slice(0, 1);
    this.torus = new Torus(lattice, primitiveOf(lattice, translations));
    this.#clusters = distinct(
      probes
        .filter(({ spins }) => spins > 1 && spins <= LARGEST_UNIT && space.vectors === 1)
        .map(({ cluster }) =>
          clusterSites(lattice, cluster).map((site) => toPrimitive(this.torus.primitive, site)),
        ),
    );
  }

  at(point: Parameters): Setting {
    const whole = this.magnetAt(point);
    return this.#byMagnet.getOrInsertComputed(keyOf(whole), () => {
      const magnet = onPrimitiveCell(this.torus.primitive, whole);
      const space = { ...this.space, lattice: this.torus.primitive.lattice };
      const found = space.vectors > 1 ? triadSymmetries(space) : symmetriesOf(space, magnet);
      // A turn about an Ising spin's own axis does nothing.
      const axes = space.dimension > 1 ? found.axes : [];
      const group = {
        ...found,
        axes,
        combined: found.combined.filter(({ operation }) => this.#keepsThinEdges(operation)),
      };
      const [classes, isNonlinear] = [byStrength(magnet), this.isAssumed || magnet.bonds.some(({ K }) => K)];
      const key = keyOf(group, classes, isNonlinear, this.isAssumed, this.highestRank, this.#clusters, space);
      return this.#byKey.getOrInsertComputed(key, () => ({
        key,
        group,
        units: this.#units(group, classes),
        isNonlinear,
      }));
    });
  }

  /** In a ladder or a slab, the short direction is no equal of the others. */
  #keepsThinEdges({ matrix }: LatticeOperation): boolean {
    const [{ size }, cell] = [this.space.lattice, m.transpose(this.torus.primitive.cell)];
    const isThin = thinAxes(size);
    return m
      .times(m.inverse(cell), matrix, cell)
      .every((row, a) => row.every((x, b) => isThin[a] === isThin[b] || Math.abs(x) < 1e-9));
  }

  /** A weak coupling must not hide the units of the strong ones, so the graph grows one class at a time. */
  #units({ combined }: Symmetries, classes: Bond[][]): Units {
    const { lattice } = this.torus.primitive;
    const graphs = [...classes.map((_, k) => classes.slice(0, k + 1).flat()), shellBonds(lattice, 1)]
      .map((bonds) => new BondGraph(lattice.basis.length, lattice.size.length, bonds))
      .filter(({ degree }) => degree <= MOST_NEIGHBOURS);
    const outer = [...new Set([graphs[0], graphs.at(-1)])].filter((graph) => graph !== undefined);
    const operations = combined.map(({ operation }) => operation);
    const classified = (units: Unit[]): Unit[][] => orbitsOf(units, operations);
    const cliques = classified([...graphs.flatMap((graph) => graph.cliques()), ...this.#clusters]);
    const known = new Set(cliques.flat().map(unitName));
    const loops = this.isAssumed || this.space.dimension === 1 ? outer.flatMap((graph) => graph.loops()) : [];
    return {
      bonds: classified([
        ...graphs.flatMap((graph) => graph.bonds()),
        ...this.#clusters.filter(({ length }) => length === 2),
      ]),
      triples: classified(outer.flatMap((graph) => graph.triples())),
      cliques: cliques.filter(([{ length }]) => length > 2),
      loops: classified(loops.filter((loop) => !known.has(unitName(loop)))),
    };
  }
}
