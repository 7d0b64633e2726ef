/** How much entropy can hide in the choice among frozen patterns. */
import { range, sum } from "../core/numbers.ts";
import { cellsOf, periodicCell, type Lattice, siteAt } from "../lattice/lattice.ts";

const TRANSLATIONS = 96;

/**
 * The number of Fourier modes that make up a sample, (Σ S(q))² / Σ S(q)² over q ≠ 0, times the share
 * of the spins' weight that they hold. A few domains take a few modes, a random stacking one for each
 * layer, and a frozen liquid a number of the order of the sites. By Parseval it is C(0)³ / ⟨C(r)²⟩.
 */
export function modesOf(lattice: Lattice, sample: Float32Array): number {
  const [cells, torus] = [cellsOf(lattice.size), periodicCell(lattice, lattice.size)];
  const [width, sites] = [sample.length / cells.length, cells.length * lattice.basis.length];
  const uniform = new Float64Array(width);
  for (let k = 0; k < sample.length; k++) uniform[k % width] += sample[k] / cells.length;
  const varying = sample.map((x, k) => x - uniform[k % width]);
  const line = width * lattice.size[0];
  const correlation = ([dx, ...rest]: number[]): number => {
    let total = 0;
    for (let start = 0; start < sample.length; start += line) {
      const from = (siteAt(torus, cells[start / width], [0, ...rest], 0) / lattice.basis.length) * width;
      for (let k = 0, other = dx * width; k < line; k++, other = other + 1 < line ? other + 1 : 0)
        total += varying[start + k] * varying[from + other];
    }
    return total / sites;
  };
  // Multiples of an irrational number spread the translations evenly.
  const shifts =
    cells.length <= TRANSLATIONS
      ? cells.slice(1)
      : range(TRANSLATIONS).map(
          (k) => cells[1 + Math.floor((((k + 1) * Math.SQRT2) % 1) * (cells.length - 1))],
        );
  const [weight, squares] = [correlation(cells[0]), sum(shifts.map((shift) => correlation(shift) ** 2))];
  const total = weight ** 2 + (squares * (cells.length - 1)) / Math.max(1, shifts.length);
  return total > 0 ? (weight ** 3 * cells.length) / total : 0;
}
