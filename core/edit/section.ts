import { parseNote } from "../markdown/parse.ts";
import type { Heading, ParsedNote, Span } from "../markdown/types.ts";
import { nameKey } from "../paths.ts";
import { blockOf, type Edited, type EditMode, insertAbove, insertBelow, replaceLines } from "./place.ts";
import { lineEnd, nextLine } from "../markdown/lines.ts";
import { filledLines, trimBlankLines } from "./lines.ts";
import { refuseTruncation } from "./truncation.ts";

/** Edits the text below a heading, subsections included. The heading and the blank lines around the text stay. */
export function editSection(parsed: ParsedNote, heading: Heading, mode: EditMode, content: string): Edited {
  const { text } = parsed;
  const filled = filledLines(text, { start: nextLine(text, heading.end), end: heading.sectionEnd });
  const own = withoutHeading(content, heading);
  if (mode === "replace") {
    const block = trimBlankLines(own);
    if (filled) {
      const edited = block === "" ? emptied(text, heading, filled) : replaceLines(parsed, filled, block);
      if (edited.text !== text)
        refuseTruncation(text.slice(heading.start, heading.sectionEnd), content, "section");
      return edited;
    }
    if (block === "") return { text };
  }
  const block = blockOf(own);
  if (filled && mode === "prepend") return insertAbove(parsed, filled.start, block);
  return insertBelow(parsed, filled?.end ?? lineEnd(text, heading.end), block);
}

/** Adds to the start or the end of the text below the frontmatter and the tag line. */
export function addToBody(parsed: ParsedNote, mode: "prepend" | "append", content: string): Edited {
  const { text, bodyStart, tagLine } = parsed;
  const block = blockOf(content);
  const filled = filledLines(text, { start: bodyStart, end: text.length });
  if (filled)
    return mode === "prepend"
      ? insertAbove(parsed, filled.start, block)
      : insertBelow(parsed, filled.end, block);
  return tagLine
    ? insertBelow(parsed, lineEnd(text, tagLine.end), block)
    : insertAbove(parsed, lastLineStart(parsed), block);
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
