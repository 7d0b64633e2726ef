/** What was assumed of the files: in words, and held against the samples. */
import { basename } from "node:path";
import type { Context } from "../core/context.ts";
import { groupBy, range, sum } from "../core/numbers.ts";
import type { Source } from "../sampling/source.ts";
import type { Study } from "../study/schema.ts";
import { isOfSites, linesOf } from "./axes.ts";
import { unreadable } from "./container.ts";
import type { Dataset } from "./dataset.ts";
import { ANGLE_MENDS, areAngles } from "./encodings.ts";
import type { Shape } from "./mask.ts";
import { betterReading } from "./order.ts";
import type { Points } from "./points.ts";

export interface Read extends Points, Shape {
  study: Study;
  datasets: Dataset[];
}

function readingText({ study: { data }, space }: Read, { reading, selection, isOrderOpen }: Dataset): string {
  const unit = data!.clock ? `1/${data!.clock} of a turn` : (data!.encoding ?? "radians");
  const words = [
    selection.positions
      ? "sites matched by their positions"
      : linesOf(reading).join(", ") + (isOrderOpen && !data!.axes ? " (assumed)" : ""),
    areAngles(space, data!, reading.components) && `angles in ${unit}`,
    selection.assumed,
  ];
  return words.filter(Boolean).join("; ");
}

export function describeReading(read: Read): string[] {
  const { datasets, implied, box, space, points } = read;
  const lines = groupBy(datasets, (dataset) => readingText(read, dataset)).map((same) => {
    const files = new Set(same.map(({ selection }) => selection.files[0]));
    const name = basename([...files][0]) + (files.size > 1 ? ` and ${files.size - 1} more` : "");
    return `${sum(same.map(({ count }) => count))} ${space.shots ? "shots" : "samples"} from ${name}: ${readingText(read, same[0])}`;
  });
  const isPooled =
    points.length === 1 &&
    datasets.some(({ reading }) => reading.axes.lastIndexOf("sample") > reading.axes.indexOf("sample"));
  const notes = [
    implied.length > 0 && `${implied.join(" and ")} taken from the files, since data.parameters is not given`,
    isPooled &&
      "all samples form one point; if their first axis is a parameter, list its values, as in parameters = { T = [1, 2] }",
    box !== space &&
      `${box.lattice.empty!.length} empty sites of the box of ${box.lattice.size.join(" × ")} cells are masked`,
  ];
  return [...lines, ...notes.filter((note) => typeof note === "string")];
}

type SamplesOf = Parameters<NonNullable<Source["verify"]>>[1];

/** Angles in turns or in units of π all lie between −1 and 2. In radians only one polarised phase could. */
async function checkAngles({ study, space, datasets, points }: Read, samplesOf: SamplesOf): Promise<void> {
  const data = study.data!;
  if (
    data.encoding ||
    data.clock ||
    !datasets.every(({ reading }) => areAngles(space, data, reading.components))
  )
    return;
  for (const point of points.keys()) {
    const spins = await samplesOf(point, Infinity);
    for (let k = 0; k < spins.length; k += space.dimension)
      if (Math.abs(Math.atan2(spins[k + 1], spins[k]) - 0.5) > 1.501) return;
  }
  throw unreadable(
    datasets[0].selection.where,
    `the angles all lie between −1 and 2, so they may not be radians. ${ANGLE_MENDS} If they are components, set encoding = "vectors".`,
  );
}

export async function verifyReading(read: Read, context: Context, samplesOf: SamplesOf): Promise<string[]> {
  const { study, space, box, datasets, members, points } = read;
  await checkAngles(read, samplesOf);
  if (box !== space) return [];
  const orderOf = (k: number): string =>
    datasets[k].isOrderOpen ? datasets[k].reading.axes.filter(isOfSites).join() : "";
  const doubts: string[] = [];
  for (const same of groupBy(range(datasets.length), orderOf).filter(([k]) => orderOf(k))) {
    // Only points whose samples were all read in this order can tell.
    const isMixed = new Uint8Array(points.length);
    for (const [k, own] of members.entries())
      if (orderOf(k) !== orderOf(same[0])) for (const point of own) isMixed[point] = 1;
    const { layouts, reading, selection } = datasets[same[0]];
    const trial = { context, space, model: study.model, layouts, reading, samplesOf };
    const better = await betterReading({
      ...trial,
      points: [...points.entries()].filter(([point]) => !isMixed[point]),
    });
    if (!better) continue;
    const [theirs, ours] = [better.reading, reading].map(linesOf);
    if (study.data!.axes)
      doubts.push(
        `The samples were read with the stated axes, but ${better.evidence} with ${theirs.join(" and ")}.`,
      );
    else
      throw unreadable(
        selection.where,
        `the sites seem to lie in another order than tksvm assumed, since ${better.evidence} in it. Add to [data]:\n  ${theirs.join("\n  ")}\nIf the assumed order is right after all, state ${ours[0]}.`,
      );
  }
  return doubts;
}
