/** Tables of numbers as text, the way programs dump them and spreadsheets save them. */
import { createReadStream } from "node:fs";
import { createInterface } from "node:readline";
import { range } from "../../core/numbers.ts";
import {
  columnArrays,
  constant,
  type Container,
  numbered,
  type StoredArray,
  streamReader,
  unreadable,
  type Values,
} from "../container.ts";

const NUMBER = String.raw`[-+−]?(?:\d+[.,]?\d*|[.,]\d+)(?:[eEdD][-+]?\d+)?`;
const IS_NUMBER = new RegExp(`^(?:${NUMBER}|[-+]?(?:nan|inf|infinity)|true|false)$`, "i");
/** A spreadsheet's error, such as #N/A, is a faulty value and no comment. */
const COMMENT = /^\s*(?:#(?!DIV\/0|N\/A|(?:NUM|VALUE|REF)!|NAME\?)|[%!]|\/\/)/;

function toNumber(cell: string): number {
  const value = cell === "" ? Number.NaN : Number(cell);
  if (!Number.isNaN(value) || !IS_NUMBER.test(cell)) return value;
  return (
    { true: 1, false: 0 }[cell.toLowerCase()] ??
    Number(cell.replace("−", "-").replace(",", ".").replace(/d/i, "e"))
  );
}

/** A comma separates only where neither a semicolon nor a tab does; beside those it is a decimal comma. */
function cellsOf(line: string): string[] {
  const separator = line.includes(";")
    ? ";"
    : /,\s/.test(line)
      ? ","
      : line.includes("\t")
        ? "\t"
        : line.includes(",")
          ? ","
          : " ";
  const cells =
    separator === " " || (separator === "\t" && /\S +[-+.\d]/.test(line))
      ? line.trim().split(/\s+/)
      : line.split(separator);
  const bare =
    /[\s"]/.test(line) && (separator !== " " || line.includes('"'))
      ? cells.map((cell) =>
          cell
            .trim()
            .replace(/^"(.*)"$/, "$1")
            .trim(),
        )
      : cells;
  while (bare.at(-1) === "") bare.pop();
  return bare;
}

async function* linesOf(path: string): AsyncGenerator<[number, string]> {
  const input = createReadStream(path, { highWaterMark: 2 ** 20 });
  let number = 0;
  try {
    for await (const line of createInterface({ input, crlfDelay: Infinity }))
      yield [++number, number === 1 ? line.replace(/^\uFEFF/, "") : line];
  } finally {
    input.destroy();
  }
}

interface Outline {
  /** The line of the first row. */
  start: number;
  width: number;
  /** The lines above it. They may come again further down, as in files that were joined. */
  heading: string[];
}

async function outlineOf(path: string): Promise<Outline> {
  const heading: string[] = [];
  for await (const [number, line] of linesOf(path)) {
    if (line.includes("\0"))
      throw unreadable(
        `${path}, line ${number}`,
        "this is neither UTF-8 text nor a format that tksvm reads. Save it as UTF-8 text, .npy, .npz, HDF5, Arrow or OVF.",
      );
    const cells = COMMENT.test(line) ? [] : cellsOf(line);
    const filled = cells.filter(Boolean);
    // A data frame without names numbers its columns.
    const isCounting = filled.filter((cell, k) => cell === String(k)).length > Math.max(2, filled.length - 2);
    if (2 * filled.filter((cell) => IS_NUMBER.test(cell)).length > filled.length && !isCounting)
      return { start: number, width: cells.length, heading };
    if (heading.push(line) > 1000) break;
  }
  throw unreadable(
    path,
    "there are no rows of numbers. Separate them by spaces, tabs, commas or semicolons.",
  );
}

async function* rowsOf(path: string, { start, width, heading }: Outline): AsyncGenerator<[number, string[]]> {
  for await (const [number, line] of linesOf(path)) {
    const cells = number < start || COMMENT.test(line) ? [] : cellsOf(line);
    if (cells.length === 0 || heading.includes(line)) continue;
    if (cells.length !== width)
      throw unreadable(
        `${path}, line ${number}`,
        `there are ${cells.length} values, and line ${start} has ${width}. Complete the line, or start it with #.`,
      );
    yield [number, cells];
  }
}

export async function openText(path: string): Promise<Container[]> {
  const outline = await outlineOf(path);
  const { width, heading } = outline;
  let rows = 0;
  for await (const _ of rowsOf(path, outline)) rows++;

  // The names are the last line above that has enough different cells, so not a row of units.
  const names = heading
    .map((line) => cellsOf(line.replace(COMMENT, "")))
    .findLast((cells) => cells.length === width && new Set(cells).size > width / 2);
  const above = heading.findLast((line) => cellsOf(line).length > 0) ?? "";
  if (!names && !COMMENT.test(above) && /[,;\t]/.test(above) && width > 3 && cellsOf(above).length > width)
    throw unreadable(
      `${path}, line ${outline.start}`,
      `there are ${width} values, and the header names ${cellsOf(above).length} columns. Fill or remove the empty ones.`,
    );
  // A column without a name beside named ones is a data frame's index, or is empty.
  const used = range(width).filter((k) => names?.[k] !== "");
  async function* blocks(columns: number[]): AsyncGenerator<Values> {
    const capacity = Math.ceil(2 ** 16 / columns.length) * columns.length;
    let [block, filled] = [new Float64Array(capacity), 0];
    for await (const [number, cells] of rowsOf(path, outline)) {
      for (const k of columns)
        if (!Number.isFinite((block[filled++] = toNumber(cells[k]))))
          throw unreadable(
            `${path}, line ${number}, column ${k + 1}`,
            `"${cells[k].slice(0, 40)}" is not a finite number. Mend it, or remove this sample.`,
          );
      if (filled < capacity) continue;
      yield block;
      [block, filled] = [new Float64Array(capacity), 0];
    }
    yield block.subarray(0, filled);
  }
  const table = {
    columns: used.map((k) => names?.[k] ?? String(k + 1)),
    select: (chosen: number[]): StoredArray => ({
      shape: [rows, chosen.length],
      type: "text",
      tabular: true,
      open: async () =>
        streamReader(path, [rows, chosen.length], false, () => numbered(blocks(chosen.map((k) => used[k])))),
    }),
  };
  const settings = heading.flatMap((line) => [
    ...line.matchAll(new RegExp(String.raw`([\p{L}_][\p{L}\d_]*)\s*[=:]\s*(${NUMBER})`, "gu")),
  ]);
  const attributes = settings.map(([, name, value]): [string, StoredArray] => [
    name,
    constant(toNumber(value)),
  ]);
  return [{ format: "text", arrays: new Map([...attributes, ...columnArrays(table)]), table }];
}
