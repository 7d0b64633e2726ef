/** Writes a subspace of tensors on units as a formula: in whole vectors or multipoles if it can be, and else in components. */
import { principal, vectorsOf } from "../core/algebra.ts";
import type { Context } from "../core/context.ts";
import * as m from "../core/numbers.ts";
import { tuples } from "../features/basis.ts";
import { ascending, invariantTensors } from "../features/tensors.ts";
import type { Form, Term } from "./channels.ts";
import { type Coefficient, fitted, type Jackknife } from "./fit.ts";

/** Coordinate u × tensors + t is tensor t on unit u, times that unit's scale. */
export interface Coordinates {
  form: "traceless" | "dot" | "cross" | "triple";
  /** The components of a spin. */
  axes: number;
  /** The number of each factor's spin. */
  units: number[][];
  scales: number[];
  tensors: m.Vector[];
  /** Whether the real parts are followed by imaginary ones. */
  isComplex: boolean;
}

export interface Written {
  form: Form;
  combinations: Coefficient[][];
  /** An orthonormal basis of the subspace as it is printed. */
  basis: Float64Array[];
}

/** How one term reads on each unit, and the share of each tensor in it. */
interface Reading {
  axes?: number[];
  /** From the tensors to the term, and back. */
  forth: number[];
  back: number[];
}

/** The form in which all of the tensors together can be written, if there is one. */
function formOf({ form, axes, units: [{ length: rank }], tensors }: Coordinates): Form | undefined {
  const whole = { traceless: [1, 2, 2 * rank + 1], dot: [1, 1, 1], cross: [1, 1, 3], triple: [1, 1, 1] }[
    form
  ][axes - 1];
  if (tensors.length === whole) return form;
  const isInPlane = (tensor: m.Vector): boolean =>
    tuples(axes, rank).every((indices, k) => !indices.includes(2) || Math.abs(tensor[k]) < 1e-9);
  return form === "traceless" && tensors.length === 2 && tensors.every(isInPlane) ? "planar" : undefined;
}

/** The components of a cross product, or the monomials of a multipole. */
function componentsOf({ form, axes, units: [{ length: rank }], tensors }: Coordinates): Reading[] {
  if (form === "cross")
    return invariantTensors(axes, form).map((component, c) => {
      const shares = tensors.map((tensor) => m.dot(component, tensor));
      return { axes: [c], forth: shares.map((x) => x / 2), back: shares };
    });
  const slots = tuples(axes, rank).map((indices) => indices.toSorted().join());
  return ascending(axes, rank, false).map((indices) => {
    const back = tensors.map((tensor) => tensor[slots.indexOf(indices.join())]);
    return {
      axes: indices,
      back,
      forth: back.map((x) => x * slots.filter((slot) => slot === indices.join()).length),
    };
  });
}

/** The patterns on the units alone, if the subspace is these times every tensor. */
async function patternsOf(
  context: Context,
  rows: Float64Array[],
  count: number,
): Promise<Float64Array[] | undefined> {
  if (rows.length % count !== 0) return undefined;
  const slices = rows.flatMap((row) => m.range(count).map((t) => row.filter((_, k) => k % count === t)));
  const strongest = (await principal(context, slices)).slice(0, rows.length / count);
  return m.sum(strongest.map(({ value }) => value)) > 0.98 * rows.length ? vectorsOf(strongest) : undefined;
}

/** `spans` are orthonormal. The formula takes the overlap of a sample with them, so it has their conjugates. */
export async function written(
  context: Context,
  coordinates: Coordinates,
  spans: Jackknife,
  inComponents = false,
): Promise<Written> {
  const { units, scales, tensors, isComplex } = coordinates;
  const [whole, signs] = [inComponents ? undefined : formOf(coordinates), isComplex ? [1, -1] : [1]];
  const patterns = whole
    ? await context.map(spans, 1, (rows) => patternsOf(context, rows, tensors.length))
    : [undefined];
  const isWhole = patterns.every((rows) => rows !== undefined);
  const readings: Reading[] = isWhole ? [{ forth: [1], back: [1] }] : componentsOf(coordinates);
  const count = readings[0].forth.length;

  const terms: Term[] = units.flatMap((spins) =>
    readings.map(({ axes }) => ({ spins, ...(axes && { axes }) })),
  );
  const asTerms = (row: Float64Array): Float64Array =>
    Float64Array.from(
      signs.flatMap((sign, part) =>
        scales.flatMap((scale, u) =>
          readings.map(
            ({ forth }) => sign * scale * m.dot(forth, row.subarray((part * units.length + u) * count)),
          ),
        ),
      ),
    );
  const rows = (isWhole ? patterns : spans).map((span) => span.map(asTerms)) as Jackknife;
  const combinations = fitted(rows, (t) => terms[t], isComplex);

  const printed = combinations.flatMap((combination) =>
    signs.flatMap((_, quarter) =>
      m.range(isWhole ? tensors.length : 1).map((copy) => {
        const row = new Float64Array(spans[0][0].length);
        for (const { spins, axes, coefficient, phase = 0 } of combination) {
          const [u, angle] = [units.indexOf(spins), 2 * Math.PI * (quarter / 4 - phase)];
          for (const [t, x] of readings.find((reading) => reading.axes === axes)!.back.entries())
            for (const [part, wave] of [Math.cos, Math.sin].slice(0, signs.length).entries())
              row[(part * units.length + u) * tensors.length + t + copy] +=
                (coefficient * x * wave(angle)) / scales[u];
        }
        return row;
      }),
    ),
  );
  const form = isWhole ? whole! : coordinates.form === "cross" ? "cross" : "plain";
  return { form, combinations, basis: vectorsOf(await principal(context, printed)) };
}
