import { type Expression, Parser } from "expr-eval-fork";
import { refuse } from "../core/errors.ts";

/** The value of each of the sweep's parameters at one point. */
export type Parameters = Record<string, number>;

const parser = new Parser({
  allowMemberAccess: false,
  operators: {
    assignment: false,
    concatenate: false,
    factorial: false,
    fndef: false,
    in: false,
    length: false,
  },
});
parser.consts = { pi: Math.PI };
parser.functions = { atan2: Math.atan2, min: Math.min, max: Math.max };

const parsed = new Map<string, Expression>();

function parse(key: string, text: string): Expression {
  try {
    return parsed.getOrInsertComputed(text, () =>
      parser.parse(text.replaceAll("**", "^").replaceAll("−", "-")),
    );
  } catch (error) {
    refuse(
      key,
      `cannot read "${text}" (${(error as Error).message}). Write arithmetic such as "2 * J * cos(phi)".`,
    );
  }
}

/** The names that an expression uses. */
function variablesOf(key: string, text: string): string[] {
  return parse(key, text)
    .variables()
    .filter((name) => !Object.hasOwn(parser.functions, name));
}

/** Whether an expression would take this name for a function, an operator or a constant. */
export function isReserved(name: string): boolean {
  const own = [parser.functions, parser.consts, parser.unaryOps].some(
    (table) => Object.hasOwn(table, name) && name !== "length",
  );
  return own || ["and", "or", "__proto__", "prototype", "constructor"].includes(name);
}

/** Every name in the texts of a table. */
export function namesIn(value: unknown): string[] {
  if (typeof value === "string") return value.match(/[\p{L}_][\p{L}\d_]*/gu) ?? [];
  return typeof value === "object" ? Object.values(value!).flatMap(namesIn) : [];
}

/** A number as it is, or an expression at one point of the sweep. */
export function evaluate(key: string, value: number | string, parameters: Parameters): number {
  if (typeof value === "number") return value;
  const unknown = variablesOf(key, value).find((name) => !Object.hasOwn(parameters, name));
  if (unknown) refuse(key, `"${value}" uses ${unknown}, which has no value here. Add it to [sweep].`);
  let result: unknown;
  try {
    result = parse(key, value).evaluate(parameters);
  } catch {
    // Reported below, like any other result that is no number.
  }
  if (typeof result !== "number" || !Number.isFinite(result))
    refuse(
      key,
      `"${value}" is not a finite number${Object.keys(parameters).length ? ` at ${describePoint(parameters)}` : ""}. Mend the expression or the sweep.`,
    );
  return result;
}

export function describePoint(parameters: Parameters): string {
  return Object.entries(parameters)
    .map(([name, value]) => `${name} = ${Number(value.toPrecision(4))}`)
    .join(", ");
}
