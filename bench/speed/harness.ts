import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { stringify } from "smol-toml";
import { rounded } from "../../lib/core/numbers.ts";
import type { StudyInput } from "../../lib/index.ts";

export type Benchmarks = Record<string, () => Promise<void>>;

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const WORK = join(ROOT, "bench/.work");
export const MAIN = join(ROOT, "dist/cli/main.js");

export function emptied(name: string): string {
  rmSync(join(WORK, name), { recursive: true, force: true });
  mkdirSync(join(WORK, name), { recursive: true });
  return join(WORK, name);
}

/** Runs a script of `bench/peers` in an environment of its own, and returns the JSON that it prints last. */
export function peer<T>(script: string, job: object): T {
  const [environment, requirements] = [join(ROOT, "bench/.venv"), join(ROOT, "bench/peers/requirements.txt")];
  const [ready, wanted] = [join(environment, "ready"), readFileSync(requirements, "utf8")];
  if (!existsSync(ready) || readFileSync(ready, "utf8") !== wanted) {
    execFileSync("python3", ["-m", "venv", environment]);
    execFileSync(join(environment, "bin/pip"), ["install", "--quiet", "-r", requirements], {
      stdio: "inherit",
      // mcising has no wheel for this Python, and builds only against its stable interface.
      env: { ...process.env, PYO3_USE_ABI3_FORWARD_COMPATIBILITY: "1" },
    });
    writeFileSync(ready, wanted);
  }
  const path = join(emptied("job"), "job.json");
  writeFileSync(path, JSON.stringify(job));
  // Settings that pin OpenBLAS to an older processor would slow the peers down.
  const env = Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !name.startsWith("OPENBLAS_")),
  );
  const output = execFileSync(join(environment, "bin/python"), [join(ROOT, "bench/peers", script), path], {
    env,
    encoding: "utf8",
    stdio: "pipe",
    maxBuffer: 2 ** 28,
  });
  return JSON.parse(output.trim().split("\n").at(-1)!);
}

/** The least time of some runs, in seconds. */
export async function timed(work: () => unknown, runs = 1): Promise<number> {
  let least = Infinity;
  for (let run = 0; run < runs; run++) {
    const start = performance.now();
    await work();
    least = Math.min(least, (performance.now() - start) / 1000);
  }
  return least;
}

const PEAK =
  "data:text/javascript,process.on('exit',()=>console.error('peak',process.resourceUsage().maxRSS))";

/** Runs the command line, and returns its time and its peak memory. */
export async function command(
  ...args: string[]
): Promise<{ seconds: number; megabytes: number; stdout: string }> {
  let output = { stdout: "", stderr: "", status: 0 as number | null };
  const seconds = await timed(
    () => (output = spawnSync(process.execPath, ["--import", PEAK, MAIN, ...args], { encoding: "utf8" })),
  );
  if (output.status !== 0) throw new Error(output.stderr);
  return { seconds, megabytes: Number(/peak (\d+)/.exec(output.stderr)![1]) / 1000, stdout: output.stdout };
}

export function studyFile(study: StudyInput): string {
  const path = join(emptied("study"), "study.toml");
  writeFileSync(path, stringify(study));
  return path;
}

export const exampleText = (name: string): string =>
  readFileSync(join(ROOT, `examples/${name}.toml`), "utf8");

/** A row of a Markdown table. */
export function row(...cells: (string | number)[]): void {
  console.log(`| ${cells.map((cell) => (typeof cell === "number" ? rounded(cell, 3) : cell)).join(" | ")} |`);
}

export function table(...header: string[]): void {
  console.log();
  row(...header);
  row(...header.map(() => "---"));
}

export const ratio = (slow: number, fast: number): string => `${rounded(slow / fast, 3)}×`;
