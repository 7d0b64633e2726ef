import { readdir, readFile, writeFile } from "node:fs/promises";
import { TksvmError } from "../core/errors.ts";
import { columns } from "./text.ts";

const FOLDER = new URL("../../examples/", import.meta.url);

/** Writes an example into the working directory, or lists them all. */
export async function initialize(example?: string): Promise<string> {
  const names = (await readdir(FOLDER))
    .filter((file) => file.endsWith(".toml"))
    .map((file) => file.slice(0, -5));
  const read = (name: string): Promise<string> => readFile(new URL(`${name}.toml`, FOLDER), "utf8");
  if (!example) {
    const rows = await Promise.all(
      names.toSorted().map(async (name) => [name, (await read(name)).split("\n")[0].slice(2)]),
    );
    return [...columns(rows), "", "Write one with: tksvm init NAME"].join("\n");
  }
  const name = example.toLowerCase().replace(/\.toml$/, "");
  if (!names.includes(name))
    throw new TksvmError("study", `There is no example ${example}. Choose from ${names.join(", ")}.`);
  await writeFile(`${name}.toml`, await read(name), { flag: "wx" }).catch((error: NodeJS.ErrnoException) => {
    throw error.code === "EEXIST"
      ? new TksvmError("study", `${name}.toml is there already, and was left alone. Rename it first.`)
      : error;
  });
  return `Wrote ${name}.toml. Next: tksvm run ${name}.toml --out ${name}`;
}
