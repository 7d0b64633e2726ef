/** `tksvm.json`: which files of a run folder tksvm wrote, and whether they are complete. */
import { existsSync, statSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { SAMPLER_VERSION } from "../sampling/source.ts";
import { checkFormat, damaged, Draft, FORMAT, isDamage } from "./files.ts";
import { LOCK } from "./lock.ts";

const MANIFEST = "tksvm.json";

export interface Manifest {
  format: number;
  /** The version of the sampler that last finished here. Version 1 did not say. */
  sampler?: number;
  /** Names the settings whose outputs are complete. */
  finished?: string;
  /** The size and the checksum of each output, by its path within the folder. */
  outputs: Record<string, number>;
  checksums?: Record<string, number>;
  /** While outputs are being written: the files among them that are someone else's. All others are tksvm's. */
  foreign?: string[];
}

export async function readJson<T extends { format: number }>(path: string): Promise<T> {
  try {
    const value: T = JSON.parse(await readFile(path, "utf8"));
    checkFormat(path, value.format.toFixed());
    return value;
  } catch (error) {
    throw damaged(path, error);
  }
}

export const isRunFolder = (path: string): boolean =>
  [MANIFEST, LOCK].some((name) => existsSync(join(path, name)));

export const freshManifest = (): Manifest => ({ format: FORMAT, sampler: SAMPLER_VERSION, outputs: {} });

/** A lost one is replaced by what the folder shows: after `sample` only the results are tksvm's, and otherwise all outputs. */
export async function readManifest(folder: string): Promise<Manifest> {
  const unlessDamaged = <T extends { format: number }>(name: string): Promise<T | undefined> =>
    readJson<T>(join(folder, name)).catch((error) => (isDamage(error) ? undefined : Promise.reject(error)));
  const stored = await unlessDamaged<Manifest>(MANIFEST);
  // Version 1 did not say that it had begun to write.
  if (stored?.outputs)
    return stored.sampler || stored.finished ? stored : { ...stored, foreign: stored.foreign ?? [] };
  const results = await unlessDamaged<{ format: number; probes?: unknown[] }>("results.json");
  if (results?.probes?.length !== 0) return { ...freshManifest(), foreign: [] };
  return { ...freshManifest(), outputs: { "results.json": statSync(join(folder, "results.json")).size } };
}

export async function saveManifest(folder: string, manifest: Manifest): Promise<void> {
  const draft = new Draft(join(folder, MANIFEST), { isPrecious: true });
  await draft.append(`${JSON.stringify(manifest, null, 1)}\n`);
  await draft.commit();
}
