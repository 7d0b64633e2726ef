import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { samplesPerPoint, sourceOf } from "../../lib/run/plan.ts";
import { parseStudy } from "../../lib/study/parse.ts";
import { sampleWidth } from "../../lib/study/space.ts";
import { inContext, scratch } from "../helpers.ts";

/** The spins that a study reads, point by point, with its source. Nothing is held against them. */
export async function samplesOf(study, base = ".") {
  const source = await sourceOf(parseStudy(study), base);
  const lots = source.points.map(() => []);
  await inContext(async (context) => {
    for (const part of source.parts)
      for await (const { point, spins } of part.batches(context)) lots[point].push(Array.from(spins));
  });
  return { ...source, spins: lots.flat(2) };
}

/** As `samplesOf`, after the check of the reading, with its notes. */
export async function verified(study, base = ".") {
  const { spins, verify, parts, space, points, description } = await samplesOf(study, base);
  const [counts, width] = [samplesPerPoint({ points, parts }), sampleWidth(space)];
  const of = async (point, most) => {
    const first = counts.slice(0, point).reduce((a, b) => a + b, 0);
    return Float32Array.from(
      spins.slice(first * width, (first + Math.min(counts[point], Math.floor(most))) * width),
    );
  };
  return { spins, points, description, doubts: await inContext((context) => verify(context, of)) };
}

export const isSame = (a, b, tolerance = 1e-5) =>
  a.length === b.length && a.every((x, k) => Math.abs(x - b[k]) <= tolerance);

/** Writes files into a new folder, and returns it. */
export function folderWith(t, files) {
  const folder = scratch(t);
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}
