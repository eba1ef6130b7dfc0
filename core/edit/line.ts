import { MynoteError } from "../base/errors.ts";
import { nextLine } from "../markdown/lines.ts";
import type { ParsedNote } from "../markdown/types.ts";
import { replaceSpan } from "./lines.ts";
import type { Edited, EditMode } from "./place.ts";

/** Puts lines before a line, after it or in its place, exactly as given. Empty content deletes the line. */
export function editLine(parsed: ParsedNote, line: number, mode: EditMode, content: string): Edited {
  const { text, eol, lineCount } = parsed;
  if (!Number.isInteger(line) || line < 1 || line > lineCount) {
    throw new MynoteError(
      "INVALID_ARGUMENT",
      `There is no line ${line}: the note has lines 1 to ${lineCount}.`,
    );
  }
  if (line === 1 && mode === "prepend" && parsed.frontmatter) {
    throw new MynoteError(
      "INVALID_ARGUMENT",
      "Text above line 1 would turn the frontmatter into plain text. Prepend with no line to write below it.",
    );
  }
  const { start, end } = parsed.lineSpan(line);
  const lines = content.replace(/\r?\n$/, "");
  if (mode === "prepend") return { text: replaceSpan(text, { start, end: start }, `${lines}\n`, eol) };
  if (mode === "append") return { text: replaceSpan(text, { start: end, end }, `\n${lines}`, eol) };

  if (content !== "") return { text: replaceSpan(text, { start, end }, lines, eol) };
  // A last line without an ending takes the one above it, so the note still ends as it did.
  const from = end === text.length && line > 1 ? parsed.lineSpan(line - 1).end : start;
  return { text: text.slice(0, from) + text.slice(nextLine(text, end)) };
}
