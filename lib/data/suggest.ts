/** Guesses from the numbers what the arrays and columns of a file are, for `tksvm status`. It knows no lattice. */
import { groupBy, product, range } from "../core/numbers.ts";
import { FEWEST_SAMPLES } from "../sampling/source.ts";
import { readRows, type StoredArray, type Table } from "./container.ts";
import { isControl, isRecord, isTemperature, parameterName } from "./names.ts";
import { asWritten } from "./points.ts";

const NUMBER = /((?<![\p{L}\d])-?\d+(?:\.\d+)?(?:e-?\d+)?|-?\d+(?:[.p]\d+)?(?:e-?\d+)?)/u;

/** What the names share, with a parameter where they differ in a temperature or a field, and * where in a count. */
export function patternOf(names: string[], avoided: string[] = []): string {
  const all = names.map((name) => name.split(NUMBER));
  const used = [...avoided];
  return all[0]
    .map((piece, k) => {
      const own = all.map((pieces) => pieces[k]);
      if (own.every((other) => other === piece)) return piece;
      const [word = "T"] = /\p{L}+(?=[_=/-]?$)/u.exec(all[0][k - 1]) ?? [];
      const name = parameterName(word);
      const isCount =
        own.every((number) => /^-?\d+$/.test(number)) &&
        !(isControl(word) && all[0][k - 1].includes(word) && word !== "t");
      // A dash before every number is none of theirs.
      const dash = own.every((number) => number.startsWith("-")) ? "-" : "";
      if (isCount || isRecord(word) || used.includes(name)) return `${dash}*`;
      used.push(name);
      return `${dash}{${name}}`;
    })
    .join("");
}

/** Those among `names` that differ from `name` only in their numbers. */
export function siblingsOf(name: string, names: string[]): string[] {
  const wordsOf = (text: string): string =>
    text
      .split(NUMBER)
      .filter((_, k) => k % 2 === 0)
      .join("/");
  return [name, ...names.filter((other) => other !== name && wordsOf(other) === wordsOf(name))];
}

const PREVIEW = 2 ** 17;
/** A site's row has no more columns. */
const NARROW = 12;

/** The first rows of each column. */
async function previewOf(table: Table, chosen: number[]): Promise<number[][]> {
  const numeric = chosen.filter((column) => !table.worded?.includes(column));
  const values = await readRows(table.select(numeric), 0, Math.ceil(PREVIEW / numeric.length));
  const [rows, places] = [
    range(values.length / numeric.length),
    new Map(numeric.map((column, k) => [column, k])),
  ];
  return chosen.map((column) => rows.map((row) => values[row * numeric.length + places.get(column)!] ?? 0));
}

/** In a table without names that has a site to a row: the columns of the spin, and those that tell the site. */
export async function siteColumns(
  table: Table,
): Promise<{ spins: number[]; positions: number[] } | undefined> {
  if (table.columns.length > NARROW) return undefined;
  const columns = await previewOf(table, range(table.columns.length));
  const [rows, last] = [range(columns[0].length), columns.length - 1];
  const distinct = (some: number[]): number =>
    new Set(rows.map((row) => some.map((k) => columns[k][row]).join())).size;
  const isEven = (some: number[]): boolean => {
    const lengths = rows.map((row) => Math.hypot(...some.map((k) => columns[k][row])));
    return lengths.every((length) => Math.abs(length / lengths[0] - 1) < 0.02);
  };
  const isVector = (some: number[]): boolean => some[0] >= 0 && isEven(some) && distinct(some) > 2;
  const isLevels = (k: number): boolean => columns[k].every((x) => [-1, 0, 1].includes(x));
  const isWhole = (k: number): boolean => columns[k].every(Number.isInteger);
  const others = range(last);
  if (range(last + 1).every(isLevels) || isEven(range(last + 1))) return undefined;
  const spins =
    [3, 2]
      .flatMap((length) => range(last + 1).map((k) => range(length).map((a) => last - k - length + 1 + a)))
      .find(isVector) ??
    (last > 0 && ((isLevels(last) && !others.every(isLevels)) || (!isWhole(last) && others.every(isWhole)))
      ? [last]
      : undefined);
  if (!spins) return undefined;
  // A row with more than one spin is a whole sample.
  const before = range(spins[0]);
  const isSpin = (k: number): boolean => isLevels(k) && distinct([k]) > 1;
  if (spins.length > 1 ? isVector(spins.map((k) => k - spins.length)) : before.filter(isSpin).length > 1)
    return undefined;
  // What tells the site changes from row to row, and a site's number is needless beside its position.
  const moving = before.filter((k) => columns[k].slice(0, 4096).some((x, row, all) => x < all[row - 1]));
  const positions = moving.filter(
    (k) => moving.length === 1 || !isWhole(k) || distinct([k]) < distinct(moving),
  );
  return { spins, positions: positions.length <= 3 ? positions : [] };
}

