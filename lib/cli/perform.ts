/** What every command shares: progress, stopping, and errors without a stack trace. */
import { constants } from "node:os";
import { setTimeout } from "node:timers/promises";
import type { Options } from "../core/context.ts";
import { refuse, TksvmError } from "../core/errors.ts";
import { requeue, secondsLeft } from "../run/allocation.ts";
import { hasStored } from "../store/files.ts";
import { ProgressBars } from "./progress.ts";

export type Control = Required<Pick<Options, "signal" | "onProgress">>;

/** Work that cannot be interrupted gets this long, in milliseconds. Files are safe either way. */
const GRACE = 500;
/** The exit code for "try again later" in sysexits.h. */
const OUT_OF_TIME = 75;

const RESUME = "What was finished is kept: run the same command to go on.";

function seconds(limit: string): number {
  const [, count, unit] =
    /^(\d+\.?\d*) ?([smhd])(?:in)?$/i.exec(limit) ??
    refuse("--time-limit", "give a number and a unit, such as 90s, 30m, 12h or 2d");
  return Number(count) * { s: 1, m: 60, h: 3600, d: 86_400 }[unit.toLowerCase()]!;
}

export interface Limits {
  timeLimit?: string;
  /** With this, the time limit is for the jobs. */
  slurm?: boolean;
  requeue?: boolean;
}

/** A job that finished nothing in its time would be requeued for ever. */
async function outOfTime({ requeue: mayRequeue }: Limits): Promise<string> {
  if (!mayRequeue) return `The time limit is reached. ${RESUME}`;
  if (!hasStored())
    return `The time limit is reached, and no step was finished within it. Ask for more time. ${RESUME}`;
  console.error("The time limit is reached, so the job is requeued.");
  return requeue().then(
    () => setTimeout(60_000, ""),
    (error) => `${error.stderr ?? error.message}${RESUME}`,
  );
}

/** Runs a command and prints what it returns. */
export async function perform(limits: Limits, command: (control: Control) => Promise<string>): Promise<void> {
  const [bars, controller] = [new ProgressBars(), new AbortController()];
  let leave: (() => Promise<void>) | undefined;
  const stop = (reason: () => Promise<string>, code: number): void => {
    let left: Promise<void> | undefined;
    leave = () =>
      (left ??= (async () => {
        bars.stop();
        console.error(await reason());
        process.exit(code);
      })());
    void setTimeout(GRACE, undefined, { ref: false }).then(leave);
    controller.abort();
  };
  for (const name of ["SIGINT", "SIGTERM"] as const)
    process.on(name, () => stop(async () => `Stopped. ${RESUME}`, 128 + constants.signals[name]));
  try {
    const stated = limits.timeLimit === undefined ? Infinity : seconds(limits.timeLimit);
    const limit = Math.min(
      limits.slurm ? Infinity : stated,
      (limits.requeue && (await secondsLeft())) || Infinity,
    );
    // Node's timers end after 24 days.
    if (1000 * limit < 2 ** 31)
      void setTimeout(1000 * limit, undefined, { ref: false }).then(() =>
        stop(() => outOfTime(limits), OUT_OF_TIME),
      );
    const output = await command({ signal: controller.signal, onProgress: bars.update });
    bars.stop();
    console.log(output);
  } catch (error) {
    await leave?.();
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
