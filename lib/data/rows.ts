/** Tables with a site to a row, whose columns say which site and which sample that is. */
import { TksvmError } from "../core/errors.ts";
import { lexically, product, range } from "../core/numbers.ts";
import { siteCount } from "../lattice/lattice.ts";
import type { Space } from "../study/space.ts";
import {
  gather,
  lotsOf,
  readRows,
  type Span,
  type StoredArray,
  unreadable,
  type Values,
} from "./container.ts";
import { inMemory } from "./pieces.ts";
import type { Selection } from "./selection.ts";

/** Rows that are not in the order of the samples are sorted in memory. */
const MOST_SORTED = 50_000_000;

const widthOf = ({ shape }: StoredArray): number => product(shape.slice(1));
const rowOf = (values: Values, width: number, row: number): number[] =>
  Array.from(values.subarray(row * width, (row + 1) * width));
const nameOf = (values: Values, width: number, row: number): string | number =>
  width === 1 ? values[row] : rowOf(values, width, row).join();

async function firstRows(array: StoredArray, count: number): Promise<number[][]> {
  const [values, width] = [await readRows(array, 0, count), widthOf(array)];
  return range(values.length / width).map((row) => rowOf(values, width, row));
}

/** Numbers the distinct rows of an array, and those within earlier `groups`, in the order of their first appearance. */
async function refined(groups: Uint32Array, array: StoredArray): Promise<void> {
  const [numbers, width] = [new Map<string, number>(), widthOf(array)];
  let row = 0;
  for await (const values of lotsOf(array))
    for (let k = 0; k < values.length / width; k++, row++) {
      const name = `${groups[row]} ${nameOf(values, width, k)}`;
      groups[row] = numbers.getOrInsert(name, numbers.size);
    }
}

/** Sample by sample. Where no column tells them apart, the k-th row of each site belongs to the k-th sample. */
async function sorted(selection: Selection, key: StoredArray, sites: number): Promise<Selection> {
  const { where, spins, parameters, implied, keys, rows = 0 } = selection;
  if (rows > MOST_SORTED)
    throw new TksvmError(
      "limit",
      `${where}: ${rows} rows out of order are more than the limit of ${MOST_SORTED}. Sort them by sample.`,
    );
  const isByRow = (array: StoredArray): boolean => array.shape[0] === rows;
  const [groups, places] = [new Uint32Array(rows), new Uint32Array(rows)];
  await refined(places, key);
  const count = places.reduce((most, place) => Math.max(most, place + 1), 0);
  if (count !== sites)
    throw unreadable(
      where,
      `the rows name ${count} different sites, and the lattice has ${sites}. Check lattice.size.`,
    );
  for (const array of [
    ...Object.values({ ...implied, ...parameters }).filter(isByRow),
    keys!.sample ?? [],
  ].flat())
    await refined(groups, array);

  const sizes = new Uint32Array(rows / sites + 1);
  for (const group of groups) sizes[Math.min(group, rows / sites)]++;
  const [next, order] = [new Uint32Array(rows), new Uint32Array(rows)];
  for (let [group, first] = [0, 0]; group < rows / sites; first += sizes[group++])
    for (let site = 0; site < sites; site++) next[group * sites + site] = first + site;
  for (const [row, group] of groups.entries()) {
    if (group >= rows / sites || sizes[group] % sites !== 0)
      throw unreadable(
        `${where}, row ${row + 1}`,
        "the rows of this sample do not hold each site once. Mend it, or remove it.",
      );
    order[(next[group * sites + places[row]] += sites) - sites] = row;
  }
  async function reordered(array: StoredArray): Promise<StoredArray> {
    if (!isByRow(array)) return array;
    const [values, width] = [await readRows(array), widthOf(array)];
    const starts = new Uint32Array(rows * width).map(
      (_, k) => order[Math.floor(k / width)] * width + (k % width),
    );
    return {
      ...inMemory(
        gather(new Float64Array(starts.length), values, starts, starts.length),
        array.shape,
        array.type,
      ),
      tabular: true,
    };
  }
  async function all<T extends Record<string, StoredArray | undefined>>(arrays: T): Promise<T> {
    const entries = Object.entries(arrays).map(async ([name, array]) => [
      name,
      array && (await reordered(array)),
    ]);
    return Object.fromEntries(await Promise.all(entries));
  }
  return {
    ...selection,
    spins: await reordered(spins),
    parameters: await all(parameters),
    implied: await all(implied),
    keys: await all(keys!),
  };
}

