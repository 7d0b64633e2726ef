/** What people call their arrays and columns. */
import { groupBy, product, range } from "../core/numbers.ts";
import type { Container } from "./container.ts";

/** Orders names so that 9 comes before 10. */
export const naturally = new Intl.Collator("en", { numeric: true }).compare;

/** Without its folder and its unit. */
export const bare = (name: string): string => name.replace(/\s*[([].*[)\]]$/, "").replace(/^.*\//, "");

/** In a heading a / divides, and names no folder. */
export const spelledOut = (name: string): string => name.replaceAll(/\s*\/\s*/g, "_over_");

const TEMPERATURE = /^(?:Ts?|temps?|temperatures?|k_?B?_?T|T_(?:K|list|values|vals))(?:_over_\w+)?$/i;
const INVERSE = /^(?:betas?|β|\w+_over_k?_?B?_?T)$/i;
const CONTROL = /^(?:[hb][_xyz]{0,2}|fields?|J[\d_a-z]{0,3})(?:_over_\w+)?$/i;
/** A group that holds the settings of its neighbours. */
export const SETTINGS_GROUP = /^(?:param|meta|setting|input|info|attr)\w*\/$/i;
export const WEIGHT = /^(?:counts?|weights?|freq\w*|multiplicity)$/i;
const OBSERVABLE = /^(?:[em]s?|[em]_\w+|\|?m(?:om)?\|?|energ\w*|mag\w*|chi|c_?v|binder|acc\w*)$/i;
const SAMPLE =
  /^i?(?:sample|snapshot|shot|(?:time|mc)?_?step|mcs|sweep|iter(?:ation)?|frame|conf(?:ig)?|ens(?:emble)?|replica|run|seed|chain|time)s?(?:_?(?:id|index|no))?$/i;
const SITE = /^(?:i?(?:site|atom)(?:_?(?:id|index|no))?|id|idx|index|i|n|unnamed: 0)$/i;
const SUBLATTICE = /^(?:sub(?:lat(?:tice)?)?|basis)(?:_?(?:id|index))?$/i;
const CELL = [
  /^(?:i|[in]x|col(?:umn)?|cell_?x)$/i,
  /^(?:j|[in]y|row|cell_?y)$/i,
  /^(?:k|[in]z|layer|cell_?z)$/i,
];
const POSITION = range(3).map((axis) => new RegExp(`^(?:r|pos)?_?${"xyz"[axis]}s?u?$`, "i"));
/** In the order of preference. */
const COMPONENTS = ["s", "spin", "sp", "m", "mom"].map((stem) =>
  range(3).map((axis) => new RegExp(`^${stem}[_ .]?${"xyz"[axis]}$`, "i")),
);
const ANGLES = [/^(?:theta|θ|polar)$/i, /^(?:phi|φ|azimuth|angle)$/i];
const SPINS = /spin|config|sample|state|snapshot|^(?:X|S|sigma|angles?)$/i;
export const POSITION_ARRAY = /^(?:(?:site_)?positions|pos|coords|coordinates|xyz)$/i;

export const isTemperature = (name: string): boolean => TEMPERATURE.test(bare(name));
export const isControl = (name: string): boolean =>
  [TEMPERATURE, INVERSE, CONTROL].some((pattern) => pattern.test(bare(name)));
/** A counter or a measured value, which is no parameter. */
export const isRecord = (name: string): boolean =>
  [OBSERVABLE, WEIGHT, SAMPLE, SITE, SUBLATTICE].some((pattern) => pattern.test(bare(name)));

/** A name that a study can use for it. */
export const parameterName = (name: string): string =>
  isTemperature(name)
    ? "T"
    : INVERSE.test(bare(name))
      ? "beta"
      : bare(name)
          .replaceAll(/[^\p{L}\d]+/gu, "_")
          .replace(/^(?=\d|$)/, "p");

/** What the columns of a table are, by their names. Each list runs from x to z. */
export interface Roles {
  spins: number[];
  /** If the names say so. */
  encoding?: "vectors" | "angles";
  positions: number[];
  /** Those that tell a row's site, the slowest first, and those that tell its sample. */
  site: number[];
  sample: number[];
  sublattice: number[];
}

/** The `taken` columns have their roles already. If the table `hasSpins`, none are sought. */
export function rolesOf(columns: string[], taken: number[], hasSpins: boolean): Roles {
  const given = new Set(taken);
  const free = range(columns.length).filter((k) => !given.has(k));
  const numbered = free.filter(
    (k) => /\d/.test(columns[k]) && !isControl(columns[k]) && !SITE.test(columns[k]),
  );
  const worded = free.filter((k) => columns[k] && (numbered.length < 12 || !/\d/.test(columns[k])));
  const all = (pattern: RegExp): number[] => worded.filter((k) => pattern.test(bare(columns[k])));
  const each = (patterns: RegExp[]): number[] => patterns.flatMap((pattern) => all(pattern).slice(0, 1));

  const [places, cell, sample, sublattice] = [each(POSITION), each(CELL), all(SAMPLE), all(SUBLATTICE)];
  const numbers = all(SITE).toSorted(
    (a, b) => Number(/site|atom/i.test(columns[a])) - Number(/site|atom/i.test(columns[b])),
  );
  const site = cell.length > 1 ? cell.toReversed() : numbers.slice(-1);
  // A lone letter can name a site.
  const isOther = (name: string): boolean =>
    name.length > 1
      ? isControl(name) || isRecord(name)
      : "Tth".includes(name || " ") || (places.length > 0 && isRecord(name));
  const known = new Set([...places, ...site, ...sample, ...worded.filter((k) => isOther(columns[k]))]);
  const rest = free.filter((k) => !known.has(k));
  const roles = { positions: places, site, sample, sublattice };

  if (hasSpins) return { ...roles, spins: [] };
  if (numbered.length > Math.max(3, rest.length / 2)) return { ...roles, spins: inOrder(columns, numbered) };
  const vector = COMPONENTS.map(each).find(({ length }) => length > 0);
  if (vector) return { ...roles, spins: vector, encoding: "vectors" };
  if (each(ANGLES).length > 0) return { ...roles, spins: each(ANGLES), encoding: "angles" };
  if (rest.length === 0) return { ...roles, spins: places, positions: [], encoding: "vectors" };
  const named = rest.filter((k) => known.size > 0 && /^(?:s|spins?|sigma)$/i.test(columns[k]));
  return { ...roles, spins: named.length === 1 ? named : inOrder(columns, rest) };
}

/** Columns such as s0, s1, … go by their numbers. */
function inOrder(columns: string[], chosen: number[]): number[] {
  const matches = new Map(chosen.map((k) => [k, /^(\D*)(\d+)$/.exec(columns[k])]));
  const isNumbered = [...matches.values()].every((match) => match && match[1] === matches.get(chosen[0])![1]);
  return isNumbered
    ? chosen.toSorted((a, b) => Number(matches.get(a)![2]) - Number(matches.get(b)![2]))
    : chosen;
}

/** Arrays of one shape that are named as the components of the spins, or as their angles. */
export function componentArrays({ arrays }: Container): string[] {
  const names = [...arrays].flatMap(([name, { shape }]) => (shape.length > 1 ? [name] : []));
  const { spins, encoding } = rolesOf(names, [], false);
  return encoding && spins.length > 1 ? spins.map((k) => names[k]) : [];
}

/** The arrays that could be the spins, the likeliest first, in families whose names differ only in their numbers. */
export function spinArrays({ arrays, known }: Container): string[][] {
  if (known) return [[known.spins]];
  const isNamed = (name: string): boolean => SPINS.test(bare(name));
  const names = [...arrays].flatMap(([name, { shape }]) =>
    shape.filter((size) => size > 1).length > (isNamed(name) && product(shape) > 16 ? 0 : 1) &&
    !POSITION_ARRAY.test(bare(name))
      ? [name]
      : [],
  );
  const sizeOf = (family: string[]): number => family.length * product(arrays.get(family[0])!.shape);
  const families = groupBy(
    names,
    (name) =>
      name.replaceAll(/-?\d+(?:[.p]\d+)?(?:e-?\d+)?/g, "0") +
      arrays.get(name)!.shape.length +
      arrays.get(name)!.type,
  );
  const preferred = families.filter(([name]) => isNamed(name) && arrays.get(name)!.shape.length > 1);
  return (preferred.length > 0 ? preferred : families).toSorted((a, b) => sizeOf(b) - sizeOf(a));
}
