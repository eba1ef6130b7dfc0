import fs from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";

/** The unit of the times in /proc, which is fixed whatever the kernel's own tick. */
const TICK_MS = 10;
const QUIET_PERCENT = 12;
const LONGEST_SETTLING_S = 120;

export async function timed<T>(work: () => T | Promise<T>): Promise<{ ms: number; value: T }> {
  const start = performance.now();
  const value = await work();
  return { ms: performance.now() - start, value };
}

/** By nearest rank. Nothing for no samples. */
export function percentile(samples: readonly number[], percent: number): number | undefined {
  return samples.toSorted((one, other) => one - other)[Math.ceil((samples.length * percent) / 100) - 1];
}

export const median = (samples: readonly number[]) => percentile(samples, 50);

/** Memory and CPU figures come from /proc, so other systems go without them. */
function procFile(pid: number, name: string): string | undefined {
  return process.platform === "linux" ? fs.readFileSync(`/proc/${pid}/${name}`, "utf8") : undefined;
}

/** Resident memory in MB: now, and the most since the process began. */
export function memoryOf(pid: number): { steady?: number; peak?: number } {
  const status = procFile(pid, "status");
  if (!status) return {};
  const field = (name: string) => Number(new RegExp(`${name}:\\s*(\\d+)`).exec(status)![1]) / 1024;
  return { steady: field("VmRSS"), peak: field("VmHWM") };
}

/** The CPU time of all of a process's threads so far. */
export function cpuMsOf(pid: number): number | undefined {
  const fields = procFile(pid, "stat")?.split(") ").at(-1)!.split(" ");
  return fields && (Number(fields[11]) + Number(fields[12])) * TICK_MS;
}

/** The share of one core that a process uses over the next `ms`. */
export async function cpuPercentOf(pid: number, ms: number): Promise<number | undefined> {
  const before = cpuMsOf(pid);
  const waited = await timed(() => sleep(ms));
  return before === undefined ? undefined : (100 * (cpuMsOf(pid)! - before)) / waited.ms;
}

/** Waits for a quiet second, so that a server's background work is not charged to the next figure. */
export async function settle(pid: number): Promise<void> {
  for (let second = 0; second < LONGEST_SETTLING_S; second++) {
    if (((await cpuPercentOf(pid, 1000)) ?? 0) < QUIET_PERCENT) return;
  }
  throw new Error(`The server was still busy after ${LONGEST_SETTLING_S} s.`);
}
