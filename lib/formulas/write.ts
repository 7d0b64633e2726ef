/** Writes a formula as text and as LaTeX. */
import { factorial, groupBy, mean, product, range, rounded } from "../core/numbers.ts";
import type { Space } from "../study/space.ts";
import type { Form, Term } from "./channels.ts";
import type { Coefficient } from "./fit.ts";
import {
  both,
  join,
  linearCombination,
  listed,
  math,
  type Notation,
  numeral,
  ratio,
  rational,
  spinNamer,
  symbols,
} from "./notation.ts";

/** All that a finding's text, its LaTeX and its entry in the results are written from. */
export interface Formula {
  kind: "order" | "constraint";
  /** The factors in each term. */
  rank: number;
  /** The spins of the cluster that it is written on. */
  spins: number;
  /** How the terms are built from their spins. */
  form: Form;
  /** The terms of each component of an order, or of the left side of each equation. */
  combinations: Coefficient[][];
  /** The right side of each equation. Null if it differs from point to point, as in a field. */
  equals?: (number | null)[];
  /** Whether an equation is for the absolute value of its left side. */
  isModulus?: boolean;
  /** For a constraint on the sum of a cluster: the ratio of the bond and cross weights of C. */
  gamma?: number;
}

/** Whether a constraint is on the plain sum of all spins of its cluster. Only that has a γ. */
export const isTotal = ({ rank, spins, combinations = [] }: Partial<Formula>): boolean =>
  rank === 1 &&
  combinations.length === 1 &&
  combinations[0].filter(({ coefficient }) => coefficient === 1).length === spins;

/** With the wave vector of an order, in the reciprocal vectors of the study's cell. */
export type WaveFormula = Formula & { wave?: { vector: number[]; drift?: number[][] } };

type Spins = Pick<Space, "dimension" | "vectors">;

const MULTIPOLES = ["dipolar", "quadrupolar", "octupolar", "hexadecapolar"];

const isMultipole = (form: Form): boolean => form === "traceless" || form === "planar";

export function orderName({ rank, form, combinations }: Formula, { dimension }: Spins): string {
  const names: Partial<Record<Form, string>> = {
    dot: "bond",
    cross: "vector chiral",
    triple: "scalar chiral",
    contracted: "dipolar",
  };
  const multipole = MULTIPOLES[rank - 1] ?? `rank-${rank}`;
  const isOnSite = combinations.flat().every(({ spins }) => spins.every((spin) => spin === spins[0]));
  if (form === "planar") return `in-plane ${multipole} order`;
  if (form === "traceless" || (form === "plain" && isOnSite)) return `${multipole} order`;
  return `${names[form] ?? (dimension === 1 ? `${rank}-spin` : `rank-${rank}`)} order`;
}

const phaseFactor = (turn?: number): Notation =>
  turn ? both(`e^(2πi·${rational(turn).text}) `, `e^{2\\pi i\\cdot ${rational(turn).latex}}\\,`) : both("");

/** Such as (1/3, 2/3), or in decimals if any component needs them. */
export function vectorOf(q: number[]): Notation {
  const fractions = q.map((x) => rational(x));
  const isSimple = fractions.every(({ text }) => !/[.√]/.test(text));
  return math`(${join(isSimple ? fractions : q.map((x) => symbols(String(rounded(x, 3)).replace("-", "−"))), both(", "))})`;
}

class Writer {
  readonly #basis: { rank: number; spins: number; axes: number };
  readonly #vectors: number;
  readonly spin: ReturnType<typeof spinNamer>;

  constructor({ rank, spins }: Formula, { dimension, vectors }: Spins) {
    [this.#basis, this.#vectors] = [{ rank, spins, axes: dimension }, vectors];
    const name = spinNamer(spins, vectors);
    this.spin = (spin, axis) =>
      dimension > 1 ? name(spin, axis) : both(name(spin).text, name(spin).latex.replace("\\mathbf", ""));
  }

  #term(form: Form, { spins, axes }: { spins: (number | string)[]; axes?: Term["axes"] }): Notation {
    const factors = spins.map((spin, k) =>
      form === "planar"
        ? this.spin(spin, "plane")
        : this.spin(spin, form === "plain" ? axes?.[k] : undefined),
    );
    const [a, b, c] = factors;
    if (form === "plain") return join(factors, both("", " "));
    if (form === "dot") return math`${a}·${b}`;
    if (form === "cross")
      return axes ? math`(${a}×${b})${both("ˣʸᶻ"[axes[0]], `^{${"xyz"[axes[0]]}}`)}` : math`${a}×${b}`;
    if (form === "triple") return math`${a}·(${b}×${c})`;
    if (form === "contracted") return spins[0] === spins[1] ? c : math`(${a}·${b})${c}`;
    if (form === "twisted") return join([math`(${a}×${b})`, ...factors.slice(2)], symbols("⊗"));
    if (factors.length <= 3) return join(factors, symbols("⊗"));
    const power = (same: Notation[]): Notation =>
      same.length > 1
        ? both(same[0].text + "²³⁴⁵⁶⁷⁸"[same.length - 2], `${same[0].latex}^{\\otimes ${same.length}}`)
        : same[0];
    return join(groupBy(factors, ({ text }) => text).map(power), symbols("⊗"));
  }

