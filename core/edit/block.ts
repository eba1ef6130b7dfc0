import { MynoteError } from "../errors.ts";
import { lineEnd, lineStart, nextLine } from "../markdown/lines.ts";
import { parseNote } from "../markdown/parse.ts";
import type { Block, ParsedNote } from "../markdown/types.ts";
import { isListItem, LIST_MARKER, unquoted } from "./line-kinds.ts";
import { lineAround, replaceSpan, trimBlankLines, withEol } from "./lines.ts";
import {
  blockOf,
  type Edited,
  type EditMode,
  insertAbove,
  insertBelow,
  replaceLines,
  withBulletOf,
} from "./place.ts";

/** What stands before a block's own text on its first line. */
interface Lead {
  /** The marks of a quote that holds the block and more. */
  readonly quote: string;
  readonly indent: string;
  /** Empty unless the block is one list item. */
  readonly marker: string;
}

/** Replaces the block that a `^id` names, keeping the id, or adds a block before or after it. */
export function editBlock(parsed: ParsedNote, block: Block, mode: EditMode, content: string): Edited {
  const { text, eol } = parsed;
  const lead = leadOf(text, block);
  if (mode === "replace") return replaceBlock(parsed, block, lead, content);

  const added = withBulletOf(lead.marker, withEol(blockOf(content), "\n"));
  const isSibling = lead.marker !== "" && isListItem(added.split("\n", 1)[0]!);
  const lines = nested(added, lead);
  const at = mode === "prepend" ? lineStart(text, block.start) : endWithChildren(text, block, lead);
  if (isSibling || lead.quote) {
    const gap = isSibling ? "\n" : `\n${lead.quote.trimEnd()}\n`;
    return {
      text: replaceSpan(text, { start: at, end: at }, mode === "prepend" ? lines + gap : gap + lines, eol),
    };
  }
  const isBelowText =
    mode === "prepend" && block.line > 1 && at !== parsed.bodyStart && lineAround(text, at - 1).trim() !== "";
  if (isBelowText) return insertBelow(parsed, parsed.lineSpan(block.line - 1).end, lines);
  return mode === "prepend" ? insertAbove(parsed, at, lines) : insertBelow(parsed, at, lines);
}

function replaceBlock(parsed: ParsedNote, block: Block, lead: Lead, content: string): Edited {
  const { text } = parsed;
  const { id, idSpan } = block;
  const start = lineStart(text, block.start);
  const end =
    start +
    text
      .slice(start, idSpan.start)
      .replace(/(?<=\n)[ \t>]+$/, "")
      .trimEnd().length;
  const given = withoutId(withEol(trimBlankLines(content), "\n"), id);
  if (given === withEol(text.slice(block.start, end), "\n")) return { text };
  if (given === "") {
    throw new MynoteError(
      "INVALID_ARGUMENT",
      `A block cannot be empty and keep ^${id}. To delete both, replace them as text.`,
    );
  }
  const lines =
    lead.marker && !isListItem(unquoted(given.split("\n", 1)[0]!))
      ? asItem(checkboxFor(lineAround(text, start), given) + given, lead)
      : nested(withBulletOf(lead.marker, given), lead);
  const span = { start, end: lineEnd(text, idSpan.end) };
  const withId = lines + text.slice(end, span.end);
  const edit = (block: string): Edited =>
    lead.quote || lead.marker
      ? { text: replaceSpan(text, span, block, parsed.eol) }
      : replaceLines(parsed, span, block);
  // Some blocks, such as a code fence, a table or a whole list, take their id on a line of its own.
  const isApart = idSpan.start > block.end;
  const lastLine = lineAround(lines, lines.length);
  const named = parseNote(`\n${withId.trimStart()}`).blocks.find((each) => each.id === id);
  const namesOneItem = !lead.marker && named?.line !== 2 && isListItem(lastLine);
  const holdsId = named !== undefined && !namesOneItem && !/^[ \t>]*\|/.test(lastLine);
  if (isApart || holdsId) return edit(withId);
  const inside = lead.quote + lead.indent + " ".repeat(lead.marker.length);
  return edit(`${lines}\n${inside.trimEnd()}\n${inside}^${id}`);
}

function leadOf(text: string, block: Block): Lead {
  const line = lineAround(text, block.start);
  const rest = unquoted(line);
  const holdsId = block.idSpan.end <= block.end;
  const isItem =
    holdsId &&
    isListItem(rest) &&
    !/\n[ \t>]*(?:[-*+]|\d+[.)])[ \t]/.test(text.slice(block.start, block.end));
  const isInQuote = isItem || lineStart(text, block.start) !== block.start;
  const quote = isInQuote ? line.slice(0, line.length - rest.length) : "";
  const indent = isItem ? /^[ \t]*/.exec(rest)![0] : "";
  return { quote, indent, marker: isItem ? LIST_MARKER.exec(rest)![0].slice(indent.length) : "" };
}

/** Gives lines the block's quote marks and indentation, unless they bring their own. */
function nested(lines: string, { quote, indent }: Lead): string {
  if (quote && lines.trimStart().startsWith(">")) return lines;
  const prefix = quote + (/^[ \t]/.test(lines) ? "" : indent);
  return prefixed(lines, prefix, prefix);
}

/** A task stays a task when only its words are given. */
function checkboxFor(item: string, words: string): string {
  const checkbox = /^\[.\] /u;
  return checkbox.test(words) ? "" : (checkbox.exec(unquoted(item).replace(LIST_MARKER, ""))?.[0] ?? "");
}

function asItem(lines: string, { quote, indent, marker }: Lead): string {
  return prefixed(lines, quote + indent + marker, quote + indent + " ".repeat(marker.length));
}

function prefixed(lines: string, first: string, others: string): string {
  return lines
    .split("\n")
    .map((line, index) => (index === 0 ? first + line : line === "" ? others.trimEnd() : others + line))
    .join("\n");
}

function withoutId(content: string, id: string): string {
  const trimmed = content.trimEnd();
  const hasId = trimmed.toLowerCase().endsWith(`^${id.toLowerCase()}`);
  const rest = trimmed.slice(0, -id.length - 1);
  return hasId && /(?:^|\s|\]\])$/.test(rest.slice(-2))
    ? rest.replace(/(?<=\n)[ \t>]+$/, "").trimEnd()
    : trimmed;
}

/** The end of the id's line or, for a list item, of the last line nested in it. */
function endWithChildren(text: string, block: Block, { quote, indent, marker }: Lead): number {
  let end = lineEnd(text, block.idSpan.end);
  if (!marker) return end;
  for (let start = nextLine(text, end); start < text.length; start = nextLine(text, start)) {
    const line = lineAround(text, start);
    if (line.trim() === quote.trim()) continue;
    if (!line.startsWith(quote) || /^[ \t]*/.exec(line.slice(quote.length))![0].length <= indent.length)
      break;
    end = start + line.length;
  }
  return end;
}
