/** Which dimensions of an array are samples, sites and components. */
import { combinations, groupBy, product, range } from "../core/numbers.ts";
import { siteCount } from "../lattice/lattice.ts";
import type { Data } from "../study/schema.ts";
import type { Space } from "../study/space.ts";
import { type Certain, type StoredArray, stridesOf } from "./container.ts";

/** With a minus sign, the axis runs backwards. */
export type Axis = NonNullable<Data["axes"]>[number];

/** One axis within a dimension: its index counts `step` entries of dimension `dimension`. */
export interface Placed {
  axis: Axis;
  size: number;
  dimension: number;
  step: number;
}

export interface Reading {
  /** Slowest first, as `data.axes` would state them. */
  axes: Axis[];
  /** Without the axes of size 1. */
  placed: Placed[];
  /** The numbers that make one spin: its components, or its angles. */
  components: number;
  /** For each sublattice of the array, that of the lattice, if they differ. */
  sublattices?: number[];
}

const CELL_AXES = ["x", "y", "z"] as const;

export const forward = (axis: Axis): Axis => axis.replace("-", "") as Axis;
export const isOfSites = (axis: Axis): boolean => !["sample", "vector", "component"].includes(axis);
export const samplesIn = ({ placed }: Reading): Placed[] => placed.filter(({ axis }) => axis === "sample");
const listText = (list: unknown[]): string => JSON.stringify(list).replaceAll(",", ", ");

/** The lines of `[data]` that state it. */
export const linesOf = ({ axes, sublattices }: Pick<Reading, "axes" | "sublattices">): string[] => [
  `axes = ${listText(axes)}`,
  ...(sublattices ? [`sublattices = ${listText(sublattices)}`] : []),
];

/** Deals the axes out over the dimensions, from the fastest. A dimension may hold several. */
function fit(
  shape: number[],
  axes: Axis[],
  sizeOf: (axis: Axis) => number,
  canSplit: boolean,
): Placed[] | undefined {
  const placed: Placed[] = [];
  let [dimension, step] = [shape.length - 1, 1];
  const settle = (): void => {
    for (; dimension >= 0 && step === shape[dimension]; dimension--) step = 1;
  };
  for (const axis of axes.toReversed()) {
    settle();
    if (axis === "sample" && step > 1 && !canSplit) return undefined;
    const size = axis === "sample" ? (shape[dimension] ?? 1) / step : sizeOf(axis);
    if (size === 1) continue;
    if (dimension < 0 || shape[dimension] % (step * size) !== 0) return undefined;
    placed.unshift({ axis, size, dimension, step });
    step *= size;
  }
  settle();
  return dimension < 0 ? placed : undefined;
}

const permutations = <T>(items: T[]): T[][] =>
  items.length === 0
    ? [[]]
    : items.flatMap((item, k) => permutations(items.toSpliced(k, 1)).map((rest) => [item, ...rest]));

/** The readings of one array on one lattice. */
export class Layouts {
  readonly #array: StoredArray;
  readonly #space: Space;
  /** First that of tksvm, which a flat list is taken to have, and then the other usual ones. */
  readonly #orders: Axis[][];

