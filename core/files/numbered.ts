import { inPlaceOf } from "../edit/lines.ts";
import { overwriteNote } from "../edit/overwrite.ts";
import { wouldTruncate } from "../edit/truncation.ts";
import { PAGE_BYTES } from "../limits.ts";
import { splitLines, textStart, withoutBom } from "../markdown/lines.ts";
import type { ParsedNote } from "../markdown/types.ts";
import { page } from "../runtime/page.ts";
import { clip } from "../text.ts";
import { textPage } from "./text-page.ts";

/** A character takes up to three bytes. */
const LONGEST_LINE = Math.floor(PAGE_BYTES / 3);

function numbered(lines: readonly string[]): (index: number) => string {
  return (index) => {
    const line = lines[index]!;
    const shown =
      Buffer.byteLength(line) <= PAGE_BYTES ? line : `${clip(line, LONGEST_LINE)} [line truncated]`;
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

function fitsOnePage(text: string): boolean {
  const lines = splitLines(text);
  return !page([...lines.keys()], {}, numbered(lines)).truncated;
}

/** Replaces a whole text that was read as numbered lines, which show neither its BOM nor its line endings. */
export function overwriteNumbered(parsed: ParsedNote, content: string): string {
  // The numbers take room, so a page of them ends sooner than a page of plain text.
  if (fitsOnePage(content) && !fitsOnePage(parsed.text)) throw wouldTruncate(parsed.text, content, "note");
  const start = textStart(parsed.text);
  const text = inPlaceOf(parsed.text.slice(start), withoutBom(content), parsed.eol);
  return overwriteNote(parsed, parsed.text.slice(0, start) + text, { raw: true });
}
