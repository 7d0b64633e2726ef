/** The parameters of each sample, and the points that they form. */
import { refuse } from "../core/errors.ts";
import { lexically, product, range, rounded, sum } from "../core/numbers.ts";
import { FEWEST_SAMPLES, PointList } from "../sampling/source.ts";
import type { Parameters } from "../study/expression.ts";
import type { Data } from "../study/schema.ts";
import { samplesIn } from "./axes.ts";
import { lotsOf, readRows, shapeText, type StoredArray, unreadable } from "./container.ts";
import type { Dataset } from "./dataset.ts";
import { placeAmong } from "./pieces.ts";

/** Sample s has the value number ⌊s / each⌋, and the values repeat. */
interface Series {
  values: Float64Array;
  each: number;
}

/** A single-precision 0.1 stands for 0.1, and so does a sum that misses it in the last digit. */
export function asWritten(values: ArrayLike<number>, type: string): Float64Array {
  const digits = { float16: 3, float32: 7 }[type] ?? 12;
  let [last, written] = [Number.NaN, Number.NaN];
  return new Float64Array(values).map((value) =>
    value === last ? written : (written = rounded((last = value), digits)),
  );
}

/** From a value for each row to one for each sample. */
async function perSample(
  { selection: { where }, count }: Dataset,
  name: string,
  array: StoredArray,
): Promise<Float64Array> {
  const [values, each] = [new Float64Array(count), product(array.shape) / count];
  let row = 0;
  for await (const lot of lotsOf(array))
    for (let k = 0; k < lot.length; k++, row++) {
      if (row % each === 0) values[row / each] = lot[k];
      else if (!Object.is(lot[k], values[Math.floor(row / each)]))
        throw unreadable(`${where}, row ${row + 1}`, `${name} changes within a sample. Check lattice.size.`);
    }
  return values;
}

/** How many samples in a row share a value of this array, if it runs along some axes of the samples. */
function periodOf({ reading, count }: Dataset, { shape, type }: StoredArray): number | undefined {
  const [sizes, own] = [samplesIn(reading).map(({ size }) => size), shape.filter((size) => size > 1)];
  const length = product(own);
  if (length === 1 || length === count || (type === "list" && count % length === 0)) return count / length;
  // As NumPy broadcasts, a shape such as (1, 5) names the second axis.
  const firsts =
    shape.length > 1 && shape.length <= sizes.length ? [shape.findIndex((size) => size > 1)] : [];
  const first = [...firsts, ...sizes.keys()].find((start) =>
    own.every((size, k) => size === sizes[start + k]),
  );
  return first === undefined ? undefined : product(sizes.slice(first + own.length));
}

async function seriesOf(dataset: Dataset, name: string, array: StoredArray): Promise<Series | undefined> {
  const each = periodOf(dataset, array);
  if (each) return { values: asWritten(await readRows(array), array.type), each };
  // A series from pandas has the header 0.
  if (array.type === "text" && array.shape[0] === dataset.count + 1 && (await readRows(array, 0, 1))[0] === 0)
    return { values: asWritten(await readRows(array, 1), array.type), each: 1 };
  if (product(array.shape) !== dataset.selection.rows) return undefined;
  return { values: asWritten(await perSample(dataset, name, array), array.type), each: 1 };
}

async function statedSeries(dataset: Dataset): Promise<Record<string, Series>> {
  const [{ where, parameters }, all] = [dataset.selection, {} as Record<string, Series>];
  for (const [name, array] of Object.entries(parameters)) {
    const series = await seriesOf(dataset, name, array);
    if (!series)
      throw unreadable(
        where,
        `the parameter ${name} has the shape ${shapeText(array)}, and there are ${dataset.count} samples. Give one value for each, or for equal blocks of samples a list such as ${name} = [1, 2]. If the samples are more, state data.axes.`,
      );
    all[name] = series;
  }
  const sizes = samplesIn(dataset.reading).map(({ size }) => size);
  const outer = Object.keys(all).filter((name) => `${parameters[name].shape}` === `${sizes[0]}`);
  if (sizes.length > 2 && sizes[0] === sizes[1] && outer.length > 1)
    throw unreadable(
      where,
      `${outer.join(" and ")} each fit two axes. Save them with the shapes (${sizes[0]}, 1) and (1, ${sizes[0]}).`,
    );
  return all;
}

/** How many samples have each value. */
function tally(datasets: Dataset[], series: Series[]): Map<number, number> {
  const counts = new Map<number, number>();
  for (const [k, { values }] of series.entries())
    for (const value of values)
      counts.set(value, (counts.get(value) ?? 0) + datasets[k].count / values.length);
  return counts;
}

