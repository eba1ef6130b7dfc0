import { MynoteError } from "../base/errors.ts";
import { asItem, type Frame, frameOf, nested, withoutId } from "../markdown/block-text.ts";
import {
  lineAround,
  lineEnd,
  lineStart,
  nextLine,
  replaceSpan,
  trimBlankLines,
  withEol,
} from "../markdown/lines.ts";
import { parseNote } from "../markdown/parse.ts";
import { findBlock, findSection } from "../markdown/section.ts";
import { isTableRow, openedBy, withMarker } from "../markdown/structure.ts";
import type { Block, ParsedNote, Span } from "../markdown/types.ts";
import { overwriteNote } from "./overwrite.ts";
import { blockOf, type Edited, type EditMode, insertAbove, insertBelow, replaceLines } from "./place.ts";
import { keepingCards, keepingData } from "./plugin-data.ts";
import { addToBody, editSection, insertBefore } from "./section.ts";
import { refuseTruncation, type Shown } from "./truncation.ts";

/** At most one of these; none means the note's body. */
export interface Target {
  readonly heading?: string;
  readonly block?: string;
  readonly line?: number;
}

export function editPart(
  parsed: ParsedNote,
  { heading, block, line }: Target,
  mode: EditMode | "before",
  content: string,
  { shown }: { readonly shown?: Shown } = {},
): Edited {
  if ([heading, block, line].filter((target) => target !== undefined).length > 1) {
    throw new MynoteError("INVALID_ARGUMENT", "Give only one of heading, block and line.");
  }
  if (mode === "before") {
    if (heading === undefined) return editPart(parsed, { block, line }, "prepend", content);
    return insertBefore(parsed, findSection(parsed, heading, { forWrite: true }).start, content);
  }
  const checked = (what: "section" | "block" | "line", span: Span, edited: Edited): Edited => {
    if (mode === "replace") refuseTruncation(parsed, span, edited.text, what, shown);
    return what === "section" ? edited : keepingData(parsed, keepingCards(parsed, edited));
  };
  if (heading !== undefined) {
    const found = findSection(parsed, heading, { forWrite: true });
    const span = { start: found.start, end: found.sectionEnd };
    return checked("section", span, editSection(parsed, found, mode, content));
  }
  if (block !== undefined) {
    const found = findBlock(parsed, block, { forWrite: true });
    return checked("block", found, editBlock(parsed, found, mode, content));
  }
  if (line !== undefined) {
    const edited = editLine(parsed, line, mode, content);
    return checked("line", parsed.lineSpan(line), edited);
  }
  if (mode !== "replace") return addToBody(parsed, mode, content);
  const keepsLastEol = parsed.text.endsWith("\n") && content !== "" && !content.endsWith("\n");
  return overwriteNote(parsed, keepsLastEol ? `${content}\n` : content, { shown });
}

/** Replaces the block that a `^id` names, keeping the id, or adds a block before or after it. */
function editBlock(parsed: ParsedNote, block: Block, mode: EditMode, content: string): Edited {
  const { text, eol } = parsed;
  const frame = frameOf(text, block);
  if (mode === "replace") return replaceBlock(parsed, block, frame, content);

  const added = withMarker(withEol(blockOf(content), "\n"), frame.marker.trim());
  const isSibling = frame.marker !== "" && openedBy(added)[0] === "item";
  const lines = nested(added, frame);
  const at = mode === "prepend" ? lineStart(text, block.start) : frame.end;
  if (isSibling || frame.quote) {
    const gap = isSibling ? "\n" : `\n${frame.quote.trimEnd()}\n`;
    return {
      text: replaceSpan(text, { start: at, end: at }, mode === "prepend" ? lines + gap : gap + lines, eol),
    };
  }
  const isBelowText =
    mode === "prepend" && block.line > 1 && at !== parsed.bodyStart && lineAround(text, at - 1).trim() !== "";
  if (isBelowText) return insertBelow(parsed, parsed.lineSpan(block.line - 1).end, lines);
  return mode === "prepend" ? insertAbove(parsed, at, lines) : insertBelow(parsed, at, lines);
}

function replaceBlock(parsed: ParsedNote, block: Block, frame: Frame, content: string): Edited {
  const { text } = parsed;
  const { id, idSpan } = block;
  const start = lineStart(text, block.start);
  const end = start + withoutId(text.slice(start, idSpan.end), id).length;
  const given = withoutId(withEol(trimBlankLines(content), "\n"), id);
  if (given === withEol(text.slice(block.start, end), "\n")) return { text };
  if (given === "") {
    throw new MynoteError(
      "INVALID_ARGUMENT",
      `A block cannot be empty and keep ^${id}. To delete both, replace them as text.`,
    );
  }
  const lines =
    frame.marker && openedBy(given).find((kind) => kind !== "quote") !== "item"
      ? asItem(given, frame)
      : nested(withMarker(given, frame.marker.trim()), frame);
  const span = { start, end: lineEnd(text, idSpan.end) };
  const withId = lines + text.slice(end, span.end);
  const edit = (block: string): Edited =>
    frame.quote || frame.marker
      ? { text: replaceSpan(text, span, block, parsed.eol) }
      : replaceLines(parsed, span, block);
  // Some blocks, such as a code fence, a table or a whole list, take their id on a line of its own.
  const isApart = idSpan.start > block.end;
  const lastLine = lineAround(lines, lines.length);
  const named = parseNote(`\n${withId.trimStart()}`).blocks.find((each) => each.id === id);
  const namesOneItem = !frame.marker && named?.line !== 2 && openedBy(lastLine)[0] === "item";
  const holdsId = named !== undefined && !namesOneItem && !isTableRow(lastLine);
  if (isApart || holdsId) return edit(withId);
  const inside = frame.quote + frame.indent + " ".repeat(frame.marker.length);
  return edit(`${lines}\n${inside.trimEnd()}\n${inside}^${id}`);
}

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
