import type { Table } from "apache-arrow";
import type { Context } from "../core/context.ts";
import { refuse } from "../core/errors.ts";
import { range, sum } from "../core/numbers.ts";
import { type SampleInput, setsOf, toSpins } from "../data/memory.ts";
import { extractFeatures } from "../features/features.ts";
import { type Part, PointList, type Source } from "../sampling/source.ts";
import type { Probe } from "../study/probes.ts";
import { sampleWidth, type Space } from "../study/space.ts";
import { isReserved, Reserve, reserveSize } from "../survey/reserve.ts";

/**
 * Turns each set into features as it comes, and leaves those and the reserve in the context's cache. Other
 * spins are kept only where they are the smaller.
 */
export async function absorb(
  context: Context,
  space: Space,
  probes: Probe[],
  samples: SampleInput | Table,
): Promise<Source> {
  const [points, parts, width] = [new PointList(), [] as Part[], sampleWidth(space)];
  const held: { total: number; samples: Map<number, Float32Array> }[] = [];
  function hold(point: number, spins: Float32Array): void {
    const own = (held[point] ??= { total: 0, samples: new Map() });
    const first = own.total;
    own.total += spins.length / width;
    const stays = (sample: number): boolean => isReserved(sample, own.total, reserveSize(space));
    for (const sample of own.samples.keys()) if (!stays(sample)) own.samples.delete(sample);
    for (const k of range(own.total - first))
      if (stays(first + k)) own.samples.set(first + k, spins.slice(k * width, (k + 1) * width));
  }

  for await (const set of setsOf(samples)) {
    const label = `samples[${parts.length}]`;
    let spins = toSpins(label, space, set.spins);
    const point = points.add(label, set.parameters);
    const counts = new Map([[point, spins.length / width]]);
    parts.push({
      key: label,
      counts,
      cost: 1,
      batches: async function* () {
        yield { point, spins };
      },
    });
    hold(point, spins);
    if (sum(probes.map(({ dimension }) => dimension)) > width) continue;
    await extractFeatures(context, "", space, parts.slice(-1), probes);
    spins = new Float32Array(0);
  }
  if (parts.length === 0) refuse("samples", "there are none. Give at least one set.");
  const source = { space, points: points.points, parts };
  await new Reserve(source, context.cache).fill((point, sample) => {
    const spins = held[point].samples.get(sample)!;
    held[point].samples.delete(sample);
    return spins;
  });
  return source;
}
