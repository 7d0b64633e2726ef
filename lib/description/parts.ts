/** Parts of a lattice that order each on their own: layers, or whatever the couplings leave unconnected. */
import * as m from "../core/numbers.ts";
import { componentsOf } from "../graph/fiedler.ts";
import { bondTable, siteCount } from "../lattice/lattice.ts";
import { PART } from "../survey/criteria.ts";
import { isOnRod } from "../survey/layers.ts";
import type { Order, Spanning } from "../survey/orders.ts";
import type { Subject } from "./orders.ts";

/** The Miller indices, in the study's cell, of the layers that go with the printed wave vector. */
export function layersOf({ surveyor, traits, clearest }: Subject, { layers, wave }: Order): number[] {
  const { normal, q } = layers!;
  const fitting = traits[clearest].elements
    .filter(({ matrix }) => isOnRod(m.apply(matrix, normal), m.apply(matrix, q), wave.star[0]))
    .map(({ matrix }) => m.apply(matrix, normal));
  return (fitting.length > 0 ? fitting : [normal])
    .map((each) => m.apply(surveyor.settings.torus.primitive.cell, each).map((x) => Math.round(x) + 0))
    .toSorted(m.lexically)
    .at(-1)!;
}

/** Whether the couplings leave the lattice in several pieces. */
function isDivided({ surveyor: { settings, points }, clearest }: Subject): boolean {
  const [{ bonds, dipoles }, { lattice }] = [settings.magnetAt(points[clearest]), settings.space];
  if (bonds.length === 0 || dipoles) return false;
  const table = bondTable(lattice, bonds);
  const links = m.range(table.length / 3).map((k) => ({ a: table[3 * k], b: table[3 * k + 1], weight: 1 }));
  return componentsOf(m.range(siteCount(lattice)), links).length > 1;
}

/** The sums and differences of unconnected parts, which share the samples by chance. No one of them is the state. */
export function rivalsAmong(subject: Subject, spanning: Spanning[]): Spanning[] | undefined {
  const [{ order: primary }] = spanning;
  const strong = spanning.filter(
    ({ order: { rank, state } }) => rank === 1 && state!.weight > PART.possibly * primary.state!.weight,
  );
  return strong.length > 1 && !primary.layers && isDivided(subject) ? strong : undefined;
}
