import { MessageChannel, Worker } from "node:worker_threads";
import pLimit from "p-limit";
import { hasCode, messageOf } from "../../base/errors.ts";
import type { Guest, Reply } from "./protocol.ts";

const TIME_LIMIT_MS = 5000;
const START_LIMIT_MS = 20_000;
const MAX_THREADS = 4;
const MAX_MESSAGE_LENGTH = 2_000_000;

/** Thrown by the host to end the run. Any other error is the guest's to catch. */
export class Halt extends Error {}

/** While any thread holds the compiled engine, V8 gives the next its optimised code, which runs three times as fast. */
const kept: { engine?: object } = {};
const inTurn = pLimit(MAX_THREADS);

/**
 * Runs a guest in QuickJS, whose only way out is `host`, and gives what it finishes with. Each run has a thread of its own, so other calls go
 * on meanwhile, nothing is left for the next run, and ending the thread stops any code.
 */
export async function runInSandbox(
  guest: Guest,
  host: object,
  timeLimitMs = TIME_LIMIT_MS,
): Promise<unknown> {
  return inTurn(() => runThread(guest, host, timeLimitMs));
}

async function runThread(guest: Guest, host: object, timeLimitMs: number): Promise<unknown> {
  const { port1: replies, port2 } = new MessageChannel();
  const signal = new Int32Array(new SharedArrayBuffer(4));
  const worker = new Worker(new URL("./sandbox-worker.js", import.meta.url), {
    workerData: { guest, replies: port2, signal },
    transferList: [port2],
    // The flags of an embedding app, such as --input-type, may not suit a thread.
    execArgv: [],
  });
  let timer: NodeJS.Timeout | undefined;
  try {
    return await new Promise<unknown>((resolve, reject) => {
      const allow = (ms: number): void => {
        clearTimeout(timer);
        timer = setTimeout(() => reject(new Error(`it took over ${ms / 1000} seconds`)), ms);
      };
      let hasBegun = false;
      const respond = async (message: string | { failure: string } | typeof kept): Promise<void> => {
        if (typeof message !== "string") {
          if ("failure" in message) throw new Error(message.failure);
          return void Object.assign(kept, message);
        }
        if (message.length > MAX_MESSAGE_LENGTH) throw new Error("it made too much text");
        if (!hasBegun) allow(timeLimitMs);
        hasBegun = true;
        const [name, ...args] = JSON.parse(message) as [string, ...unknown[]];
        if (name === "finish") return resolve(args[0]);
        replies.postMessage(JSON.stringify(await replyTo(host, name, args)));
        Atomics.store(signal, 0, 1);
        Atomics.notify(signal, 0);
      };
      allow(START_LIMIT_MS);
      worker.on("error", reject).on("message", (message: string) => void respond(message).catch(reject));
    });
  } finally {
    clearTimeout(timer);
    replies.close();
    void worker.terminate();
  }
}

async function replyTo(host: object, name: string, args: unknown[]): Promise<Reply> {
  if (!Object.hasOwn(host, name)) throw new Error("it made an unknown request");
  try {
    // JSON has made null of each undefined.
    const given = args.map((arg) => arg ?? undefined);
    return { result: await Reflect.apply(Reflect.get(host, name), undefined, given) };
  } catch (error) {
    if (error instanceof Halt) throw error;
    return {
      error: messageOf(error),
      isRefusal: hasCode(error, "FORBIDDEN", "TOO_LARGE", "UNSUPPORTED", "NOT_UTF8"),
    };
  }
}
