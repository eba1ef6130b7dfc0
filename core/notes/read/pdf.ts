import { MynoteError } from "../../errors.ts";
import { openPdf } from "../../media/pdf.ts";
import { jsonBytes } from "../../runtime/page.ts";
import type { Reading } from "./types.ts";
import { fittingEnd, type WindowRequest } from "./window.ts";

const PAGE_FRAME_BYTES = 30;
/** Scanned pages have no text, so bytes alone would not end a reply. */
const MAX_PAGES = 100;
/** Other calls wait while a page is read, so a slow PDF gives fewer pages in one reply. */
const TIME_SHARE_MS = 2000;

/** A PDF's text by page. `offset` and `limit` count pages; a link's `#page=3` asks for that page alone. */
export async function readPdf(
  bytes: Uint8Array,
  subpath: string | undefined,
  request: WindowRequest,
  maxBytes: number,
): Promise<Omit<Reading, "path">> {
  const pdf = await openPdf(bytes);
  const totalPages = pdf.pageCount;
  const linkedPage = /[#&]page=(\d+)/.exec(subpath ?? "")?.[1];
  const first = Math.max(request.offset ?? Number(linkedPage ?? 1), 1);
  if (first > totalPages) {
    throw new MynoteError("INVALID_ARGUMENT", `There is no page ${first}: the PDF has ${totalPages}.`);
  }
  const last = Math.min(
    first + Math.min(request.limit ?? (linkedPage ? 1 : MAX_PAGES), MAX_PAGES) - 1,
    totalPages,
  );
  const pages: { page: number; text: string }[] = [];
  let next: Reading["next"] = last < totalPages ? { offset: last + 1 } : undefined;
  const deadline = performance.now() + TIME_SHARE_MS;
  for (let page = first, spare = maxBytes; page <= last; page++) {
    if (page > first && performance.now() > deadline) {
      next = { offset: page };
      break;
    }
    const whole = pdf.pageText(page);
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
