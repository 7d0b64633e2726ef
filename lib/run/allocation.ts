/** The Slurm job that this process runs in. */
import { execFile } from "node:child_process";
import { promisify } from "node:util";

/** The plain id of an array's last task names the whole array. */
function jobId(): string | undefined {
  const { SLURM_JOB_ID: job, SLURM_ARRAY_JOB_ID: array, SLURM_ARRAY_TASK_ID: task } = process.env;
  return array && task ? `${array}_${task}` : job;
}

/** Stopping and requeueing get a tenth of the time, and at most this many seconds. */
const MARGIN = 60;

/** The seconds that the job may still work. Nothing outside a job, or if it has no limit. */
export async function secondsLeft(): Promise<number | undefined> {
  if (!jobId()) return undefined;
  const asked = promisify(execFile)("squeue", ["--noheader", `--jobs=${jobId()}`, "--format=%L"], {
    timeout: 20_000,
  });
  const [, ...fields] =
    /^(?:(?:(\d+)-)?(\d+):)?(\d+):(\d+)$/.exec((await asked.catch(() => undefined))?.stdout.trim() ?? "") ??
    [];
  if (fields.length === 0) return undefined;
  const seconds = [86_400, 3600, 60, 1].reduce((total, unit, k) => total + unit * Number(fields[k] ?? 0), 0);
  return seconds - Math.min(MARGIN, seconds / 10);
}

/** Slurm then ends this process, and starts the job again later. */
export async function requeue(): Promise<void> {
  await promisify(execFile)("scontrol", ["requeue", jobId()!]);
}
