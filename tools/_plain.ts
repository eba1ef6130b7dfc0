import { type Page, page, z } from "mynote-mcp";

export const filePath = z.string().describe("Path from the vault root");

/** A plain-text reply, with the id that `undo` takes. */
export function done(message: string, change: string | undefined): string {
  return change ? `${message} (change ${change})` : message;
}

/** One page of entries, a line each, and how to ask for the rest. */
export function textPage<Entry>(
  entries: readonly Entry[],
  request: { offset?: number; limit?: number },
  show: (entry: Entry) => string,
): string {
  return pageText(page(entries, request, show), request.offset);
}

/** `offset` is how many lines were skipped, and `base` is what the caller's own offset counts from. */
export function pageText({ total, items, next }: Page<string>, offset = 0, base: 0 | 1 = 0): string {
  const lines = [...items];
  if (lines.length === 0) return `[nothing at offset=${offset + base}: there are ${total} lines]`;
  if (next) lines.push(`[truncated: ${total} lines in all; continue with offset=${next.offset + base}]`);
  return lines.join("\n");
}
