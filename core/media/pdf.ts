import vm from "node:vm";
import { messageOf, MynoteError } from "../errors.ts";

const PAGE_TIMEOUT_MS = 5000;

export interface Pdf {
  readonly pageCount: number;
  /** Pages count from 1. A scanned page has no text. */
  pageText(page: number): string;
}

/**
 * Opens a PDF with PDFium, which has the character maps of Japanese fonts built in. Each file gets an engine
 * of its own, so its memory goes when the result does and a damaged file cannot affect the next.
 */
export async function openPdf(bytes: Uint8Array): Promise<Pdf> {
  const [{ PDFiumLibrary }, { PDFIUM_WASM_BASE64 }] = await Promise.all([
    import("@hyzyla/pdfium"),
    // The engine as a module, which a bundle or a single binary can carry. Its name changes with the version.
    import("@hyzyla/pdfium/dist/pdfium.wasm.base64-B4io7kt4.js"),
  ]);
  const wasmBinary = new Uint8Array(Buffer.from(PDFIUM_WASM_BASE64, "base64")).buffer;
  const library = await PDFiumLibrary.init({ wasmBinary });
  const document = await withinTime(() => library.loadDocument(bytes)).catch((error: unknown) => {
    throw unreadable(error);
  });
  return {
    pageCount: document.getPageCount(),
    pageText: (page) => withinTime(() => document.getPage(page - 1).getText()).replaceAll("\r\n", "\n"),
  };
}

/** The engine runs on this thread, where only a script timeout can stop it. */
function withinTime<T>(work: () => T): T {
  try {
    return vm.runInNewContext("work()", { work }, { timeout: PAGE_TIMEOUT_MS }) as T;
  } catch (error) {
    throw unreadable(error);
  }
}

function unreadable(error: unknown): MynoteError {
  return new MynoteError("UNSUPPORTED", `The PDF could not be read: ${messageOf(error)}.`);
}
