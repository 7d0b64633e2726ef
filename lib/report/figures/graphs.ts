/** The graph of a probe, as the matrix of its weights. */
import { plain } from "../../core/digits.ts";
import { groupBy, lexically, mean, range } from "../../core/numbers.ts";
import type { ProbeResult } from "../../results/results.ts";
import type { Stored } from "../../store/outputs.ts";
import type { Diagram } from "../data/diagram.ts";
import { matrixDrawing } from "../plots/matrix.ts";
import type { Figure } from "./figure.ts";
import { matrixRows } from "./matrices.ts";

/** More points share rows. */
const MOST_ROWS = 100;

export async function graphFigure(
  stored: Stored,
  probe: ProbeResult,
  { sweep: { points, axes }, phases, phaseOf }: Diagram,
): Promise<Figure> {
  const isByPhase = axes.length > 1;
  const keysOf = (point: number): number[] => [
    isByPhase ? phaseOf[point] : 0,
    ...axes.map(({ name }) => points[point][name]),
  ];
  const order = range(points.length).sort((a, b) => lexically(keysOf(a), keysOf(b)));
  const side = Math.min(MOST_ROWS, points.length);
  const rowOf = new Map(order.map((point, k) => [point, Math.floor((k * side) / points.length)]));

  const [sums, counts] = [0, 1].map(() => new Float64Array(side * side));
  const loops = order.map((point) => ({ a: point, b: point, weight: 1 }));
  for (const { a, b, weight } of [...loops, ...(await stored.edges(probe.edges!))])
    for (const entry of [rowOf.get(a)! * side + rowOf.get(b)!, rowOf.get(b)! * side + rowOf.get(a)!]) {
      sums[entry] += weight;
      counts[entry]++;
    }
  const values = sums.map((total, k) => total / counts[k]);

  const nameOf = (point: number): string =>
    isByPhase ? (phases[phaseOf[point]]?.name ?? "none") : plain(points[point][axes[0].name], 2);
  const names = groupBy(order, (point) => rowOf.get(point)!).map(([point]) => nameOf(point));
  const middles = groupBy(order.keys(), (k) => phaseOf[order[k]]).map((own) => ({
    label: nameOf(order[own[0]]),
    share: (mean(own) + 0.5) / points.length,
  }));
  const caption = [
    `The graph of ${probe.name}: the weight of the edge between two points${side < points.length ? ", as a mean over neighbouring rows" : ""}.`,
    "Points that it cannot tell apart make dark squares.",
    values.some(Number.isNaN) && "Grey pairs have no machine.",
  ];
  return {
    name: `graph-${probe.name}`,
    caption: caption.filter(Boolean).join(" "),
    data: matrixRows(values, names),
    ...matrixDrawing({
      values,
      labels: isByPhase ? middles : names,
      axis: isByPhase ? "points, by phase" : axes[0].title,
      title: probe.name,
      legend: "edge weight",
      signed: false,
    }),
  };
}
