import { MynoteError } from "../base/errors.ts";
import { findFrontmatter } from "../markdown/head.ts";
import {
  filledLines,
  lineStart,
  nextLine,
  replaceSpan,
  textStart,
  trimBlankLines,
  withEol,
} from "../markdown/lines.ts";
import { markerAround, missingCloser, opensFormula, seamOf, withMarker } from "../markdown/structure.ts";
import type { ParsedNote, Span } from "../markdown/types.ts";

export type EditMode = "replace" | "prepend" | "append";

/** What every edit returns. Each takes the parsed note first, then what to write, and its options last. */
export interface Edited {
  readonly text: string;
  /** Something that the edit had to do beyond what was asked. */
  readonly warning?: string;
}

/** The content without blank lines around it. There must be some. */
export function blockOf(content: string): string {
  const block = trimBlankLines(content);
  if (block === "")
    throw new MynoteError("INVALID_ARGUMENT", "content is empty, so there is nothing to add.");
  return block;
}

/** Puts a block below the line that ends at `lastLineEnd`. */
export function insertBelow(parsed: ParsedNote, lastLineEnd: number, given: string): Edited {
  const { text } = parsed;
  const offset = aboveListId(parsed, lastLineEnd, given);
  const closer = missingCloser(text.slice(0, offset));
  const isTight = !closer && continues(text.slice(0, offset), given);
  const block = isTight ? withMarker(given, markerAround(text, offset)) : given;
  const below = nextLine(text, offset);
  if (filledLines(text, { start: below, end: text.length })) refuseUnclosed(block);
  const warning =
    closer && `The note left a block open, so a closing ${closer} was added above the new text.`;

  if (!closer && !isTight && /^(?:\r?\n){2,}$/.test(text.slice(offset))) {
    return { text: put(parsed, { start: text.length, end: text.length }, `${block}\n`) };
  }
  const above = closer ? `\n${closer}\n\n` : isTight ? "\n" : "\n\n";
  const inserted = above + block + gapBetween(text.slice(0, offset) + above + block, text.slice(below));
  return { text: put(parsed, { start: offset, end: offset }, inserted), warning };
}

/** Puts a block above the line that starts at `offset`. The caller spaces it from the text above. */
export function insertAbove(parsed: ParsedNote, offset: number, given: string): Edited {
  const { text } = parsed;
  const block = withMarker(given, markerAround(text, offset));
  if (filledLines(text, { start: offset, end: text.length })) refuseUnclosed(block);
  // Frontmatter can end the note without a line ending.
  const isMidLine = lineStart(text, offset) !== offset;
  const inserted = isMidLine
    ? `\n${block}`
    : `${block}\n${gapBetween(text.slice(0, offset) + block, text.slice(offset))}`;
  return { text: put(parsed, { start: offset, end: offset }, inserted) };
}

/** Replaces whole lines with a block that does not run into the line below. */
export function replaceLines(parsed: ParsedNote, span: Span, block: string): Edited {
  const { text } = parsed;
  if (withEol(text.slice(span.start, span.end), "\n") === withEol(block, "\n")) return { text };
  const below = nextLine(text, span.end);
  if (filledLines(text, { start: below, end: text.length })) refuseUnclosed(block);
  const [above, rest] = [text.slice(0, span.start) + block, text.slice(below)];
  // A heading that still is one can stay as close as it was.
  const gap = seamOf(above, rest) === "heading" ? "" : gapBetween(above, rest);
  return { text: put(parsed, span, block + gap) };
}

/** A list's `^id` stands below it, so a further item goes above the id. */
function aboveListId({ text, blocks }: ParsedNote, offset: number, block: string): number {
  const start = lineStart(text, offset);
  if (!blocks.some(({ idSpan }) => idSpan.start === start)) return offset;
  const above = filledLines(text, { start: 0, end: start });
  return above && continues(text.slice(0, above.end), block) ? above.end : offset;
}

/** The blank line, if any, that keeps the text above from running into the rest of the note. */
function gapBetween(above: string, rest: string): string {
  return rest.slice(0, nextLine(rest, 0)).trim() === "" || continues(above, rest) ? "" : "\n";
}

/** Whether `next` goes on with the list or table that ends `above`. */
function continues(above: string, next: string): boolean {
  const seam = seamOf(above, next);
  return seam === "item" || seam === "row";
}

function put({ text, eol, frontmatter }: ParsedNote, span: Span, lines: string): string {
  const edited = replaceSpan(text, span, lines, eol);
  const bringsFrontmatter = span.start === textStart(text) && findFrontmatter(lines);
  if (frontmatter || bringsFrontmatter || !findFrontmatter(edited)) return edited;
  throw new MynoteError(
    "INVALID_ARGUMENT",
    "A --- line in content would turn the top of the note into frontmatter. Write the rule as *** instead.",
  );
}

export function refuseUnclosed(block: string): void {
  const closer = missingCloser(`\n${block}`) ?? (opensFormula(block) ? "$$" : undefined);
  if (!closer) return;
  throw new MynoteError(
    "INVALID_ARGUMENT",
    `content opens a block that it never closes, which would swallow the rest of the note. End it with ${closer}.`,
  );
}
