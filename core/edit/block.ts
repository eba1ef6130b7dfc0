import { MynoteError } from "../base/errors.ts";
import { asItem, type Frame, frameOf, nested, withoutId } from "../markdown/block-text.ts";
import { lineEnd, lineStart } from "../markdown/lines.ts";
import { parseNote } from "../markdown/parse.ts";
import { isTableRow, openedBy, withMarker } from "../markdown/structure.ts";
import type { Block, ParsedNote } from "../markdown/types.ts";
import { lineAround, replaceSpan, trimBlankLines, withEol } from "./lines.ts";
import { blockOf, type Edited, type EditMode, insertAbove, insertBelow, replaceLines } from "./place.ts";

/** Replaces the block that a `^id` names, keeping the id, or adds a block before or after it. */
export function editBlock(parsed: ParsedNote, block: Block, mode: EditMode, content: string): Edited {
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