/** What all files offer and the samples differ in. Beside a temperature, it must be shared as a parameter is. */
async function impliedSeries(
  datasets: Dataset[],
  stated: string[],
  binned: string[],
): Promise<Record<string, Series[]>> {
  const found: Record<string, Series[]> = {};
  for (const name of Object.keys(datasets[0].selection.implied).filter((own) => !stated.includes(own))) {
    const series: Series[] = [];
    for (const dataset of datasets) {
      const array = dataset.selection.implied[name];
      const own =
        array &&
        (await seriesOf(dataset, name, array).catch((error) =>
          name === "T" ? Promise.reject(error) : undefined,
        ));
      if (own) series.push(own);
    }
    const counts = series.length === datasets.length ? [...tally(datasets, series).values()] : [];
    const isShared =
      counts.every((count) => count >= FEWEST_SAMPLES) ||
      binned.includes(name) ||
      (name === "T" && stated.length === 0);
    if (counts.length > 1 && isShared) found[name] = series;
  }
  return found;
}

/** Replaces each value by the mean of its bin. A number of `bins` gives each as many samples as the others. */
function bin(name: string, datasets: Dataset[], series: Series[], bins: number | number[]): void {
  const counts = [...tally(datasets, series)].toSorted(([a], [b]) => a - b);
  const total = sum(counts.map(([, count]) => count));
  if (
    Array.isArray(bins) &&
    (bins.some((edge, k) => edge <= bins[k - 1]) ||
      counts[0][0] < bins[0] ||
      counts.at(-1)![0] > bins.at(-1)!)
  )
    refuse(
      `data.bins.${name}`,
      `give ascending edges that cover all values, from ${counts[0][0]} to ${counts.at(-1)![0]}`,
    );
  const [places, totals] = [new Map<number, number>(), [] as [number, number][]];
  let below = 0;
  for (const [value, count] of counts) {
    const place = Array.isArray(bins)
      ? Math.min(placeAmong(bins, value), bins.length - 2)
      : Math.floor((bins * ((below += count) - count / 2)) / total);
    const [weight, moment] = totals[place] ?? [0, 0];
    totals[place] = [weight + count, moment + count * value];
    places.set(value, place);
  }
  const means = totals.map(([weight, moment]) => rounded(moment / weight, 6));
  for (const own of series) own.values = own.values.map((value) => means[places.get(value)!]);
}

export interface Points {
  /** Sorted, so that the order of the files and the samples does not matter. */
  points: Parameters[];
  /** For each dataset, the point of each sample. */
  members: Uint16Array[];
  /** The parameters that the study did not name. */
  implied: string[];
}

export async function pointsOf(datasets: Dataset[], { bins = {} }: Data): Promise<Points> {
  const all: Record<string, Series>[] = [];
  for (const dataset of datasets) all.push(await statedSeries(dataset));
  const stated = Object.keys(all[0]);
  const found = await impliedSeries(datasets, stated, Object.keys(bins));
  for (const [name, series] of Object.entries(found))
    for (const [k, own] of series.entries()) all[k][name] = own;
  for (const [name, count] of Object.entries(bins)) {
    if (!all.every((own) => name in own))
      refuse(`data.bins.${name}`, `there is no such parameter. Name it in data.parameters.`);
    bin(
      name,
      datasets,
      all.map((own) => own[name]),
      count,
    );
  }

  const list = new PointList();
  const members = datasets.map(({ count, selection }, k) => {
    const [series, points] = [Object.entries(all[k]), new Uint16Array(count)];
    const at = ({ values, each }: Series, sample: number): number =>
      values[Math.floor(sample / each) % values.length];
    for (let sample = 0; sample < count; sample++)
      points[sample] =
        sample > 0 && series.every(([, own]) => at(own, sample) === at(own, sample - 1))
          ? points[sample - 1]
          : list.add(
              selection.where,
              Object.fromEntries(series.map(([name, own]) => [name, at(own, sample)])),
            );
    return points;
  });
  // One that follows from the others, as β does from T, adds nothing.
  const distinct = (names: string[]): number =>
    new Set(list.points.map((point) => names.map((name) => point[name]).join())).size;
  const names = Object.keys(found).reduce(
    (kept, name) => (distinct([...kept, name]) > distinct(kept) ? [...kept, name] : kept),
    stated,
  );
  const values = list.points.map((point) => names.map((name) => point[name]));
  const order = range(values.length).toSorted((a, b) => lexically(values[a], values[b]));
  const places = range(order.length).map((point) => order.indexOf(point));
  return {
    points: order.map((point) => Object.fromEntries(names.map((name) => [name, list.points[point][name]]))),
    members: members.map((points) => points.map((point) => places[point])),
    implied: names.slice(stated.length),
  };
}
