import { once } from "node:events";
import { Worker } from "node:worker_threads";
import pLimit from "p-limit";
import { messageOf, MynoteError } from "../base/errors.ts";
import type { Jobs, Request, Response } from "./worker.ts";

const JOB_TIMEOUT_MS = 20_000;
const IDLE_MS = 15_000;
const MAX_HEAP_MB = 768;

/**
 * Decodes files on a thread of its own, one at a time, so that other calls go on meanwhile.
 * WebAssembly never gives memory back, so the thread ends when it is idle.
 */
export class Decoder {
  readonly #timeoutMs: number;
  #worker: Worker | undefined;
  #idle: NodeJS.Timeout | undefined;
  readonly #inTurn = pLimit(1);
  #isClosed = false;

  constructor(timeoutMs = JOB_TIMEOUT_MS) {
    this.#timeoutMs = timeoutMs;
  }

  run<Job extends keyof Jobs>(job: Job, ...args: Parameters<Jobs[Job]>): ReturnType<Jobs[Job]> {
    return this.#inTurn(() => this.#send({ job, args })) as ReturnType<Jobs[Job]>;
  }

  /** Ends the running job, and refuses the rest. */
  async close(): Promise<void> {
    this.#isClosed = true;
    await this.#stop();
  }

  async #send(request: Request): Promise<unknown> {
    if (this.#isClosed) throw new MynoteError("CANCELLED", "The vault was closed.");
    clearTimeout(this.#idle);
    const worker = (this.#worker ??= this.#start());
    const signal = AbortSignal.timeout(this.#timeoutMs);
    worker.ref();
    worker.postMessage(request);
    let response: Response;
    try {
      [response] = await once(worker, "message", { signal });
    } catch (error) {
      const cause = signal.aborted ? `it took over ${this.#timeoutMs / 1000} seconds` : messageOf(error);
      await this.#stop();
      throw new MynoteError("UNSUPPORTED", `The file could not be decoded: ${cause}.`, { mayPass: true });
    }
    if ("code" in response) {
      // An engine that failed may be stuck, or have taken all the memory that it may.
      await this.#stop();
      throw new MynoteError(response.code, response.message);
    }
    worker.unref();
    this.#idle = setTimeout(() => void this.#stop(), IDLE_MS).unref();
    return response.result;
  }

  #start(): Worker {
    // The flags of an embedding app, such as --input-type, may not suit a thread.
    const worker = new Worker(new URL("./media-worker.js", import.meta.url), {
      execArgv: [],
      resourceLimits: { maxOldGenerationSizeMb: MAX_HEAP_MB },
    });
    worker.on("exit", () => worker.emit("error", new Error("its thread was stopped")));
    return worker.on("error", () => {
      if (this.#worker === worker) this.#worker = undefined;
    });
  }

  async #stop(): Promise<void> {
    const worker = this.#worker;
    this.#worker = undefined;
    await worker?.terminate();
  }
}
