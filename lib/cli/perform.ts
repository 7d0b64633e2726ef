/** What every command shares: progress, signals, and errors without a stack trace. */
import { constants } from "node:os";
import type { Options } from "../core/context.ts";
import { TksvmError } from "../core/errors.ts";
import { ProgressBars } from "./progress.ts";

export type Control = Required<Pick<Options, "signal" | "onProgress">>;

/** Work that cannot be interrupted gets this long, in milliseconds. Files are safe either way. */
const GRACE = 600;

/** Runs a command and prints what it returns. */
export async function perform(command: (control: Control) => Promise<string>): Promise<void> {
  const [bars, stop] = [new ProgressBars(), new AbortController()];
  const leave = (reason: string, code: number): void => {
    bars.stop();
    console.error(`${reason} What was finished is kept: run the same command to go on.`);
    process.exit(code);
  };
  let stopped: (() => void) | undefined;
  for (const name of ["SIGINT", "SIGTERM"] as const)
    process.on(name, () => {
      stopped = () => leave("Stopped.", 128 + constants.signals[name]);
      setTimeout(stopped, GRACE);
      stop.abort();
    });
  try {
    const output = await command({ signal: stop.signal, onProgress: bars.update });
    bars.stop();
    console.log(output);
  } catch (error) {
    stopped?.();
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
