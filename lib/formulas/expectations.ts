/** With the linear kernel a machine is one vector w, and its formula is a sum of expectation values. */
import { dot, largest, range, sum } from "../core/numbers.ts";
import { rowsOf } from "../features/features.ts";
import { plainChannel } from "./channels.ts";
import type { Coefficients } from "./coefficients.ts";
import { type Candidate, type Evidence, over, type Side } from "./finding.ts";
import { both, linearCombination, math, type Notation } from "./notation.ts";
import { type Formula, notationOf } from "./write.ts";

/** A product counts if its expectation, of at most 1, is this far from that for random spins. */
export const PRESENT = 0.2;
/** Weaker terms, relative to the leading one, are left out. */
const WEAKEST = 0.2;

/** The terms of w that are further from random in the own class than in the other, the leading one first. */
export async function findExpectations(
  evidence: Evidence,
  { machine }: Coefficients,
  side: Side,
): Promise<Candidate[]> {
  const { context, features, source } = evidence;
  const { basis } = evidence.language();
  const constants = await evidence.constants();
  const shift = async (points: number[]): Promise<Float64Array> => {
    const means = await evidence.meanFeatures(rowsOf(features, points, 4096));
    return means.map((x, k) => (x - constants[k]) / basis.weights[k]);
  };
  const [w, own, other] = [
    await context.workers.combine(features, machine.rows, machine.coefficients),
    await shift(side.own),
    await shift(side.other),
  ];
  const weights = w.map((x, k) =>
    Math.abs(own[k]) > 2 * Math.abs(other[k]) && side.sign * x * own[k] > 0
      ? side.sign * x * basis.weights[k]
      : 0,
  );
  const top = largest(weights);
  const chosen = range(basis.size)
    .filter((k) => Math.abs(weights[k]) > WEAKEST * top)
    .sort((a, b) => Math.abs(weights[b]) - Math.abs(weights[a]));
  if (!(Math.abs(own[chosen[0]]) > PRESENT)) return [];

  const plain = plainChannel(basis);
  const terms = chosen.map((k) => ({
    ...plain.term(k),
    coefficient: weights[k] / top,
    measured: weights[k] / top,
    error: 0,
  }));
  const [vector] = plain.build(weights.map((x, k) => (chosen.includes(k) ? x / top : 0)));
  const total = sum(terms.map(({ coefficient }) => Math.abs(coefficient)));
  const values = await evidence.curve([vector], (here, random) => (here.mean - random.mean) / total);
  if (over(values, side.own) < PRESENT / 2) return [];

  const pauli = ({ spins, axes }: (typeof terms)[number]): Notation =>
    both(spins.map((_, k) => "XYZ"[axes![k]]).join(""));
  // Where every site takes part in order, a string of Pauli operators needs no numbers.
  const isString =
    source.space.shots !== undefined &&
    basis.axes === 3 &&
    features.probe.distinct &&
    basis.spins === basis.rank;
  const formula: Formula = {
    kind: "order",
    rank: basis.rank,
    spins: basis.spins,
    form: "plain",
    combinations: [terms],
  };
  const notation = isString
    ? math`O = ⟨${linearCombination(terms.map((term) => [term.coefficient, pauli(term)]))}⟩`
    : notationOf(formula, source.space, "O");
  const explained = sum(chosen.map((k) => w[k] ** 2)) / dot(w, w);
  return [
    {
      ...formula,
      name: `${basis.rank}-site expectation`,
      ...notation,
      explained,
      values: values.slice(0, -1),
      random: 0,
    },
  ];
}
