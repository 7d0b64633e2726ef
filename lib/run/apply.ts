/** Brings new samples to trained machines. */
import type { Table } from "apache-arrow";
import { Context, MemoryCache, type Options } from "../core/context.ts";
import { refuse } from "../core/errors.ts";
import type { SampleInput } from "../data/memory.ts";
import { extractFeatures } from "../features/features.ts";
import { classifySamples, type PredictedPoint, type Trained } from "../phases/classify.ts";
import { parseStudy } from "../study/parse.ts";
import { type Probe, probesOf } from "../study/probes.ts";
import type { Study, StudyInput } from "../study/schema.ts";
import { type Space, spaceOf } from "../study/space.ts";
import { absorb } from "./absorb.ts";
import { checkResources } from "./estimate.ts";
import { samplesPerPoint, sourceOf } from "./plan.ts";

/** Where the new samples come from. */
export interface NewSamples {
  /** A study with its own `[sweep]` or `[data]`, or with just the lattice and spins of `samples`. */
  study: string | StudyInput;
  samples?: SampleInput | Table;
  /** The folder that paths in the study are relative to. */
  base?: string;
}

/** The same probes on another lattice size. */
function carriedOver(probes: Probe[], from: Space, study: Study): Probe[] {
  const to = spaceOf(study);
  const kind = ({ lattice, dimension, vectors, shots }: Space): string =>
    JSON.stringify([lattice.vectors.length, lattice.basis.length, dimension, vectors, !shots]);
  if (kind(from) !== kind(to))
    refuse(
      "lattice",
      "the machines were trained on another lattice or kind of spin. Only lattice.size may differ.",
    );
  return probesOf(
    to,
    probes.map(({ name, cluster, rank, sliding, distinct, kernel, waves }) => ({
      name: name.replace(/-\d+$/, ""),
      cluster,
      rank,
      sliding,
      distinct,
      kernel,
      waves,
    })),
  );
}

/** `machines` gives those of the probe at an index. They are asked for once the new features are there. */
export async function applyMachines(
  known: { space: Space; probes: Probe[]; phases: string[] },
  { study, samples, base = "." }: NewSamples,
  options: Options,
  machines: (index: number) => Promise<Trained["pairs"]>,
): Promise<PredictedPoint[]> {
  const parsed = parseStudy(study);
  const probes = carriedOver(known.probes, known.space, parsed);
  return new Context(options, samples && new MemoryCache()).run(async (context) => {
    const source = samples
      ? await absorb(context, spaceOf(parsed), probes, samples)
      : await sourceOf(parsed, base);
    if (samplesPerPoint(source).includes(0))
      refuse("data.shots", "a point has fewer shots than this. Lower it.");
    await checkResources({ study: parsed, source, probes, random: [] }, context.threads);
    const all = await extractFeatures(
      context,
      parsed.data ? "reading" : "sampling",
      source.space,
      source.parts,
      probes,
    );
    const trained = await context.map(all, 1, async (features, index) => ({
      features,
      pairs: await machines(index),
    }));
    return classifySamples(trained, known.phases, source.points);
  });
}
