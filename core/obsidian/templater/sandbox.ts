import { MessageChannel, Worker } from "node:worker_threads";
import { messageOf } from "../../base/errors.ts";
import type { Rendered, Reply, Requests } from "./protocol.ts";

const TIME_LIMIT_MS = 5000;
const START_LIMIT_MS = 20_000;
const MAX_THREADS = 4;
const MAX_MESSAGE_LENGTH = 2_000_000;

export type Host = {
  [Name in Exclude<keyof Requests, "finish">]: (
    ...args: Parameters<Requests[Name]>
  ) => ReturnType<Requests[Name]> | Promise<ReturnType<Requests[Name]>>;
};

/** Thrown by the host to end the run. Any other error is the template's to catch. */
export class Halt extends Error {}

const running = new Set<Promise<unknown>>();

/**
 * Runs a template in QuickJS, whose only way out is `host`. Each run has a thread of its own, so other calls go
 * on meanwhile, nothing is left for the next template, and ending the thread stops any code.
 */
export async function runInSandbox(host: Host, timeLimitMs = TIME_LIMIT_MS): Promise<Rendered> {
  while (running.size >= MAX_THREADS) await Promise.race(running);
  const result = runThread(host, timeLimitMs);
  const ended: Promise<unknown> = result.catch(() => {}).then(() => running.delete(ended));
  running.add(ended);
  return result;
}

async function runThread(host: Host, timeLimitMs: number): Promise<Rendered> {
  const { port1: replies, port2 } = new MessageChannel();
  const signal = new Int32Array(new SharedArrayBuffer(4));
  const worker = new Worker(new URL("./template-worker.js", import.meta.url), {
    workerData: { replies: port2, signal },
    transferList: [port2],
    // The flags of an embedding app, such as --input-type, may not suit a thread.
    execArgv: [],
  });
  let timer: NodeJS.Timeout | undefined;
  try {
    return await new Promise<Rendered>((resolve, reject) => {
      const allow = (ms: number): void => {
        clearTimeout(timer);
        timer = setTimeout(() => reject(new Error(`it took over ${ms / 1000} seconds`)), ms);
      };
      let hasBegun = false;
      const respond = async (message: string | { failure: string }): Promise<void> => {
        if (typeof message !== "string") throw new Error(message.failure);
        if (message.length > MAX_MESSAGE_LENGTH) throw new Error("it made too much text");
        if (!hasBegun) allow(timeLimitMs);
        hasBegun = true;
        const [name, ...args] = JSON.parse(message) as [keyof Requests, ...unknown[]];
        if (name === "finish") return resolve(checked(args[0] as Rendered));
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

async function replyTo(host: Host, name: keyof Host, args: unknown[]): Promise<Reply> {
  if (!Object.hasOwn(host, name)) throw new Error("it made an unknown request");
  try {
    // JSON has made null of each undefined.
    const given = args.map((arg) => arg ?? undefined);
    return { result: await Reflect.apply(host[name], undefined, given) };
  } catch (error) {
    if (error instanceof Halt) throw error;
    return { error: messageOf(error) };
  }
}

/** A template shares its world with the code that reports on it, so the report is not trusted. */
function checked({ text, path, problems }: Rendered): Rendered {
  if (typeof text !== "string") throw new Error("it gave no text");
  return { text: text.toWellFormed(), path: path && String(path), problems: problems.map(String) };
}
