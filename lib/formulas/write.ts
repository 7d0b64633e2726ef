/** Turns combinations of terms into formulas. */
import { factorial, groupBy, mean, product, range } from "../core/numbers.ts";
import type { Basis } from "../features/basis.ts";
import type { Form, Term } from "./channels.ts";
import type { Coefficient } from "./decompose.ts";
import {
  both,
  join,
  linearCombination,
  listed,
  math,
  type Notation,
  ratio,
  spinNamer,
  symbols,
} from "./notation.ts";

const MULTIPOLES = ["dipolar", "quadrupolar", "octupolar", "hexadecapolar"];

const isMultipole = (form: Form): boolean => form === "traceless" || form === "planar";

export class Writer {
  readonly #basis: Basis;
  readonly #vectors: number;
  readonly spin: ReturnType<typeof spinNamer>;

  /** A site holds `vectors` vectors. */
  constructor(basis: Basis, vectors: number) {
    [this.#basis, this.#vectors] = [basis, vectors];
    const name = spinNamer(basis.spins, vectors);
    this.spin = (spin, axis) =>
      basis.axes > 1 ? name(spin, axis) : both(name(spin).text, name(spin).latex.replace("\\mathbf", ""));
  }

  name(form: Form): string {
    const { rank, axes } = this.#basis;
    const names: Partial<Record<Form, string>> = {
      dot: "bond",
      cross: "vector chiral",
      triple: "scalar chiral",
      contracted: "dipolar",
    };
    const multipole = MULTIPOLES[rank - 1] ?? `rank-${rank}`;
    if (form === "planar") return `in-plane ${multipole}`;
    if (form === "traceless" || rank === 1) return multipole;
    return names[form] ?? (axes === 1 ? `${rank}-spin` : `rank-${rank}`);
  }

  #term(form: Form, { spins, axes }: { spins: (number | string)[]; axes?: Term["axes"] }): Notation {
    const factors = spins.map((spin, k) =>
      form === "planar" ? this.spin(spin, "plane") : this.spin(spin, axes?.[k]),
    );
    const [a, b, c] = factors;
    if (form === "plain") return join(factors, both("", " "));
    if (form === "dot") return math`${a}·${b}`;
    if (form === "cross") return math`${a}×${b}`;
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
    const written = terms.map((term): [number, Notation] => [term.coefficient, this.#term(form, term)]);
    const merged = groupBy(written, ([, { text }]) => text).map((same) =>
      same.reduce(([x, term], [y]) => [x + y, term]),
    );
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
      if (!isWhole || same.some(({ coefficient }) => coefficient !== same[0].coefficient)) return undefined;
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
  order(form: Form, combinations: Coefficient[][]): Notation {
    const { rank, spins, axes } = this.#basis;
    if (form === "traceless" && spins === 1 && (rank === 2 || rank === 3)) {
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
    const symbol = both(isMultipole(form) || rank === 1 ? (["M", "Q", "T"][rank - 1] ?? "O") : "O");
    const entries = combinations.map((terms) => math`⟨${this.sum(form, terms)}⟩`);
    const formula =
      entries.length === 1 ? math`${symbol} = ${entries[0]}` : math`${symbol} = (${listed(entries)})`;
    return (isMultipole(form) || form === "twisted") && rank > 1
      ? math`${formula}${both(", symmetric and traceless", "_{\\text{symmetric, traceless}}")}`
      : formula;
  }
}
