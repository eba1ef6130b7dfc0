// The entry point of a template's thread. The build makes template-worker.js of it.
import { type MessagePort, parentPort, receiveMessageOnPort, workerData } from "node:worker_threads";
import variant from "@jitl/quickjs-singlefile-mjs-release-sync";
import { newQuickJSWASMModuleFromVariant, newVariant } from "quickjs-emscripten-core";

/** guest/main.ts with all that it imports, which the build puts here. */
declare const TEMPLATE_GUEST: string;
declare const WebAssembly: { Memory: new (pages: { initial: number; maximum: number }) => never };

/** In pages of 64 KB: 16 MB to begin with, and 128 MB at most. */
const MEMORY = { initial: 256, maximum: 2048 };
const STACK_BYTES = 256 * 1024;

const { replies, signal } = workerData as { replies: MessagePort; signal: Int32Array };

/** Templates expect the vault's answers at once, so this thread sleeps while the main one finds them. */
function ask(request: string): string {
  Atomics.store(signal, 0, 0);
  parentPort!.postMessage(request);
  Atomics.wait(signal, 0, 0);
  return receiveMessageOnPort(replies)!.message as string;
}

async function run(): Promise<void> {
  const wasmMemory = new WebAssembly.Memory(MEMORY);
  const engine = await newQuickJSWASMModuleFromVariant(newVariant(variant, { wasmMemory }));
  const runtime = engine.newRuntime({ maxStackSizeBytes: STACK_BYTES });
  const context = runtime.newContext();
  const door = context.newFunction("askHost", (request) =>
    context.newString(ask(context.getString(request))),
  );
  context.setProp(context.global, "askHost", door);
  context.unwrapResult(context.evalCode(TEMPLATE_GUEST));
  context.unwrapResult(runtime.executePendingJobs());
  // A template that finishes has its thread ended before this line.
  throw new Error("it waits for something that never happens");
}

run().catch((error: Error) => parentPort!.postMessage({ failure: error.message }));
