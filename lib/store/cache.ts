import { existsSync } from "node:fs";
import { join } from "node:path";
import { crc32 } from "node:zlib";
import type { Cache } from "../core/context.ts";
import { ArrowDraft, column, listColumn, type Numbers, readArrow, type Records } from "./arrow.ts";
import { bytesOf, isDamage } from "./files.ts";
import { endingOf, type Versions, versions } from "./versions.ts";

/** An empty buffer would reset zlib's running checksum. */
const checksum = (json: string, arrays: Numbers[]): number =>
  arrays.reduce((crc, array) => (array.length ? crc32(bytesOf(array), crc) : crc), crc32(json));

/** Each value is an Arrow file of one row: JSON in the metadata, and a column for each typed array in it. */
export class FolderCache implements Cache {
  readonly #folder: string;
  readonly #versions?: Versions;
  /** The files that were written or found whole, and need not be read again to know that. */
  readonly #whole = new Set<string>();

  /** Results that an earlier release left are opened with their own `versions`. */
  constructor(folder: string, own: { versions?: Versions } = { versions: versions() }) {
    [this.#folder, this.#versions] = [folder, own.versions];
  }

  #path(kind: string, key: string): string {
    return join(this.#folder, "cache", kind, key + endingOf(kind, this.#versions));
  }

  async has(kind: string, key: string): Promise<boolean> {
    const path = this.#path(kind, key);
    if (!this.#whole.has(path) && (await this.get(kind, key))) this.#whole.add(path);
    return this.#whole.has(path);
  }

  /** A damaged value counts as none, so it is computed again. */
  async get<T extends object>(kind: string, key: string): Promise<T | undefined> {
    if (!existsSync(this.#path(kind, key))) return undefined;
    try {
      for await (const value of readArrow(this.#path(kind, key), decode)) return value as T;
    } catch (error) {
      if (!isDamage(error)) throw error;
    }
    return undefined;
  }

  async put(kind: string, key: string, value: object): Promise<void> {
    const arrays: Numbers[] = [];
    const json = JSON.stringify(value, (_, item) =>
      ArrayBuffer.isView(item) ? { $column: arrays.push(item as Numbers) - 1 } : item,
    );
    const draft = new ArrowDraft(this.#path(kind, key), { "tksvm.value": json });
    const columns = arrays.map((array, index) => [index, listColumn(array, array.length, 1)]);
    await draft.write({
      ...Object.fromEntries(columns),
      crc32: column(Uint32Array.of(checksum(json, arrays))),
    });
    await draft.commit();
    this.#whole.add(this.#path(kind, key));
  }
}

function decode({ metadata, columns: { crc32: stored, ...columns } }: Records): unknown {
  const [json, arrays] = [metadata["tksvm.value"], Object.values(columns)];
  if (checksum(json, arrays) !== stored[0]) throw new Error("wrong checksum");
  if (arrays.length === 0) return JSON.parse(json);
  return JSON.parse(json, (_, item) => (item?.$column === undefined ? item : arrays[item.$column]));
}
