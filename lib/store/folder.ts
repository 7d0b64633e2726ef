/** A run folder: who may write to it, and which of its files are outputs. */
import { existsSync, statSync } from "node:fs";
import { mkdir, readdir, readFile, rm } from "node:fs/promises";
import { join } from "node:path";
import { addon, type Native } from "../core/addon.ts";
import { TksvmError } from "../core/errors.ts";
import { SAMPLER_VERSION } from "../sampling/source.ts";
import { checkFormat, damaged, FORMAT, PARTIAL, unwritable, writeWhole } from "./files.ts";

const [MANIFEST, LOCK] = ["tksvm.json", "tksvm.lock"];
/** Names that tksvm would write over, in a folder that is not yet its own. */
const OUTPUTS = [
  "results.json",
  "predictions.json",
  "report.html",
  "matrices",
  "graphs",
  "structure-factor",
  "figures",
  "tables",
];

interface Manifest {
  format: number;
  /** The version of the sampler that last finished here. Version 1 did not say. */
  sampler?: number;
  /** Names the settings whose outputs are complete. */
  finished?: string;
  /** The size of each output, by its path within the folder. */
  outputs: Record<string, number>;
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

export const isRunFolder = (path: string): boolean => existsSync(join(path, MANIFEST));

/** Whether predictions may be written here without replacing the outputs of a run. */
export const isPredictionFolder = (path: string): boolean =>
  !["results.json", "cache"].some((name) => existsSync(join(path, name)));

export class RunFolder {
  readonly path: string;
  readonly #lock: Native.FileLock;
  #manifest: Manifest = { format: FORMAT, sampler: SAMPLER_VERSION, outputs: {} };
  readonly #written: Record<string, number> = {};

  private constructor(path: string, lock: Native.FileLock) {
    [this.path, this.#lock] = [path, lock];
  }

  /** Runs `work` with the folder locked. Processes that only add to the cache may share it. */
  static async use<T>(
    path: string,
    access: "exclusive" | "shared",
    work: (folder: RunFolder) => Promise<T>,
  ): Promise<T> {
    const foreign = OUTPUTS.find((name) => existsSync(join(path, name)) && !isRunFolder(path));
    if (foreign)
      throw new TksvmError(
        "folder",
        `${path} holds a ${foreign} that tksvm did not write. Choose another folder.`,
      );
    if (isRunFolder(path)) await readJson(join(path, MANIFEST));
    await mkdir(path, { recursive: true }).catch((error) => Promise.reject(unwritable(path, error)));
    const folder = new RunFolder(path, lock(path, access === "shared"));
    try {
      if (isRunFolder(path)) folder.#manifest = await readJson(join(path, MANIFEST));
      else await folder.#save();
      if (access === "exclusive") await folder.#sweep();
      return await work(folder);
    } finally {
      folder.#lock.release();
    }
  }

  static async stateOf(path: string): Promise<"running" | "finished" | "stopped"> {
    const { finished } = await readJson<Manifest>(join(path, MANIFEST));
    try {
      const held = addon.tryLock(join(path, LOCK), false);
      if (!held) return "running";
      held.release();
    } catch {
      // A folder that cannot be locked cannot be written to either, so it is only read.
    }
    return finished ? "finished" : "stopped";
  }

  /** Removes what a killed process left half written. */
  async #sweep(): Promise<void> {
    const inside = await Promise.all(
      ["samples", "cache", ...OUTPUTS.slice(3)].map(async (name) =>
        (await readdir(join(this.path, name), { recursive: true }).catch(() => [])).map((file) =>
          join(name, file),
        ),
      ),
    );
    for (const file of [...(await readdir(this.path)), ...inside.flat()])
      if (file.endsWith(PARTIAL)) await rm(join(this.path, file), { force: true });
  }

  #save(): Promise<void> {
    return writeWhole(join(this.path, MANIFEST), `${JSON.stringify(this.#manifest, null, 1)}\n`);
  }

  /** Whether the outputs of these settings are all there. */
  isFinished(key: string): boolean {
    const { finished, outputs } = this.#manifest;
    return (
      finished === key &&
      Object.entries(outputs).every(
        ([name, size]) => statSync(join(this.path, name), { throwIfNoEntry: false })?.size === size,
      )
    );
  }

  /** Whether the samples that were drawn here so far come from an older sampler. */
  get hasOlderSamples(): boolean {
    const hasDrawn = ["samples", "cache/chains"].some((name) => existsSync(join(this.path, name)));
    return hasDrawn && (this.#manifest.sampler ?? 1) < SAMPLER_VERSION;
  }

  /** Declares that the outputs are about to change. */
  async begin(): Promise<void> {
    if (!this.#manifest.finished) return;
    delete this.#manifest.finished;
    await this.#save();
  }

  async write(name: string, ...pieces: (Uint8Array | string)[]): Promise<void> {
    await this.begin();
    await writeWhole(join(this.path, name), ...pieces);
    this.#written[name] = pieces.reduce((size, piece) => size + Buffer.byteLength(piece), 0);
  }

  /** Lets `work` write some outputs anew, and keeps the others. */
  async amend(work: () => Promise<void>): Promise<void> {
    const { finished, outputs } = this.#manifest;
    Object.assign(this.#written, outputs);
    await work();
    await this.finish(finished);
  }

  /** Declares the outputs complete, and removes those of earlier settings. Samples are never removed. */
  async finish(key: string | undefined, isSampled = false): Promise<void> {
    const isOutput = (name: string): boolean => OUTPUTS.includes(name.split("/")[0]) && !name.includes("..");
    for (const name of Object.keys(this.#manifest.outputs))
      if (!(name in this.#written) && isOutput(name)) await rm(join(this.path, name), { force: true });
    const sampler = isSampled ? SAMPLER_VERSION : this.#manifest.sampler;
    this.#manifest = { format: FORMAT, sampler, finished: key, outputs: this.#written };
    await this.#save();
  }
}

function lock(path: string, shared: boolean): Native.FileLock {
  let held: Native.FileLock | null;
  try {
    held = addon.tryLock(join(path, LOCK), shared);
  } catch (cause) {
    throw new TksvmError(
      "folder",
      `Cannot lock ${path}: ${(cause as Error).message}. Choose a folder that you can write to, on a file system with locks.`,
      { cause },
    );
  }
  if (!held)
    throw new TksvmError(
      "folder",
      `Another tksvm is working in ${path}. Wait for it to end, or use another folder.`,
    );
  return held;
}
