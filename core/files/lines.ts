import { PAGE_BYTES } from "../limits.ts";

/** A text's lines without BOM or line endings. */
export function linesOf(text: string): string[] {
  const lines = text.replace(/^\uFEFF/, "").split(/\r?\n/);
  if (lines.at(-1) === "") lines.pop();
  return lines;
}

export interface Listing {
  /** Entries to skip. */
  readonly offset?: number;
  readonly limit?: number;
  /** What the caller's `offset` counts from. */
  readonly base?: 0 | 1;
}

/** How many entries, from `offset` on, one plain-text reply holds. Always at least one. */
export function countThatFits(total: number, show: (index: number) => string, listing: Listing): number {
  const { offset = 0, limit = Infinity } = listing;
  let count = 0;
  for (let bytes = 0; offset + count < total && count < limit; count++) {
    bytes += Buffer.byteLength(show(offset + count)) + 1;
    if (bytes > PAGE_BYTES && count > 0) break;
  }
  return count;
}

/** One page of entries, a line each, and how to ask for the rest. */
export function textPage(total: number, show: (index: number) => string, listing: Listing): string {
  const { offset = 0, base = 0 } = listing;
  const count = countThatFits(total, show, listing);
  if (count === 0) return `[nothing at offset=${offset + base}: there are ${total} lines]`;
  const lines = Array.from({ length: count }, (_, index) => show(offset + index));
  const end = offset + count;
  if (end < total) lines.push(`[truncated: ${total} lines in all; continue with offset=${end + base}]`);
  return lines.join("\n");
}
