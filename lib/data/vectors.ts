import { TksvmError } from "../core/errors.ts";
import { sum } from "../core/numbers.ts";
import { isEmpty } from "../lattice/lattice.ts";
import { sampleWidth, type Space } from "../study/space.ts";

/** Brings every spin to unit length, in place. `where` names a sample in an error. */
export function normalize(spins: Float32Array, space: Space, where: (sample: number) => string): void {
  const [{ dimension }, width] = [space, sampleWidth(space)];
  const siteOf = (start: number): number => Math.floor((start % width) / (dimension * space.vectors));
  function refuse(start: number, fault: string): never {
    throw new TksvmError(
      "data",
      `${where(Math.floor(start / width))}, site ${siteOf(start)}: the spin ${fault}.`,
    );
  }
  for (let first = 0; first < spins.length; first += width)
    for (const site of space.lattice.empty ?? [])
      for (let k = first + site * dimension; k < first + (site + 1) * dimension; k++)
        if (spins[k] !== 0)
          refuse(k, "is there, and in the first sample the site is empty. Analyse each shape on its own");
  for (let start = 0; start < spins.length; start += dimension) {
    const [x, y, z] = [
      spins[start],
      dimension > 1 ? spins[start + 1] : 0,
      dimension > 2 ? spins[start + 2] : 0,
    ];
    const square = x * x + y * y + z * z;
    // A spin that is a unit vector to single precision is left exactly as it is.
    if (Math.abs(square - 1) < 1e-6) continue;
    if (square === 0 && isEmpty(space.lattice, siteOf(start))) continue;
    if (square === 0)
      refuse(start, "has length 0. A site may be empty only if it is so in every sample of a file");
    // NetCDF fills what was never written with 10³⁷.
    if (!(square < 1e72)) refuse(start, "is not a finite number. Remove or mend this sample");
    const scale = 1 / Math.sqrt(square);
    for (let a = 0; a < dimension; a++) spins[start + a] *= scale;
  }
}

export function joined(pieces: Float32Array[]): Float32Array {
  const all = new Float32Array(sum(pieces.map(({ length }) => length)));
  pieces.reduce((filled, piece) => (all.set(piece, filled), filled + piece.length), 0);
  return all;
}
