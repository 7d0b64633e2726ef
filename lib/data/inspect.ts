/** What a file holds, and the tables of a study that would read it. */
import { stringify } from "smol-toml";
import { best, product } from "../core/numbers.ts";
import { openData } from "./open.ts";
import { POSITION_COLUMN, SPIN_COLUMN } from "./selection.ts";

export interface FileContents {
  format: string;
  /** Attributes have no dimensions. */
  arrays: { name: string; type: string; shape: number[] }[];
  /** A `[data]` table, as TOML, to start from. */
  data: string;
}

/** Describes a data file without reading its samples. */
export async function inspect(path: string): Promise<FileContents> {
  const [{ format, arrays, table, known }] = await openData(path);
  const all = [...arrays].map(([name, { type, shape }]) => ({ name, type, shape }));
  const isWide = table !== undefined && table.columns.length > 12;
  const isColumn = (name: string): boolean => table?.columns.includes(name) ?? false;
  const largest =
    known?.spins ?? (table || all.length === 0 ? undefined : best(all, ({ shape }) => product(shape)).name);
  const samples = largest === undefined ? undefined : arrays.get(largest)!.shape[0];

  // A parameter has one value, or one for each sample. Among columns, it has a word for its name.
  const candidates = all.filter(({ name, shape }) =>
    isColumn(name)
      ? /^\p{L}+$/u.test(name) && !POSITION_COLUMN.test(name) && !SPIN_COLUMN.test(name)
      : name !== largest && [1, samples].includes(product(shape)),
  );
  const parameters = known?.parameters
    ? []
    : candidates
        .slice(0, 4)
        .map(({ name }) => `${name.split("/").at(-1)!.replaceAll(/\W/g, "_")} = ${JSON.stringify(name)}`);
  const lines = [stringify({ data: { path } }).trimEnd()];
  if (largest !== undefined && !known) lines.push(`spins = ${JSON.stringify(largest)}`);
  if (table && !known && !isWide && !table.columns.some((name) => SPIN_COLUMN.test(name)))
    lines.push("# spins = [4, 5, 6]     # if only some columns are spins", "# positions = [1, 2, 3]");
  if (parameters.length > 0) lines.push(`parameters = { ${parameters.join(", ")} }`);
  else if (!known?.parameters) lines.push('# Parameters can come from file names: path = "runs/T{T}.dat"');
  const whole = isWide
    ? [
        {
          name: `${table.columns.length} columns`,
          type: all.at(-1)!.type,
          shape: [all.at(-1)!.shape[0], table.columns.length],
        },
      ]
    : [];
  return {
    format,
    arrays: [
      ...all.filter((array) => !isWide || !isColumn(array.name) || candidates.includes(array)),
      ...whole,
    ],
    data: lines.join("\n"),
  };
}
