/** The room that a run folder takes, and what can be freed. */
import { lstat, readdir, rm, rmdir } from "node:fs/promises";
import { dirname, join } from "node:path";
import { sum } from "../core/numbers.ts";
import { endingOf, versions } from "./versions.ts";

export interface StoredFile {
  /** Within the folder, with / between its parts. */
  name: string;
  size: number;
}

/** The files in some subfolders. One that another process removes meanwhile is left out. */
export async function filesIn(folder: string, subfolders: string[]): Promise<StoredFile[]> {
  const files: StoredFile[] = [];
  for (const subfolder of subfolders) {
    const names = await readdir(join(folder, subfolder), { recursive: true }).catch(() => []);
    const found = await Promise.all(
      names.map((name) => lstat(join(folder, subfolder, name)).catch(() => undefined)),
    );
    for (const [k, entry] of found.entries())
      if (entry && !entry.isDirectory())
        files.push({ name: join(subfolder, names[k]).replaceAll("\\", "/"), size: entry.size });
  }
  return files;
}

export const sizeOf = (files: StoredFile[]): number => sum(files.map(({ size }) => size));

/** `samples`, or the kind of a cached file. Nothing for a file that tksvm did not name. */
export const kindOf = ({ name }: StoredFile): string | undefined =>
  /^(?:cache\/)?(\w+)\/[\da-f]{20}[.\dv-]*\.arrow$/.exec(name)?.[1];

/** Also the subfolders that this empties. */
export async function removeFiles(folder: string, files: StoredFile[]): Promise<void> {
  for (const { name } of files) await rm(join(folder, name), { force: true });
  for (const subfolder of [...new Set(files.map(({ name }) => dirname(name))), "cache"])
    await rmdir(join(folder, subfolder)).catch(() => {});
}

/** Removes what other versions of the algorithms cached. The results that needed it have been replaced. */
export async function dropOutdated(folder: string): Promise<void> {
  const isOutdated = (file: StoredFile): boolean =>
    kindOf(file) !== undefined && !file.name.endsWith(endingOf(kindOf(file)!, versions()));
  await removeFiles(folder, (await filesIn(folder, ["cache"])).filter(isOutdated));
}
