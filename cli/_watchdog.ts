// Node runs signal handlers on the main thread, so a plugin that loops there would make the process deaf to
// them. No other thread can hear a signal either, but one can see the loop and end the process.
import { dirname } from "node:path";
import { Worker } from "node:worker_threads";
import { SHUTDOWN_GRACE_MS } from "../core/base/deadline.ts";
import type { Runtime } from "../core/runtime/runtime.ts";

const BEAT_MS = 500;

/**
 * The inspector interrupts JavaScript to take its stack, but not a blocking system call. So a slow disk, or a
 * program that a plugin waits for, is never taken for a loop. Counting beats leaves out the time asleep.
 */
const WATCHDOG = String.raw`
const { Session } = process.getBuiltinModule("node:inspector");
const { beats, beatMs, limitMs, ownFolder } = process.getBuiltinModule("node:worker_threads").workerData;
const isForeign = (frame) => /[\\/].*:\d+:\d+/.test(frame) && !/[( ]node:/.test(frame) && !frame.includes(ownFolder);
let seen, stuckMs, culprit, session;
setInterval(() => {
  if (seen !== Atomics.load(beats, 0)) return void ([seen, stuckMs, culprit] = [Atomics.load(beats, 0), 0]);
  if (session) return;
  (session = new Session()).connectToMainThread();
  session.post("Runtime.evaluate", { expression: "new Error().stack" }, (_, answer) => {
    session = void session.disconnect();
    culprit = String(answer?.result.value).split("\n").find(isForeign) ?? culprit;
    if ((stuckMs += beatMs) < limitMs || !culprit || seen !== Atomics.load(beats, 0)) return;
    const line = "mynote-mcp: error: Ending, because a plugin has been in a loop for " + limitMs / 1000 + " s, ";
    try {
      process.getBuiltinModule("node:fs").writeSync(2, line + culprit.trim() + "\n");
    } finally {
      process.kill(process.pid, "SIGKILL");
    }
  });
}, beatMs);
`;

/** Ends the process when a plugin holds it for as long as a shutdown may take. With no plugin it costs nothing. */
export function endIfStuck(runtime: Runtime): void {
  let isWatching = false;
  const watch = (): void => {
    if (isWatching || [...runtime.plugins.tools.values()].every(({ isBuiltIn }) => isBuiltIn)) return;
    isWatching = true;
    // A breakpoint looks like a loop.
    if (process.getBuiltinModule("node:inspector").url()) return;
    const beats = new Int32Array(new SharedArrayBuffer(4));
    setInterval(() => Atomics.add(beats, 0, 1), BEAT_MS).unref();
    const ownFolder = dirname(import.meta.url);
    const workerData = { beats, beatMs: BEAT_MS, limitMs: SHUTDOWN_GRACE_MS, ownFolder };
    new Worker(WATCHDOG, { eval: true, execArgv: [], workerData })
      .on("error", (error) => runtime.log.warn(`A plugin's endless loop cannot be noticed: ${error.message}`))
      .unref();
  };
  // The others have no inspector between threads.
  if (process.versions.bun || process.versions.deno) return;
  watch();
  runtime.onToolsChanged(watch);
}
