import { MynoteError } from "./errors.ts";
import { interruptAfter } from "./regex.ts";

const DEFAULT_TIMEOUT_MS = 60_000;

/** How long a plugin may keep the whole process busy before its first `await`. */
const MAX_BLOCKING_MS = 5000;

/** The life of one call. It ends when the client cancels or the time is up, whatever the tool is doing. */
export class Deadline {
  #reason: MynoteError | undefined;
  #controller: AbortController | undefined;
  /** Ends the call now, if it has begun. */
  cancel: () => void = () => {};

  get isOver(): boolean {
    return this.#reason !== undefined;
  }

  /** Made on demand, as few tools ask for it. */
  get signal(): AbortSignal {
    this.#controller ??= new AbortController();
    if (this.#reason) this.#controller.abort(this.#reason);
    return this.#controller.signal;
  }

  race<Result>(
    run: () => Promise<Result>,
    {
      tool,
      timeoutMs = DEFAULT_TIMEOUT_MS,
      signal,
    }: { tool: string; timeoutMs?: number; signal?: AbortSignal },
  ): Promise<Result> {
    return new Promise((resolve, reject) => {
      const cleanUp = (): void => {
        clearTimeout(timer);
        signal?.removeEventListener("abort", cancel);
      };
      const end = (code: string, message: string): void => {
        cleanUp();
        this.#reason = new MynoteError(code, message);
        reject(this.#reason);
        this.#controller?.abort(this.#reason);
      };
      const cancel = (): void => end("CANCELLED", `${tool} was cancelled.`);
      this.cancel = cancel;
      const timer = setTimeout(
        () => end("TIMEOUT", `${tool} did not finish in ${timeoutMs / 1000} s.`),
        timeoutMs,
      );
      if (signal?.aborted) return cancel();
      signal?.addEventListener("abort", cancel);
      run().finally(cleanUp).then(resolve, reject);
    });
  }
}

/** Stops a plugin that spins without ever yielding, which no timer could. */
export function withoutSpinning<Result>(
  { name, timeoutMs = Infinity }: { name: string; timeoutMs?: number },
  run: () => Result,
): Result {
  const limit = Math.min(timeoutMs, MAX_BLOCKING_MS);
  const message = `${name} kept the server busy for ${limit / 1000} s and was stopped.`;
  return interruptAfter(limit, run, () => new MynoteError("TIMEOUT", message));
}

/** Stops waiting for work that cannot be cancelled, and rejects with the signal's reason. */
export function unlessAborted<Result>(work: Promise<Result>, signal: AbortSignal): Promise<Result> {
  return new Promise((resolve, reject) => {
    const giveUp = (): void => reject(signal.reason);
    if (signal.aborted) giveUp();
    signal.addEventListener("abort", giveUp);
    work.finally(() => signal.removeEventListener("abort", giveUp)).then(resolve, reject);
  });
}

/** How long a shutdown waits for calls in flight before it cancels them. */
export const SHUTDOWN_GRACE_MS = 10_000;

/** Waits for work in flight, but no longer than a shutdown may take. Gives whether it all finished. */
export async function withinGrace(work: Promise<unknown> | undefined): Promise<boolean> {
  let timer: NodeJS.Timeout | undefined;
  const expired = new Promise<boolean>((resolve) => (timer = setTimeout(resolve, SHUTDOWN_GRACE_MS, false)));
  const finished = await Promise.race([Promise.resolve(work).then(() => true), expired]);
  clearTimeout(timer);
  return finished;
}
