/** From the numbers in a file to vectors. */
import { range } from "../core/numbers.ts";
import type { Study } from "../study/schema.ts";
import { sampleWidth, type Space } from "../study/space.ts";
import { unreadable } from "./container.ts";
import { normalize } from "./vectors.ts";

type Data = NonNullable<Study["data"]>;

/** x+, x−, y+, y−, z+, z−, each standing for three times its axis: the classical shadow of one qubit. */
const PAULI6 = range(6).map((k) => range(3).map((axis) => (axis === k >> 1 ? (k % 2 ? -3 : 3) : 0)));

export const outcomeTable = ({ outcomes }: Data): number[][] | undefined =>
  outcomes === "pauli6" ? PAULI6 : outcomes;

/** How many numbers may stand for one spin. */
export function componentCounts({ dimension, vectors }: Space, { encoding, outcomes }: Data): number[] {
  if (outcomes || dimension === 1) return [1];
  if (encoding === "vectors" || vectors > 1) return [dimension];
  return encoding ? [dimension - 1] : [dimension, dimension - 1];
}

/** Returns the function that turns whole samples, of `components` numbers per spin, into vectors. */
export function decoderOf(
  space: Space,
  data: Data,
  components: number,
  isGuessed: boolean,
): (raw: Float32Array, where: (sample: number) => string) => Float32Array {
  const { dimension } = space;
  const spinsPerSample = sampleWidth({ ...space, shots: undefined }) / dimension;
  const table = outcomeTable(data);
  const levels = new Set<number>();
  return (raw, where) => {
    const refuse = (spin: number, message: string): never => {
      throw unreadable(`${where(Math.floor(spin / spinsPerSample))}, site ${spin % spinsPerSample}`, message);
    };
    const count = raw.length / components;
    const spins = components === dimension ? raw : new Float32Array(count * dimension);
    if (table) {
      for (let k = 0; k < count; k++) {
        const vector =
          table[raw[k]] ??
          refuse(k, `${raw[k]} is not an outcome. The table numbers them from 0 to ${table.length - 1}.`);
        for (let a = 0; a < dimension; a++) spins[k * dimension + a] = vector[a];
      }
      return spins;
    }
    if (dimension === 1) {
      let [a, b] = [...levels, Number.NaN, Number.NaN];
      for (let k = 0; k < count; k++) {
        const value = raw[k];
        if (value !== a && value !== b) {
          [a, b = Number.NaN] = levels.add(value);
          if (
            !Number.isFinite(value) ||
            levels.size > 2 ||
            (levels.size === 2 && a !== -b && !(a * b === 0 && a + b === 1))
          )
            refuse(k, `the file holds ${[...levels].join(" and ")}. Ising spins must be ±1, or 0 and 1.`);
        }
        spins[k] = 2 * Number(value > 0) - 1;
      }
      return spins;
    }
    if (components < dimension) {
      const unit = data.encoding === "degrees" ? Math.PI / 180 : 1;
      for (let k = 0; k < count; k++) {
        const [polar, azimuth] = [
          dimension === 3 ? unit * raw[2 * k] : Math.PI / 2,
          unit * raw[components * k + components - 1],
        ];
        if (!data.encoding && Math.abs(azimuth) > 13)
          refuse(k, `an angle of ${azimuth} may be in degrees. State data.encoding: "degrees" or "radians".`);
        if (polar < -1e-3 || polar > Math.PI + 1e-3)
          refuse(
            k,
            `${raw[2 * k]} is no polar angle. Two numbers per spin are read as θ, from 0 to π, and then φ.`,
          );
        const radius = Math.sin(polar);
        spins[k * dimension] = radius * Math.cos(azimuth);
        spins[k * dimension + 1] = radius * Math.sin(azimuth);
        if (dimension === 3) spins[3 * k + 2] = Math.cos(polar);
      }
    } else if (isGuessed) {
      // Components that were grouped wrongly show as spins of all lengths.
      const length = (k: number): number => Math.hypot(...raw.subarray(k * dimension, (k + 1) * dimension));
      const odd = range(Math.min(count, 64)).find(
        (k) => length(k) > 0 && Math.abs(length(k) / length(0) - 1) > 0.1,
      );
      if (odd)
        refuse(
          odd,
          `this spin has the length ${length(odd).toPrecision(3)} and the first has ${length(0).toPrecision(3)}, so the order of the numbers may be another. State data.axes; lengths are then ignored.`,
        );
    }
    normalize(spins, space, where);
    return spins;
  };
}
