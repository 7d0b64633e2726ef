import { sourceOf } from "../../lib/run/plan.ts";
import { parseStudy } from "../../lib/study/parse.ts";
import { inContext } from "../helpers.ts";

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
