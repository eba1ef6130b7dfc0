// The entry point of a sandbox's thread. The build makes sandbox-worker.js of it.
import { type MessagePort, parentPort, receiveMessageOnPort, workerData } from "node:worker_threads";
import variant from "@jitl/quickjs-singlefile-mjs-release-sync";
import { newQuickJSWASMModuleFromVariant, newVariant } from "quickjs-emscripten-core";
import type { Guest } from "./protocol.ts";

/** Each guest, and each library that guests load on demand, as one script. The build puts them here, as JSON. */
declare const SANDBOX_SCRIPTS: string;
declare const WebAssembly: {
  Memory: new (pages: { initial: number; maximum: number }) => never;
  instantiate: (...args: unknown[]) => Promise<{ module: object }>;
};

/** In pages of 64 KB: 16 MB to begin with, and 128 MB at most. */
const MEMORY = { initial: 256, maximum: 2048 };
const STACK_BYTES = 256 * 1024;
const MAX_FORMATTERS = 200;

const scripts = JSON.parse(SANDBOX_SCRIPTS) as Record<string, string>;
const { guest, replies, signal } = workerData as { guest: Guest; replies: MessagePort; signal: Int32Array };

/** Guests expect the vault's answers at once, so this thread sleeps while the main one finds them. */
function ask(request: string): string {
  Atomics.store(signal, 0, 0);
  parentPort!.postMessage(request);
  Atomics.wait(signal, 0, 0);
  return receiveMessageOnPort(replies)!.message as string;
}

const formatters = new Map<string, object>();

/** QuickJS has no `Intl`, so guests borrow this thread's. `kind` is a class and its arguments, as JSON. */
function askIntl(kind: string, method: string, args: string): string {
  if (!formatters.has(kind)) {
    if (formatters.size >= MAX_FORMATTERS) formatters.clear();
    const [name, ...options] = (JSON.parse(kind) as unknown[]).map((item) => item ?? undefined);
    formatters.set(kind, Reflect.construct(Reflect.get(Intl, name as string), options));
  }
  const formatter = formatters.get(kind)!;
  return JSON.stringify(Reflect.apply(Reflect.get(formatter, method), formatter, JSON.parse(args)));
}

function sortTexts(texts: string): string {
  return JSON.stringify((JSON.parse(texts) as string[]).sort(new Intl.Collator().compare));
}

/** The package compiles its engine out of reach, so the compiled module is taken as it passes. */
function handOverEngine(): void {
  const { instantiate } = WebAssembly;
  WebAssembly.instantiate = async (...args) => {
    const result = await instantiate(...args);
    parentPort!.postMessage({ engine: result.module });
    return result;
  };
}

async function run(): Promise<void> {
  if (process.versions.bun === undefined) handOverEngine();
  const wasmMemory = new WebAssembly.Memory(MEMORY);
  const engine = await newQuickJSWASMModuleFromVariant(newVariant(variant, { wasmMemory }));
  const runtime = engine.newRuntime({ maxStackSizeBytes: STACK_BYTES });
  const context = runtime.newContext();
  const doors = { askHost: ask, askIntl, sortTexts, scriptNamed: (name: string) => scripts[name]! };
  for (const [name, open] of Object.entries<(...args: string[]) => string>(doors)) {
    const door = context.newFunction(name, (...args) =>
      context.newString(open(...args.map((arg) => context.getString(arg)))),
    );
    context.setProp(context.global, name, door);
  }
  context.unwrapResult(context.evalCode(scripts[guest]!));
  do context.unwrapResult(runtime.executePendingJobs());
  while (context.dump(context.unwrapResult(context.evalCode("wakeIdler()"))));
  // A guest that finishes has its thread ended before this line.
  throw new Error("it waits for something that never happens");
}

run().catch((error: Error) => parentPort!.postMessage({ failure: error.message }));
