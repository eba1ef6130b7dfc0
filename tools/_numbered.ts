import { clip, page, pageBytes, type ParsedNote } from "mynote-mcp";
import { nextLine, type Shown, splitLines } from "mynote-mcp/unstable";
import { pageText } from "./_plain.ts";

function isWhole(line: string): boolean {
  return Buffer.byteLength(line) <= pageBytes();
}

/** A page of a text as `cat -n` prints it, and what that page shows. `offset` is a line, from 1. */
export function numberedPage(
  parsed: ParsedNote,
  { offset = 1, limit }: { offset?: number; limit?: number },
): { text: string; shown: Shown } {
  const lines = splitLines(parsed.text);
  const first = Math.max(offset - 1, 0);
  const numbered = page([...lines.keys()], { offset: first, limit }, (index) => {
    const line = lines[index]!;
    // A character takes up to three bytes.
    const shown = isWhole(line) ? line : `${clip(line, Math.floor(pageBytes() / 3))} [line truncated]`;
    return `${String(index + 1).padStart(6)}\t${shown}`;
  });
  const indexes = numbered.items.map((_, index) => first + index).filter((index) => isWhole(lines[index]!));
  const spans = indexes.map((index) => ({
    start: index === 0 ? 0 : parsed.lineSpan(index + 1).start,
    end: nextLine(parsed.text, parsed.lineSpan(index + 1).end),
  }));
  const text = lines.length === 0 ? "[the file exists and is empty]" : pageText(numbered, first, 1);
  return { text, shown: { spans, wasCut: numbered.truncated } };
}
