/** The features of a probe on wave vectors: the mean over the cells R of e^(−2πi q·R) S(R), on each sublattice. */
import type { Native } from "../core/addon.ts";
import { stack } from "../core/algebra.ts";
import type { Context } from "../core/context.ts";
import { identity, product, range } from "../core/numbers.ts";
import { isEmpty } from "../lattice/lattice.ts";
import { sampleWidth, type Space } from "../study/space.ts";

const known = new WeakMap<Space, { table: Native.FieldTable; coordinates: Uint32Array }>();

function spinsOfCell({ lattice, dimension }: Space): NonNullable<ReturnType<typeof known.get>> {
  const { size, basis } = lattice;
  const cells = product(size);
  const placeOf = (site: number): number => (isEmpty(lattice, site) ? -1 : site * dimension);
  const strides = range(3).map((axis) => product(size.slice(0, axis)));
  return {
    table: {
      dimension,
      rank: 1,
      places: basis.map((_, b) =>
        new Int32Array(cells).map((_place, cell) => placeOf(cell * basis.length + b)),
      ),
      units: Uint32Array.from(basis.keys()),
      scales: Float64Array.from(basis, () => 1 / Math.sqrt(cells)),
      tensors: stack(identity(dimension)),
    },
    coordinates: new Uint32Array(3 * cells).map(
      (_, k) => Math.floor(k / 3 / strides[k % 3]) % (size[k % 3] ?? 1),
    ),
  };
}

export function waveFeatures(
  context: Context,
  space: Space,
  waves: number[][],
  spins: Float32Array,
): Promise<Float32Array> {
  const [{ table, coordinates }, width] = [known.getOrInsertComputed(space, spinsOfCell), sampleWidth(space)];
  const own = waves.flatMap((q) => range(3).map((axis) => q[axis] ?? 0));
  return context.workers.amplitudes(
    table,
    coordinates,
    { vectors: Float64Array.from(own), each: waves.length },
    spins,
    width,
  );
}
