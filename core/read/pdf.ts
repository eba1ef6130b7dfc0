import { MynoteError } from "../base/errors.ts";
import { fittingEnd, jsonBytes } from "../base/json.ts";
import type { Decoder } from "../media/decoder.ts";
import type { Reading } from "./types.ts";
import type { WindowRequest } from "./window.ts";

const PAGE_FRAME_BYTES = 30;
/** Scanned pages have no text, so bytes alone would not end a reply. */
const MAX_PAGES = 100;

/** A PDF's text by page. `offset` and `limit` count pages; a link's `#page=3` asks for that page alone. */
export async function readPdf(
  decoder: Decoder,
  bytes: Uint8Array,
  subpath: string | undefined,
  request: WindowRequest,
  maxBytes: number,
): Promise<Omit<Reading, "path">> {
  const linkedPage = /[#&]page=(\d+)/.exec(subpath ?? "")?.[1];
  const first = Math.max(request.offset ?? Number(linkedPage ?? 1), 1);
  const count = Math.min(request.limit ?? (linkedPage ? 1 : MAX_PAGES), MAX_PAGES);
  const enough = maxBytes + (request.column ?? 0);
  const { totalPages, texts } = await decoder.run("pdfText", bytes, { first, count, enough });
  if (first > totalPages) {
    throw new MynoteError("INVALID_ARGUMENT", `There is no page ${first}: the PDF has ${totalPages}.`);
  }
  const pages: { page: number; text: string }[] = [];
  let next: Reading["next"] =
    first + texts.length <= totalPages ? { offset: first + texts.length } : undefined;
  let spare = maxBytes;
  for (const [index, whole] of texts.entries()) {
    const page = first + index;
    const start = page === first ? (request.column ?? 0) : 0;
    spare -= PAGE_FRAME_BYTES;
    const end = fittingEnd(whole, { start, end: whole.length }, spare);
    const text = whole.slice(start, end);
    spare -= jsonBytes(text);
    const isCut = end < whole.length;
    if (!isCut || page === first) pages.push({ page, text });
    if (isCut) {
      next = { offset: page, column: page === first ? end : undefined };
      break;
    }
  }
  const isBlank = pages.every(({ text }) => text.trim() === "");
  const warning = isBlank ? "These pages hold no text. They may be scanned pictures." : undefined;
  return { totalPages, pages, warning, truncated: next && true, next };
}
