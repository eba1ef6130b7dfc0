import { MynoteError } from "../errors.ts";
import { parseNote } from "../markdown/parse.ts";
import type { Heading, ParsedNote, Span } from "../markdown/types.ts";
import { nameKey } from "../paths.ts";
import { RULE } from "./line-kinds.ts";
import { blockOf, type Edited, type EditMode, insertAbove, insertBelow, replaceLines } from "./place.ts";
import { lineEnd, lineStart, nextLine, textStart } from "../markdown/lines.ts";
import { filledLines, lineAround, trimBlankLines } from "./lines.ts";
import { pluginDataStart } from "./plugin-data.ts";

/** Edits the text below a heading, subsections included. The heading and the blank lines around the text stay. */
export function editSection(parsed: ParsedNote, heading: Heading, mode: EditMode, content: string): Edited {
  const { text } = parsed;
  const own = withoutHeading(content, heading);
  const below = { start: nextLine(text, heading.end), end: heading.sectionEnd };
  const filled = filledLines(text, abovePluginData(parsed, below, own));
  if (mode === "replace") {
    const block = trimBlankLines(own);
    if (filled) {
      return block === "" ? emptied(text, heading, filled) : replaceLines(parsed, filled, block);
    }
    if (block === "") return { text };
  }
  const block = blockOf(own);
  if (filled && mode === "prepend") return insertAbove(parsed, filled.start, block);
  const last = filled && aboveDivider(text, heading, filled, block);
  return insertBelow(parsed, last?.end ?? lineEnd(text, heading.end), block);
}

/** Adds to the start or the end of the text below the frontmatter and the tag line. */
export function addToBody(parsed: ParsedNote, mode: "prepend" | "append", content: string): Edited {
  const { text, bodyStart, tagLine } = parsed;
  const block = blockOf(content);
  if (
    mode === "prepend" &&
    bodyStart > textStart(text) &&
    Object.keys(parseNote(block).properties).length > 0
  ) {
    throw new MynoteError(
      "INVALID_ARGUMENT",
      "content starts with frontmatter, which would be plain text below the note's own head. Set the properties on their own.",
    );
  }
  const body = { start: bodyStart, end: text.length };
  const filled = filledLines(text, body);
  if (filled) {
    const own = mode === "append" && filledLines(text, abovePluginData(parsed, body, block));
    return own ? insertBelow(parsed, own.end, block) : insertAbove(parsed, filled.start, block);
  }
  return tagLine
    ? insertBelow(parsed, lineEnd(text, tagLine.end), block)
    : insertAbove(parsed, lastLineStart(parsed), block);
}

/** A plugin's data is no part of the text above it, unless `content` brings that data along. */
function abovePluginData(parsed: ParsedNote, span: Span, content: string): Span {
  const end = pluginDataStart(parsed);
  const isCut = span.start <= end && end < span.end && !content.includes(lineAround(parsed.text, end));
  return isCut ? { start: span.start, end } : span;
}

/** A rule that parts a section from the next stays its last line, unless rules part the section's own entries. */
function aboveDivider(text: string, heading: Heading, filled: Span, block: string): Span | undefined {
  const start = lineStart(text, filled.end);
  const isUnderline = start === nextLine(text, heading.end);
  if (heading.sectionEnd === text.length || isUnderline || !RULE.test(lineAround(text, start))) return filled;
  const above = filledLines(text, { start: filled.start, end: start });
  const others = above ? `${text.slice(above.start, above.end)}\n${block}` : block;
  return others.split(/\r?\n/).some((line) => RULE.test(line)) ? filled : above;
}

function lastLineStart({ text, bodyStart }: ParsedNote): number {
  return Math.max(text.lastIndexOf("\n") + 1, bodyStart);
}

function emptied(text: string, heading: Heading, filled: Span): Edited {
  return { text: text.slice(0, lineEnd(text, heading.end)) + text.slice(filled.end) };
}

/** A section is read with its heading, so it is often written back with it. */
export function withoutHeading(content: string, heading: Heading): string {
  // The line ending keeps a first `---` from being read as frontmatter.
  const sample = `\n${trimBlankLines(content)}`;
  const [first] = parseNote(sample).headings;
  const isOwn =
    first?.line === 2 &&
    first.level === heading.level &&
    nameKey(first.text).replaceAll("\r", "") === nameKey(heading.text).replaceAll("\r", "");
  return isOwn ? sample.slice(nextLine(sample, first.end)) : content;
}
