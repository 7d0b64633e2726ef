/** The version of each algorithm whose results are kept. A result is served only to the versions that made it. */
import { SAMPLER_VERSION } from "../sampling/source.ts";

/** Raise one when the same input would give other numbers. */
const VERSIONS = { sampler: SAMPLER_VERSION, reader: 2, survey: 7, features: 1, machines: 2 };

export type Versions = typeof VERSIONS;
export const versions = (): Versions => ({ ...VERSIONS });

const SAMPLES = ["sampler", "reader"] as const;
/** What each kind of cached result depends on. */
const SOURCES: Record<string, readonly (keyof Versions)[]> = {
  chains: ["sampler"],
  measurements: ["sampler"],
  reserve: SAMPLES,
  energies: SAMPLES,
  readings: SAMPLES,
  surveys: [...SAMPLES, "survey"],
  features: [...SAMPLES, "features"],
  pairs: [...SAMPLES, "features", "machines"],
  machines: [...SAMPLES, "features", "machines"],
};

/** What follows the key in the name of a cached file. Those of tksvm 0.1 name no versions. */
export const endingOf = (kind: string, own: Versions | undefined): string =>
  `${own ? `.v${(SOURCES[kind] ?? []).map((name) => own[name]).join("-")}` : ""}.arrow`;

/** Raise it when the same samples would give other results, so that a finished folder is analysed again. */
export const ANALYSIS_VERSION = 7;