/** In a table without names that has a sample to a row: the columns at either end that are unlike the spins. */
export async function edgeColumns(table: Table): Promise<number[]> {
  const count = table.columns.length;
  const margin = Math.min(4, Math.floor((count - 2) / 3));
  if (margin < 1) return [];
  const levels = new Set(
    (
      await previewOf(
        table,
        range(count - 2 * margin).map((k) => k + margin),
      )
    ).flat(),
  );
  const found: number[] = [];
  for (const end of [range(margin), range(margin).map((k) => count - 1 - k)])
    for (const column of end) {
      if (table.worded?.includes(column)) continue;
      const values = Array.from(await readRows(table.select([column])));
      const isApart =
        levels.size <= NARROW
          ? values.some((x) => !levels.has(x) && !levels.has(-x))
          : 4 * new Set(values).size <= values.length;
      if (!isApart || !values.some(Boolean)) break;
      found.push(column);
    }
  return found.toSorted((a, b) => a - b);
}

/** Something that could be a parameter, with its array for each array of spins. */
export interface Candidate {
  name: string;
  arrays: StoredArray[];
}

export interface Suggested {
  /** By the name for the study. */
  parameters: Record<string, string>;
  /** Those that have another value for nearly every entry, with the number of entries. */
  continuous: [string, number][];
}

/**
 * A parameter is shared by many samples, and does not follow from another as a label does. Of those that never
 * vary, only temperatures and fields count. `depth` is the number of samples under each entry of the first axis.
 */
export async function parametersAmong(
  candidates: Candidate[],
  depth: number,
  isPatterned: boolean,
): Promise<Suggested> {
  const read = async ({ name, arrays }: Candidate): Promise<{ name: string; lists: Float64Array[] }> => ({
    name,
    lists: await Promise.all(arrays.map(async (array) => asWritten(await readRows(array), array.type))),
  });
  const settled = await Promise.allSettled(candidates.filter(({ name }) => !isRecord(name)).map(read));
  const all = settled.flatMap((outcome) => (outcome.status === "fulfilled" ? [outcome.value] : []));
  const lengths = all[0]?.lists.map((_, k) => Math.max(...all.map(({ lists }) => lists[k].length))) ?? [];
  const columns = all.map(({ name, lists }) => {
    const values = lists.flatMap((list, k) =>
      range(lengths[k]).map((row) => list[Math.floor((row * list.length) / lengths[k])]),
    );
    const sizes = groupBy(values, Number).map(({ length }) => length);
    const isShared = sizes.every((size) => size * depth >= FEWEST_SAMPLES) || product(lengths) === 1;
    return { name, values, count: sizes.length, isShared };
  });
  const rank = ({ name }: { name: string }): number =>
    Number(isTemperature(name) && name !== "t") + Number(isControl(name));

  const suggested: Suggested = { parameters: {}, continuous: [] };
  let groups = lengths.flatMap((length, k) => range(length).map(() => (isPatterned ? `${k}` : "")));
  for (const { name, values, count, isShared } of columns.toSorted(
    (a, b) => rank(b) - rank(a) || b.count - a.count,
  )) {
    const [key, finer] = [parameterName(name), groups.map((group, row) => `${group} ${values[row]}`)];
    const isFirst = Object.keys(suggested.parameters).length === 0 && !isPatterned;
    const isNew = new Set(finer).size > new Set(groups).size;
    // A value of its own for each array is measured, unless it is all that tells them apart.
    const isMeasured = !isControl(name) && count === values.length && !isFirst;
    const counts =
      count === 1 ? isControl(name) : isNew && !isMeasured && (isShared || (isFirst && isControl(name)));
    if (!counts || key in suggested.parameters || values.some(Number.isNaN)) continue;
    suggested.parameters[key] = name;
    if (!isShared) suggested.continuous.push([key, values.length]);
    groups = finer;
  }
  return suggested;
}
