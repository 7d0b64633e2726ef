/** Whether constraints leave a liquid. If they fix the state up to a symmetry, they only describe short-range order. */
import { principal } from "../core/algebra.ts";
import type { Context } from "../core/context.ts";
import * as m from "../core/numbers.ts";
import type { Unit } from "../lattice/units.ts";
import type { Settings } from "./setting.ts";

interface Equations {
  form: string;
  members: { unit: Unit; vectors: number[][] }[];
}

/** Wave vectors that lie on no line of any lattice's symmetry. */
// oxfmt-ignore
const GENERIC = [[0.383, 0.141, 0.271], [0.173, 0.443, 0.617]];

/** Measured coefficients are off by a few per cent, so a value this far below the mean of all is zero. */
const ZERO = 5e-3;

async function rankOf(context: Context, rows: number[][]): Promise<number> {
  const values = (await principal(context, rows)).map(({ value }) => value);
  return values.filter((value) => value > ZERO * m.mean(values)).length;
}

/** Linear equations leave a flat band if their Fourier transform has a null vector at every q. */
async function leavesModes(
  context: Context,
  { space, torus }: Settings,
  sums: Equations[],
): Promise<boolean> {
  const [axes, { basis, size }] = [space.dimension, torus.primitive.lattice];
  const equations = sums.flatMap(({ members }) =>
    members.flatMap(({ unit, vectors }) => vectors.map((v) => ({ unit, v }))),
  );
  const placed = (v: number[], k: number, sublattice: number, factor: number): number[] =>
    m
      .range(basis.length * axes)
      .map((i) => (Math.floor(i / axes) === sublattice ? factor * v[k * axes + (i % axes)] : 0));
  const variables = await rankOf(
    context,
    equations.flatMap(({ unit, v }) => unit.map((site, k) => placed(v, k, site.at(-1)!, 1))),
  );
  const isWide = ({ unit, v }: (typeof equations)[number]): boolean =>
    unit.filter((_, k) => m.norm(v.slice(k * axes, (k + 1) * axes)) ** 2 > ZERO).length > 2;
  // With as many equations as variables, one determinant must vanish, which it does on a line or a
  // surface. Those of two spins only tie the spins into rigid chains.
  if (equations.length <= variables && size.length > 1 && equations.every(isWide)) return true;
  for (const q of GENERIC) {
    const rows = equations.flatMap(({ unit, v }) => {
      const [real, imaginary] = [Math.cos, Math.sin].map((wave) =>
        m
          .transpose(
            unit.map((site, k) =>
              placed(v, k, site.at(-1)!, wave(2 * Math.PI * m.dot(site.slice(0, -1), q))),
            ),
          )
          .map(m.sum),
      );
      return [
        [...real, ...imaginary],
        [...imaginary.map((x) => -x), ...real],
      ];
    });
    if ((await rankOf(context, rows)) >= 2 * variables) return false;
  }
  return true;
}

/** Judges the last of the `constraints`, together with the earlier ones of its form. */
export async function leavesFreedom(
  context: Context,
  settings: Settings,
  constraints: Equations[],
): Promise<boolean> {
  const { form } = constraints.at(-1)!;
  const same = constraints.filter((constraint) => constraint.form === form);
  if (form === "sum") return leavesModes(context, settings, same);
  // Pauling's count, in bits for Ising spins, and Maxwell's for others.
  const { basis, size } = settings.torus.primitive.lattice;
  const cost = ({ length: n }: Unit): number =>
    form === "modulus"
      ? n - Math.log2((2 * m.factorial(n)) / m.factorial((n - 1) / 2) / m.factorial((n + 1) / 2))
      : 1;
  const spent = m.sum(same.flatMap(({ members }) => members.map(({ unit }) => cost(unit))));
  const available = basis.length * Math.max(1, settings.space.dimension - 1);
  return size.length > 1 ? spent <= available : spent < available;
}
