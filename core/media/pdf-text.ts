import { MynoteError } from "../base/errors.ts";
import type { Decoder } from "./decoder.ts";

/** About 2,500 full pages. */
const MAX_CHARS = 8_000_000;
const MAX_PAGES = 10_000;
/** The engine keeps every page that it has opened, so a long book gets a new one from time to time. */
const PAGES_PER_JOB = 300;
const HEADER_BYTES = 1024;

const UNSPACED = String.raw`[\u2e80-\u2eff\u3005\u3041-\u30ff\u3400-\u9fff\uf900-\ufaff]`;
const GAP_IN_WORD = new RegExp(`(?<=${UNSPACED})(?: ?\\n| )(?=${UNSPACED})`, "g");
const WRAP = / ?\n(?=\p{Ll})/gu;

/**
 * All of a PDF's text as search needs it, with a form feed between pages. It is empty for a file with no words that
 * can be read, and only a failure that may pass is thrown.
 */
export async function wholePdfText(decoder: Decoder, bytes: Buffer): Promise<string> {
  if (!bytes.subarray(0, HEADER_BYTES).includes("%PDF")) return "";
  const pages: string[] = [];
  try {
    for (let total = 1, chars = 0; pages.length < total;) {
      const request = { first: pages.length + 1, count: PAGES_PER_JOB, enough: MAX_CHARS };
      const { totalPages, texts } = await decoder.run("pdfText", bytes, request);
      total = totalPages;
      for (const text of texts) chars += text.length;
      if (chars > MAX_CHARS || total > MAX_PAGES) return "";
      pages.push(...texts.map(unwrap));
    }
  } catch (error) {
    if (error instanceof MynoteError && !error.details.mayPass) return "";
    throw error;
  }
  return pages.some((page) => /[\p{L}\p{N}]/u.test(page)) ? pages.join("\f") : "";
}

/** Joins the lines that the layout broke, so that a phrase or a Japanese word is found across them. */
export function unwrap(page: string): string {
  return page
    .replace(/[^\n\P{Cc}]/gu, " ")
    .replace(GAP_IN_WORD, "")
    .replace(WRAP, " ")
    .trim();
}
