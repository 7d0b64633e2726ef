/** Synthetic samples with a planted order or constraint, and what its coefficients truly are. */
import { analyze } from "../../lib/index.ts";
import { repeat, unit } from "../helpers.ts";

const CELLS = 300;

/** `sampler` gives, for each sample, a function that makes one cell. No two of its sites are equivalent. */
function analysed(sites, rank, sampler, model = {}) {
  const spins = Float32Array.from(repeat(400, sampler).flatMap((cell) => repeat(CELLS, cell).flat(2)));
  const lattice = { vectors: [[1]], basis: repeat(sites, (b) => [(b / sites) ** 1.3]), size: CELLS };
  return analyze({ lattice, model, probe: [{ cluster: "cell", rank }], phases: { P: {} } }, [
    { parameters: {}, spins },
  ]);
}

/** What the machine against random spins finds. */
export const findings = async (sites, rank, sampler) =>
  (await analysed(sites, rank, sampler)).probes[0].pairs[0].findings;

export const times = (factor, vector) => vector.map((x) => factor * x);

/** Three unit vectors with a S₁ + b S₂ + c S₃ = 0, in a random frame, each then shaken by `noise`. */
export function closing(random, [a, b, c], noise = 0.1) {
  const [u, v] = random.frame();
  const cos = (c * c - a * a - b * b) / (2 * a * b);
  const second = u.map((x, k) => cos * x + Math.sqrt(1 - cos * cos) * v[k]);
  return [u, second, u.map((x, k) => -(a * x + b * second[k]) / c)].map((spin) =>
    unit(spin.map((x) => x + noise * random.normal())),
  );
}

/** For each rank, directions whose lowest multipole has that rank, or that and an even one below. */
// oxfmt-ignore
const PATTERNS = [
  [[1, 0, 0]],
  [[1, 0, 0], [-1, 0, 0]],
  [[1, 1, 1], [1, -1, -1], [-1, 1, -1], [-1, -1, 1]].map(unit),
  [[1, 0, 0], [-1, 0, 0], [0, 1, 0], [0, -1, 0], [0, 0, 1], [0, 0, -1]],
];

/**
 * An order of a rank on three sites, or at rank 0 a constraint. With `isMagnetised`, a field holds a fourth
 * spin along z. Returns the free coefficients of the phase's finding and of the machine's, with their true values.
 */
export async function planted(random, rank, isMagnetised) {
  const isSigned = rank % 2 === 1 || rank === 0;
  const weights = repeat(
    3,
    () =>
      (isSigned ? Math.sign(random.normal()) : 1) *
      (rank ? 0.4 + 0.55 * random.uniform() : 0.6 + 0.4 * random.uniform()),
  );
  const sampler = () => {
    const frame = random.frame();
    const pattern = PATTERNS[rank - 1]?.map((v) =>
      repeat(3, (a) => v.reduce((total, x, k) => total + x * frame[k][a], 0)),
    );
    const spin = (w) =>
      random.uniform() < Math.abs(w)
        ? times(Math.sign(w), pattern[Math.floor(random.uniform() * pattern.length)])
        : random.direction();
    return () => [
      ...(rank ? weights.map(spin) : closing(random, weights, 0.03)),
      ...(isMagnetised ? [[0, 0, 1]] : []),
    ];
  };
  const { phases, probes } = await analysed(
    3 + isMagnetised,
    rank || 2,
    sampler,
    isMagnetised ? { field: [0, 0, 1] } : {},
  );
  const coefficients = (found) => {
    const terms = found.find(({ kind }) => kind === (rank ? "order" : "constraint"))?.combinations[0] ?? [];
    const own = terms.filter(
      ({ spins, axes }) =>
        spins.every((spin) => spin === spins[0] && spin < 3) && `${axes}` === `${terms[0].axes}`,
    );
    return own[0]?.spins[0] === 0
      ? own
          .slice(1)
          .map((term) => ({ ...term, truth: (own[0].measured * weights[term.spins[0]]) / weights[0] }))
      : [];
  };
  return { phase: coefficients(phases[0].findings), machine: coefficients(probes[0].pairs[0].findings) };
}