  constructor(array: StoredArray, space: Space) {
    [this.#array, this.#space] = [array, space];
    const cells: Axis[] = CELL_AXES.slice(0, space.lattice.size.length);
    const sublattice: Axis[] = space.lattice.basis.length > 1 ? ["sublattice"] : [];
    const usual = [cells.toReversed(), cells].flatMap((order) => [
      [...order, ...sublattice],
      [...sublattice, ...order],
    ]);
    this.#orders = groupBy([...usual, ...permutations(usual[0])], String).map(([order]) => order);
  }

  /** Nothing if these axes do not fill the shape. */
  stated(axes: Axis[], components: number, canSplit = true): Reading | undefined {
    const { lattice, vectors } = this.#space;
    const [x, y = 1, z = 1] = lattice.size;
    const sizes: Partial<Record<Axis, number>> = {
      x,
      y,
      z,
      sublattice: lattice.basis.length,
      vector: vectors,
      component: components,
    };
    const spelled = axes.flatMap((axis) => (axis === "site" ? this.#orders[0] : axis));
    const placed = fit(this.#array.shape, spelled, (axis) => sizes[forward(axis)]!, canSplit);
    const own = placed?.filter(({ axis }) => axis !== "sample") ?? [];
    const isWhole = product(own.map(({ size }) => size)) === siteCount(lattice) * vectors * components;
    return placed && isWhole && new Set(own.map(({ axis }) => forward(axis))).size === own.length
      ? { axes: spelled, placed, components }
      : undefined;
  }

  /**
   * The readings that the shape allows, each with the first order of the sites that fits. The rarer kinds count only
   * if no usual one fits.
   */
  guessed(counts: number[], certain?: Certain): Reading[] {
    const { tabular, shape, names = [] } = this.#array;
    const isAsNamed = ({ placed }: Reading): boolean =>
      placed.every(
        ({ axis, dimension }) => !names.includes(axis) || !isOfSites(axis) || names[dimension] === axis,
      );
    const all = (...patterns: string[]): Reading[] =>
      counts.flatMap((components) =>
        patterns.flatMap((pattern) => {
          const parts = (order: Axis[]): Record<string, Axis[]> => ({
            sample: ["sample"],
            sites: order,
            spin: [
              ...(this.#space.vectors > 1 ? ["vector" as const] : []),
              ...(components > 1 ? ["component" as const] : []),
            ],
          });
          const canSplit =
            pattern.startsWith("sample s") &&
            !pattern.includes("sample sample") &&
            (tabular || shape.length === 1);
          return this.#orders
            .slice(0, certain === "order" ? 1 : undefined)
            .flatMap(
              (order) =>
                this.stated(
                  pattern.split(" ").flatMap((part) => parts(order)[part]),
                  components,
                  canSplit,
                ) ?? [],
            )
            .filter(isAsNamed)
            .slice(0, 1);
        }),
      );
    const usual = all("sample sites spin");
    if (certain) return usual;
    const isApart = ({ placed }: Reading): boolean =>
      placed.every(({ axis, dimension, size }) => axis !== "component" || shape[dimension] === size);
    const last = tabular ? [] : all("sites spin sample", "spin sites sample").filter(isApart);
    const stacked = tabular || usual.length > 0 ? [] : all("sample sample sites spin");
    const tiers = [
      () => [...usual, ...all("sample spin sites"), ...last, ...stacked],
      () => all("sample sample spin sites", "sample sample sample sites spin"),
      () => all("sites spin sample", "spin sites sample", "sites sample spin", "spin sample sites"),
      () => all("sites spin sample sample", "spin sites sample sample"),
    ];
    const found = tiers.map((tier) => tier()).find(({ length }) => length > 0) ?? [];
    const isOwn = (reading: Reading): boolean =>
      reading.components <= this.#space.dimension || isApart(reading);
    return groupBy(found.filter(isOwn), ({ placed }) => JSON.stringify(placed)).map(([reading]) => reading);
  }

  /** The same reading with the sites in each other order that fits the shape. */
  reordered(reading: Reading): Reading[] {
    const { axes, components } = reading;
    const [first, count] = [axes.findIndex(isOfSites), axes.filter(isOfSites).length];
    const others = this.#orders.flatMap(
      (order) => this.stated(axes.toSpliced(first, count, ...order), components) ?? [],
    );
    const rest = ({ placed }: Reading): string =>
      JSON.stringify(placed.filter(({ axis }) => !isOfSites(axis)));
    return groupBy([reading, ...others.filter((other) => rest(other) === rest(reading))], ({ placed }) =>
      JSON.stringify(placed),
    ).map(([one]) => one);
  }

  /** The reading, and then the same with some axes backwards, the fewest first. */
  mirrored(reading: Reading): Reading[] {
    const { axes, components } = reading;
    const isLong = (axis: Axis): boolean => this.#space.lattice.size[CELL_AXES.indexOf(axis as "x")] > 2;
    return combinations(axes.map((axis): Axis[] => (isLong(axis) ? [axis, `-${axis}` as Axis] : [axis])))
      .toSorted((a, b) => a.join().length - b.join().length)
      .map((own, k) => (k ? this.stated(own, components)! : reading));
  }

  /** The reading with a few sublattices in each other order. */
  relabelled(reading: Reading): Reading[] {
    const count = this.#space.lattice.basis.length;
    const images = count < 4 ? this.mirrored(reading) : [reading];
    const orders = permutations(range(count <= 4 ? count : 0)).slice(1);
    return images.flatMap((image) => orders.map((sublattices) => ({ ...image, sublattices })));
  }

  /** For each number of a sample in tksvm's order, its distance from the sample's start, given each dimension's stride. */
  offsets({ placed, components, sublattices }: Reading, strides: number[]): Uint32Array {
    const { lattice, vectors } = this.#space;
    const perCell = vectors * components * lattice.basis.length;
    const [x, y, z] = CELL_AXES.map((_, axis) => perCell * product(lattice.size.slice(0, axis)));
    const ours: Partial<Record<Axis, number>> = {
      component: 1,
      vector: components,
      sublattice: vectors * components,
      x,
      y,
      z,
    };
    const offsets = new Uint32Array(perCell * product(lattice.size));
    for (const { axis, size, dimension, step } of placed.filter((own) => own.axis !== "sample")) {
      const [every, stride] = [ours[forward(axis)]!, step * strides[dimension]];
      const placeOf = (index: number): number =>
        axis === "sublattice" && sublattices
          ? sublattices.indexOf(index)
          : axis === forward(axis)
            ? index
            : size - 1 - index;
      const distances = range(size).map((index) => placeOf(index) * stride);
      for (let k = 0; k < offsets.length; k++) offsets[k] += distances[Math.floor(k / every) % size];
    }
    return offsets;
  }

  /** For each site, its place among the sites as the array lists them. */
  listing({ placed, sublattices }: Reading): Uint32Array {
    const own = placed
      .filter(({ axis }) => isOfSites(axis))
      .map((axis, dimension) => ({ ...axis, dimension, step: 1 }));
    const sites = new Layouts(this.#array, { ...this.#space, vectors: 1 });
    return sites.offsets(
      { axes: [], placed: own, components: 1, sublattices },
      stridesOf(own.map(({ size }) => size)),
    );
  }
}
