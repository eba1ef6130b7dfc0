// The entry point of the decoder's thread. The build makes media-worker.js of it.
import { parentPort } from "node:worker_threads";
import { messageOf, MynoteError } from "../base/errors.ts";
import { MEGABYTE } from "../base/limits.ts";
import { documentText } from "./documents.ts";
import type { WebSource } from "./html.ts";
import { fitImage } from "./image.ts";
import { pdfText } from "./pdf.ts";

/** Far above real documents, but a few kilobytes of PDF can inflate to gigabytes. */
const MAX_ENGINE_BYTES = 256 * MEGABYTE;
const WASM_PAGE_BYTES = 65_536;

const jobs = {
  fitImage,
  pdfText,
  documentText,
  async loadLanguages(files: readonly string[]) {
    await (await import("./ocr/recognise.ts")).engineFor(files);
  },
  recognise: async (bytes: Uint8Array, languages: readonly string[], page?: number) =>
    (await import("./ocr/recognise.ts")).recognise(bytes, languages, page),
  webPage: async (bytes: Uint8Array, source: WebSource) => (await import("./html.ts")).webPage(bytes, source),
};
export type Jobs = typeof jobs;

export interface Request {
  readonly job: keyof Jobs;
  readonly args: unknown[];
}

export type Response = { readonly result: unknown } | { readonly code: string; readonly message: string };

// Standard output may be the protocol's, and the engines print to it.
console.log = console.error;

// PDFium takes no memory limit, but it grows through this method, and the change ends with this thread.
const { prototype } = (globalThis as unknown as { WebAssembly: { Memory: { prototype: Memory } } })
  .WebAssembly.Memory;
const { grow } = prototype;
prototype.grow = function (pages) {
  if (this.buffer.byteLength + pages * WASM_PAGE_BYTES > MAX_ENGINE_BYTES) throw new RangeError("No memory");
  return grow.call(this, pages);
};

interface Memory {
  readonly buffer: ArrayBuffer;
  grow: (this: Memory, pages: number) => number;
}

async function respond({ job, args }: Request): Promise<Response> {
  try {
    return { result: await Reflect.apply(jobs[job], undefined, args) };
  } catch (error) {
    return { code: error instanceof MynoteError ? error.code : "UNSUPPORTED", message: messageOf(error) };
  }
}

parentPort!.on("message", (request: Request) => {
  void respond(request).then((response) => parentPort!.postMessage(response));
});
