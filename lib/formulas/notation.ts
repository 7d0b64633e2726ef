/** Formulas as plain text and as LaTeX, side by side. */

export interface Notation {
  text: string;
  latex: string;
}

export const both = (text: string, latex = text): Notation => ({ text, latex });

/** A template whose holes are notations. Symbols in its text are translated to LaTeX. */
export function math(literals: TemplateStringsArray, ...holes: Notation[]): Notation {
  const fill = (side: keyof Notation, translate: (literal: string) => string): string =>
    literals.map((literal, k) => translate(literal) + (holes[k]?.[side] ?? "")).join("");
  return { text: fill("text", String), latex: fill("latex", toLatex) };
}

// oxfmt-ignore
const SYMBOLS: Record<string, string> = {
  "⟨": "\\langle ", "⟩": "\\rangle ", "−": "-", "·": "\\cdot ", "×": "\\times ", "⊗": "\\otimes ", "Σ": "\\sum",
  "≠": "\\neq ", "δ": "\\delta", "γ": "\\gamma ", "π": "\\pi ", "…": "\\dots ",
};

const toLatex = (text: string): string =>
  text.replaceAll(/./gu, (character) => SYMBOLS[character] ?? character);

export const symbols = (text: string): Notation => both(text, toLatex(text));

export function join(parts: Notation[], separator: Notation): Notation {
  return both(
    parts.map(({ text }) => text).join(separator.text),
    parts.map(({ latex }) => latex).join(separator.latex),
  );
}

const lowered = (index: string): string =>
  index.replaceAll(/[\dijk]/g, (c) => "₀₁₂₃₄₅₆₇₈₉ᵢⱼₖ"["0123456789ijk".indexOf(c)]);

/** Names the vectors of a cluster: S₁, S₂, …, or l, m, n for triads. A lone site has no number. */
export function spinNamer(
  spins: number,
  vectors: number,
): (spin: number | string, axis?: number | "plane") => Notation {
  return (spin, axis) => {
    const letter = typeof spin === "number" && vectors === 3 ? "lmn"[spin % 3] : "S";
    const index =
      typeof spin === "string" ? spin : spins === vectors ? "" : String(Math.floor(spin / vectors) + 1);
    if (axis === "plane")
      return both(`${letter}ˣʸ${lowered(index)}`, `\\mathbf{${letter}}^{xy}${index && `_{${index}}`}`);
    const symbol = axis === undefined ? `\\mathbf{${letter}}` : `${letter}^{${"xyz"[axis]}}`;
    return both(
      letter + (axis === undefined ? "" : "ˣʸᶻ"[axis]) + lowered(index),
      symbol + (index && `_{${index}}`),
    );
  };
}

const fraction = (top: Notation, bottom: number): Notation =>
  bottom === 1 ? top : both(`${top.text}/${bottom}`, `\\tfrac{${top.latex}}{${bottom}}`);

/** Simple positive numbers, the simplest first. */
const SIMPLE: [number, Notation][] = [1, 2, 3, 4].flatMap((bottom) =>
  [1, 2, 3, 4, 5, 6].map((top): [number, Notation] => [top / bottom, fraction(both(String(top)), bottom)]),
);
for (const root of [2, 3])
  for (const bottom of [1, 2, 3])
    SIMPLE.push([Math.sqrt(root) / bottom, fraction(both(`√${root}`, `\\sqrt{${root}}`), bottom)]);

/**
 * The one rule for printing a measured number: the simplest of the `candidates` within three errors of it,
 * or else the number itself. Where several are that near, only one that `isPlain` is likelier than its rivals.
 */
function simplest(
  value: number,
  error: number,
  candidates: number[],
  isPlain: (x: number) => boolean,
): number {
  const near = candidates.filter((x) => Math.abs(x - value) <= 3 * error + 1e-9);
  return near.length > 0 && (isPlain(near[0]) || near.every((x) => x === near[0])) ? near[0] : value;
}

export function snap(value: number, error: number): number {
  const isPlain = (x: number): boolean =>
    x === 0 || (Number.isInteger(2 * x) && Math.abs(x - Math.abs(value)) < 0.06);
  return Math.sign(value) * simplest(Math.abs(value), error, [0, ...SIMPLE.map(([x]) => x)], isPlain) + 0;
}

/** The phases that a crystal's operations give, in turns. */
const TURNS = [1, 2, 4, 3, 6, 8, 12].flatMap((bottom) =>
  Array.from({ length: bottom + 1 }, (_, top) => top / bottom),
);

/** A phase from 0 to 1. */
export const snapTurn = (turn: number, error: number): number =>
  simplest(turn, error, TURNS, (x) => Number.isInteger(2 * x)) % 1;

/** A fraction if it is one with a small denominator, and otherwise three digits. */
export function rational(value: number, largestDenominator = 12): Notation {
  for (let bottom = 1; bottom <= largestDenominator; bottom++)
    if (Math.abs(value * bottom - Math.round(value * bottom)) < 1e-7)
      return math`${symbols(value < -1e-7 ? "−" : "")}${ratio(Math.abs(Math.round(value * bottom)), bottom)}`;
  return numeral(value);
}

/** Three digits, with their zeros, so that a measured 1.00 differs from an exact 1. */
const decimal = (value: number): string => (value < 100 ? value.toPrecision(3) : value.toFixed());

export function numeral(value: number): Notation {
  if (value === 0) return both("0");
  const magnitude =
    SIMPLE.find(([simple]) => Math.abs(simple - Math.abs(value)) < 1e-12)?.[1] ??
    both(decimal(Math.abs(value)));
  return value < 0 ? math`−${magnitude}` : magnitude;
}

export const ratio = (top: number, bottom: number): Notation => fraction(both(String(top)), bottom);

const MOST_TERMS = 12;

/** Σ coefficient × term. Of a long sum, the largest terms. */
export function linearCombination(terms: [number, Notation][]): Notation {
  const present = terms.filter(([coefficient]) => coefficient !== 0);
  const largest = new Set(present.toSorted((a, b) => Math.abs(b[0]) - Math.abs(a[0])).slice(0, MOST_TERMS));
  const parts = present
    .filter((term) => largest.has(term))
    .map(([coefficient, term], k) => {
      const sign = symbols(coefficient < 0 ? (k ? " − " : "−") : k ? " + " : "");
      return Math.abs(Math.abs(coefficient) - 1) < 1e-12
        ? math`${sign}${term}`
        : join([math`${sign}${numeral(Math.abs(coefficient))}`, term], both(" ", "\\,"));
    });
  const more = present.length - largest.size;
  return join(
    more ? [...parts, both(` + … (${more} more)`, ` + \\dots\\ (${more}\\text{ more})`)] : parts,
    both(""),
  );
}

/** Several formulas in a row. Of many, the first few. */
export function listed(items: Notation[], most = 6): Notation {
  const more = items.length - most;
  return join(
    more > 1 ? [...items.slice(0, most), both(`… (${more} more)`, `\\dots\\ (${more}\\text{ more})`)] : items,
    both(",  ", ",\\quad "),
  );
}
