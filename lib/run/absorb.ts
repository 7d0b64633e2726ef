import type { Table } from "apache-arrow";
import type { Context } from "../core/context.ts";
import { refuse } from "../core/errors.ts";
import { sum } from "../core/numbers.ts";
import { extractFeatures } from "../features/features.ts";
import { type Part, PointList, type Source } from "../sampling/source.ts";
import type { Probe } from "../study/probes.ts";
import { sampleWidth, type Space } from "../study/space.ts";
import { type SampleInput, setsOf, toSpins } from "../data/memory.ts";

/** Turns each set into features as it comes, and leaves those in the context's cache. Spins are kept only where they are the smaller. */
export async function absorb(
  context: Context,
  space: Space,
  probes: Probe[],
  samples: SampleInput | Table,
): Promise<Source> {
  const [points, parts] = [new PointList(), [] as Part[]];
  for await (const set of setsOf(samples)) {
    const label = `samples[${parts.length}]`;
    let spins = toSpins(label, space, set.spins);
    const point = points.add(label, set.parameters);
    const counts = new Map([[point, spins.length / sampleWidth(space)]]);
    parts.push({
      key: label,
      counts,
      cost: 1,
      batches: async function* () {
        yield { point, spins };
        spins = new Float32Array(0);
      },
    });
    if (sum(probes.map(({ dimension }) => dimension)) <= sampleWidth(space))
      await extractFeatures(context, "", space, parts.slice(-1), probes);
  }
  if (parts.length === 0) refuse("samples", "there are none. Give at least one set.");
  return { space, points: points.points, parts, symmetrized: false };
}
