// A template leaves places for text to come: empty bullets and boxes, and the cursor.
import { asItem, isEmptyItem, itemParts, marginOf } from "../markdown/block-text.ts";
import { lineEnd, lineStart, replaceSpan, withEol } from "../markdown/lines.ts";
import type { Node } from "../markdown/nodes.ts";
import { MAY_HOLD_EMPTY_ITEM } from "../markdown/quick-tests.ts";
import { isHeading, isTableRow, markerOf, nodesOf, topNodes, withMarker } from "../markdown/structure.ts";
import type { ParsedNote, Span } from "../markdown/types.ts";
import { blockOf, type Edited, insertBelow, replaceLines } from "./place.ts";
import { isPluginNote } from "./plugin-data.ts";

/**
 * Puts new items in place of the empty ones that end a span's last list. With `takesProse`, a paragraph becomes
 * such an item. Undefined when there is no such place, or the block is of another kind.
 */
export function fillEmptyItems(
  parsed: ParsedNote,
  span: Span,
  block: string,
  takesProse: boolean,
): Edited | undefined {
  const { text } = parsed;
  if (!MAY_HOLD_EMPTY_ITEM.test(text.slice(span.start, span.end)) || isPluginNote(parsed)) return undefined;
  const nodes = nodesOf(text).filter(
    ({ parent, start }) => !parent && start >= span.start && start < span.end,
  );
  const end = nodes.findLastIndex(({ kind }) => kind !== "rule" && kind !== "fenced") + 1;
  const start = nodes.findLastIndex((node, index) => index < end && !isEmptyItem(text, node)) + 1;
  return fill(parsed, nodes.slice(start, end), block, takesProse);
}

function fill(
  parsed: ParsedNote,
  empty: readonly Node[],
  block: string,
  takesProse: boolean,
): Edited | undefined {
  const { text } = parsed;
  const added = topNodes(block);
  const isProse = takesProse && added.length === 1 && added[0]!.kind === "paragraph" && !isTableRow(block);
  if (!empty[0] || !(isProse || added.every(({ kind }) => kind === "item"))) return undefined;
  const lines = isProse
    ? asItem(withEol(block, "\n"), {
        quote: "",
        indent: "",
        ...itemParts(text.slice(empty[0].start, empty[0].end)),
      })
    : withMarker(block, markerOf(text, empty[0]), { renumber: true });
  const last = empty[Math.min(added.length, empty.length) - 1]!;
  return replaceLines(
    parsed,
    { start: lineStart(text, empty[0].start), end: lineEnd(text, last.start) },
    lines,
  );
}

/** Puts content where a template left the cursor. What cannot stand within that line goes below it. */
export function insertAtCursor(parsed: ParsedNote, cursor: number, content: string): Edited {
  const { text, eol } = parsed;
  const block = withEol(blockOf(content), "\n");
  const line = { start: lineStart(text, cursor), end: lineEnd(text, cursor) };
  const before = text.slice(line.start, cursor);
  if (text.slice(line.start, line.end).trim() === "") return replaceLines(parsed, line, block);
  const around = nodesOf(text).filter(({ start, end }) => start <= line.end && end >= line.start);
  const [outer] = around;
  const filled = outer && isEmptyItem(text, outer) && fill(parsed, [outer], block, true);
  if (filled) return filled;
  const typed = (lines: string): Edited => ({
    text: replaceSpan(text, { start: cursor, end: cursor }, lines, eol),
  });
  if (before.includes(">") && marginOf(before) === before)
    return typed(block.replaceAll("\n", `\n${before}`));
  const isPhrase = !block.includes("\n") && topNodes(block)[0]?.kind === "paragraph";
  return isPhrase && !around.some(isHeading)
    ? typed(block)
    : insertBelow(parsed, lineEnd(text, outer?.end ?? cursor), block);
}
