/** Patterns such as `runs/T{T}_*.npy`, which find files and carry parameters. */
import { existsSync, statSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { glob } from "tinyglobby";
import { refuse } from "../core/errors.ts";
import { isRunFolder, readJson } from "../store/manifest.ts";
import type { Parameters } from "../study/expression.ts";
import type { Space } from "../study/space.ts";
import { OWN_COLUMNS } from "../study/sweep.ts";
import { unreadable } from "./container.ts";
import { isControl, naturally, parameterName } from "./names.ts";

const WILDCARD = /(\{[\p{L}_][\p{L}\d_]*\}|\*)/u;

/** Such as 1.5, 1,5 or 1p5, with m for a minus sign. */
const NUMBER = String.raw`[-+m]?(?:\d+(?:[.,p]\d+|\.)?|\.\d+)(?:[eE][-+]?\d+)?`;
const UNDERSCORED = String.raw`[-+m]?\d+_\d+`;

const numberIn = (text: string): number => Number(text.replace(/[,p_]/, ".").replace("m", "-"));

/** The parameters in a name that matches the pattern, or nothing. */
function matcher(pattern: string, number = NUMBER): (name: string) => Parameters | undefined {
  const pieces = pattern.split(WILDCARD);
  const source = pieces.map((piece, k) =>
    k % 2 === 0 ? RegExp.escape(piece) : piece === "*" ? "[^/]*?" : `((?:(?<![\\d.])|(?!\\d))${number})`,
  );
  const [expression, names] = [
    new RegExp(`^${source.join("")}$`),
    pieces.filter((piece, k) => k % 2 === 1 && piece !== "*").map((piece) => piece.slice(1, -1)),
  ];
  return (name) => {
    const match = expression.exec(name);
    return match ? Object.fromEntries(names.map((key, k) => [key, numberIn(match[k + 1])])) : undefined;
  };
}

/** The names that match, in natural order. 1_5 stands for 1.5 only where no name has a plain number in its place. */
export function matching(where: string, pattern: string, names: string[]): [string, Parameters][] {
  const [plain, all] = [NUMBER, `(?:${NUMBER}|${UNDERSCORED})`].map((number) => {
    const match = matcher(pattern, number);
    return names.flatMap((name): [string, Parameters][] => (match(name) ? [[name, match(name)!]] : []));
  });
  const odd = plain.length > 0 && all.length > plain.length && all.find(([name]) => !matcher(pattern)(name));
  if (odd)
    throw unreadable(
      where,
      `${odd[0]} matches ${pattern} only if its _ is a decimal point. Rename it, or move it away.`,
    );
  return (plain.length > 0 ? plain : all).toSorted(([a], [b]) => naturally(a, b));
}

/** The names that stand for the lattice's longest edge, in a study with `refine.sizes`. */
export const EDGE = /\{(?:L|size)\}/;

/** Those of some matches that are of a lattice with this edge, or do not say. The edge is no parameter. */
export function ofEdge(matches: [string, Parameters][], edge?: number): [string, Parameters][] {
  if (edge === undefined) return matches;
  return matches.flatMap(([name, { L, size, ...rest }]): [string, Parameters][] =>
    (size ?? L ?? edge) === edge
      ? [[name, size === undefined || L === undefined ? rest : { ...rest, L }]]
      : [],
  );
}

/** The temperatures and fields in a name such as L16_T1.5.npy, the last of each. */
export function controlsIn(name: string): Parameters {
  const found = [
    ...name.matchAll(new RegExp(String.raw`(?<!\p{L})(\p{L}+?)(?:_|=|-(?=\d))?(${NUMBER})`, "gu")),
  ];
  return Object.fromEntries(
    // A small t is a time.
    found.flatMap(([, key, value]) =>
      isControl(key) && key !== "t" ? [[parameterName(key), numberIn(value)]] : [],
    ),
  );
}

export interface DataFile {
  path: string;
  /** The part of its path that the pattern matched, and the parameters in that. */
  name: string;
  parameters: Parameters;
  /** With `refine.sizes`: the edge of the lattice that is wanted from it. */
  edge?: number;
}

interface StoredRun {
  format: number;
  space: Space;
  points: { parameters: Parameters }[];
  parts: { file?: string; counts: number[][] }[];
}

/** The sample files of an earlier run. tksvm 0.1 let a parameter take the name of a column, and kept it only in the results. */
async function filesOfRun(folder: string, space: Space): Promise<[string, Parameters][]> {
  const path = join(folder, "results.json");
  const results = existsSync(path) ? await readJson<StoredRun>(path) : undefined;
  const files = results?.parts.filter(({ file }) => file) ?? [];
  if (files.length === 0)
    throw unreadable(folder, "this run holds no samples. Finish it with `tksvm sample`.");
  if (JSON.stringify(results!.space) !== JSON.stringify(space))
    throw unreadable(
      folder,
      "this run has another lattice or kind of spin. Copy its [lattice] and model.spin.",
    );
  return files.map(({ file, counts: [[point]] }) => [
    join(folder, file!),
    Object.fromEntries(
      Object.entries(results!.points[point].parameters).filter(([name]) => OWN_COLUMNS.includes(name)),
    ),
  ]);
}

/** The files of all patterns, each once, in natural order. A run folder stands for its samples. */
export async function findFiles(
  patterns: string[],
  base: string,
  space: Space,
  edge?: number,
): Promise<DataFile[]> {
  const files = new Map<string, DataFile>();
  for (const pattern of patterns.map((text) => text.replaceAll("\\", "/"))) {
    const cut =
      pattern.lastIndexOf("/", pattern.search(WILDCARD) < 0 ? pattern.length - 2 : pattern.search(WILDCARD)) +
      1;
    const [cwd, rest] = [resolve(base, pattern.slice(0, cut)), pattern.slice(cut).replace(/\/$/, "")];
    const names = WILDCARD.test(rest)
      ? await glob(rest.replaceAll(/[^/]+/g, "*"), { cwd, onlyFiles: false, expandDirectories: false })
      : [rest];
    const present = names
      .map((name) => name.replace(/\/$/, ""))
      .filter((name) => existsSync(join(cwd, name)));
    const found = matching(cwd, rest, present);
    if (found.length === 0)
      refuse("data.path", `nothing matches ${join(cwd, rest)}. Paths are relative to the study file.`);
    for (const [name, parameters] of ofEdge(found, edge)) {
      const path = join(cwd, name);
      if (!statSync(path).isDirectory()) files.set(path, { path, parameters, name, edge });
      else if (!isRunFolder(path))
        refuse(
          "data.path",
          `${path} is a folder, and no run of tksvm. Give a pattern such as "${name}/T{T}.npy".`,
        );
      // A sample file's name stands for its contents, so two runs with the same seed count once.
      else
        for (const [file, hidden] of await filesOfRun(path, space))
          files.set(basename(file) + JSON.stringify(parameters), {
            path: file,
            parameters: { ...parameters, ...hidden },
            name,
          });
    }
  }
  return [...files.values()];
}
