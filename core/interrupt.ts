import { createContext, Script } from "node:vm";
import { hasCode } from "./errors.ts";

/** A context takes a millisecond to make. It holds nothing between calls, so all can share one. */
let runner: { script: Script; context: { job?: () => unknown } } | undefined;

/** Runs synchronous work, and stops it from outside when its time is up. */
export function interruptAfter<Result>(timeoutMs: number, job: () => Result, timedOut: () => Error): Result {
  const { script, context } = (runner ??= { script: new Script("job()"), context: createContext({}) });
  context.job = job;
  try {
    return script.runInContext(context, { timeout: Math.ceil(timeoutMs), displayErrors: false }) as Result;
  } catch (error) {
    throw hasCode(error, "ERR_SCRIPT_EXECUTION_TIMEOUT") ? timedOut() : error;
  } finally {
    context.job = undefined;
  }
}
