/** Synthetic samples with a planted order or constraint, and what its coefficients truly are. */
import { analyze } from "../../lib/index.ts";
import { repeat, unit } from "../helpers.ts";

const CELLS = 300;

/** The findings against random spins. `sampler` gives, for each sample, a function that makes one cell. */
export async function findings(sites, rank, sampler, spin = "heisenberg") {
  const spins = Float32Array.from(repeat(400, sampler).flatMap((cell) => repeat(CELLS, cell).flat(2)));
  const lattice = { vectors: [[1]], basis: repeat(sites, (b) => [b / sites]), size: CELLS };
  const { probes } = await analyze(
    { lattice, model: { spin }, probe: [{ cluster: "cell", rank }], phases: { P: {} } },
    [{ parameters: {}, spins }],
  );
  return probes[0].pairs[0].findings;
}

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
 * An order of a rank on three sites, or at rank 0 a constraint. With `isMagnetised`, a fourth spin points one
 * way throughout. Returns each free coefficient of the finding with its true value, or nothing if none was found.
 */
export async function planted(random, rank, isMagnetised) {
  const isSigned = rank % 2 === 1 || rank === 0;
  const weights = repeat(
    3,
    () =>
      (isSigned ? Math.sign(random.normal()) : 1) *
      (rank ? 0.4 + 0.55 * random.uniform() : 0.6 + 0.4 * random.uniform()),
  );
  const found = await findings(3 + isMagnetised, rank || 2, () => {
    const [frame, moment] = [random.frame(), random.direction()];
    const pattern = PATTERNS[rank - 1]?.map((v) =>
      repeat(3, (a) => v.reduce((total, x, k) => total + x * frame[k][a], 0)),
    );
    const spin = (w) =>
      random.uniform() < Math.abs(w)
        ? times(Math.sign(w), pattern[Math.floor(random.uniform() * pattern.length)])
        : random.direction();
    return () => [
      ...(rank ? weights.map(spin) : closing(random, weights, 0.03)),
      ...(isMagnetised ? [moment] : []),
    ];
  });
  const isOnSite = ({ spins }) => spins.every((spin) => spin === spins[0] && spin < 3);
  const terms = found
    .filter(({ kind }) => kind === (rank ? "order" : "constraint"))
    .flatMap(({ combinations }) => combinations)
    .find(
      (combination) =>
        combination[0].spins.every((spin) => spin === 0) && combination.filter(isOnSite).length === 3,
    );
  return terms
    ?.slice(1)
    .filter(isOnSite)
    .map((term) => ({ ...term, truth: weights[term.spins[0]] / weights[0] }));
}
