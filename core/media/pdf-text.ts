import { MynoteError } from "../base/errors.ts";
import { type Extract, type Job, MAX_EXTRACT_CHARS, tooMuchText } from "./extractors.ts";

const MAX_PAGES = 10_000;
/** The engine keeps every page that it has opened, so a long book gets a new one from time to time. */
const PAGES_PER_JOB = 300;
const HEADER_BYTES = 1024;

const UNSPACED = String.raw`[\u2e80-\u2eff\u3005\u3041-\u30ff\u3400-\u9fff\uf900-\ufaff]`;
const GAP_IN_WORD = new RegExp(`(?<=${UNSPACED})(?: ?\\n| )(?=${UNSPACED})`, "g");
const WRAP = / ?\n(?=\p{Ll})/gu;

/** The text of a PDF's pages, with the lines as they are laid out. */
export async function extractPdf(bytes: Buffer, { decoder, signal, range }: Job): Promise<Extract> {
  if (!bytes.subarray(0, HEADER_BYTES).includes("%PDF"))
    throw new MynoteError("UNSUPPORTED", "The PDF could not be read: it is not a PDF.");
  if (range) return { format: "pages", ...(await decoder.run("pdfText", bytes, range)) };
  const pages: string[] = [];
  for (let total = 1, chars = 0; pages.length < total;) {
    signal.throwIfAborted();
    const request = { first: pages.length + 1, count: PAGES_PER_JOB, enough: MAX_EXTRACT_CHARS };
    const { totalPages, texts } = await decoder.run("pdfText", bytes, request);
    total = totalPages;
    for (const text of texts) chars += text.length;
    if (chars > MAX_EXTRACT_CHARS) throw tooMuchText();
    if (total > MAX_PAGES) throw new MynoteError("TOO_LARGE", `The PDF has over ${MAX_PAGES} pages.`);
    pages.push(...texts);
  }
  return { format: "pages", texts: pages };
}

/** A page as search sees it. The lines that the layout broke are joined, so that a phrase is found across them. */
export function unwrap(page: string): string {
  return page
    .replace(/[^\n\P{Cc}]/gu, " ")
    .replace(GAP_IN_WORD, "")
    .replace(WRAP, " ")
    .trim();
}
