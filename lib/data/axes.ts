/** Which dimensions of an array are samples, sites and components. */
import { groupBy, product } from "../core/numbers.ts";
import type { Space } from "../study/space.ts";
import { type StoredArray, unreadable } from "./container.ts";

export type Axis = "sample" | "site" | "x" | "y" | "z" | "sublattice" | "vector" | "component";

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
}

/** Deals the axes out over the dimensions, from the fastest. A dimension may hold several. */
function fit(
  shape: number[],
  axes: Axis[],
  sizes: Record<Axis, number>,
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
    const size = axis === "sample" ? (shape[dimension] ?? 1) / step : sizes[axis];
    if (size === 1) continue;
    if (dimension < 0 || shape[dimension] % (step * size) !== 0) return undefined;
    placed.unshift({ axis, size, dimension, step });
    step *= size;
  }
  settle();
  return dimension < 0 ? placed : undefined;
}

/** The orders of the sites: first that of tksvm, which a flat list is taken to have. */
function siteOrders({ lattice: { size, basis } }: Space): Axis[][] {
  const cells = (["x", "y", "z"] as const).slice(0, size.length);
  const sublattice: Axis[] = basis.length > 1 ? ["sublattice"] : [];
  return [cells.toReversed(), cells].flatMap((order) => [
    [...order, ...sublattice],
    [...sublattice, ...order],
  ]);
}

interface Wanted {
  stated?: Axis[];
  /** The possible numbers per spin. */
  components: number[];
  /** The file's format fixes the order: samples, sites, components. */
  isCanonical?: boolean;
  /** The sites are matched by position, so their order is unknown. */
  isListed?: boolean;
}

export function readingOf(
  where: string,
  { shape, tabular }: StoredArray,
  space: Space,
  wanted: Wanted,
): Reading {
  const { size, basis } = space.lattice;
  const sites = product(size) * basis.length;
  const attempt = (axes: Axis[], components: number, canSplit: boolean): Reading | undefined => {
    const sizes = {
      sample: 0,
      site: sites,
      x: size[0],
      y: size[1] ?? 1,
      z: size[2] ?? 1,
      sublattice: basis.length,
      vector: space.vectors,
      component: components,
    };
    const placed = fit(
      shape,
      axes.flatMap((axis) => (axis === "site" ? siteOrders(space)[0] : axis)),
      sizes,
      canSplit,
    );
    const perSample = product(
      placed?.filter(({ axis }) => axis !== "sample").map((entry) => entry.size) ?? [],
    );
    return placed && perSample === sites * space.vectors * components
      ? { axes, placed, components }
      : undefined;
  };
  const families = wanted.components.flatMap((components) => {
    if (wanted.stated) return attempt(wanted.stated, components, true) ?? [];
    const spin: Axis[] = [
      ...(space.vectors > 1 ? ["vector" as const] : []),
      ...(components > 1 ? ["component" as const] : []),
    ];
    const orders: Axis[][] = wanted.isListed
      ? [["site"]]
      : siteOrders(space).slice(0, wanted.isCanonical ? 1 : 4);
    const first = (arrange: (order: Axis[]) => Axis[]): Reading[] =>
      orders
        .flatMap((order) => attempt(arrange(order), components, Boolean(tabular) || shape.length === 1) ?? [])
        .slice(0, 1);
    const usual = first((order) => ["sample", ...order, ...spin]);
    if (wanted.isCanonical) return usual;
    // Less usual orders count only where the components have a dimension to themselves.
    const isApart = ({ placed }: Reading): boolean =>
      placed.every(
        ({ axis, dimension, size: length }) => axis !== "component" || shape[dimension] === length,
      );
    const unusual = [
      ...first((order) => ["sample", ...spin, ...order]),
      ...(tabular
        ? []
        : [
            ...first((order) => [...order, ...spin, "sample"]),
            ...first((order) => [...spin, ...order, "sample"]),
          ]),
    ];
    const single = [...usual, ...unusual.filter(isApart)];
    // Two dimensions of samples, such as temperature and time.
    return single.length > 0 || tabular ? single : first((order) => ["sample", "sample", ...order, ...spin]);
  });
  const readings = groupBy(families, ({ placed }) => JSON.stringify(placed)).map(([reading]) => reading);
  if (readings.length === 1) return readings[0];

  const written = `(${shape.join(", ")})`;
  if (readings.length > 1) {
    const choices = readings.map(
      ({ axes, components }) =>
        `  axes = ${JSON.stringify(axes).replaceAll(",", ", ")}${components < space.dimension ? `, encoding = "radians"` : ""}`,
    );
    throw unreadable(
      where,
      `the shape ${written} has ${readings.length} readings. Add the right one to [data]:\n${choices.join("\n")}`,
    );
  }
  const mend = tabular
    ? "Check lattice.size and model.spin; if some columns are not spins, list those that are in data.spins."
    : "Check lattice.size and model.spin, or state data.axes.";
  throw unreadable(
    where,
    `the shape ${written} does not hold whole samples of ${sites} sites (${size.join(" × ")} cells) with ${wanted.components.join(" or ")} numbers each. ${mend}`,
  );
}
