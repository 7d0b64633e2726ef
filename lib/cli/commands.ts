/** Each command calls the library and returns the text to print. */
import { dirname, join } from "node:path";
import * as runs from "../run/run.ts";
import { readStudyFile } from "../store/study-file.ts";
import { initialize } from "./examples.ts";
import type { Control } from "./perform.ts";
import { summaryOf } from "./summary.ts";

interface StudyArguments {
  study: string;
  out: string;
  threads?: number;
}

export const init = ({ example }: { example?: string }): Promise<string> => initialize(example);

export async function run({ study, out, threads }: StudyArguments, control: Control): Promise<string> {
  const results = await runs.run(await readStudyFile(study), {
    out,
    threads,
    base: dirname(study),
    ...control,
  });
  return `${summaryOf(results)}\n\nReport: ${join(out, "report.html")}`;
}

export async function sample({ study, out, threads }: StudyArguments, control: Control): Promise<string> {
  const results = await runs.sample(await readStudyFile(study), {
    out,
    threads,
    base: dirname(study),
    ...control,
  });
  return `${summaryOf(results)}\n\nResults: ${join(out, "results.json")}`;
}

export async function report({ folder }: { folder: string }, control: Control): Promise<string> {
  await runs.report(folder, control);
  return `Report: ${join(folder, "report.html")}`;
}
