/**
 * Local constraints, at rank 2. Since |S| = 1 the features hold a constant, and a constraint shows in
 * C as that constant times the mean ⟨s sᵀ⟩ of the cluster's components s over one class's support
 * vectors. The combinations u·s that vanish are the null vectors of that mean.
 */
import { type Eigenpair, eigenpairs, overlaps, principal, projectorOn, vectorsOf } from "../core/algebra.ts";
import { dot, groupBy, median, sum } from "../core/numbers.ts";
import type { Basis } from "../features/basis.ts";
import type { Machine } from "../learning/machines.ts";
import { CONSTRAINT } from "../survey/criteria.ts";
import type { Coefficients } from "./coefficients.ts";
import { type Combination, combinationsOf, type Multiplet, multipletsOf, replicasOf } from "./decompose.ts";
import { type Candidate, type Evidence, over, type Side } from "./finding.ts";
import { leavingOut, nearest, type Replicas } from "./refine.ts";
import { bondRatio } from "./tables.ts";
import { type Formula, notationOf, isTotal } from "./write.ts";

/** The vector k such that k·φ = Σ ⟨(u·s)²⟩ over the given u. */
async function squaresOf(
  evidence: Evidence,
  basis: Basis,
  directions: Float64Array[],
): Promise<Float64Array> {
  const projector = await projectorOn(evidence.context, directions);
  return basis.weights.map(
    (weight, feature) => weight * basis.variables(feature).reduce((a, b) => projector[a][b]),
  );
}

export async function findLinearConstraints(
  evidence: Evidence,
  C: Coefficients,
  side: Side,
): Promise<Candidate[]> {
  const { context, features } = evidence;
  const [{ basis }, linear] = [evidence.language(), evidence.language(1)];
  const isOwn = (_: number, k: number): boolean => C.machine.coefficients[k] * side.sign > 0;
  const own = { rows: C.machine.rows.filter(isOwn), coefficients: C.machine.coefficients.filter(isOwn) };
  // Scaled so that random spins give the unit matrix.
  const moment = async (
    { rows, coefficients }: Pick<Machine, "rows" | "coefficients">,
    share: number,
  ): Promise<number[][]> => {
    const weights = coefficients.map((x) => x * share * basis.axes);
    return basis.matrixOf(
      rows.length ? await context.workers.combine(features, rows, weights) : new Float64Array(basis.size),
    );
  };
  const spectrum = (await eigenpairs(context, await moment(own, 1 / sum(own.coefficients)))).toReversed();
  // Support vectors are the samples that violate it most, so how well a direction vanishes is measured on all.
  const squares: number[][] = [];
  for (const point of side.own.filter((_, k) => k % Math.ceil(side.own.length / 9) === 0)) {
    const rows = features.rows[point].subarray(0, 512);
    const images = await overlaps(
      context,
      vectorsOf(spectrum),
      await moment({ rows, coefficients: new Float64Array(rows.length).fill(1) }, 1 / rows.length),
    );
    squares.push(images.map((image, k) => dot(image, spectrum[k].vector)));
  }
  const typical = spectrum.map((_, k) => median(squares.map((here) => here[k])));
  let count = typical.findIndex((square) => square > CONSTRAINT.holds);
  // Eigenvalues that symmetry makes equal are kept or dropped together.
  while (count > 0 && count < spectrum.length && typical[count] < 1.15 * typical[count - 1]) count++;
  if (count <= 0 || count === spectrum.length) return [];

  const folds = evidence.folds(side.own);
  const sums = await context.map(folds, 2, (rows) =>
    context.workers.combine(features, rows, new Float64Array(rows.length).fill(1)),
  );
  const refined = (await context.map(
    leavingOut(
      sums,
      folds.map(({ length }) => length),
    ),
    2,
    async (means) => {
      const modes = await nearest(
        context,
        await eigenpairs(context, basis.matrixOf(means)),
        vectorsOf(spectrum.slice(0, count)),
      );
      return modes.map(({ vector }) => ({ value: 1, vector: vector.slice() }));
    },
  )) as Replicas<Eigenpair[]>;
  const [vanishing] = refined;
  const channels = await linear.channels();
  // Whole vectors vanish only if that accounts for everything; otherwise the components are spelt out.
  let multiplets = await multipletsOf(
    context,
    vanishing,
    channels.filter(({ form }) => form === "traceless"),
  );
  if (sum(multiplets.map(({ vectors }) => vectors.length)) < count)
    multiplets = await multipletsOf(context, vanishing, channels.slice(-1));

  const candidates: Candidate[] = [];
  for (const multiplet of multiplets) {
    const equations = combinationsOf(multiplet.channel, await replicasOf(context, multiplet, refined));
    const isOnSite = ({ terms }: Combination): boolean =>
      terms.every(({ spins }) => spins[0] === terms[0].spins[0]);
    for (const kind of groupBy(equations, (equation) => String(isOnSite(equation))))
      candidates.push(await describeLinear(evidence, C, multiplet, kind, isOnSite(kind[0])));
  }
  return candidates.filter(
    ({ values }) =>
      over(values, side.own) < CONSTRAINT.holds && over([...values, 1], side.other) > CONSTRAINT.holds,
  );
}

async function describeLinear(
  evidence: Evidence,
  C: Coefficients,
  { channel }: Multiplet,
  equations: Combination[],
  isOnSite: boolean,
): Promise<Candidate> {
  const { context } = evidence;
  const { basis } = evidence.language();
  const directions = vectorsOf(
    await principal(
      context,
      equations.flatMap(({ vectors }) => vectors),
    ),
  );
  const squares = await squaresOf(evidence, basis, directions);
  const values = await evidence.curve([squares], (here) => (here.mean * basis.axes) / directions.length);

  const combinations = equations.map(({ terms }) => terms).toSorted((a, b) => a[0].spins[0] - b[0].spins[0]);
  const formula: Formula = {
    kind: "constraint",
    rank: 1,
    spins: basis.spins,
    form: channel.form,
    combinations,
  };
  if (channel.form === "traceless" && isTotal(formula)) formula.gamma = await bondRatio(C, basis);
  return {
    ...formula,
    name: isOnSite ? "confined spins" : "local constraint",
    ...notationOf(formula, evidence.source.space),
    explained: await shareWithConstant(evidence, C, [squares]),
    values: values.slice(0, -1),
    random: 1,
  };
}

/** The share of ‖C‖² within the span of the vectors and the constant. */
export async function shareWithConstant(
  evidence: Evidence,
  C: Coefficients,
  vectors: Float64Array[],
): Promise<number> {
  const plane = vectorsOf(await principal(evidence.context, [await evidence.constants(), ...vectors]));
  const within = await overlaps(evidence.context, plane, await C.apply(plane));
  return sum(within.map((row) => dot(row, row))) / C.machine.norm ** 2;
}