  /** One combination. Terms that read the same, since |S| = 1, are added up. */
  sum(form: Form, terms: Coefficient[]): Notation {
    const written = terms.map((term): [number, Notation] => [
      term.coefficient,
      math`${phaseFactor(term.phase)}${this.#term(form, term)}`,
    ]);
    const merged = groupBy(written, ([, { text }]) => text).map((same) =>
      same.reduce(([x, term], [y]) => [x + y, term]),
    );
    if (merged.length === 1 && terms.length > 1) return merged[0][1];
    return (isMultipole(form) && this.#overSites(form, terms)) || linearCombination(merged);
  }

  /** With Σ over sites, if the coefficients depend only on which sites are equal. */
  #overSites(form: Form, terms: Coefficient[]): Notation | undefined {
    const { spins, rank } = this.#basis;
    if (spins < 3 || rank < 2 || rank > 3 || this.#vectors > 1) return undefined;
    const distinct = (term: Term): number => new Set(term.spins).size;
    const sums = groupBy(
      terms.toSorted((a, b) => distinct(a) - distinct(b)),
      distinct,
    ).map((same): [number, Notation] | undefined => {
      const indices = ["i", "j", "k"].slice(0, distinct(same[0]));
      // A sum over ordered, distinct indices meets each term this many times.
      const repeats = indices.length === rank ? factorial(rank) : 1;
      const isWhole = same.length * repeats === product(indices.map((_, k) => spins - k));
      if (!isWhole || same.some(({ coefficient, phase }) => coefficient !== same[0].coefficient || phase))
        return undefined;
      const factors = range(rank).map((k) => indices[Math.max(0, k - rank + indices.length)]);
      const sigma = both(
        indices.length > 1 ? `Σ_{${indices.join("≠")}}` : "Σᵢ",
        `\\sum_{${indices.join("\\neq ")}}`,
      );
      return [
        mean(same.map(({ coefficient }) => coefficient)) / repeats,
        math`${sigma} ${this.#term(form, { spins: factors })}`,
      ];
    });
    return sums.every((entry) => entry !== undefined) ? linearCombination(sums) : undefined;
  }

  /** An order parameter with one entry for each combination. */
  order(form: Form, combinations: Coefficient[][], isWave: boolean, letter?: string): Notation {
    const { rank, spins, axes } = this.#basis;
    if (form === "traceless" && spins === 1 && !isWave && (rank === 2 || rank === 3)) {
      // Removing the traces of S ⊗ … ⊗ S in D dimensions takes 1 / (D + 2n − 4).
      const trace = ratio(1, axes + 2 * rank - 4);
      const indexed = (text: string): Notation =>
        both(text, symbols(text).latex.replaceAll(/_(\w+)/g, "_{$1}"));
      const [left, right] =
        rank === 2
          ? ["Q_ab = ⟨S_a S_b − ", " δ_ab⟩"]
          : ["T_abc = ⟨S_a S_b S_c − ", " (S_a δ_bc + S_b δ_ca + S_c δ_ab)⟩"];
      return join([indexed(left), trace, indexed(right)], both(""));
    }
    const symbol = both(
      letter ?? (isMultipole(form) || rank === 1 ? (["M", "Q", "T"][rank - 1] ?? "O") : "O"),
    );
    const wave = both("e^(−2πi q·R) ", "e^{-2\\pi i\\,\\mathbf{q}\\cdot\\mathbf{R}}\\,");
    const entries = combinations.map((terms) => {
      const inner = this.sum(form, terms);
      return isWave ? math`⟨${wave}${terms.length > 1 ? math`(${inner})` : inner}⟩` : math`⟨${inner}⟩`;
    });
    const formula =
      entries.length === 1 ? math`${symbol} = ${entries[0]}` : math`${symbol} = (${listed(entries)})`;
    return (isMultipole(form) || form === "twisted") && rank > 1
      ? math`${formula}${both(", symmetric and traceless", "_{\\text{symmetric, traceless}}")}`
      : formula;
  }
}

export const withGamma = (notation: Notation, gamma: number): Notation =>
  math`${notation}${both("  ", "\\quad ")}(γ = ${numeral(gamma)})`;

/** An order is called `letter`, or else by its rank. */
export function notationOf(formula: WaveFormula, space: Spins, letter?: string): Notation {
  const { kind, form, combinations, wave, equals = [], isModulus, gamma } = formula;
  const writer = new Writer(formula, space);
  if (kind === "order") {
    const isWave = wave !== undefined && wave.vector.some(Boolean);
    const order = writer.order(form, combinations, isWave, letter);
    return isWave && !wave.drift
      ? math`${order}${both(",  q", ",\\quad \\mathbf{q}")} = ${vectorOf(wave.vector)}`
      : order;
  }
  const equations = combinations.map((terms, k) => {
    const left = writer.sum(form, terms);
    return math`${isModulus ? math`|${left}|` : left} = ${equals[k] === null ? both("const", "\\text{const}") : numeral(equals[k] ?? 0)}`;
  });
  return gamma === undefined ? listed(equations, 8) : withGamma(listed(equations, 8), gamma);
}
