/** Tables of numbers as text, the way programs dump them and spreadsheets save them. */
import { open } from "node:fs/promises";
import { addon } from "../../core/addon.ts";
import { groupBy, range, sum } from "../../core/numbers.ts";
import { type Container, type StoredArray, unreadable, type Values } from "../container.ts";
import { spelledOut } from "../names.ts";
import { numbered, placeAmong, runningSums, streamed } from "../pieces.ts";
import { type Block, blocksOf, COMMENT, type Outline, outlineOf, unwrapped } from "./outline.ts";
import { Settings } from "./settings.ts";

/** The bytes that are converted in one call, and those whose cells show what kind of table it is. */
const [LOT, PREVIEW] = [2 ** 19, 2 ** 13];

/** A cell that spells a column with each letter, as 0110 or +--+ does, and its length. */
type Spelled = [cell: number, length: number];

/** The first lines of some blocks. */
async function firstLines(path: string, blocks: Block[]): Promise<string[]> {
  const [handle, lines] = [await open(path), [] as string[]];
  try {
    for (const { start, end, rows } of blocks.slice(0, 3)) {
      const length = Math.min(end - start, Math.max(PREVIEW, Math.ceil((2 * (end - start)) / rows)));
      const { buffer } = await handle.read(Buffer.alloc(length), 0, length, start);
      lines.push(
        ...new TextDecoder()
          .decode(buffer)
          .split(/[\r\n]+/)
          .slice(0, length < end - start ? -1 : undefined),
      );
    }
  } finally {
    await handle.close();
  }
  return lines.filter((line) => /[^\s,;"]/.test(line));
}

/**
 * Whether the first row only numbers the columns, as a data frame without names does, or counts the rows.
 * A shot can be 0 1 2 too, but a data frame is saved with a separator.
 */
function isHeader(lines: string[], rows: number): boolean {
  const [first, ...rest] = addon.cellsOfLines(lines);
  if (rest.length === 0) return false;
  if (first.length === 1)
    return first[0] === String(rows - 1) && rest.every(([cell]) => cell !== first[0]) && rows > 3;
  const origin = Number(first[0] === "1");
  if (first.length < 3 || first.some((cell, k) => cell !== String(k + origin))) return false;
  const isOutcome = (cell: string): boolean => /^\d+$/.test(cell);
  const couldBeShot =
    rest.flat().every(isOutcome) && rest.flat().some((cell) => Number(cell) >= Number(first.at(-1)));
  return !couldBeShot || (origin === 0 && /[,;]/.test(lines[0]));
}

function spelledIn(rows: string[][]): Spelled | undefined {
  for (const cell of range(Math.min(4, rows[0].length))) {
    const words = rows.map((row) => row[cell]);
    const { length } = words[0];
    if (length < 2 || words.some((word) => word?.length !== length)) continue;
    const all = (pattern: RegExp): boolean => words.every((word) => pattern.test(word));
    const isAlone = rows[0].length === 1;
    const isMixed = words.some((word) => word.startsWith("0")) && words.some((word) => !word.startsWith("0"));
    if (
      all(/^[-+]+$/) ||
      (all(/^[01]+$/) && (length >= 8 || isMixed)) ||
      (all(/^\d+$/) && isAlone && (length > 15 || isMixed))
    )
      return [cell, length];
  }
  return undefined;
}

/** The names are the last line above that has enough different cells, so not a row of units or of settings. */
function namesOf(path: string, { body: [{ width, line }], asides }: Outline): string[] | undefined {
  const above = asides.flatMap(({ row, block: { text } }) => (row === 0 && text !== undefined ? [text] : []));
  const lines = addon.cellsOfLines(
    above.map((text) =>
      text
        .replace(COMMENT, "")
        .replace(/^ITEM: ATOMS/, "")
        .replaceAll("\u00A0", " "),
    ),
  );
  const isName = (cell: string): boolean => !/^[=:]|[=:]$|=\s*[-\d]|^[-+]?\d*[.,]\d+$/.test(cell);
  const names = lines
    // R leaves the name of its first column out.
    .map((cells, k) => (above[k].startsWith('"') && cells.length === width - 1 ? ["", ...cells] : cells))
    .findLast((cells) => cells.length === width && new Set(cells).size > width / 2 && cells.every(isName));
  const [last = "", named] = [above.at(-1), lines.at(-1)?.length ?? 0];
  if (!names && !COMMENT.test(last) && /[,;\t]/.test(last) && width > 3 && named > width)
    throw unreadable(
      `${path}, line ${line}`,
      `there are ${width} values, and the header names ${named} columns. Fill or remove the empty ones.`,
    );
  return names;
}

async function* convert(
  path: string,
  blocks: Block[],
  columns: number[],
  spelled?: Spelled,
  isWrapped = false,
): AsyncGenerator<Values> {
  const wanted = Uint32Array.from(columns);
  const start = (lot: Block[]): ReturnType<typeof addon.convertText> => {
    const rows = addon.convertText(
      path,
      lot.flatMap((block) => [block.start, block.end, block.line]),
      wanted,
      isWrapped,
      spelled,
    );
    rows.catch(() => {});
    return rows;
  };
  const lots = groupBy(blocks, (block) => Math.floor((block.start - blocks[0].start) / LOT));
  // After the first, two are under way at once.
  const started: ReturnType<typeof start>[] = [];
  for (const k of lots.keys()) {
    started.push(...lots.slice(k + started.length, k ? k + 2 : 1).map(start));
    const { values, fault } = await started.shift()!;
    if (fault)
      throw unreadable(
        `${path}, line ${fault.line}, column ${fault.column}`,
        `"${fault.cell.slice(0, 40)}" is not ${fault.column - 1 === spelled?.[0] ? `a string of ${spelled[1]} digits` : "a finite number"}. Mend it, or remove this sample.`,
      );
    yield values;
  }
}

/** Those in words, and the lone numbers that head each block of rows, such as a count or a temperature. */
async function settingsOf(path: string, { asides }: Outline): Promise<Settings> {
  const settings = new Settings();
  for (const { row, block } of asides) if (block.text !== undefined) settings.add(row, block.text);
  const lone = asides.filter(
    ({ block }) => block.width === 1 && block.rows === 1 && block.text === undefined,
  );
  if (asides.some(({ block }) => block.text?.startsWith("ITEM:"))) return settings;
  let k = 0;
  for await (const values of convert(
    path,
    lone.map(({ block }) => block),
    [0],
  ))
    for (const value of values) settings.set(lone[k++].row, "heading", value);
  return settings;
}

export async function openText(path: string): Promise<Container[]> {
  const scanned = await blocksOf(path);
  const records = unwrapped(scanned);
  const blocks = records ?? scanned;
  let outline = outlineOf(path, blocks);
  const [lines, [first]] = [await firstLines(path, outline.body), outline.body];
  const isHeaded =
    !records &&
    first === blocks.find(({ width }) => width) &&
    isHeader(lines, sum(outline.body.map(({ rows }) => rows)));
  if (isHeaded)
    outline = outlineOf(path, blocks.with(blocks.indexOf(first), { ...first, text: lines.shift() }));
  const [preview, assumed] = [
    addon.cellsOfLines(lines),
    isHeaded ? `line ${first.line} is a header` : undefined,
  ];
  const { body, asides } = outline;
  const [names, spelled, firsts] = [
    namesOf(path, outline),
    records ? undefined : spelledIn(preview),
    runningSums(body.map(({ rows }) => rows)),
  ];
  const rows = firsts.at(-1)!;
  const all = range(body[0].width).flatMap((cell) =>
    cell === spelled?.[0]
      ? range(spelled[1]).map((letter) => (names ? `${names[cell]} ${letter}` : undefined))
      : [names?.[cell]],
  );
  // A column without a name beside named ones is a data frame's index, or is empty.
  const isEmpty = (k: number): boolean => !spelled && preview.every((cells) => cells[k] === "");
  const isWorded = (k: number): boolean =>
    !spelled &&
    preview.every(
      (cells) => /^\p{L}/u.test(cells[k] ?? "") && !/^(?:nan|inf\w*|true|false)$/i.test(cells[k]),
    );
  const used = range(all.length).filter((k) => all[k] !== "" && !isEmpty(k));
  const select = (chosen: number[]): StoredArray =>
    streamed(path, { shape: [rows, chosen.length], type: "text", tabular: true, seekable: true }, (index) => {
      const block = placeAmong(firsts, Math.floor(index / chosen.length));
      const lots = convert(
        path,
        body.slice(block),
        chosen.map((k) => used[k]),
        spelled,
        Boolean(records),
      );
      return numbered(lots, firsts[block] * chosen.length);
    });
  const arrays = new Map((await settingsOf(path, outline)).arrays(rows));
  const isCounted = asides.some(({ block }) => block.width === 1) && asides.every(({ row }) => row === 0);
  return [
    {
      format: "text",
      arrays,
      table: {
        columns: used.map((k) => spelledOut(all[k] ?? "")),
        worded: [...used.keys()].filter((k) => isWorded(used[k])),
        select,
      },
      isSingle: isCounted,
      assumed,
    },
  ];
}
