/**
 * - `study`: the study, or an argument, is invalid.
 * - `data`: an input file cannot be read as stated.
 * - `limit`: the job does not fit this machine, or is past a stated limit.
 * - `folder`: the run folder is in use, damaged, full or from a newer version.
 * - `scheduler`: Slurm refused a job.
 * - `install`: the native addon is missing.
 */
export type ErrorCode = "study" | "data" | "limit" | "folder" | "scheduler" | "install";

/** A fault that the user can mend. The message names the cause and the mend. */
export class TksvmError extends Error {
  override readonly name = "TksvmError";
  readonly code: ErrorCode;

  constructor(code: ErrorCode, message: string, options?: ErrorOptions) {
    super(message, options);
    this.code = code;
  }
}

/** Refuses a study because of the value at `key`. */
export function refuse(key: string, message: string): never {
  throw new TksvmError("study", `${key}: ${message}`);
}
