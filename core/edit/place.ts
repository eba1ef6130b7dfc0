import { MynoteError } from "../errors.ts";
import { findFrontmatter } from "../markdown/head.ts";
import type { ParsedNote, Span } from "../markdown/types.ts";
import { lineEnd, lineStart, nextLine, textStart } from "../markdown/lines.ts";
import { ATX_HEADING, isListItem, RULE, TABLE_ROW, TABLE_RULE, unquoted } from "./line-kinds.ts";
import { filledLines, lineAround, replaceSpan, trimBlankLines, withEol } from "./lines.ts";
import { missingCloser, opensFormula } from "./open-region.ts";

export type EditMode = "replace" | "prepend" | "append";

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
  const offset = aboveListId(text, lastLineEnd, given);
  const closer = missingCloser(text.slice(0, offset));
  const isTight = !closer && continues(text, offset, given);
  const block = isTight ? withBulletOf(lastTopItem(text, offset), given) : given;
  const below = nextLine(text, offset);
  if (filledLines(text, { start: below, end: text.length })) refuseUnclosed(block);
  const warning =
    closer && `The note left a block open, so a closing ${closer} was added above the new text.`;

  if (!closer && !isTight && /^(?:\r?\n){2,}$/.test(text.slice(offset))) {
    return { text: put(parsed, { start: text.length, end: text.length }, `${block}\n`) };
  }
  const above = closer ? `\n${closer}\n\n` : isTight ? "\n" : "\n\n";
  const inserted = above + block + gapBefore(text, below, block);
  return { text: put(parsed, { start: offset, end: offset }, inserted), warning };
}

/** Puts a block above the line that starts at `offset`. The caller sees to what stands above that. */
export function insertAbove(parsed: ParsedNote, offset: number, given: string): Edited {
  const { text } = parsed;
  const block = withBulletOf(lineAround(text, offset), given);
  if (filledLines(text, { start: offset, end: text.length })) refuseUnclosed(block);
  // Frontmatter can end the note without a line ending.
  const isMidLine = lineStart(text, offset) !== offset;
  const inserted = isMidLine ? `\n${block}` : `${block}\n${gapBefore(text, offset, block)}`;
  return { text: put(parsed, { start: offset, end: offset }, inserted) };
}

/** Replaces whole lines with a block that does not run into the line below. */
export function replaceLines(parsed: ParsedNote, span: Span, block: string): Edited {
  const { text } = parsed;
  if (withEol(text.slice(span.start, span.end), "\n") === withEol(block, "\n")) return { text };
  const below = nextLine(text, span.end);
  if (filledLines(text, { start: below, end: text.length })) refuseUnclosed(block);
  // A `#` heading ends any block but HTML, so it can stay as close as it was.
  const endsInHtml = /^ {0,3}</m.test(block.split(/\n[ \t\r]*\n/).at(-1)!);
  const gap = ATX_HEADING.test(lineAround(text, below)) && !endsInHtml ? "" : gapBefore(text, below, block);
  return { text: put(parsed, span, block + gap) };
}

/** Another bullet would start another list, so a list that joins an item takes that item's. */
export function withBulletOf(item: string, block: string): string {
  const bullet = isListItem(item) ? /^[ \t]*([-*+])/.exec(item)?.[1] : undefined;
  const lines = block.split("\n");
  const isTopItem = (line: string): boolean => /^[-*+][ \t]/.test(line) && isListItem(line.trimEnd());
  if (!bullet || !isTopItem(lines[0]!) || !lines.every((line) => isTopItem(line) || /^(?:\s|$)/.test(line)))
    return block;
  return lines.map((line) => (isTopItem(line) ? bullet + line.slice(1) : line)).join("\n");
}

/** The nearest line that is not indented, from the one that holds `offset` upwards. */
function lastTopItem(text: string, offset: number): string {
  let start = lineStart(text, offset);
  while (/\s/.test(text[start] ?? "") && text[start - 1] === "\n") start = lineStart(text, start - 1);
  return lineAround(text, start);
}

/** A list's `^id` stands below it, so a further item goes above the id. */
function aboveListId(text: string, offset: number, block: string): number {
  if (!/^\^[a-z\d-]+[ \t]*$/i.test(lineAround(text, offset))) return offset;
  const above = filledLines(text, { start: 0, end: lineStart(text, offset) });
  return above && continues(text, above.end, block) ? above.end : offset;
}

/** The blank line that a block needs, if any, above the line that starts at `offset`. */
function gapBefore(text: string, offset: number, block: string): string {
  const line = text.slice(offset, lineEnd(text, offset));
  return line.trim() === "" || continues(block, block.length, line) ? "" : "\n";
}

/** Whether `next` goes on with the list or table whose last line ends at `offset`. */
function continues(text: string, offset: number, next: string): boolean {
  const [first = "", second = ""] = next.split(/\r?\n/, 2);
  if (TABLE_ROW.test(first)) return TABLE_ROW.test(lineAround(text, offset)) && !TABLE_RULE.test(second);
  if (first.startsWith(">")) {
    const last = lineAround(text, offset);
    const [above, below] = [unquoted(last), unquoted(first)];
    const isRow = TABLE_ROW.test(above) && TABLE_ROW.test(below) && !TABLE_RULE.test(unquoted(second));
    return last.startsWith(">") && (isRow || (isListItem(above) && isListItem(below)));
  }
  // An indented lone dash would underline the item above it.
  return isListItem(first) && !/^[ \t]+-[ \t]*$/.test(first) && endsInList(text, offset);
}

function endsInList(text: string, offset: number): boolean {
  let isIndented = false;
  for (let start = lineStart(text, offset); ; start = lineStart(text, start - 1)) {
    const line = text.slice(start, lineEnd(text, start));
    if (isListItem(line)) return true;
    const isBlank = line.trim() === "";
    if (isBlank ? !isIndented : /^(?:[#>|<]|```|~~~|===)/.test(line) || RULE.test(line)) return false;
    if (!isBlank) isIndented = /^[ \t]/.test(line);
    if (text[start - 1] !== "\n") return false;
  }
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

function refuseUnclosed(block: string): void {
  const closer = missingCloser(`\n${block}`) ?? (opensFormula(block) ? "$$" : undefined);
  if (!closer) return;
  throw new MynoteError(
    "INVALID_ARGUMENT",
    `content opens a block that it never closes, which would swallow the rest of the note. End it with ${closer}.`,
  );
}
