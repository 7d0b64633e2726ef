/** Patterns such as `runs/T{T}_*.npy`, which find files and carry parameters. */
import { existsSync, statSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { glob } from "tinyglobby";
import { refuse } from "../core/errors.ts";
import { isRunFolder, readJson } from "../store/folder.ts";
import type { Parameters } from "../study/expression.ts";
import type { Space } from "../study/space.ts";
import { unreadable } from "./container.ts";

const WILDCARD = /(\{[\p{L}_][\p{L}\d_]*\}|\*)/u;

/** Orders names so that 9 comes before 10. */
export const naturally = new Intl.Collator("en", { numeric: true }).compare;

/** The parameters in a name that matches the pattern, or nothing. */
export function matcher(pattern: string): (name: string) => Parameters | undefined {
  const pieces = pattern.split(WILDCARD);
  const number = String.raw`([-+]?(?:\d+(?:[.,]\d+)?|\.\d+)(?:[eE][-+]?\d+)?)`;
  const source = pieces.map((piece, k) =>
    k % 2 === 0 ? piece.replaceAll(/[$()+.?[\\\]^{|}]/g, String.raw`\$&`) : piece === "*" ? "[^/]*?" : number,
  );
  const [expression, names] = [
    new RegExp(`^${source.join("")}$`),
    pieces.filter((piece, k) => k % 2 === 1 && piece !== "*").map((piece) => piece.slice(1, -1)),
  ];
  return (name) => {
    const match = expression.exec(name);
    return match
      ? Object.fromEntries(names.map((key, k) => [key, Number(match[k + 1].replace(",", "."))]))
      : undefined;
  };
}

export interface DataFile {
  path: string;
  /** Those in its name. */
  parameters: Parameters;
}

/** The sample files of an earlier run. */
async function filesOfRun(folder: string, space: Space): Promise<string[]> {
  const results = existsSync(join(folder, "results.json"))
    ? await readJson<{ format: number; space: Space; parts: { file?: string }[] }>(
        join(folder, "results.json"),
      )
    : undefined;
  const files = results?.parts.flatMap(({ file }) => file ?? []) ?? [];
  if (files.length === 0)
    throw unreadable(folder, "this run holds no samples. Finish it with `tksvm sample`.");
  if (JSON.stringify(results!.space) !== JSON.stringify(space))
    throw unreadable(
      folder,
      "this run has another lattice or kind of spin. Copy its [lattice] and model.spin.",
    );
  return files.map((file) => join(folder, file));
}

/** The files of all patterns, each once, in natural order. A run folder stands for its samples. */
export async function findFiles(patterns: string[], base: string, space: Space): Promise<DataFile[]> {
  const files = new Map<string, DataFile>();
  for (const pattern of patterns.map((text) => text.replaceAll("\\", "/"))) {
    const cut =
      pattern.lastIndexOf("/", pattern.search(WILDCARD) < 0 ? pattern.length - 2 : pattern.search(WILDCARD)) +
      1;
    const [cwd, rest] = [resolve(base, pattern.slice(0, cut)), pattern.slice(cut).replace(/\/$/, "")];
    const names = WILDCARD.test(rest)
      ? await glob(rest.replaceAll(/[^/]+/g, "*"), { cwd, onlyFiles: false, expandDirectories: false })
      : [rest];
    const match = matcher(rest);
    const found = names
      .map((name) => name.replace(/\/$/, ""))
      .filter((name) => match(name) && existsSync(join(cwd, name)))
      .sort(naturally);
    if (found.length === 0)
      refuse("data.path", `nothing matches ${join(cwd, rest)}. Paths are relative to the study file.`);
    for (const name of found) {
      const [path, parameters] = [join(cwd, name), match(name)!];
      if (!statSync(path).isDirectory()) files.set(path, { path, parameters });
      else if (!isRunFolder(path))
        refuse(
          "data.path",
          `${path} is a folder, and no run of tksvm. Give a pattern such as "${name}/T{T}.npy".`,
        );
      // A sample file's name stands for its contents, so two runs with the same seed count once.
      else
        for (const file of await filesOfRun(path, space))
          files.set(basename(file) + JSON.stringify(parameters), { path: file, parameters });
    }
  }
  return [...files.values()];
}
