import { MynoteError } from "../base/errors.ts";
import { fittingEnd, jsonBytes } from "../base/json.ts";
import type { Extract, PageRange } from "../media/extractors.ts";
import type { Reading } from "./types.ts";
import type { WindowRequest } from "./window.ts";

const PAGE_FRAME_BYTES = 30;
/** Scanned pages have no text, so bytes alone would not end a reply. */
const MAX_PAGES = 100;

/** `offset` and `limit` count pages; a link's `#page=3` asks for that page alone. */
export function pageRange(subpath: string | undefined, request: WindowRequest, maxBytes: number): PageRange {
  const linkedPage = /[#&]page=(\d+)/.exec(subpath ?? "")?.[1];
  const first = Math.max(request.offset ?? Number(linkedPage ?? 1), 1);
  const count = Math.min(request.limit ?? (linkedPage ? 1 : MAX_PAGES), MAX_PAGES);
  return { first, count, enough: maxBytes + (request.column ?? 0) };
}

/** As many of the pages in a range as fit. */
export function readPages(
  extract: Extract,
  { first, count }: PageRange,
  request: WindowRequest,
  maxBytes: number,
): Omit<Reading, "path"> {
  const { totalPages = extract.texts.length } = extract;
  const texts = extract.totalPages ? extract.texts : extract.texts.slice(first - 1, first - 1 + count);
  if (first > totalPages) {
    throw new MynoteError("INVALID_ARGUMENT", `There is no page ${first}: the file has ${totalPages}.`);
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
  const warning = isBlank
    ? "These pages hold no text. If they are scanned, the user can run `mynote-mcp index` to have them read."
    : extract.warning;
  return { totalPages, pages, warning, truncated: next && true, next };
}
