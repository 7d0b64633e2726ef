/** From the numbers in a file to vectors. */
import { range } from "../core/numbers.ts";
import { siteCount } from "../lattice/lattice.ts";
import type { Data } from "../study/schema.ts";
import type { Space } from "../study/space.ts";
import { unreadable } from "./container.ts";
import { normalize } from "./vectors.ts";

/** x+, x−, y+, y−, z+, z−, each standing for three times its axis: the classical shadow of one qubit. */
const PAULI6 = range(6).map((k) => range(3).map((axis) => (axis === k >> 1 ? (k % 2 ? -3 : 3) : 0)));

export const outcomeTable = ({ outcomes }: Data): number[][] | undefined =>
  outcomes === "pauli6" ? PAULI6 : outcomes;

/** A full turn in each unit. */
const TURNS = { radians: 2 * Math.PI, degrees: 360, turns: 1, "half-turns": 2 };

export const ANGLE_MENDS =
  'State their unit in [data]: encoding = "radians", "degrees", "turns" or "half-turns", or clock = q for q states.';

/** How many numbers may stand for one spin. XY and Ising spins can be vectors of space too. */
export function componentCounts(
  { dimension, vectors }: Space,
  data: Data,
  named?: "vectors" | "angles",
): number[] {
  const kind = data.clock
    ? "angles"
    : data.encoding
      ? data.encoding === "vectors"
        ? "vectors"
        : "angles"
      : named;
  if (data.outcomes) return [1];
  const asVectors = [...new Set([dimension, 3])];
  if (kind === "vectors" || vectors > 1 || dimension === 1) return asVectors;
  return kind ? [dimension - 1] : [...asVectors, dimension - 1];
}

export const areAngles = ({ dimension }: Space, data: Data, components: number): boolean =>
  components < dimension && !data.outcomes;

/** Components that were grouped wrongly give vectors whose lengths differ by more than this share. */
export const UNEVEN = 0.1;

/** Those of the first vectors. */
export const lengthsIn = (raw: Float32Array, components: number, most = 4096): number[] =>
  range(Math.min(most, raw.length / components)).map((k) =>
    Math.hypot(...raw.subarray(k * components, (k + 1) * components)),
  );

type Refuse = (spin: number, message: string) => never;

function fromOutcomes(raw: Float32Array, table: number[][], refuse: Refuse): Float32Array {
  const dimension = table[0].length;
  const spins = new Float32Array(raw.length * dimension);
  for (let k = 0; k < raw.length; k++) {
    const vector =
      table[raw[k]] ??
      refuse(k, `${raw[k]} is not an outcome. The table numbers them from 0 to ${table.length - 1}.`);
    for (let a = 0; a < dimension; a++) spins[k * dimension + a] = vector[a];
  }
  return spins;
}

/** `levels` holds the values that were seen before. */
function fromLevels(raw: Float32Array, levels: Set<number>, refuse: Refuse): Float32Array {
  let [a, b] = [...levels, Number.NaN, Number.NaN];
  for (let k = 0; k < raw.length; k++) {
    const value = raw[k];
    // One test that all but never holds, where two would each be a coin toss.
    if ((value - a) * (value - b) !== 0 && value !== a) {
      [a, b = Number.NaN] = levels.add(value);
      if (
        !Number.isFinite(value) ||
        levels.size > 2 ||
        (levels.size === 2 && a !== -b && !(a * b === 0 && a + b === 1))
      )
        refuse(k, `the file holds ${[...levels].join(" and ")}. Ising spins must be ±1, or 0 and 1.`);
    }
    raw[k] = 2 * Number(value > 0) - 1;
  }
  return raw;
}

