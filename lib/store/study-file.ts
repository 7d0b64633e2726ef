import { readFile } from "node:fs/promises";
import { TksvmError } from "../core/errors.ts";

export async function readStudyFile(path: string): Promise<string> {
  const bytes = await readFile(path).catch((error: NodeJS.ErrnoException) => {
    const cause =
      error.code === "ENOENT"
        ? "there is no such file"
        : error.code === "EISDIR"
          ? "this is a folder"
          : error.message;
    throw new TksvmError(
      "study",
      `Cannot read ${path}: ${cause}. Give a study file; \`tksvm init\` writes one.`,
    );
  });
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    throw new TksvmError("study", `${path} is not UTF-8 text, which TOML requires. Save it as UTF-8.`);
  }
}
