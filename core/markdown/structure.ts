import { findFrontmatter, markdownStart } from "./head.ts";
import type { Node, NodeKind } from "./layout-types.ts";
import { scanLayout } from "./layout.ts";
import { ITEM_MARKER } from "./line-patterns.ts";
import { lineEnd, lineStart } from "./lines.ts";
import { isTable } from "./prose.ts";
import { matchAt } from "./spans.ts";
import { applySplices } from "./splice.ts";
import type { ParsedNote, Span } from "./types.ts";

const TABLE_ROW = /^[ \t>]*\|/;

/** Every block of a note's text, each container before its content. */
export function nodesOf(text: string): readonly Node[] {
  return scanLayout(text, markdownStart(text, findFrontmatter(text))).nodes;
}

/** The outermost blocks of a piece of Markdown, in which a first `---` is a rule. */
export function topNodes(markdown: string, from = 0): Node[] {
  return scanLayout(markdown, from).nodes.filter(({ parent }) => !parent);
}

/** The blocks that a text's first line opens, outermost first, whatever its indentation. */
export function openedBy(text: string): NodeKind[] {
  return scanLayout(text.slice(0, lineEnd(text, 0)).trimStart(), 0).nodes.map(({ kind }) => kind);
}

export function isHeading({ kind }: Node): boolean {
  return kind === "atx" || kind === "setext";
}

export function isTableRow(line: string): boolean {
  return TABLE_ROW.test(line);
}

/** An item's `-`, `*`, `+`, `1.` or `1)`. */
export function markerOf(text: string, item: Span): string {
  return matchAt(ITEM_MARKER, text, item.start)?.[0] ?? "";
}

/** The marker of the outermost list item that holds the line at an offset. */
export function markerAround(text: string, offset: number): string {
  const end = lineEnd(text, offset);
  const node = nodesOf(text.slice(0, end)).findLast(({ parent }) => !parent);
  return node?.kind === "item" && node.end >= lineStart(text, offset) ? markerOf(text, node) : "";
}

export function isBullet(marker: string): boolean {
  return marker.length === 1;
}

/** Gives a list another marker. Numbered items keep their numbers, unless `renumber` is set. Other text stays. */
export function withMarker(markdown: string, marker: string, { renumber = false } = {}): string {
  const items = topNodes(markdown).map(({ kind, start, end }) => ({
    start,
    old: kind === "item" && lineStart(markdown, start) === start ? markerOf(markdown, { start, end }) : "",
  }));
  const fits = (old: string): boolean => (renumber ? old !== "" : isBullet(old) && isBullet(marker));
  if (!items.every(({ old }) => fits(old))) return markdown;
  return applySplices(
    markdown,
    items.map(({ start, old }) => ({ start, end: start + old.length, text: marker })),
  );
}

/**
 * What `below` would be on the line right under `above`, which starts where its note does: more of the list or
 * table there, or a `#` heading. Undefined when it would be anything else, or would run into `above`.
 */
export function seamOf(above: string, below: string): "item" | "row" | "heading" | undefined {
  const [first = "", second = ""] = below.split(/\r?\n/, 2);
  const text = `${above}\n${first}`;
  const nodes = nodesOf(text);
  const opened = nodes.find(({ start }) => start > above.length);
  if (opened?.kind === "atx" && !opened.parent) return "heading";
  if (opened?.kind === "item") {
    const before = nodes.findLast(({ parent, start }) => parent === opened.parent && start < opened.start);
    return before?.kind === "item" || opened.parent?.kind === "item" ? "item" : undefined;
  }
  const leaf = nodes.at(-1);
  if (opened || leaf?.kind !== "paragraph" || leaf.end < text.length || !isTable(text, leaf))
    return undefined;
  const last = above.slice(lineStart(above, above.length));
  const areRows = isTableRow(last) && isTableRow(first) && last.startsWith(">") === first.startsWith(">");
  const startsTable = isTable(`${first}\n${second}`, { start: 0, end: first.length + second.length + 1 });
  return areRows && !startsTable ? "row" : undefined;
}

/** The body's headings, paragraphs, list items, quotes, tables and fences, without their last line ending. */
export function blocksOf({ text, bodyStart }: ParsedNote): Span[] {
  const blocks: { start: number; end: number }[] = [];
  for (const { kind, parent, ...node } of nodesOf(text)) {
    const isContainer = kind === "quote" || kind === "item" || kind === "footnote";
    const start = Math.max(lineStart(text, node.start), bodyStart);
    const end = isContainer ? lineEnd(text, node.start) : node.end;
    if (end <= start) continue;
    const last = blocks.at(-1);
    if (last && (start < last.end || (parent?.kind === "quote" && kind !== "item"))) last.end = end;
    else blocks.push({ start, end });
  }
  // A quote's empty lines go with the block above them.
  blocks.forEach((block, index) => {
    const { length } = text.slice(block.end, blocks[index + 1]?.start).trimEnd();
    if (length > 0) block.end = lineEnd(text, block.end + length);
  });
  return blocks;
}