function fromAngles(
  raw: Float32Array,
  dimension: number,
  { encoding, clock }: Data,
  refuse: Refuse,
): Float32Array {
  const [count, unit] = [
    raw.length / (dimension - 1),
    (2 * Math.PI) / (clock ?? TURNS[(encoding ?? "radians") as "turns"]),
  ];
  const isGuessed = !encoding && !clock;
  if (isGuessed && raw.every(Number.isInteger) && raw.some(Boolean))
    refuse(0, `the angles are whole numbers, so hardly radians. ${ANGLE_MENDS}`);
  const spins = new Float32Array(count * dimension);
  for (let k = 0; k < count; k++) {
    const [polar, azimuth] = [
      dimension === 3 ? unit * raw[2 * k] : Math.PI / 2,
      unit * raw[(dimension - 1) * (k + 1) - 1],
    ];
    if (isGuessed && Math.abs(azimuth) > 13)
      refuse(k, `an angle of ${azimuth} may be in degrees. ${ANGLE_MENDS}`);
    if (polar < -1e-3 || polar > Math.PI + 1e-3)
      refuse(
        k,
        `${raw[2 * k]} is no polar angle. Two numbers per spin are read as θ, from 0 to π, and then φ. Write θ and not its cosine; data.spins can list columns in another order.${isGuessed ? ` ${ANGLE_MENDS}` : ""}`,
      );
    const radius = dimension === 3 ? Math.sin(polar) : 1;
    spins[k * dimension] = radius * Math.cos(azimuth);
    spins[k * dimension + 1] = radius * Math.sin(azimuth);
    if (dimension === 3) spins[3 * k + 2] = Math.cos(polar);
  }
  return spins;
}

/** XY spins as vectors of space lie in the xy plane, and Ising spins along one axis. */
function fromSpace(raw: Float32Array, dimension: number, refuse: Refuse): Float32Array {
  const largest = raw
    .subarray(0, 3 * 4096)
    .reduce((top, x, k) => (Math.abs(x) > Math.abs(raw[top]) ? k : top), 0);
  const [first, spins] = [dimension === 1 ? largest % 3 : 0, new Float32Array((raw.length / 3) * dimension)];
  for (let k = 0; k < raw.length / 3; k++)
    for (let a = 0; a < 3; a++) {
      if (a >= first && a < first + dimension) spins[k * dimension + a - first] = raw[3 * k + a];
      else if (!(Math.abs(raw[3 * k + a]) <= 1e-3 * Math.abs(raw[largest])))
        refuse(
          k,
          `the spin has three components, and ${"xyz"[a]} is not 0. Use model.spin = "heisenberg", or list the columns of the spins in data.spins.`,
        );
    }
  return spins;
}

/** Returns the function that turns whole samples, of `components` numbers per spin, into vectors. It may reuse them. */
export function decoderOf(
  space: Space,
  data: Data,
  components: number,
  isGuessed: boolean,
): (raw: Float32Array, where: (sample: number) => string) => Float32Array {
  const [{ dimension }, perSample] = [space, siteCount(space.lattice) * space.vectors];
  const [table, levels] = [outcomeTable(data), new Set<number>()];
  return (raw, where) => {
    const refuse: Refuse = (spin, message) => {
      throw unreadable(`${where(Math.floor(spin / perSample))}, site ${spin % perSample}`, message);
    };
    if (table) return fromOutcomes(raw, table, refuse);
    if (components === 1 && dimension === 1 && !space.lattice.empty) return fromLevels(raw, levels, refuse);
    const lengths = isGuessed && components >= Math.max(2, dimension) ? lengthsIn(raw, components, 64) : [];
    const longest = Math.max(...lengths);
    const short = lengths.findIndex((length) => length > 0 && length < (1 - UNEVEN) * longest);
    if (short >= 0)
      refuse(
        short,
        `this spin has the length ${lengths[short].toPrecision(3)} and another has ${longest.toPrecision(3)}, so the numbers may be other ones or in another order. Check data.spins against \`tksvm status FILE\`. If the lengths do differ, state data.axes.`,
      );
    const spins =
      components < dimension
        ? fromAngles(raw, dimension, data, refuse)
        : components > dimension
          ? fromSpace(raw, dimension, refuse)
          : raw;
    normalize(spins, space, where);
    return spins;
  };
}
