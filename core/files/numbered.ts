import { PAGE_BYTES } from "../base/limits.ts";
import { page } from "../base/page.ts";
import { clip } from "../base/text.ts";
import { overwriteNote } from "../edit/overwrite.ts";
import type { Shown } from "../edit/truncation.ts";
import { inPlaceOf, nextLine, splitLines, textStart, withoutBom } from "../markdown/lines.ts";
import type { ParsedNote } from "../markdown/types.ts";
import { textPage } from "./text-page.ts";

/** A character takes up to three bytes. */
const LONGEST_LINE = Math.floor(PAGE_BYTES / 3);

function isWhole(line: string): boolean {
  return Buffer.byteLength(line) <= PAGE_BYTES;
}

function numbered(lines: readonly string[]): (index: number) => string {
  return (index) => {
    const line = lines[index]!;
    const shown = isWhole(line) ? line : `${clip(line, LONGEST_LINE)} [line truncated]`;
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

/** Replaces a whole text that was read as numbered lines, which show neither its BOM nor its line endings. */
export function overwriteNumbered(parsed: ParsedNote, content: string, shown: Shown): string {
  // The numbers take room, so a page of them ends sooner than a page of plain text.
  const wasCut = shown.wasCut || shownAsNumbered(parsed, {}).wasCut;
  const start = textStart(parsed.text);
  const text = inPlaceOf(parsed.text.slice(start), withoutBom(content), parsed.eol);
  return overwriteNote(parsed, parsed.text.slice(0, start) + text, {
    raw: true,
    shown: { ...shown, wasCut },
  }).text;
}