/** The spins by sample and site, with the rows of each sample put in the order of `first`, which lists the sites' keys. */
function bySample(
  where: string,
  spins: StoredArray,
  key: StoredArray,
  sample: StoredArray | undefined,
  first: number[][],
): StoredArray {
  const [sites, width, keyWidth] = [first.length, widthOf(spins), widthOf(key)];
  const [flat, numbers] = [
    first.flat(),
    new Map(first.map((row, site) => [nameOf(Float64Array.from(row), keyWidth, 0), site])),
  ];
  return {
    shape: [spins.shape[0] / sites, sites, width],
    type: spins.type,
    seekable: spins.seekable,
    async open() {
      const arrays = [spins, key, ...(sample ? [sample] : [])];
      const readers = await Promise.all(arrays.map((array) => array.open()));
      async function read([[start, end]]: Span[]): Promise<Values> {
        const [values, keys, samples] = await Promise.all(
          arrays.map(({ shape }, k) =>
            readers[k].read(shape.map((size, axis) => (axis ? [0, size] : [start * sites, end * sites]))),
          ),
        );
        const [block, filled, step] = [
          new Float32Array(values.length),
          new Uint8Array((end - start) * sites),
          sample ? widthOf(sample) : 0,
        ];
        for (let row = 0; row < filled.length; row++) {
          const head = row - (row % sites);
          let [isInPlace, isOwn] = [true, true];
          for (let k = 0; k < keyWidth; k++)
            isInPlace &&= keys[row * keyWidth + k] === flat[(row - head) * keyWidth + k];
          for (let k = 0; k < step; k++) isOwn &&= samples[row * step + k] === samples[head * step + k];
          const place = isInPlace ? row : head + (numbers.get(nameOf(keys, keyWidth, row)) ?? Number.NaN);
          if (!isOwn || filled[place]++ !== 0)
            throw unreadable(
              `${where}, row ${start * sites + row + 1}`,
              `this sample does not list the ${sites} sites of the first, each once. Check lattice.size; if the sites move, add a column id.`,
            );
          for (let a = 0; a < width; a++) block[place * width + a] = values[row * width + a];
        }
        return block;
      }
      return { read, close: async () => void (await Promise.all(readers.map((reader) => reader.close()))) };
    },
  };
}

const countOf = (rows: number[][]): number => new Set(rows.map(String)).size;

/** The selection as an array of whole samples, with the sites in the order of their numbers. */
export async function bySites(selection: Selection, space: Space): Promise<Selection> {
  const { where, keys = {}, rows = 0 } = selection;
  const sites = siteCount(space.lattice);
  // A column that just counts the rows names no site, and nor does one beside a whole row of spins.
  const isNumbered =
    keys.site &&
    widthOf(selection.spins) <= 3 * space.vectors &&
    countOf(await firstRows(keys.site, sites + 1)) <= sites;
  const kind = isNumbered ? "site" : "place";
  if (!keys[kind]) return selection;
  if (rows % sites !== 0)
    throw unreadable(
      where,
      `there are ${rows} rows of one site each, and the lattice has ${sites} sites. Check lattice.size.`,
    );
  if (countOf(await firstRows(keys[kind], sites)) < sites)
    selection = await sorted(selection, keys[kind], sites);

  const { [kind]: key, sample, positions } = selection.keys!;
  const [first, places] = [await firstRows(key!, sites), positions ? await firstRows(positions, sites) : []];
  // Positions that several sites share are those of cells, and a lone one on a plane is a site's number.
  const isPlaced = countOf(places) === sites && (places[0].length > 1 || space.lattice.size.length === 1);
  return {
    ...selection,
    spins: bySample(where, selection.spins, key!, sample, isPlaced ? first : first.toSorted(lexically)),
    positions: isPlaced
      ? inMemory(Float64Array.from(places.flat()), [sites, places[0].length])
      : selection.positions,
    certain: "axes",
  };
}
