import { setTimeout as sleep } from "node:timers/promises";
import { withProgress } from "./_terminal.ts";

const BAR_WIDTH = 24;
const POLL_MS = 200;
/** How often a log file, which cannot show a bar, gets a line. */
const LOG_MS = 30_000;

/** Shows a bar and the time left until `work` ends. `left` tells how many items remain. False if it was stopped. */
export function withBar(
  doing: string,
  work: Promise<unknown>,
  left: () => number,
  signal: AbortSignal,
): Promise<boolean> {
  const started = Date.now();
  const ended = work.then(() => true);
  return withProgress(doing, async (say) => {
    for (let total = 0, logged = started; !signal.aborted;) {
      const remaining = left();
      total = Math.max(total, remaining);
      const line = `${doing} ${progressLine(total - remaining, total, Date.now() - started)}`;
      say(line);
      if (!process.stderr.isTTY && Date.now() - logged > LOG_MS) {
        process.stderr.write(`${line}\n`);
        logged = Date.now();
      }
      if (await Promise.race([ended, sleep(POLL_MS, false)])) return true;
    }
    return false;
  });
}

export function progressLine(done: number, total: number, elapsedMs: number): string {
  const bar = "#".repeat(Math.floor((BAR_WIDTH * done) / (total || 1))).padEnd(BAR_WIDTH, "-");
  const seconds = Math.ceil(((total - done) * elapsedMs) / done / 1000);
  const time = seconds < 90 ? `${seconds} s` : `${Math.round(seconds / 60)} min`;
  return `[${bar}] ${done}/${total}${done > 0 ? `, about ${time} left` : ""}`;
}
