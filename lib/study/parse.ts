import { closest, distance } from "fastest-levenshtein";
import { parse as parseToml, TomlError } from "smol-toml";
import { z } from "zod";
import { TksvmError } from "../core/errors.ts";
import { type Study, type StudyInput, studySchema } from "./schema.ts";

/** Reads a study from TOML text or from an object of the same shape, and fills in the defaults. */
export function parseStudy(study: string | StudyInput): Study {
  const result = studySchema.safeParse(typeof study === "string" ? tablesOf(study) : study, {
    error: wording,
  });
  if (result.success) return result.data;
  const faults = result.error.issues
    .flatMap(nearest)
    .map(({ path, message }) => `${z.core.toDotPath(path) || "study"}: ${message}`);
  throw new TksvmError("study", faults.slice(0, 8).join("\n"));
}

function tablesOf(text: string): unknown {
  try {
    return parseToml(text);
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    throw new TksvmError("study", `line ${error.line}: ${error.message.trimEnd()}`);
  }
}

/** Of a union's alternatives, a table with a faulty key says more than "none fits". */
function nearest(issue: z.core.$ZodIssue): { path: PropertyKey[]; message: string }[] {
  const isInTable = ({ code, path }: z.core.$ZodIssue): boolean =>
    code === "unrecognized_keys" || typeof path[0] === "string";
  const inner =
    issue.code === "invalid_union" ? issue.errors.find((faults) => faults.every(isInTable)) : undefined;
  return (
    inner?.flatMap(nearest).map(({ path, message }) => ({ path: [...issue.path, ...path], message })) ?? [
      issue,
    ]
  );
}

function wording(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.code === "unrecognized_keys") {
    const known = Object.keys((issue.inst as z.ZodObject).shape);
    const advice = (key: string): string => {
      const guess = known.find((name) => name.toLowerCase() === key.toLowerCase()) ?? closest(key, known);
      return distance(key.toLowerCase(), guess.toLowerCase()) <= 2
        ? `Did you mean ${guess}?`
        : `The keys are ${known.join(", ")}.`;
    };
    return issue.keys.map((key) => `unknown key ${key}. ${advice(key)}`).join(" ");
  }
  if (issue.code === "invalid_value")
    return `${JSON.stringify(issue.input)} is not known. Use one of ${issue.values.join(", ")}.`;
  if (issue.code !== "invalid_type") return undefined;
  if (issue.input === undefined) return "this is missing. Add it; `tksvm init` has examples.";
  const kinds: Record<string, string> = {
    int: "a whole number",
    object: "a table",
    record: "a table",
    array: "a list (for tables, write [[double brackets]])",
    string: "text in quotes",
    boolean: "true or false",
  };
  return `give ${kinds[issue.expected] ?? `a finite ${issue.expected}`}`;
}
