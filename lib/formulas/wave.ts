/** The wave vector and the sublattice pattern of a dipolar order on a block of cells. */
import * as m from "../core/numbers.ts";
import { cellsOf, type Lattice } from "../lattice/lattice.ts";
import { both, join, linearCombination, math, type Notation, ratio, snap } from "./notation.ts";

export interface Wave {
  /** In units of the reciprocal lattice vectors. */
  vector: number[];
  /** The share of the order at ± this wave vector. */
  share: number;
  /** Other wave vectors that are at least half as strong. */
  partners: number[][];
  /** The spins of sublattice b vary as amplitude × e^(2πi (q·R + phase)), R being the cell. */
  pattern: { amplitude: number; phase: number }[];
  /** The edges of the magnetic cell in lattice constants, such as "√3 × √3". */
  supercell: string;
}

type Complex = [number, number];

/** `vectors` are in the feature space of rank 1, where a site has `components` entries. */
export function waveOf(lattice: Lattice, block: number[], components: number, vectors: Float64Array[]): Wave {
  const cells = cellsOf(block);
  const sublattices = m.range(lattice.basis.length);
  const transforms = (q: number[]): Complex[][] => {
    const angles = cells.map((cell) => -2 * Math.PI * m.dot(q, cell));
    const [cos, sin] = [angles.map(Math.cos), angles.map(Math.sin)];
    return vectors.flatMap((vector) =>
      m.range(components).map((a) =>
        sublattices.map((b): Complex => {
          const values = cells.map((_, c) => vector[(c * sublattices.length + b) * components + a]);
          return [m.dot(values, cos), m.dot(values, sin)];
        }),
      ),
    );
  };
  const opposite = (k: number[]): number[] => k.map((x, axis) => m.modulo(-x, block[axis]));
  const waves = m
    .groupBy(cells, (k) => [String(k), String(opposite(k))].sort()[0])
    .map((pair) => {
      const q = pair.toSorted()[0].map((x, axis) => x / block[axis]);
      const amplitudes = transforms(q);
      return { q, amplitudes, power: pair.length * m.norm(amplitudes.flat(2)) ** 2 };
    });
  const top = m.best(waves, ({ power }) => power);

  // Each sublattice against the first strong one: Σ z_b z̄_lead / Σ |z_lead|².
  const strengths = sublattices.map((b) => m.norm(top.amplitudes.flatMap((z) => z[b])));
  const lead = strengths.findIndex((strength) => strength > Math.max(...strengths) / 2);
  const pattern = sublattices.map((b) => {
    const real = m.sum(top.amplitudes.map((z) => m.dot(z[b], z[lead])));
    const imaginary = m.sum(top.amplitudes.map((z) => z[b][1] * z[lead][0] - z[b][0] * z[lead][1]));
    return {
      amplitude: Math.hypot(real, imaginary) / strengths[lead] ** 2,
      phase: m.modulo(Math.atan2(imaginary, real) / (2 * Math.PI), 1),
    };
  });
  return {
    vector: top.q,
    share: top.power / m.sum(waves.map(({ power }) => power)),
    partners: waves.filter((wave) => wave !== top && wave.power > top.power / 2).map(({ q }) => q),
    pattern,
    supercell: supercellOf(lattice, block, top.q),
  };
}

function supercellOf({ vectors }: Lattice, block: number[], q: number[]): string {
  const periods = m
    .combinations(block.map((cells) => m.range(2 * cells + 1).map((k) => k - cells)))
    .filter((cell) => Math.abs(m.dot(q, cell) - Math.round(m.dot(q, cell))) < 1e-9)
    .map((cell) => m.apply(m.transpose(vectors), cell))
    .toSorted((a, b) => m.norm(a) - m.norm(b));
  const edges: number[][] = [];
  for (const period of periods) {
    const more = [...edges, period];
    if (more.length <= block.length && m.determinant(m.padded(m.times(more, m.transpose(more)), 1)) > 1e-9)
      edges.push(period);
  }
  const length = (edge: number[]): string => {
    const square = m.rounded((m.norm(edge) / m.norm(vectors[0])) ** 2, 3);
    return Number.isInteger(square) && !Number.isInteger(Math.sqrt(square))
      ? `√${square}`
      : String(m.rounded(Math.sqrt(square), 3));
  };
  return edges.map(length).join(" × ");
}

function asFraction(value: number, error: number, largestDenominator: number): Notation {
  const bottom = m
    .range(largestDenominator)
    .map((k) => k + 1)
    .find((n) => Math.abs(value - Math.round(value * n) / n) <= error);
  return bottom ? ratio(Math.round(value * bottom), bottom) : both(value.toFixed(2));
}

/** Σ_R e^(2πi q·R) times the pattern. `error` is that of a coefficient; `axis` is set if only one takes part. */
export function waveFormula({ vector, pattern }: Wave, error: number, axis?: number): Notation {
  const terms = pattern.map(({ amplitude, phase }, b): [number, Notation] => {
    const label = pattern.length > 1 ? String.fromCharCode(65 + b) : "";
    const [text, latex] =
      axis === undefined ? ["S", "\\mathbf{S}"] : [`S${"ˣʸᶻ"[axis]}`, `S^{${"xyz"[axis]}}`];
    const spin = both(`${text}${label && `_${label}`}(R)`, `${latex}${label && `_{${label}}`}(\\mathbf{R})`);
    const turn = asFraction(phase, (3 * error + 2e-4) / (2 * Math.PI), 12);
    const sign = { "0": 1, "1": 1, "1/2": -1 }[turn.text];
    const factor = both(`e^(2πi·${turn.text}) `, `e^{2\\pi i\\cdot ${turn.latex}}\\,`);
    return [snap(amplitude, error) * (sign ?? 1), sign ? spin : math`${factor}${spin}`];
  });
  const q = join(
    vector.map((x) => asFraction(x, 1e-9, 1e4)),
    both(", "),
  );
  const wave = both("Σ_R e^(2πi q·R)", "\\sum_{\\mathbf{R}} e^{2\\pi i\\,\\mathbf{q}\\cdot\\mathbf{R}}");
  const inner = terms.length > 1 ? math`(${linearCombination(terms)})` : linearCombination(terms);
  return math`M = ${wave} ${inner}${both(",  q", ",\\quad \\mathbf{q}")} = (${q})`;
}
