/** Finds the arrays and columns that a study names. */
import { existsSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { range } from "../core/numbers.ts";
import type { Data } from "../study/schema.ts";
import { type Container, type StoredArray, type Table, unreadable } from "./container.ts";
import { bare, rolesOf, SETTINGS_GROUP, spelledOut } from "./names.ts";
import { openData } from "./open.ts";

type Column = string | number;
export type Columns = Exclude<NonNullable<Data["spins"]>, string>;
/** An array or some columns of another file. */
type Elsewhere = Extract<Data["positions"], { file: string }>;

export const areColumns = (value: unknown): value is Columns =>
  Array.isArray(value) || (typeof value === "object" && value !== null && "from" in value);
export const isNumberedColumn = (name: unknown): boolean => /^column \d+$/i.test(String(name));

/** Exactly, or else in another letter case, or without its unit. */
function placeOf(names: string[], name: string): number {
  const forms = [
    (text: string) => text,
    (text: string) => text.toLowerCase(),
    (text: string) => bare(text).toLowerCase(),
  ];
  return (
    forms.map((form) => names.findIndex((other) => form(other) === form(name))).find((k) => k >= 0) ?? -1
  );
}

export class Lookup {
  readonly path: string;
  readonly container: Container;
  /** The other files that were opened. */
  readonly others: string[] = [];
  readonly #base: string;
  /** The names of the arrays in each folder. */
  readonly #folders = new Map<string, string[]>();

  /** In each folder, the groups such as params/. */
  readonly #settingGroups = new Map<string, string[]>();

  /** Other files lie beside this one, or in `base`. */
  constructor(path: string, container: Container, base: string) {
    [this.path, this.container, this.#base] = [path, container, base];
    for (const name of container.arrays.keys()) {
      const folder = name.slice(0, name.lastIndexOf("/") + 1);
      if (!this.#folders.get(folder)?.push(name)) this.#folders.set(folder, [name]);
    }
    for (const group of this.#folders.keys()) {
      const parent = group.replace(/[^/]*\/$/, "");
      if (SETTINGS_GROUP.test(group.slice(parent.length)))
        this.#settingGroups.set(parent, [...(this.#settingGroups.get(parent) ?? []), group]);
    }
  }

  with(table: Table): Lookup {
    return new Lookup(this.path, { ...this.container, table }, this.#base);
  }

  missing(key: string, name: Column): never {
    const { arrays, table } = this.container;
    const names = [...arrays.keys(), ...(table?.columns.filter(Boolean) ?? [])];
    const listed = names.length > 12 ? [...names.slice(0, 12), "…"] : names;
    const columns = table?.columns.includes("") ? [`${table.columns.length} columns without names`] : [];
    throw unreadable(
      this.path,
      `data.${key} names ${name}, which is not there. The file has ${[...listed, ...columns].join(", ")}.`,
    );
  }

  /** The place of a column, by its name or by its number from 1, or −1. */
  column(name: Column): number {
    const columns = this.container.table?.columns ?? [];
    const place =
      typeof name === "string" && !isNumberedColumn(name) ? placeOf(columns, spelledOut(name)) : -1;
    const number = place < 0 ? Number(String(name).replace(/^column /i, "")) : place + 1;
    return number - 1 in columns ? number - 1 : -1;
  }

  columns(key: string, list: Columns): number[] {
    const names = Array.isArray(list) ? list : range(list.to - list.from + 1).map((k) => list.from + k);
    const places = names.map((name) =>
      this.column(name) < 0 ? this.missing(key, `column ${name}`) : this.column(name),
    );
    if (new Set(places).size < places.length)
      throw unreadable(this.path, `data.${key} lists a column twice. Remove one.`);
    return places;
  }

  /** The names of the arrays on `spins`, beside it, and then further up. */
  near(spins: string, below = ""): string[] {
    const folders = spins.split("/");
    return range(folders.length + 1).flatMap((k) => {
      const folder = folders.slice(0, folders.length - k).map((part) => `${part}/`);
      const own = folder.join("");
      const groups = below ? [own + below] : [own, ...(this.#settingGroups.get(own) ?? [])];
      return groups.flatMap((group) => this.#folders.get(group) ?? []).filter((name) => name !== spins);
    });
  }

  /** A column, or else the nearest array of that name. */
  find(name: string, spins: string): StoredArray | undefined {
    if (this.column(name) >= 0) return this.#select([this.column(name)]);
    if (name.includes("/") && this.container.arrays.has(spelledOut(name)))
      return this.container.arrays.get(spelledOut(name));
    const cut = name.lastIndexOf("/") + 1;
    const near = this.near(spins, name.slice(0, cut).replace(/^\//, ""));
    return this.container.arrays.get(
      near[
        placeOf(
          near.map((other) => other.slice(other.lastIndexOf("/") + 1)),
          name.slice(cut),
        )
      ],
    );
  }

  /** What `data.key` names. A name that is not in the file may be that of another file. */
  async array(key: string, source: string | Elsewhere, spins: string): Promise<StoredArray> {
    const own = typeof source === "string" && this.find(source, spins);
    if (own) return own;
    const { file, array } = typeof source === "string" ? { file: source, array: undefined } : source;
    const path = [dirname(this.path), this.#base].map((folder) => resolve(folder, file)).find(existsSync);
    if (!path && typeof source === "string") this.missing(key, source);
    if (!path)
      throw unreadable(
        this.path,
        `data.${key} names the file ${file}, which is neither beside this one nor beside the study.`,
      );
    this.others.push(path);
    return new Lookup(path, (await openData(path))[0], this.#base).#whole(key, array);
  }

  #select(columns: number[]): StoredArray {
    return this.container.table!.select(columns);
  }

  /** In a file of its own: what is named, or is called like the key, or is all that there is. */
  #whole(key: string, name?: string | Columns): StoredArray {
    const { arrays, table } = this.container;
    if (areColumns(name)) return this.#select(this.columns(key, name));
    if (name) return this.find(name, "") ?? this.missing(key, name);
    const all = [...(table?.columns.keys() ?? [])];
    const places = key === "positions" && table ? rolesOf(table.columns, [], true).positions : [];
    const only =
      all.length > 0
        ? (all.length <= (key === "positions" ? 3 : 1) || table!.select(all).shape[0] === 1) &&
          table!.select(all)
        : arrays.size === 1 && [...arrays.values()][0];
    const array =
      places.length > 0 ? table!.select(places) : only || this.find(key.replace("parameters.", ""), "");
    if (array) return array;
    throw unreadable(
      this.path,
      `say which part of it is meant in data.${key}, such as { file = "…", array = ${table ? `[${(key === "positions" ? all.slice(-3) : all.slice(-1)).map((k) => k + 1).join(", ")}]` : `"${[...arrays.keys()][0]}"`} }.`,
    );
  }
}
