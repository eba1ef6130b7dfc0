import { clip, page, pageBytes, type ParsedNote } from "mynote-mcp";
import { nextLine, type Shown, splitLines } from "mynote-mcp/unstable";
import { textPage } from "./_plain.ts";

function isWhole(line: string): boolean {
  return Buffer.byteLength(line) <= pageBytes();
}

function numbered(lines: readonly string[]): (index: number) => string {
  return (index) => {
    const line = lines[index]!;
    // A character takes up to three bytes.
    const shown = isWhole(line) ? line : `${clip(line, Math.floor(pageBytes() / 3))} [line truncated]`;
    return `${String(index + 1).padStart(6)}\t${shown}`;
  };
}

/** A page of a text as `cat -n` prints it. `offset` is a line, from 1. */
export function numberedLines(
  text: string,
  { offset = 1, limit }: { offset?: number; limit?: number },
): string {
  const lines = splitLines(text);
  if (lines.length === 0) return "[the file exists and is empty]";
  return textPage([...lines.keys()], { offset: Math.max(offset - 1, 0), limit, base: 1 }, numbered(lines));
}

/** What that page shows of a note. */
export function shownAsNumbered(
  parsed: ParsedNote,
  { offset = 1, limit }: { offset?: number; limit?: number },
): Shown {
  const lines = splitLines(parsed.text);
  const first = Math.max(offset - 1, 0);
  const { items, truncated } = page([...lines.keys()], { offset: first, limit }, numbered(lines));
  const indexes = items.map((_, index) => first + index).filter((index) => isWhole(lines[index]!));
  const spans = indexes.map((index) => ({
    start: index === 0 ? 0 : parsed.lineSpan(index + 1).start,
    end: nextLine(parsed.text, parsed.lineSpan(index + 1).end),
  }));
  return { spans, wasCut: truncated };
}
