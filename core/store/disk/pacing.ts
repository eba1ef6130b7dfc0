import { setTimeout as sleep } from "node:timers/promises";
import pLimit from "p-limit";
import { hasCode } from "../../base/errors.ts";

/** Bounds the files that are open at once. */
const limit = pLimit(32);
const RETRY_DELAYS_MS = [5, 10, 20, 40, 80, 160, 320, 640];

/** Visits several items at a time, and throws only once all have ended. */
export function concurrently<T>(items: Iterable<T>, visit: (item: T) => Promise<void>): Promise<void> {
  return allEnded([...items].map((item) => limit(visit, item)));
}

/** Like `Promise.all`, but nothing is still running when it throws. */
export async function allEnded(promises: Promise<unknown>[]): Promise<void> {
  for (const result of await Promise.allSettled(promises)) {
    if (result.status === "rejected") throw result.reason;
  }
}

/** Virus scanners, indexers and sync clients hold files for a moment on Windows and on its shares. */
export async function patiently<T>(attempt: () => T): Promise<T> {
  for (const delay of RETRY_DELAYS_MS) {
    try {
      return attempt();
    } catch (error) {
      const isHeld =
        hasCode(error, "EPERM", "EBUSY") || (process.platform === "win32" && hasCode(error, "EACCES"));
      if (!isHeld) throw error;
    }
    await sleep(delay);
  }
  return attempt();
}
