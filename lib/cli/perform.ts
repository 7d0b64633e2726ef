/** What every command shares: progress, stopping, and errors without a stack trace. */
import { constants } from "node:os";
import type { Options } from "../core/context.ts";
import { refuse, TksvmError } from "../core/errors.ts";
import { ProgressBars } from "./progress.ts";

export type Control = Required<Pick<Options, "signal" | "onProgress">>;

/** Work that cannot be interrupted gets this long, in milliseconds. Files are safe either way. */
const GRACE = 500;
/** The exit code for "try again later" in sysexits.h. */
const OUT_OF_TIME = 75;

function milliseconds(limit: string): number {
  const [, count, unit] =
    /^(\d+\.?\d*) ?([smhd])(?:in)?$/i.exec(limit) ??
    refuse("--time-limit", "give a number and a unit, such as 90s, 30m, 12h or 2d");
  return Math.min(
    2 ** 31 - 1,
    1000 * Number(count) * { s: 1, m: 60, h: 3600, d: 86_400 }[unit.toLowerCase()]!,
  );
}

/** Runs a command and prints what it returns. */
export async function perform(
  timeLimit: string | undefined,
  command: (control: Control) => Promise<string>,
): Promise<void> {
  const [bars, controller] = [new ProgressBars(), new AbortController()];
  let leave: (() => void) | undefined;
  const stop = (reason: string, code: number): void => {
    leave = () => {
      bars.stop();
      console.error(`${reason} What was finished is kept: run the same command to go on.`);
      process.exit(code);
    };
    setTimeout(leave, GRACE).unref();
    controller.abort();
  };
  for (const name of ["SIGINT", "SIGTERM"] as const)
    process.on(name, () => stop("Stopped.", 128 + constants.signals[name]));
  try {
    if (timeLimit !== undefined)
      setTimeout(() => stop("The time limit is reached.", OUT_OF_TIME), milliseconds(timeLimit)).unref();
    const output = await command({ signal: controller.signal, onProgress: bars.update });
    bars.stop();
    console.log(output);
  } catch (error) {
    leave?.();
    bars.stop();
    const isKnown = error instanceof TksvmError || (error as NodeJS.ErrnoException).syscall;
    console.error(
      isKnown
        ? `tksvm: ${(error as Error).message}`
        : `tksvm: an unexpected fault, which is worth reporting:\n${(error as Error).stack}`,
    );
    process.exitCode = 1;
  }
}
