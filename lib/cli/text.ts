import { rounded } from "../core/numbers.ts";

/** Rows with their columns aligned. */
export function columns(rows: string[][], indent = "  "): string[] {
  const widths = rows[0]?.map((_, k) => Math.max(...rows.map((row) => row[k].length))) ?? [];
  return rows.map((row) => (indent + row.map((cell, k) => cell.padEnd(widths[k])).join("  ")).trimEnd());
}

/** A name from a study or a file must not be able to steer the terminal. */
export const printable = (lines: string[]): string =>
  lines.map((line) => line.replaceAll(/\p{Cc}/gu, " ")).join("\n");

export function duration(seconds: number): string {
  if (!Number.isFinite(seconds)) return "?";
  return seconds < 100
    ? `${Math.round(seconds)} s`
    : seconds < 6000
      ? `${Math.round(seconds / 60)} min`
      : `${rounded(seconds / 3600, 2)} h`;
}
