/** What a magnetometer measures, per spin: the moment along the field, and the susceptibility of a powder. */
import * as m from "../core/numbers.ts";
import { estimateOf } from "../core/replicas.ts";
import type { Features } from "../features/features.ts";
import { periodicCell, spinCount } from "../lattice/lattice.ts";
import { pairCoupling, tensorsOf } from "../model/dipoles.ts";
import { type Magnet, magnetOf } from "../model/magnet.ts";
import { Sites } from "../model/sites.ts";
import { MOLAR } from "../model/units.ts";
import type { Source } from "../sampling/source.ts";
import { evaluate } from "../study/expression.ts";
import { describeProbe, type Probe } from "../study/probes.ts";
import type { Study } from "../study/schema.ts";
import type { Space } from "../study/space.ts";
import { FOLDS } from "../survey/reserve.ts";

export interface Response {
  /** In Bohr magnetons. Absent without a field. */
  moment?: m.Estimate;
  /** A third of the trace of ∂M/∂H, in emu per mole of spins. */
  susceptibility: m.Estimate;
  /** At high T and no field, χ = `curie` / (T − `curieWeiss`). Both follow from the couplings, with S² for S(S + 1). */
  curie: number;
  /** Absent for files that came without couplings. */
  curieWeiss?: number;
}

/** For a material, the probe whose features are the mean spin of each sublattice. */
export const meanSpins = (space: Space, { units }: Study["model"]): Probe[] =>
  units && !space.shots && space.vectors === 1 ? [describeProbe(space, { cluster: "cell", rank: 1 }, 0)] : [];

const trace = (...factors: m.Matrix[]): number => m.sum(m.times(...factors).map((row, a) => row[a]));

/** θ, from the term in 1/T² of ⟨μ²⟩ / T. A free spin of d components has ⟨S Sᵀ⟩ = 1/d. The dipolar `tensors` are those of one cell. */
function curieWeissOf(
  d: number,
  { bonds, anisotropy, dipoles }: Magnet,
  moments: m.Matrix[],
  tensors?: Float64Array,
): number {
  const between = (a: number, J: m.Matrix, b: number): number =>
    trace(moments[a], J, m.transpose(moments[b]));
  const pairs = bonds.map(({ from, to, J }) => (2 * between(from, J, to)) / d);
  const own = anisotropy.map(
    (A, b) => (2 / (d + 2)) * between(b, m.plus(A, m.scaled(m.identity(3), -trace(A) / d)), b),
  );
  const far = m.range(dipoles ? moments.length ** 2 : 0).map((pair) => {
    const [a, b] = [Math.floor(pair / moments.length), pair % moments.length];
    return (dipoles!.strength * between(a, pairCoupling(tensors!, moments, pair), b)) / d;
  });
  return -m.sum([...pairs, ...own, ...far]) / m.sum(moments.map((_, b) => between(b, m.identity(3), b))) + 0;
}

/** `features` are those of `meanSpins`. */
export function responsesOf(
  { space, points, isSampled }: Source,
  model: Study["model"],
  features: Features,
): Response[] {
  const [sites, magnetAt, { dimension, lattice }] = [new Sites(space, model), magnetOf(space, model), space];
  const count = spinCount(lattice);
  const hasCouplings = isSampled || model.exchange.length > 0 || model.dipolar;
  const tensors = model.dipolar ? tensorsOf(periodicCell(lattice, [1, 1, 1])) : undefined;
  return points.map((point, index) => {
    const moments = sites.momentsAt(point);
    const totals = Array.from(features.rows[index], (row) =>
      m
        .range(3)
        .map((a) =>
          m.mean(
            moments.map((moment, b) =>
              m.dot(
                features.values.subarray((row * moments.length + b) * dimension).subarray(0, dimension),
                moment[a],
              ),
            ),
          ),
        ),
    );
    // Sample s comes from chain s mod 16. A file may also hold one time series, whose stretches are independent.
    const folds = Math.min(FOLDS, totals.length);
    const splits = [
      (s: number) => s % folds,
      ...(isSampled ? [] : [(s: number) => Math.floor((s * folds) / totals.length)]),
    ].map((foldOf) =>
      m.range(folds + 1).map((left) => m.transpose(totals.filter((_, s) => 1 + foldOf(s) !== left))),
    );
    const estimated = (of: (axes: m.Matrix) => number): m.Estimate =>
      m.best(
        splits.map((replicas) => estimateOf(replicas.map(of))),
        ({ error }) => error,
      );
    const field = [model.field ?? []].flat().map((value) => evaluate("model.field", value, point));
    return {
      moment:
        m.norm(field) > 0 ? estimated((axes) => m.dot(field, axes.map(m.mean)) / m.norm(field)) : undefined,
      susceptibility: estimated((axes) => (MOLAR * count * m.mean(axes.map(m.variance))) / point.T),
      curie: (MOLAR * m.mean(moments.map((moment) => trace(moment, m.transpose(moment))))) / (3 * dimension),
      curieWeiss: hasCouplings ? curieWeissOf(dimension, magnetAt(point), moments, tensors) : undefined,
    };
  });
}
