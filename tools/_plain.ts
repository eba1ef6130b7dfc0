import { page, z } from "mynote-mcp";

export const filePath = z.string().describe("Path from the vault root");

/** A plain-text reply, with the id that `undo` takes. */
export function done(message: string, change: string | undefined): string {
  return change ? `${message} (change ${change})` : message;
}

interface Listing {
  /** Entries to skip. */
  readonly offset?: number;
  readonly limit?: number;
  /** What the caller's `offset` counts from. */
  readonly base?: 0 | 1;
}

/** One page of entries, a line each, and how to ask for the rest. */
export function textPage<Entry>(
  entries: readonly Entry[],
  listing: Listing,
  show: (entry: Entry) => string,
): string {
  const { offset = 0, base = 0 } = listing;
  const { total, items: lines, next } = page(entries, listing, show);
  if (lines.length === 0) return `[nothing at offset=${offset + base}: there are ${total} lines]`;
  if (next) lines.push(`[truncated: ${total} lines in all; continue with offset=${next.offset + base}]`);
  return lines.join("\n");
}
