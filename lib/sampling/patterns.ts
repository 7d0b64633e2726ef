/** How much entropy can hide in the choice among frozen patterns. */
import { dot, mean, product, range, sum } from "../core/numbers.ts";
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
  const uniform = range(width).map((k) => mean(range(cells.length).map((cell) => sample[cell * width + k])));
  const varying = sample.map((x, k) => x - uniform[k % width]);
  const line = width * lattice.size[0];
  const starts = range(product(lattice.size.slice(1))).map((k) => cells[k * lattice.size[0]]);
  const correlation = ([dx, ...rest]: number[]): number =>
    sum(
      starts.map((cell, k) => {
        const [from, cut] = [
          (siteAt(torus, cell, [0, ...rest], 0) / lattice.basis.length) * width,
          dx * width,
        ];
        const [own, other] = [
          varying.subarray(k * line, (k + 1) * line),
          varying.subarray(from, from + line),
        ];
        return dot(own.subarray(0, line - cut), other.subarray(cut)) + dot(own.subarray(line - cut), other);
      }),
    ) / sites;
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
