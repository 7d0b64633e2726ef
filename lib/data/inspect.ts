/** What a file holds, and the table of a study that would read it. */
import { readdir } from "node:fs/promises";
import { basename, dirname, parse } from "node:path";
import { glob } from "tinyglobby";
import { product, range } from "../core/numbers.ts";
import { binsFor, FEWEST_SAMPLES } from "../sampling/source.ts";
import { type Container, readRows, type StoredArray, type Table, tableOf, unreadable } from "./container.ts";
import { Lookup } from "./lookup.ts";
import {
  componentArrays,
  isControl,
  isTemperature,
  parameterName,
  POSITION_ARRAY,
  rolesOf,
  spinArrays,
} from "./names.ts";
import { openData } from "./open.ts";
import { controlsIn } from "./paths.ts";
import {
  type Candidate,
  edgeColumns,
  parametersAmong,
  patternOf,
  siblingsOf,
  siteColumns,
} from "./suggest.ts";

export interface FileContents {
  format: string;
  /** Attributes have no dimensions. */
  arrays: { name: string; type: string; shape: number[] }[];
  /** A `[data]` table, as TOML. Its comments say what only the user can know. */
  data: string;
}

/** The spins, with the lines that name them, and what could be their parameters. */
interface Contents {
  lines: string[];
  spins?: StoredArray;
  candidates: Candidate[];
  /** The parameters in the names of the arrays. */
  named: string[];
}

/** JSON's strings and lists are TOML's too. */
const written = (value: unknown): string => JSON.stringify(value).replaceAll(/(?<=\d),(?=\d)/g, ", ");
const namesIn = (pattern: string): string[] => [...pattern.matchAll(/\{(.+?)\}/g)].map(([, name]) => name);
const fromOne = (columns: number[]): number[] => columns.map((k) => k + 1);

/** Files beside it that differ in a temperature or a field belong to it, and so do more samples to a single one. */
async function pathLines(
  path: string,
  { isSingle }: Container,
): Promise<{ lines: string[]; named: string[] }> {
  // The numbers that differ can be in the name of the file's folder too.
  const isNested = Object.keys(controlsIn(basename(dirname(path)))).length > 0;
  const name = `${isNested ? `${basename(dirname(path))}/` : ""}${basename(path)}`;
  const folder = path.slice(0, -name.length);
  const siblings = siblingsOf(name, await glob(isNested ? "*/*" : "*", { cwd: folder || "." }));
  const pattern = patternOf(siblings);
  const named = namesIn(pattern);
  const isSeries = isSingle
    ? !/[LN]_?\*/.test(pattern)
    : named.length > 0 && named.every(isControl) && !/[LN]_?\*/.test(pattern);
  const others =
    siblings.length > 1 && !isSeries
      ? [`# For all ${siblings.length} files: path = ${written(folder + pattern)}`]
      : [];
  const few =
    isSingle && siblings.length < FEWEST_SAMPLES
      ? [
          `# This is one sample, and a point needs ${FEWEST_SAMPLES}. Give a pattern such as "runs/T{T}_*.ovf".`,
        ]
      : [];
  return {
    lines: [`path = ${written(isSeries ? folder + pattern : path)}`, ...others, ...few],
    named: isSeries ? named : [],
  };
}

async function columnsIn(table: Table): Promise<Contents> {
  const { columns } = table;
  if (columns.every(Boolean)) {
    const { spins, positions, site, sublattice } = rolesOf(columns, table.worded ?? [], false);
    const found = spins.length > 3 && spins.length <= 12 ? await siteColumns(table) : undefined;
    const own = new Set([...(found?.spins ?? spins), ...positions, ...site, ...sublattice]);
    return {
      lines: found ? [`spins = ${written(fromOne(found.spins))}`] : [],
      spins: spins.length > 0 ? table.select(found?.spins ?? spins) : undefined,
      candidates: [...columns.entries()].flatMap(([k, name]) =>
        own.has(k) ? [] : [{ name, arrays: [table.select([k])] }],
      ),
      named: [],
    };
  }
  const found = await siteColumns(table);
  const edges = found ? [] : await edgeColumns(table);
  const spins = found?.spins ?? range(columns.length).filter((k) => !edges.includes(k));
  const lines = [
    ...(found ? [`spins = ${written(fromOne(spins))}`] : []),
    ...(found?.positions.length ? [`positions = ${written(fromOne(found.positions))}`] : []),
    ...(edges.length > 0 ? [`spins = { from = ${spins[0] + 1}, to = ${spins.at(-1)! + 1} }`] : []),
  ];
  return {
    lines,
    spins: table.select(spins),
    candidates: edges.map((k) => ({ name: `column ${k + 1}`, arrays: [table.select([k])] })),
    named: [],
  };
}

