import { RANDOM } from "../study/sweep.ts";
import type { PairResult, Results } from "./results.ts";

/** A pair as part of a file name. A phase whose name is not safe on every file system goes by its number. */
export function pairSlug({ phases }: Results, { a, b }: PairResult): string {
  const names = [...phases.map(({ name }) => name), RANDOM];
  const isSafe = (name: string): boolean =>
    name === RANDOM ||
    (/^\w+$/.test(name) && names.filter((other) => other.toLowerCase() === name.toLowerCase()).length === 1);
  return [a, b].map((name) => (isSafe(name) ? name : `phase.${names.indexOf(name) + 1}`)).join("-");
}
