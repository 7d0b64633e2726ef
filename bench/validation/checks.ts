import { readFileSync } from "node:fs";
import type { Results } from "../../lib/index.ts";
import { parseStudy } from "../../lib/study/parse.ts";
import type { Study } from "../../lib/study/schema.ts";

export type Checks = Record<string, () => Promise<void>>;

export const tally = { passed: 0, failed: 0 };

export function holds(what: string, isTrue: boolean, found: unknown): void {
  tally[isTrue ? "passed" : "failed"]++;
  console.log(
    `${isTrue ? "ok  " : "FAIL"} ${what}: ${typeof found === "string" ? found : JSON.stringify(found)}`,
  );
}

export function near(what: string, value: number, expected: number, tolerance: number): void {
  holds(
    what,
    Math.abs(value - expected) <= tolerance,
    `${value?.toPrecision(5)}, expected ${expected} ± ${tolerance.toPrecision(2)}`,
  );
}

export function equal(what: string, value: unknown, expected: unknown): void {
  holds(what, JSON.stringify(value) === JSON.stringify(expected), value);
}

export const example = (name: string): Study =>
  parseStudy(readFileSync(new URL(`../../examples/${name}.toml`, import.meta.url), "utf8"));

export const namesOf = ({ phases }: Results): string[][] =>
  phases.map(({ findings }) => findings.map(({ name }) => name));
