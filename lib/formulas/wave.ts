/** The wave vector and the sublattice pattern of a dipolar order, from a probe on a block of cells or on wave vectors. */
import { principal, vectorsOf } from "../core/algebra.ts";
import type { Context } from "../core/context.ts";
import * as m from "../core/numbers.ts";
import { isBlock } from "../lattice/clusters.ts";
import { cellsOf } from "../lattice/lattice.ts";
import { magneticCell } from "../lattice/magnetic-cell.ts";
import type { Probe } from "../study/probes.ts";
import type { Space } from "../study/space.ts";
import { PART } from "../survey/criteria.ts";
import type { Jackknife } from "./fit.ts";
import { written } from "./subspace.ts";
import type { WaveFormula } from "./write.ts";

export interface Wave {
  /** In units of the reciprocal lattice vectors. */
  vector: number[];
  /** The share of the order at ± this wave vector. */
  share: number;
  /** Other wave vectors that are at least half as strong. */
  partners: number[][];
  /** On a block: the edges of this wave's cell in lattice constants, such as "√3 × √3". */
  supercell?: string;
}

/** A wave vector, with the map from features to its amplitudes on one cell: the real parts, and then the imaginary ones. */
interface Transform {
  q: number[];
  amplitudes(vector: Float64Array): Float64Array;
}

/** `width` is the number of components in a cell. Each amplitude has the norm that it takes from the vector. */
function transformsOf({ cluster, waves }: Probe, width: number): Transform[] {
  if (waves)
    return waves.map((q, k) => ({
      q,
      amplitudes: (vector) => vector.slice(2 * k * width, 2 * (k + 1) * width),
    }));
  if (!isBlock(cluster)) return [];
  const cells = cellsOf(cluster);
  const opposite = (k: number[]): number[] => k.map((x, axis) => m.modulo(-x, cluster[axis]));
  return m
    .groupBy(cells, (k) => [String(k), String(opposite(k))].sort()[0])
    .map((pair) => {
      const q = pair.toSorted()[0].map((x, axis) => x / cluster[axis]);
      const factors = [Math.cos, Math.sin].map((wave) =>
        cells.map((cell) => wave(-2 * Math.PI * m.dot(q, cell)) * Math.sqrt(pair.length / cells.length)),
      );
      const amplitudes = (vector: Float64Array): Float64Array =>
        new Float64Array(2 * width).map((_, k) =>
          factors[Math.floor(k / width)].reduce(
            (total, x, c) => total + x * vector[c * width + (k % width)],
            0,
          ),
        );
      return { q, amplitudes };
    });
}

/** `spans` are in the feature space of the probe. */
export async function waveOf(
  context: Context,
  { lattice, dimension, vectors }: Space,
  probe: Probe,
  spans: Jackknife,
): Promise<{ wave: Wave; formula: WaveFormula } | undefined> {
  const width = lattice.basis.length * dimension;
  const waves = (probe.rank === 1 && vectors === 1 ? transformsOf(probe, width) : []).map((transform) => ({
    ...transform,
    power: m.sum(spans[0].map((vector) => m.norm(transform.amplitudes(vector)) ** 2)),
  }));
  if (waves.length === 0) return undefined;
  const top = m.best(waves, ({ power }) => m.rounded(power, 2));
  const timesI = (z: Float64Array): Float64Array =>
    z.map((_, k) => (k < width ? -z[width + k] : z[k - width]));
  const spectra = await context.map(spans, context.threads, (span) =>
    principal(
      context,
      span.map(top.amplitudes).flatMap((z) => [z, timesI(z)]),
    ),
  );
  const count = spectra[0].filter(({ value }) => value > PART.surely * spectra[0][0].value).length;
  const units = lattice.basis.map((_, b) => [b]);
  const coordinates = {
    form: "traceless" as const,
    axes: dimension,
    units,
    scales: units.map(() => 1),
    tensors: m.identity(dimension),
    isComplex: true,
  };
  const { form, combinations } = await written(
    context,
    coordinates,
    spectra.map((pairs) => vectorsOf(pairs.slice(0, count))) as Jackknife,
  );
  const wave = {
    vector: top.q,
    share: top.power / m.sum(waves.map(({ power }) => power)),
    partners: waves.filter((other) => other !== top && other.power > top.power / 2).map(({ q }) => q),
    supercell: probe.waves ? undefined : magneticCell(lattice, [top.q]).size,
  };
  return { wave, formula: { kind: "order", rank: 1, spins: units.length, form, combinations, wave } };
}
