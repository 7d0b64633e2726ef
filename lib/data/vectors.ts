import { TksvmError } from "../core/errors.ts";
import { sum } from "../core/numbers.ts";
import { sampleWidth, type Space } from "../study/space.ts";

/** Brings every spin to unit length, in place. `where` names a sample in an error. */
export function normalize(spins: Float32Array, space: Space, where: (sample: number) => string): void {
  const { dimension } = space;
  for (let start = 0; start < spins.length; start += dimension) {
    const [x, y, z] = [
      spins[start],
      dimension > 1 ? spins[start + 1] : 0,
      dimension > 2 ? spins[start + 2] : 0,
    ];
    const square = x * x + y * y + z * z;
    // A spin that is a unit vector to single precision is left exactly as it is.
    if (Math.abs(square - 1) < 1e-6) continue;
    if (!(square > 0 && square < Infinity)) {
      const width = sampleWidth(space);
      const site = Math.floor((start % width) / (dimension * space.vectors));
      const fault =
        square === 0
          ? "has length 0. Empty sites cannot be analysed"
          : "is not a finite number. Remove or mend this sample";
      throw new TksvmError("data", `${where(Math.floor(start / width))}, site ${site}: the spin ${fault}.`);
    }
    const scale = 1 / Math.sqrt(square);
    for (let a = 0; a < dimension; a++) spins[start + a] *= scale;
  }
}

export function joined(pieces: Float32Array[]): Float32Array {
  const all = new Float32Array(sum(pieces.map(({ length }) => length)));
  pieces.reduce((filled, piece) => (all.set(piece, filled), filled + piece.length), 0);
  return all;
}
