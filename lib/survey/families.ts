/**
 * The local fields that an order could show in. A family is one kind of tensor on one class of units,
 * so that the model's group maps it to itself.
 */
import type { Native } from "../core/addon.ts";
import { eigenpairs, mix, stack, vectorsOf } from "../core/algebra.ts";
import type { Context } from "../core/context.ts";
import * as m from "../core/numbers.ts";
import { ascending, harmonics, invariantTensors, turned } from "../features/tensors.ts";
import type { Torus } from "../lattice/torus.ts";
import type { Unit } from "../lattice/units.ts";
import { rotation } from "../model/point-groups.ts";
import type { Setting, Settings } from "./setting.ts";

export interface Family {
  rank: number;
  form: "traceless" | "dot" | "cross" | "triple";
  /** The site of each factor. */
  units: Unit[];
  /** For triads: which vector of its site each factor is. */
  vectors: number[][];
  /** Orthonormal. Field u × tensors + t is tensor t on unit u. */
  tensors: Float64Array[];
  /** With one axis of rotation: how often the tensors turn in a full turn of the spins. */
  charge?: number;
  /** For each unit, the factor that gives its fields the variance 1 on random spins. */
  scales: number[];
  /** The largest Σ O² that one pattern can have in a cell. */
  saturation: number;
}

/** An order on bonds or triples shows on the first few classes of them. */
const MOST = { classes: 3, units: 48 };

/** The matrix by which a spin operation mixes a family's tensors. */
export function representation({ tensors, rank }: Pick<Family, "tensors" | "rank">, R: m.Matrix): m.Matrix {
  const images = tensors.map((tensor) => turned(tensor, rank, R));
  return tensors.map((tensor) => images.map((image) => m.dot(tensor, image)));
}

/** With one axis of rotation, the parts that turn at different rates. A strong one then hides no other. */
async function byCharge(context: Context, family: Family, axes: number[][]): Promise<Family[]> {
  if (axes.length !== 1) return [family];
  const order = 2 * family.rank + 2;
  const T = representation(family, rotation(axes[0], order));
  const pairs = await eigenpairs(context, m.scaled(m.plus(T, m.transpose(T)), 0.5));
  const chargeOf = (cosine: number): number =>
    Math.round((Math.acos(Math.min(1, cosine)) * order) / (2 * Math.PI));
  const parts = m.groupBy(pairs, ({ value }) => chargeOf(value));
  return Promise.all(
    parts.map(async (same) => ({
      ...family,
      charge: chargeOf(same[0].value),
      tensors: parts.length > 1 ? await mix(context, vectorsOf(same), family.tensors) : family.tensors,
    })),
  );
}

async function multipoles(context: Context, { space, torus }: Settings, rank: number): Promise<Family> {
  const { basis, size } = torus.primitive.lattice;
  const tensors = await harmonics(context, space.dimension, rank);
  const slots = basis.flatMap((_, b) =>
    ascending(space.vectors, rank, false).map((vectors) => ({ vectors, site: [...size.map(() => 0), b] })),
  );
  const permutations = (vectors: number[]): number =>
    m.factorial(rank) / m.product(m.groupBy(vectors, Number).map(({ length }) => m.factorial(length)));
  // The traceless part of S ⊗ … ⊗ S has the same length for every S, and for triads all parts together have.
  const square = space.vectors > 1 ? 1 : m.sum(tensors.map((tensor) => tensor[0] ** 2));
  return {
    rank,
    form: "traceless",
    units: slots.map(({ vectors, site }) => vectors.map(() => site)),
    vectors: slots.map(({ vectors }) => vectors),
    tensors,
    scales: slots.map(({ vectors }) => Math.sqrt((permutations(vectors) * tensors.length) / square)),
    saturation: basis.length * tensors.length,
  };
}

function products(dimension: number, form: "dot" | "cross" | "triple", classes: Unit[][]): Family[] {
  const raw = invariantTensors(dimension, form);
  const kept = raw.length ? classes.filter(({ length }) => length <= MOST.units).slice(0, MOST.classes) : [];
  return kept.map((units) => {
    const [rank, square] = [units[0].length, m.dot(raw[0], raw[0])];
    return {
      rank,
      form,
      units,
      vectors: units.map((unit) => unit.map(() => 0)),
      tensors: raw.map((tensor) => Float64Array.from(tensor, (x) => x / Math.sqrt(square))),
      scales: units.map(() => dimension ** (rank / 2)),
      saturation: (units.length * dimension ** rank) / square,
    };
  });
}

/** By rank, and within a rank those on one site first. */
export async function familiesOf(
  context: Context,
  settings: Settings,
  { group, units }: Setting,
): Promise<Family[]> {
  const { dimension, vectors } = settings.space;
  const ranks = m.range(dimension > 1 ? settings.highestRank : 1).map((k) => k + 1);
  const families = await Promise.all(ranks.map((rank) => multipoles(context, settings, rank)));
  if (vectors === 1)
    families.push(
      ...products(dimension, "dot", units.bonds),
      ...products(dimension, "cross", units.bonds),
      ...products(dimension, "triple", units.triples),
    );
  const parts = await Promise.all(families.map((family) => byCharge(context, family, group.axes)));
  return parts.flat().toSorted((a, b) => a.rank - b.rank);
}

const known = new WeakMap<Torus, WeakMap<Family, Native.FieldTable>>();

/** The flat table that the Fourier transforms take. */
export function fieldTable(
  { space, torus }: Pick<Settings, "space" | "torus">,
  family: Family,
): Native.FieldTable {
  const tables = known.getOrInsertComputed(torus, () => new WeakMap());
  if (tables.has(family)) return tables.get(family)!;
  const [numbers, places] = [new Map<string, number>(), [] as Int32Array[]];
  const factors = family.units.flatMap((unit, u) =>
    unit.map((site, k) => {
      const [anchor, vector] = [unit[0].at(-1)!, family.vectors[u][k]];
      const start = (at: number): number => (at < 0 ? -1 : (at * space.vectors + vector) * space.dimension);
      return numbers.getOrInsertComputed(
        `${anchor} ${site} ${vector}`,
        () => places.push(torus.places(anchor, site).map(start)) - 1,
      );
    }),
  );
  tables.set(family, {
    dimension: space.dimension,
    rank: family.rank,
    places,
    units: Uint32Array.from(factors),
    scales: Float64Array.from(family.scales),
    tensors: stack(family.tensors),
  });
  return tables.get(family)!;
}
