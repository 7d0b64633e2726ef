import { existsSync } from "node:fs";
import { readdir, stat } from "node:fs/promises";
import { join } from "node:path";
import { TksvmError } from "../core/errors.ts";
import { inspect } from "../data/inspect.ts";
import { bytes } from "../run/estimate.ts";
import { readResults } from "../run/run.ts";
import { isRunFolder, RunFolder } from "../store/folder.ts";
import { summaryOf } from "./summary.ts";
import { columns, printable } from "./text.ts";

const CONTENTS = {
  samples: "sample files",
  "cache/chains": "checkpoints",
  "cache/reserve": "reserves of spins",
  "cache/surveys": "surveys",
  "cache/features": "feature files",
  "cache/pairs": "blocks of pairs",
  "cache/machines": "pooled machines",
};

async function folderStatus(path: string): Promise<string> {
  if (!isRunFolder(path))
    throw new TksvmError("folder", `${path} is no run folder. Give the folder of a run, or a data file.`);
  const state = await RunFolder.stateOf(path);
  const rows = await Promise.all(
    Object.entries(CONTENTS).map(async ([folder, what]) => {
      const names = (await readdir(join(path, folder)).catch(() => [])).filter((name) =>
        name.endsWith(".arrow"),
      );
      let size = 0;
      for (const name of names) size += (await stat(join(path, folder, name))).size;
      return [String(names.length), what, size ? bytes(size) : ""];
    }),
  );
  const words = {
    running: "A run is at work here.",
    finished: "The last run finished.",
    stopped: "The last run did not finish. Run its command again to go on.",
  };
  const summary = existsSync(join(path, "results.json"))
    ? ["", ...(state === "finished" ? [] : ["From an earlier run:"]), summaryOf(await readResults(path))]
    : [];
  return [words[state], ...columns(rows), ...summary].join("\n");
}

export async function statusOf(path: string): Promise<string> {
  if (existsSync(path) && (await stat(path)).isDirectory()) return folderStatus(path);
  const { format, arrays, data } = await inspect(path);
  const rows = arrays
    .slice(0, 40)
    .map(({ name, type, shape }) => [name, type, shape.length ? `(${shape.join(", ")})` : "one value"]);
  const more = arrays.length > 40 ? [`  … and ${arrays.length - 40} more`] : [];
  return printable([
    `${path}: ${format}`,
    ...columns(rows),
    ...more,
    "",
    "To read it, put this in a study, beside [lattice] and model.spin:",
    "",
    ...data.split("\n"),
    "",
    "# If the shape has several readings on your lattice, the run lists the `axes` to choose from.",
  ]);
}
