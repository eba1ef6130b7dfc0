import { countWhile } from "../base/collections.ts";
import { escapeRegExp } from "../base/text.ts";
import { lineEnd, linesOf, lineStart } from "./lines.ts";
import type { Node } from "./nodes.ts";
import { mayPrecedeId } from "./outline.ts";
import { matchAt } from "./spans.ts";
import { markerOf, nodesOf, openedBy } from "./structure.ts";
import type { Block, ParsedNote, Region, Span } from "./types.ts";

const QUOTE_MARKS = /(?:[ \t]*>)+ ?/y;
const SPACES = /[ \t]*/y;
const CHECKBOX = /\[.\] /uy;

/** What stands around the own text of a block that a `^id` names. */
export interface Frame {
  /** The marks of a quote that holds the block and more. */
  readonly quote: string;
  readonly indent: string;
  /** With the spaces after it. Empty unless the block is one list item. */
  readonly marker: string;
  readonly checkbox: string;
  /** The end of the id's line or, for a list item, of the last line nested in it. */
  readonly end: number;
}

export function frameOf(text: string, block: Block): Frame {
  const line = lineStart(text, block.start);
  const quote = matchAt(QUOTE_MARKS, text, line)?.[0] ?? "";
  const indent = matchAt(SPACES, text, line + quote.length)![0];
  const items = nodesOf(text).filter(
    ({ kind, start }) => kind === "item" && start >= line && start < block.end,
  );
  const [item] = items;
  const isOneItem = block.idSpan.end <= block.end && items.every(({ start }) => start < lineEnd(text, line));
  if (!isOneItem || item?.start !== line + quote.length + indent.length) {
    const end = lineEnd(text, block.idSpan.end);
    return { quote: line === block.start ? "" : quote, indent: "", marker: "", checkbox: "", end };
  }
  const sign = markerOf(text, item);
  const marker = sign + matchAt(SPACES, text, item.start + sign.length)![0];
  const checkbox = matchAt(CHECKBOX, text, item.start + marker.length)?.[0] ?? "";
  return { quote, indent, marker, checkbox, end: item.end };
}

/** The indentation and the quote marks with which a line starts. */
export function marginOf(line: string): string {
  return /^[ \t>]*/.exec(line)![0];
}

/** Parts a text's first list marker and its box, each with its space, from the rest. Other text is all words. */
export function itemParts(text: string): { marker: string; checkbox: string; words: string } {
  const sign = markerOf(text, { start: 0, end: text.length });
  if (!sign) return { marker: "", checkbox: "", words: text };
  const marker = sign + (matchAt(SPACES, text, sign.length)![0] || " ");
  const checkbox = matchAt(CHECKBOX, `${text} `, marker.length)?.[0] ?? "";
  return { marker, checkbox, words: text.slice(marker.length + checkbox.length) };
}

/** A bullet or an open box with nothing in it or below it. */
export function isEmptyItem(text: string, { kind, start, end }: Node): boolean {
  if (kind !== "item" || end > lineEnd(text, start)) return false;
  const { checkbox, words } = itemParts(text.slice(start, end));
  return words.trim() === "" && (checkbox === "" || checkbox === "[ ] ");
}

/** Gives lines the frame's quote marks and indentation, unless they bring their own. */
export function nested(lines: string, { quote, indent }: Frame): string {
  if (quote && openedBy(lines)[0] === "quote") return lines;
  const prefix = quote + (/^[ \t]/.test(lines) ? "" : indent);
  return prefixed(lines, prefix, prefix);
}

/** Makes a list item of lines. A task stays a task when only its words are given. */
export function asItem(lines: string, { quote, indent, marker, checkbox }: Omit<Frame, "end">): string {
  const first = quote + indent + marker + (matchAt(CHECKBOX, lines, 0) ? "" : checkbox);
  return prefixed(lines, first, quote + indent + " ".repeat(marker.length));
}

function prefixed(lines: string, first: string, others: string): string {
  return lines
    .split("\n")
    .map((line, index) => (index === 0 ? first + line : line === "" ? others.trimEnd() : others + line))
    .join("\n");
}

