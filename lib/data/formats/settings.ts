/** Values such as `T = 1.5` in the words of a file. Each holds for the rows that follow, until it is stated again. */
import { addon } from "../../core/addon.ts";
import type { StoredArray } from "../container.ts";
import { spelledOut } from "../names.ts";
import { constant, placeAmong, streamed } from "../pieces.ts";

const NUMBER = String.raw`[-+−]?(?:\d+(?:[.,]\d+|\.)?|\.\d+)(?:[eEdD][-+]?\d+)?`;
/** A name may be a ratio, be quoted, or have a unit in brackets. The usual names of a temperature need no = after them. */
const NAME = String.raw`((?:[\p{L}\d_]+ ?/ ?)?[\p{L}_][\p{L}\d_]*)["']?\s*(?:\([^()]{0,12}\)|\[[^\]]{0,12}\])?\s*[=:]+`;
const SETTING = new RegExp(
  String.raw`(?<![\p{L}\d_/])(?:${NAME}|(T|[Tt]emp(?:erature)?|[Bb]eta)[ \t])\s*(?:["']|np\.\w+\()?(${NUMBER})( ?m[KT]\b)?`,
  "gu",
);
const MOST_NAMES = 256;

export class Settings {
  /** For each name, the rows before which it is stated, and its values. */
  readonly #steps = new Map<string, { rows: number[]; values: number[] }>();
  #previous = { text: "", found: [] as [string, number][] };

  /** Takes the settings in a text that stands before `row`. */
  add(row: number, text: string): void {
    if (text !== this.#previous.text) {
      const found = [...text.matchAll(SETTING)].map(([, name, bare, value, milli]): [string, number] => [
        spelledOut(name ?? bare),
        addon.numberIn(value) / (milli ? 1000 : 1),
      ]);
      this.#previous = { text, found };
    }
    for (const [name, value] of this.#previous.found) this.set(row, name, value);
  }

  set(row: number, name: string, value: number): void {
    if (!this.#steps.has(name) && this.#steps.size < MOST_NAMES)
      this.#steps.set(name, { rows: [], values: [] });
    const steps = this.#steps.get(name);
    if (!steps) return;
    steps.rows.push(row);
    steps.values.push(value);
  }

  /** One value, or one for each of `count` rows. */
  arrays(count: number): [string, StoredArray][] {
    return [...this.#steps].map(([name, { rows, values }]) => {
      // Words that first appear below some rows, and also close the file, describe the rows above them.
      const firsts = rows[0] > 0 && rows.at(-1) === count ? [0, ...rows.slice(0, -1)] : rows;
      const at = (row: number): number => (row < firsts[0] ? Number.NaN : values[placeAmong(firsts, row)]);
      if (firsts.every((row) => row === count || at(row) === at(0))) return [name, constant(at(0))];
      const array = streamed(
        name,
        { shape: [count], type: "setting", seekable: true },
        async function* (index, wanted) {
          for (let start = index; start < count; start += wanted)
            yield {
              start,
              values: new Float64Array(Math.min(wanted, count - start)).map((_, k) => at(start + k)),
            };
        },
      );
      return [name, array];
    });
  }
}
