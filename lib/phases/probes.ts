/** Chooses the probes of a study that names none, from what the survey found. */
import * as m from "../core/numbers.ts";
import type { ClusterShape } from "../lattice/clusters.ts";
import { periodOf } from "../lattice/magnetic-cell.ts";
import { toStudy } from "../lattice/primitive.ts";
import type { Unit } from "../lattice/units.ts";
import { describeProbe, type Probe, type ProbeTable } from "../study/probes.ts";
import { holds } from "../survey/constraints.ts";
import type { Order } from "../survey/orders.ts";
import { isSame, opposite, waveAt } from "../survey/waves.ts";
import { defining, type Traits } from "./compare.ts";
import type { Surveyed } from "./discover.ts";

/** Of probes that nobody asked for: how many, the features of each, and the wave vectors of one. */
const MOST = { probes: 12, features: 400, waves: 12 };

function unitProbe({ surveyor: { settings } }: Surveyed, unit: Unit, rank: number): ProbeTable {
  const name = ["bond", "triangle"][unit.length - 2] ?? `unit${unit.length}`;
  const cluster = unit.map((site) => toStudy(settings.torus.primitive, site));
  return { name, cluster, rank, distinct: rank > 2 && settings.space.dimension === 1 };
}

/** The probes that could see an order, the best first. */
function probesFor(
  survey: Surveyed,
  { elements }: Traits,
  { rank, form, units, choices }: Order,
): ProbeTable[] {
  const { space, torus } = survey.surveyor.settings;
  if (form !== "traceless") return [unitProbe(survey, units[0], rank)];
  const waves = choices
    .flatMap((q) => waveAt(elements, q).star)
    .map((q) => m.apply(torus.primitive.cell, q).map((x) => m.rounded(m.modulo(x + 1e-12, 1), 10)))
    .filter((q) => m.largest(q.map(m.folded)) > 1e-9);
  if (waves.length === 0) {
    const clusters: ClusterShape[] = space.lattice.basis.length > 1 ? ["cell", "site"] : ["site"];
    return clusters.map((cluster) => ({ cluster, rank }));
  }
  if (rank === 1 && space.vectors === 1) {
    const distinct = waves.filter(
      (q, k) => waves.findIndex((other) => isSame(q, other) || isSame(q, opposite(other))) === k,
    );
    return [MOST.waves, 1].map((most) => ({
      name: "wave",
      cluster: "cell",
      rank,
      waves: distinct.slice(0, most),
    }));
  }
  const block = m.transpose(waves).map(periodOf);
  return block.every((cells, axis) => space.lattice.size[axis] % cells === 0)
    ? [{ cluster: block, rank }]
    : [];
}

/**
 * The uniform spins and the strongest bond; the amplitudes of each order that defines a point; and the unit
 * of each constraint. Those that the most points call for come first.
 */
export function probesFromSurvey(survey: Surveyed): Probe[] {
  const { settings } = survey.surveyor;
  const { space } = settings;
  const affordable = (tables: ProbeTable[]): ProbeTable[] =>
    tables
      .filter(
        (table) => table.cluster === "site" || describeProbe(space, table, 0).dimension <= MOST.features,
      )
      .slice(0, 1);
  const wanted = survey.traits.flatMap((traits) => [
    ...defining(traits).flatMap((order) => affordable(probesFor(survey, traits, order))),
    ...(traits.orders.some(({ rank, state }) => rank === 1 && state)
      ? []
      : traits.constraints.filter(holds)
    ).flatMap(({ form, members: [{ unit }] }) =>
      affordable([unitProbe(survey, unit, form === "product" ? unit.length : 2)]),
    ),
  ]);
  const uniform = affordable(
    space.lattice.basis.length > 1
      ? [
          { cluster: "cell", rank: 1 },
          { cluster: "site", rank: 1 },
        ]
      : [{ cluster: "site", rank: 1 }],
  );
  const bond = survey.surveyor.settingAt(0).units.bonds[0]?.[0];
  const isInduced = survey.surveys.some(({ induced }) => m.largest(induced.flat()) > 0);
  const always: ProbeTable[] = [
    ...uniform,
    ...(bond && space.vectors === 1 ? [unitProbe(survey, bond, 2)] : []),
    // The quadratic kernel cannot tell up from down.
    ...(isInduced ? [{ name: "moment", cluster: "site" as const, rank: 1, kernel: "linear" as const }] : []),
  ];
  const fits = ({ cluster }: ProbeTable): boolean =>
    typeof cluster === "string" ||
    typeof cluster[0] === "number" ||
    m
      .transpose(cluster as number[][])
      .slice(0, -1)
      .every((xs, axis) => Math.max(...xs) - Math.min(...xs) < space.lattice.size[axis]);
  const tables = m
    .groupBy([...always, ...wanted].filter(fits), (table) =>
      JSON.stringify([table.cluster, table.rank, table.waves, table.kernel]),
    )
    .toSorted((a, b) => Number(always.includes(b[0])) - Number(always.includes(a[0])) || b.length - a.length)
    .slice(0, MOST.probes)
    .map(([table]) => table);
  return tables.map((table, index) => {
    const namesakes = tables.filter(
      ({ name, rank }) => name !== undefined && name === table.name && rank === table.rank,
    );
    const suffix = namesakes.length > 1 ? `-${String.fromCharCode(97 + namesakes.indexOf(table))}` : "";
    return describeProbe(space, { ...table, name: table.name && table.name + suffix }, index);
  });
}