async function arraysIn(lookup: Lookup, family: string[]): Promise<Contents> {
  const { arrays, table, known } = lookup.container;
  const spins = arrays.get(family[0])!;
  const names = [...lookup.near(family[0]), ...(table?.columns ?? [])].map((name) =>
    name.slice(name.lastIndexOf("/") + 1),
  );
  const fits = (name: string, { shape }: StoredArray): boolean =>
    [1, spins.shape[0]].includes(product(shape)) ||
    (isControl(name) && [...spins.shape, product(spins.shape.slice(0, 2))].includes(product(shape)));
  const roles = rolesOf(table?.columns ?? [], [], true);
  const keys = [...roles.positions, ...roles.site].map((k) => table!.columns[k]);
  const candidates = [...new Set(names)].flatMap((name) => {
    const own = family.map((each) => lookup.find(name, each));
    const isFit =
      own.every((array) => array !== undefined) &&
      fits(name, own[0]) &&
      !POSITION_ARRAY.test(name) &&
      !keys.includes(name);
    return isFit ? [{ name, arrays: own }] : [];
  });
  // A stored value is more exact than one in a name, which may also just count.
  const disagreeing: string[] = [];
  for (const { name, arrays: own } of candidates)
    for (const [k, array] of own.entries())
      if ((await readRows(array, 0, 1))[0] !== controlsIn(family[k])[parameterName(name)])
        disagreeing.push(parameterName(name));
  const pattern = patternOf(family, disagreeing);
  const parts = componentArrays(lookup.container);
  const lines = known ? [] : [`spins = ${written(parts.length > 0 ? parts : pattern)}`];
  if (spins.shape.length !== 2 || table || family.length > 1 || parts.length > 0)
    return { lines, spins, candidates, named: namesIn(pattern) };
  const columns = await columnsIn(tableOf(spins));
  // A list of columns takes the place of the array's name.
  const canList = columns.lines.length > 0 && spinArrays(lookup.container).length === 1;
  return {
    lines: canList ? columns.lines : lines,
    spins: columns.spins,
    candidates: [...candidates, ...columns.candidates],
    named: [],
  };
}

/** Whether the second axis looks like one of samples: neither a square lattice's nor a list of vectors. */
function depthOf({ shape: [first, second = 1, third], tabular }: StoredArray): number {
  const isOfSites = third === second || third <= 3;
  return !tabular && third !== undefined && second >= FEWEST_SAMPLES && (first <= 32 || !isOfSites)
    ? second
    : 1;
}

async function encodingLines(spins: StoredArray): Promise<string[]> {
  const rows = Math.ceil(2 ** 16 / product(spins.shape.slice(1)));
  const values = Array.from((await readRows(spins, 0, rows)).subarray(0, 2 ** 16));
  const [low, high] = [Math.min, Math.max].map((end) => values.reduce((a, b) => end(a, b)));
  if (values.every(Number.isInteger) && low >= 0 && high > 1)
    return [
      `# The numbers are whole, up to ${high}. Say what they are with one of these:`,
      ...(high < 6 ? ['# outcomes = "pauli6"   # and shots = 500, for as many to a sample'] : []),
      `# clock = ${high + 1 - Math.min(low, 1)}`,
    ];
  if (high > 13 && high <= 360) return ['# If these are angles in degrees: encoding = "degrees"'];
  return low >= 0 && high <= 1 && !values.every(Number.isInteger)
    ? ['# If these are angles in turns: encoding = "turns"']
    : [];
}

