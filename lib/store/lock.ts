/** Who works in a run folder. The locks belong to the operating system, and end with their process. */
import { existsSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { addon, type Native } from "../core/addon.ts";
import { TksvmError } from "../core/errors.ts";

export const LOCK = "tksvm.lock";
/** A lock can be tested only by taking it. So all who work here also share this one, which others may test. */
const BUSY = "tksvm.busy";

async function patiently(path: string, shared: boolean, tries: number): Promise<Native.FileLock | null> {
  for (; ; await setTimeout(10)) {
    const held = addon.tryLock(path, shared);
    if (held || --tries === 0) return held;
  }
}

/** Returns the function that unlocks. */
export async function lock(folder: string, shared: boolean): Promise<() => void> {
  let held: (Native.FileLock | null)[];
  try {
    held = [addon.tryLock(join(folder, LOCK), shared)];
    if (held[0]) held.push(await patiently(join(folder, BUSY), true, 500));
  } catch (cause) {
    throw new TksvmError(
      "folder",
      `Cannot lock ${folder}: ${(cause as Error).message}. Choose a folder that you can write to, on a file system with locks and with room.`,
      { cause },
    );
  }
  if (!held[0])
    throw new TksvmError(
      "folder",
      `Another tksvm is working in ${folder}. Wait for it to end, or use another folder.`,
    );
  return () => held.forEach((one) => one?.release());
}

export async function isBusy(folder: string): Promise<boolean> {
  if (!existsSync(join(folder, BUSY))) return false;
  // A folder that cannot be locked cannot be written to either.
  const held = await patiently(join(folder, BUSY), false, 3).catch(() => undefined);
  held?.release();
  return held === null;
}
