/** What this process may use. A scheduler that does not confine its jobs says so only in their environment. */
import { availableParallelism, totalmem } from "node:os";

const granted = (name: string): number | undefined =>
  Number(process.env[name]) > 0 ? Number(process.env[name]) : undefined;

export function availableCores(): number {
  return Math.min(
    availableParallelism(),
    granted("SLURM_CPUS_PER_TASK") ?? granted("SLURM_CPUS_ON_NODE") ?? Infinity,
  );
}

/** The machine's memory, or less where a container, Slurm or ulimit says so. */
export function availableMemory(): number {
  Object.assign(process.report, { excludeNetwork: true });
  const { userLimits = {} } = process.report.getReport() as {
    userLimits?: Record<string, { soft: number | string }>;
  };
  // Node reports these two in bytes, whatever their names say.
  const limits = Object.entries(userLimits)
    .filter(([name]) => /^(?:virtual_memory|data_seg_size)/.test(name))
    .map(([, { soft }]) => Number(soft));
  const mebibytes =
    granted("SLURM_MEM_PER_NODE") ??
    (granted("SLURM_MEM_PER_CPU") ?? 0) * (granted("SLURM_CPUS_ON_NODE") ?? 1);
  return Math.min(
    ...[totalmem(), process.constrainedMemory(), 2 ** 20 * mebibytes, ...limits].filter((limit) => limit > 0),
  );
}
