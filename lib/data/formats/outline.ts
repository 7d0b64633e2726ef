/** Which lines of a text are its rows, and what the others say. */
import { addon } from "../../core/addon.ts";
import { best, groupBy, range, sum } from "../../core/numbers.ts";
import { unreadable } from "../container.ts";

/** Consecutive rows of numbers with one width, or a line of words. */
export interface Block {
  start: number;
  end: number;
  line: number;
  width: number;
  rows: number;
  text?: string;
}

export interface Outline {
  /** The rows of the table. */
  body: Block[];
  /** The other lines, each with the number of rows above it. */
  asides: { row: number; block: Block }[];
}

/** A spreadsheet's error, such as #N/A, is a faulty value and no comment. */
export const COMMENT = /^\s*(?:#(?!DIV\/0|N\/A|(?:NUM|VALUE|REF|NULL)!|NAME\?)|[%!]|\/\/)+/;
/** Numbers that ran into each other, or Fortran's stars for one that did not fit. */
const GARBLED = /^(?=.*(?:\.\d{3,}\.\d|\d.*\*{3}|\*{3}.*\d))[-+\d\s.,*ED]+$/i;
/** So few lines of other numbers can stand above the rows, as a count or the size of a box does. */
const MOST_ASIDE = 12;

/** The same for lines that differ only in their numbers. */
const formOf = ({ text, width }: Block): string =>
  text?.replaceAll(/[-+]?[\d.]+(?:e[-+]?\d+)?|\s+/gi, "") ?? `${width} numbers`;

export async function blocksOf(path: string): Promise<Block[]> {
  const { blocks, texts } = await addon.scanText(path);
  return range(blocks.length / 5).map((k) => {
    const [start, end, line, width, rows] = blocks.subarray(5 * k, 5 * k + 5);
    return { start, end, line, width, rows: width ? rows : 1, text: width ? undefined : texts[rows] };
  });
}

/** The rows are the lines of the usual width. In a LAMMPS dump, they are those under `ITEM: ATOMS`. */
function rowsAmong(blocks: Block[]): Block[] {
  let item: string | undefined;
  const numeric = blocks.filter(({ text }) => {
    if (text?.startsWith("ITEM:")) item = text;
    return text === undefined && (item?.startsWith("ITEM: ATOMS") ?? true);
  });
  return (
    best(
      groupBy(numeric, ({ width }) => width),
      (same) => same[0].width * sum(same.map(({ rows }) => rows)),
    ) ?? []
  );
}

/** Fortran fills lines of one length, and ends each record with a shorter one. Returns the blocks with one for each record. */
export function unwrapped(blocks: Block[]): Block[] | undefined {
  const [{ width: full = 0 } = {}] = rowsAmong(blocks);
  const records: Block[] = [];
  let record: Block | undefined;
  for (const block of blocks) {
    if (
      block.text !== undefined
        ? record
        : block.width > full || (block.width < full && (!record || block.rows > 1))
    )
      return undefined;
    if (block.text === undefined)
      record = {
        ...(record ?? block),
        end: block.end,
        rows: 1,
        width: (record?.width ?? 0) + block.width * block.rows,
      };
    if (block.width < full) records.push(record ?? block);
    if (block.width < full) record = undefined;
  }
  const widths = records.flatMap(({ width, text }) => (text === undefined ? [width] : []));
  return !record && widths.length > (full > 10 ? 1 : 0) && new Set(widths).size === 1 ? records : undefined;
}

/** Below the first row, a line is passed over only if it is a comment, or if one like it stands above. */
export function outlineOf(path: string, blocks: Block[]): Outline {
  const body = rowsAmong(blocks);
  const binary = blocks.find(({ text }) => text?.includes("\0"));
  if (binary)
    throw unreadable(
      `${path}, line ${binary.line}`,
      "this is neither UTF-8 text nor a format that tksvm reads. Save it as UTF-8 text, .npy, .npz, HDF5, Arrow or OVF.",
    );
  if (body.length === 0)
    throw unreadable(
      path,
      "there are no rows of numbers. Separate them by spaces, tabs, commas or semicolons.",
    );

  const [{ width, line: first }] = body;
  const [asides, forms] = [[] as Outline["asides"], new Set<string>()];
  let [row, next, above] = [0, 0, 0];
  for (const block of blocks) {
    if (block === body[next]) {
      row += body[next++].rows;
      continue;
    }
    asides.push({ row, block });
    const { text, line } = block;
    if (text !== undefined && COMMENT.test(text)) continue;
    if (text !== undefined && GARBLED.test(text))
      throw unreadable(
        `${path}, line ${line}`,
        "the numbers run into each other. Write them with wider fields.",
      );
    const isBrief =
      text !== undefined || ((width <= 6 || 2 * block.width <= width) && block.rows <= MOST_ASIDE);
    if (row === 0 && isBrief && (text !== undefined || (above += block.rows) <= MOST_ASIDE))
      forms.add(formOf(block));
    else if (
      !isBrief ||
      row === 0 ||
      !(forms.has(formOf(block)) || (next === body.length && isFooter(block, width)))
    )
      throw unreadable(
        `${path}, line ${line}`,
        `${text === undefined ? `there are ${block.width} values` : `"${text.slice(0, 40)}" is no row of numbers`}, and line ${first} has ${width}. Complete the line, or start it with #.`,
      );
  }
  return { body, asides };
}

/** Words below the last row, which are no row with faults in it. */
const isFooter = ({ text }: Block, width: number): boolean =>
  text !== undefined && /^\W*(?:\p{L}{2}|$)/u.test(text) && addon.cellsOfLines([text])[0].length !== width;