/** For a file without parameters. */
async function outsideLines(path: string): Promise<string[]> {
  const file = (await readdir(dirname(path))).find(
    (name) => name !== basename(path) && isTemperature(parse(name).name),
  );
  const line = `parameters = { T = { file = ${written(file ?? "temperatures.txt")} } }`;
  return file
    ? [line]
    : [
        '# Parameters can come from file names, as in path = "runs/T{T}.dat", or from another file:',
        `# ${line}`,
      ];
}

async function tableFor(path: string, container: Container): Promise<string[]> {
  const { table, known, arrays } = container;
  const [files, [family, ...others], lookup] = [
    await pathLines(path, container),
    spinArrays(container),
    new Lookup(path, container, "."),
  ];
  if (known?.parameters) return files.lines;
  const contents = family ? await arraysIn(lookup, family) : table && (await columnsIn(table));
  if (!contents?.spins)
    return [...files.lines, '# No array here looks like spins. If one is, name it: spins = "…"'];
  const settings = family ? [] : [...arrays].map(([name, array]) => ({ name, arrays: [array] }));
  const named = [...files.named, ...contents.named];
  const candidates = [...contents.candidates, ...settings].filter(
    ({ name }) => !named.includes(parameterName(name)),
  );
  const depth = depthOf(contents.spins);
  const { shape } = contents.spins;
  // A few temperatures or fields that run along an axis of the array, with the samples along another.
  const isAxis = ({ name, arrays: [own] }: Candidate): boolean =>
    isControl(name) &&
    shape.length > 2 &&
    product(own.shape) > 1 &&
    shape.slice(Number(shape[0] >= FEWEST_SAMPLES), -1).includes(product(own.shape)) &&
    (product(own.shape) !== shape[0] || shape[0] < FEWEST_SAMPLES);
  const axes = candidates.filter(isAxis);
  const { parameters, continuous } = await parametersAmong(
    candidates.filter((candidate) => !isAxis(candidate) && (axes.length === 0 || isControl(candidate.name))),
    depth,
    contents.named.length > 0,
  );
  const entries = Object.entries({
    ...Object.fromEntries(axes.map(({ name }) => [parameterName(name), name])),
    ...parameters,
  }).map(([key, name], k) => {
    const own = /^column_\d+$|^heading$/.test(key) && k === 0 && !named.includes("T") ? "T" : key;
    return `${/^\w+$/.test(own) ? own : written(own)} = ${written(name)}`;
  });
  return [
    ...files.lines,
    ...contents.lines,
    ...(others.length > 0
      ? [
          `# Other arrays that could be the spins: ${others
            .slice(0, 5)
            .map(([name]) => written(name))
            .join(", ")}`,
        ]
      : []),
    ...(entries.length > 0 ? [`parameters = { ${entries.join(", ")} }`] : []),
    ...continuous.map(
      ([name, count]) => `bins = { ${name} = ${binsFor(count)} }   # each sample has its own`,
    ),
    ...(entries.length + named.length === 0 ? await outsideLines(path) : []),
    ...(known?.certain ? [] : await encodingLines(contents.spins)),
  ];
}

function listed({ arrays, table }: Container): FileContents["arrays"] {
  const all = [...arrays].map(([name, { type, shape }]) => ({ name, type, shape }));
  if (!table?.columns.length) return all;
  const { spins } = rolesOf(table.columns, [], false);
  const many = new Set(spins.length > 12 ? spins : []);
  const entry = (name: string, columns: number[]): (typeof all)[number] => {
    const { type, shape } = table.select(columns);
    return { name, type, shape: columns.length > 1 ? shape : shape.slice(0, 1) };
  };
  return [
    ...all,
    ...table.columns.flatMap((name, k) => (many.has(k) ? [] : [entry(name || `column ${k + 1}`, [k])])),
    ...(many.size > 0 ? [entry(`${many.size} columns`, spins)] : []),
  ];
}

export async function inspect(path: string): Promise<FileContents> {
  const [container] = await openData(path);
  const lines = await tableFor(path, container).catch((error) => {
    throw unreadable(path, "the file is damaged or cut short. Copy or write it again.", error);
  });
  return { format: container.format, arrays: listed(container), data: ["[data]", ...lines].join("\n") };
}