/** A block's text without the `^id` that ends it, and without the quote marks of an id's own line. */
export function withoutId(content: string, id: string): string {
  const trimmed = content.trimEnd();
  const hasId = trimmed.toLowerCase().endsWith(`^${id.toLowerCase()}`);
  const rest = trimmed.slice(0, -id.length - 1);
  return hasId && mayPrecedeId(rest) ? rest.replace(/(?<=\n)[ \t>]+$/, "").trimEnd() : trimmed;
}

/** A quick test that spares parsing. */
export function mayHoldFence(text: string): boolean {
  return text.includes("```") || text.includes("~~~");
}

export interface FenceText {
  /** Where the content starts in the note. */
  readonly start: number;
  /** The content without the marks of the quotes or callouts that the fence stands in. */
  readonly text: string;
  /** The content with spaces for those marks, so that its offsets hold. */
  readonly aligned: string;
}

/** The note's code blocks in one language. */
export function fencesOf(parsed: ParsedNote, language: string): FenceText[] {
  const { text } = parsed;
  if (!mayHoldFence(text) || !new RegExp(`[\`~][ \\t]*${escapeRegExp(language)}`).test(text)) return [];
  return parsed.regions
    .filter(({ fence }) => fence?.info.split(/\s/, 1)[0] === language)
    .map((region) => fenceText(text, region));
}

export function fenceText(text: string, { fence, start }: Region): FenceText {
  const depth = text.slice(lineStart(text, start), start).split(">").length - 1;
  const marks = new RegExp(`^(?:[ \\t]*> ?){0,${depth}}`, "gm");
  const content = text.slice(fence!.content.start, fence!.content.end);
  const aligned = content.replace(marks, (found) => found.replaceAll(">", " "));
  return { start: fence!.content.start, text: content.replace(marks, ""), aligned };
}

/** The content of the fence at `start` as a text of its own, and the way from a span of that back to the note. */
export function withoutMargin(
  text: string,
  start: number,
  span: Span,
): { text: string; placed: (inner: Span) => Span } {
  // Each line loses the markers and the indentation of the quotes and lists that the fence stands in.
  const margin = start - text.lastIndexOf("\n", start) - 1;
  const lines: { start: number; removed: number }[] = [];
  let content = "";
  for (const line of linesOf(text, span)) {
    let at = line.start;
    while (at < Math.min(line.start + margin, line.end) && " \t>".includes(text[at]!)) at++;
    lines.push({ start: content.length, removed: at - content.length });
    content += `${text.slice(at, line.end)}\n`;
  }
  const inText = (at: number): number =>
    at + lines[countWhile(lines, (line) => line.start <= at) - 1]!.removed;
  return { text: content, placed: (inner) => ({ start: inText(inner.start), end: inText(inner.end) }) };
}

/** A list item with all that is nested in it, without the quote marks and the indentation of its own line. */
export function itemText(text: string, item: Span): string {
  const start = lineStart(text, item.start);
  const prefix = text.slice(start, item.start);
  const marks = new RegExp(`^(?:[ \\t]*> ?){0,${prefix.split(">").length - 1}}`);
  const indent = prefix.replace(marks, "");
  const width = (spaces: string): number => spaces.replace(/ {0,3}\t| {4}/g, "    ").length;
  const outdented = (line: string): string =>
    line.startsWith(indent)
      ? line.slice(indent.length)
      : line.replace(/^[ \t]*/, (own) => " ".repeat(Math.max(width(own) - width(indent), 0)));
  const lines = text.slice(start, lineEnd(text, item.end)).split(/\r?\n/);
  return lines.map((line) => outdented(line.replace(marks, ""))).join("\n");
}

/** The content of a text that is one whole code block; any other text as it is. */
export function unfenced(text: string): string {
  return /^\s*(`{3,}|~{3,}) ?\w*\r?\n(.*)\n\1$/s.exec(text.trimEnd())?.[2] ?? text;
}

/** One line, less the block id that it may end in. */
export function beforeBlockId(line: string): string {
  return line.replace(/\s\^[a-z\d-]+$/i, "");
}
