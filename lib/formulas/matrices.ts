/** C in the paper's full form, with the index order (α₁…αₙ, a₁…aₙ): spins first, then components. */
import { overlaps, projectorOn, stack, unstack } from "../core/algebra.ts";
import type { Context } from "../core/context.ts";
import { factorial, groupBy, product, range } from "../core/numbers.ts";
import { type Basis, tuples } from "../features/basis.ts";
import { harmonics } from "../features/tensors.ts";
import type { Coefficients } from "./coefficients.ts";

/** No larger matrix is formed or written. */
export const LARGEST_SIDE = 3072;

/** The expanded matrix, if the machine has one and it is not too large. */
export async function expandWhole(C: Coefficients, basis: Basis): Promise<Float64Array[] | undefined> {
  const { spins, axes, rank } = basis;
  if (C.machine.rho === null || C.features.probe.kernel === "linear" || (spins * axes) ** rank > LARGEST_SIDE)
    return undefined;
  return expand(C, basis, tuples(spins, rank), tuples(spins, rank));
}

/** The part of the expanded matrix whose rows and columns belong to the given tuples of spins. */
export async function expand(
  C: Coefficients,
  basis: Basis,
  left: number[][],
  right: number[][],
): Promise<Float64Array[]> {
  const components = tuples(basis.axes, basis.rank);
  const [rows, columns] = [left, right].map((list) =>
    list.flatMap((spins) => components.map((axes) => basis.indexOf(spins, axes))),
  );
  // Only the features that occur are gathered, so that a block of a huge matrix stays cheap.
  const used = [...new Set([...rows, ...columns])].filter((feature) => feature >= 0);
  const { features, machine, context } = C;
  let [compact, place] = [[] as Float64Array[], (feature: number): number => feature];
  if (used.length === basis.size) compact = await C.compact();
  else if (used.length > 0) {
    const values = new Float32Array(machine.rows.length * used.length).map(
      (_, k) =>
        features.values[machine.rows[Math.floor(k / used.length)] * basis.size + used[k % used.length]],
    );
    compact = unstack(
      await context.workers.moment(
        { values, dimension: used.length },
        machine.rows.map((_, k) => k),
        machine.coefficients,
      ),
      used.length,
    );
    const places = new Map(used.map((feature, k) => [feature, k]));
    place = (feature) => places.get(feature)!;
  }
  const [places, scales] = [columns.map(place), columns.map((feature) => 1 / basis.weights[feature])];
  return rows.map((feature) => {
    const row = new Float64Array(columns.length);
    if (feature < 0) return row;
    const [source, scale] = [compact[place(feature)], 1 / basis.weights[feature]];
    for (let k = 0; k < row.length; k++) if (columns[k] >= 0) row[k] = source[places[k]] * scale * scales[k];
    return row;
  });
}

/** The projector that removes, from one block's components, every trace over a repeated spin. */
async function traceRemover(
  context: Context,
  { axes, rank }: Basis,
  spins: number[],
): Promise<Float64Array[]> {
  const groups = groupBy(range(rank), (slot) => spins[slot]);
  const projectors = await Promise.all(
    groups.map(async ({ length }) => {
      const tensors = await harmonics(context, axes, length);
      return tensors.length ? projectorOn(context, tensors) : [[0]];
    }),
  );
  const places = tuples(axes, rank).map((tuple) =>
    groups.map((slots) => slots.reduce((index, slot) => index * axes + tuple[slot], 0)),
  );
  return places.map((a) =>
    Float64Array.from(places, (b) => product(projectors.map((projector, g) => projector[a[g]][b[g]]))),
  );
}

/** An expanded matrix without its self-contractions, the parts that |S| = 1 makes constant or of lower rank. */
export async function withoutSelfContractions(
  context: Context,
  basis: Basis,
  matrix: Float64Array[],
  left: number[][],
  right: number[][],
): Promise<Float64Array[]> {
  const size = basis.axes ** basis.rank;
  // Each pass treats the columns and transposes.
  for (const list of [right, left]) {
    const next: Float64Array[] = [];
    for (const [block, spins] of list.entries())
      next.push(
        ...(await overlaps(
          context,
          await traceRemover(context, basis, spins),
          matrix.map((row) => row.subarray(block * size, (block + 1) * size)),
        )),
      );
    matrix = next;
  }
  return matrix;
}

/** The Frobenius norm of each block, from the compact form, for ascending tuples of spins. */
export async function blockNorms(
  C: Coefficients,
  basis: Basis,
): Promise<{ spins: number[][]; norms: Float64Array }> {
  const spinsOf = (feature: number): number[] =>
    basis.variables(feature).map((v) => Math.floor(v / basis.axes));
  const blocks = groupBy(range(basis.size), (feature) => spinsOf(feature).join());
  const spins = blocks.map(([first]) => spinsOf(first));
  const orders = spins.map(
    (tuple) => factorial(basis.rank) / product(groupBy(tuple, Number).map(({ length }) => factorial(length))),
  );
  const compact = await C.compact();
  const norms = blocks.map((rows, a) =>
    blocks.map((columns, b) => {
      let square = 0;
      for (const row of rows) for (const column of columns) square += compact[row][column] ** 2;
      return Math.sqrt(square / (orders[a] * orders[b]));
    }),
  );
  return { spins, norms: stack(norms) };
}
