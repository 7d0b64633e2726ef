/** Which arrays of a file are the spins, the parameters and the positions. */
import { range } from "../core/numbers.ts";
import type { Parameters } from "../study/expression.ts";
import type { Study } from "../study/schema.ts";
import { constant, type Container, type StoredArray, unreadable } from "./container.ts";
import { type DataFile, matcher, naturally } from "./paths.ts";

type Data = NonNullable<Study["data"]>;

export interface Selection {
  /** The file, and the array if it has several. */
  where: string;
  spins: StoredArray;
  parameters: Record<string, StoredArray>;
  positions?: StoredArray;
  isCanonical?: boolean;
}

const POSITION_ARRAYS = ["positions", "site_positions"];
export const POSITION_COLUMN = /^[xyz]$/i;
/** Such as Sx, s_y and mz. */
export const SPIN_COLUMN = /^(?:s|m|spin)[_ ]?[xyz]$/i;

export function select(
  { path, parameters: named }: DataFile,
  { arrays, table, known }: Container,
  data: Data,
): Selection[] {
  const names = [...arrays.keys()];
  const missing = (key: string, name: unknown): never => {
    throw unreadable(
      path,
      `data.${key} names ${name}, which is not there. The file has ${names.slice(0, 12).join(", ")}${names.length > 12 ? ", …" : ""}.`,
    );
  };
  const exactOrAlike = (list: string[], name: string): number =>
    list.includes(name)
      ? list.indexOf(name)
      : list.findIndex((other) => other.toLowerCase() === name.toLowerCase());
  /** A column by its name, or by its number from 1. */
  const columnOf = (name: string | number): number => {
    const numbered =
      /^column (\d+)$/i.exec(String(name))?.[1] ?? (typeof name === "number" ? name : undefined);
    const index =
      numbered === undefined ? exactOrAlike(table?.columns ?? [], String(name)) : Number(numbered) - 1;
    return index < (table?.columns.length ?? 0) ? index : -1;
  };
  const columnsOf = (key: string, list: (string | number)[]): number[] =>
    list.map((name) => (columnOf(name) < 0 ? missing(key, `column ${name}`) : columnOf(name)));
  const matching = (pattern: RegExp): number[] =>
    range(table?.columns.length ?? 0)
      .filter((k) => pattern.test(table!.columns[k]))
      .sort((a, b) => table!.columns[a].localeCompare(table!.columns[b]));

  /** An array by its name, looked for on `spins`, beside it, and then further up. */
  const lookUp = (key: string, name: string, spins: string): StoredArray => {
    const folders = spins.split("/");
    const nearby = range(folders.length + 1).map((k) =>
      [...folders.slice(0, folders.length - k), name.replace(/^\//, "")].join("/"),
    );
    const index = nearby.map((candidate) => exactOrAlike(names, candidate)).find((k) => k >= 0);
    return index === undefined
      ? columnOf(name) >= 0
        ? table!.select([columnOf(name)])
        : missing(key, name)
      : arrays.get(names[index])!;
  };

  const stated: Record<string, string | number> = {
    ...Object.fromEntries(known?.parameters?.map((name) => [name, name]) ?? []),
    ...data.parameters,
  };
  const isSitePerRow =
    matching(SPIN_COLUMN).length > 0 ||
    matching(POSITION_COLUMN).length < (table?.columns.length ?? 0) - Object.keys(stated).length;
  const positionColumns = Array.isArray(data.positions)
    ? columnsOf("positions", data.positions)
    : data.positions === undefined && isSitePerRow
      ? matching(POSITION_COLUMN)
      : [];

  function complete(name: string, spins: StoredArray, inName: Parameters = {}): Selection {
    const sources = Object.entries({ ...stated, ...named, ...inName });
    const positions =
      typeof data.positions === "string"
        ? data.positions
        : data.positions === undefined
          ? POSITION_ARRAYS.find((each) => arrays.has(each))
          : undefined;
    return {
      where: name && arrays.size > 1 ? `${path}, ${name}` : path,
      spins,
      parameters: Object.fromEntries(
        sources.map(([key, source]) => [
          key,
          typeof source === "number" ? constant(source) : lookUp(`parameters.${key}`, source, name),
        ]),
      ),
      positions: positions
        ? lookUp("positions", positions, name)
        : positionColumns.length
          ? table!.select(positionColumns)
          : undefined,
      isCanonical: known?.isCanonical,
    };
  }

  if (Array.isArray(data.spins)) {
    const columns = columnsOf("spins", data.spins);
    return [complete("", table!.select(columns))];
  }
  // A file with one nameless array needs no name, so one [data] block can serve several formats.
  const pattern = known && arrays.size === 1 ? known.spins : (data.spins ?? known?.spins);
  if (pattern !== undefined) {
    const match = matcher(pattern.replace(/^\//, ""));
    const found = names.filter(match).sort(naturally);
    return found.length
      ? found.map((name) => complete(name, arrays.get(name)!, match(name)))
      : missing("spins", pattern);
  }
  if (table) {
    const taken = [
      ...positionColumns,
      ...Object.values(stated).flatMap((source) => (typeof source === "string" ? columnOf(source) : [])),
    ];
    const isComponents = matching(SPIN_COLUMN).length > 0 && table.columns.length < 12;
    const columns = isComponents
      ? matching(SPIN_COLUMN)
      : range(table.columns.length).filter((k) => !taken.includes(k));
    // Columns with numbered names, such as s0, s1, …, go by their numbers.
    const numbered = columns.map((k) => /^(\D+)(\d+)$/.exec(table.columns[k]));
    if (numbered.every((match) => match && match[1] === numbered[0]![1]))
      columns.sort((a, b) => naturally(table.columns[a], table.columns[b]));
    return columns.length ? [complete("", table.select(columns))] : missing("spins", "no column");
  }
  const candidates = names.filter(
    (name) =>
      arrays.get(name)!.shape.length > 1 &&
      !POSITION_ARRAYS.includes(name) &&
      name !== data.positions &&
      !Object.values(stated).includes(name),
  );
  if (candidates.length !== 1)
    throw unreadable(
      path,
      `say which array holds the spins, with data.spins. The file has ${names.slice(0, 12).join(", ")}.`,
    );
  return [complete(candidates[0], arrays.get(candidates[0])!)];
}
