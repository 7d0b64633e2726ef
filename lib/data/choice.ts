/** Chooses the reading of an array, by its shape and by which numbers form vectors of one length. */
import { best, range } from "../core/numbers.ts";
import { siteCount } from "../lattice/lattice.ts";
import type { Data } from "../study/schema.ts";
import type { Space } from "../study/space.ts";
import { type Layouts, linesOf, type Reading, samplesIn } from "./axes.ts";
import { shapeText, type StoredArray, unreadable } from "./container.ts";
import { areAngles, componentCounts, lengthsIn, UNEVEN } from "./encodings.ts";
import { rawSamples } from "./samples.ts";
import type { Selection } from "./selection.ts";

/** How well a reading groups the numbers of the first sample into vectors. */
interface Grouped {
  reading: Reading;
  /** The share by which the shortest that is not 0 falls short of the longest. */
  spread: number;
  zeros: number;
  /** Numbers that are all alike have one length however they are grouped. */
  isTelling: boolean;
  /** Whether the components that the spins do not have are 0. */
  isFlat: boolean;
}

async function groupedBy(
  spins: StoredArray,
  layouts: Layouts,
  reading: Reading,
  { dimension }: Space,
): Promise<Grouped> {
  const lots = rawSamples(spins, reading, (strides) => layouts.offsets(reading, strides), 0, 1);
  const raw: Float32Array = (await lots.next().finally(() => lots.return(undefined))).value.raw;
  const { components } = reading;
  const lengths = lengthsIn(raw, components);
  const [low, high] = [Math.min, Math.max].map((end) => raw.reduce((a, b) => end(a, b)));
  const unused = range(components).filter((a) =>
    raw.every((x, k) => k % components !== a || Math.abs(x) < 1e-6),
  );
  const zeros = lengths.filter((length) => length === 0).length;
  return {
    reading,
    spread: 1 - Math.min(...lengths.filter(Boolean)) / Math.max(...lengths),
    zeros,
    isTelling: high - low > 0.5 * Math.max(high, -low) && raw.length > 8,
    isFlat: components === dimension || (unused.length >= components - dimension && zeros === 0),
  };
}

async function byLengths(
  spins: StoredArray,
  layouts: Layouts,
  readings: Reading[],
  space: Space,
): Promise<Reading[]> {
  const others = readings.filter(({ components }) => components < Math.max(2, space.dimension));
  const all: Grouped[] = [];
  for (const reading of readings)
    if (!others.includes(reading)) all.push(await groupedBy(spins, layouts, reading, space));
  const even = all.filter(({ spread, isFlat }) => spread < UNEVEN && isFlat);
  if (even.length === 0) return others.length > 0 ? others : readings;
  // Nearly parallel spins are nearly even in any grouping, and exactly parallel ones leave the usual reading.
  const top = best(even, ({ spread, zeros }) => -zeros - Math.max(spread, 1e-4));
  const placeOf = (reading: Reading): string => JSON.stringify([samplesIn(reading), reading.components]);
  const rivals = even.filter(
    ({ reading, spread, zeros }) =>
      placeOf(reading) !== placeOf(top.reading) && zeros === top.zeros && spread <= 4 * top.spread + 1e-4,
  );
  return [top, ...rivals].map(({ reading }) => reading).concat(top.isTelling ? [] : others);
}

export async function readingOf(
  selection: Selection,
  layouts: Layouts,
  space: Space,
  data: Data,
): Promise<Reading> {
  const { where, spins, certain, encoding } = selection;
  const [counts, stated] = [
    componentCounts(space, data, encoding),
    certain === "order" ? undefined : data.axes,
  ];
  const fitting = stated
    ? counts
        .filter(
          (count) =>
            count > 1 || space.dimension === 1 || !stated.includes("component") || !counts.includes(2),
        )
        .flatMap((count) => layouts.stated(stated, count) ?? [])
    : layouts.guessed(counts, certain);
  // Named columns hold one spin.
  let readings = fitting.filter(({ components }) => !encoding || components === spins.shape.at(-1));
  if (readings.length > 1) readings = await byLengths(spins, layouts, readings, space);
  if (readings.length === 1) return readings[0];

  if (readings.length > 1) {
    const isMixed = readings.some(({ components }) => components !== readings[0].components);
    const choices = readings.map(
      ({ axes, components }) =>
        `  ${linesOf({ axes })[0]}${!isMixed ? "" : `\n  encoding = ${areAngles(space, data, components) ? '"radians"   # or the unit of the angles' : '"vectors"'}`}`,
    );
    throw unreadable(
      where,
      `the shape ${shapeText(spins)} has ${readings.length} readings. Add the right one to [data]:\n${choices.join(isMixed ? "\nor\n" : "\n")}`,
    );
  }
  const mend =
    spins.shape.length === 2 || selection.rows
      ? "Check lattice.size and model.spin; if some columns are not spins, list those that are in data.spins. `tksvm status FILE` suggests them."
      : "Check lattice.size and model.spin, or state data.axes.";
  throw unreadable(
    where,
    `the shape ${shapeText(spins)} does not hold whole samples of ${siteCount(space.lattice)} sites (${space.lattice.size.join(" × ")} cells) with ${counts.filter((count) => count <= space.dimension).join(" or ")} numbers each. ${mend}`,
  );
}
