/**
 * A magnet that fills only part of its box repeats each Bragg peak around it: S(Q + k) = |w(k)|² S(Q), where w is
 * the transform of its shape. That is neither a decay of correlations nor a second wave.
 */
import type { Context } from "../core/context.ts";
import * as m from "../core/numbers.ts";
import type { Torus } from "../lattice/torus.ts";
import type { Spectrum } from "./spectrum.ts";

/** In steps of the grid: first far enough to leave a side lobe, and then ever finer. */
const SEARCH = [[0, -0.5, 0.5, -1, 1], ...[4, 8, 16].map((parts) => [0, -1 / parts, 1 / parts])];

/** The maxima of |A(q)| near each sample's wave vectors, which need not lie on the grid. One at q = 0 stays. */
export async function summits(
  context: Context,
  spectrum: Spectrum,
  starts: number[][][],
  samples?: number[],
): Promise<number[][][]> {
  const { openSteps } = spectrum.torus;
  let found = starts;
  for (const shifts of SEARCH) {
    const moves = m
      .combinations(openSteps.map(() => shifts))
      .map((own) => m.apply(m.transpose(openSteps), own));
    const tried = found.map((waves) =>
      waves.map((q) => moves.map((move) => (q.some(Boolean) ? q.map((x, k) => x + move[k]) : q))),
    );
    const amplitudes = await spectrum.amplitudes(
      context,
      tried.map((waves) => waves.flat()),
      samples,
    );
    found = tried.map((waves, s) =>
      waves.map(
        (near, wave) =>
          near[
            m.best(
              m.range(moves.length),
              (k) => m.norm(amplitudes[s][wave * moves.length + k]) * (1 - 1e-6 * k),
            )
          ],
      ),
    );
  }
  return found;
}

const apart = (q: number[], other: number[]): number[] => q.map((x, axis) => m.folded(x - other[axis]));

/**
 * Takes from the flanks in each sample's `power` what the shape repeats of its peak; at q = 0 the transform has done
 * so. The peaks are summits, so two opposite flanks differ only by chance.
 */
export function removeShape(torus: Torus, profiles: number[][][], power: Float64Array): void {
  for (const [s, [peak, ...flanks]] of profiles.entries()) {
    const first = s * (flanks.length + 1);
    for (let k = 1; k < flanks.length; k += 2) {
      const share = Math.min(torus.formFactor(apart(flanks[k], peak)), 1 - 1e-9);
      const repeated = peak.some(Boolean) ? share * power[first] : 0;
      power.fill(
        ((power[first + k] + power[first + k + 1]) / 2 - repeated) / (1 - share),
        first + k,
        first + k + 2,
      );
    }
  }
}

/** Without the arms that the shape could make of a stronger one. Amplitudes add, so their squares may be four times its. */
export function ownArms<Arm extends { q: number[]; amplitude: m.Vector }>(torus: Torus, arms: Arm[]): Arm[] {
  const own: Arm[] = [];
  const repeats = ({ q }: Arm, stronger: Arm): number =>
    m.norm(stronger.amplitude) ** 2 *
    Math.max(...[stronger.q, stronger.q.map((x) => -x)].map((other) => torus.formFactor(apart(q, other))));
  for (const arm of arms)
    if (own.every((stronger) => m.norm(arm.amplitude) ** 2 > 4 * repeats(arm, stronger))) own.push(arm);
  return own;
}
