import { findFrontmatter, markdownStart } from "./head.ts";
import { scanLayout } from "./layout.ts";
import { FOOTNOTE_MARKER, ITEM_MARKER } from "./line-patterns.ts";
import { lineEnd, linesOf, lineStart } from "./lines.ts";
import { isTable, type Node, type NodeKind } from "./nodes.ts";
import { applySplices, matchAt, mergeSpans, spanAt } from "./spans.ts";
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

function isBullet(marker: string): boolean {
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

const OPENERS = /```|~~~|%%|<[!?]|<(?:pre|script|style|textarea)/i;
const HTML_CLOSERS = [
  ["<!--", "-->"],
  ["<![", "]]>"],
  ["<!", ">"],
  ["<?", "?>"],
] as const;

/**
 * The line that would close the code fence, comment or HTML block that `text` leaves open,
 * and which would otherwise swallow whatever follows it.
 */
export function missingCloser(text: string): string | undefined {
  if (!OPENERS.test(text)) return undefined;
  const probe = `${text}\n\nx`;
  const { nodes, comments } = scanLayout(probe, markdownStart(probe, findFrontmatter(probe)));
  const last = nodes.at(-1);
  if (last?.kind === "fenced") return probe.slice(last.start, last.start + last.size);
  if (last?.kind === "html") {
    const opener = probe.slice(last.start, last.start + 20).trimStart();
    return HTML_CLOSERS.find(([start]) => opener.startsWith(start))?.[1] ?? `</${/\w+/.exec(opener)![0]}>`;
  }
  return (comments.at(-1)?.end ?? 0) >= probe.length ? "%%" : undefined;
}

/** Whether a later `$$` would close a formula that `text` opens. Without one, that `$$` is plain text. */
export function opensFormula(text: string): boolean {
  if (!text.includes("$$")) return false;
  const probe = `${text}\n\n$$`;
  return scanLayout(probe, 0).nodes.at(-1)?.kind === "math";
}

const LINK_DEFINITION = / {0,3}\[([^[\]\n]{1,999})\]:[ \t]*\S/y;
const REFERENCE = /\[([^[\]\n]{1,999})\]/g;

interface Definition extends Span {
  /** `^1` for a footnote. In lower case, as labels are compared. */
  readonly label: string;
  readonly text: string;
}

/**
 * The footnotes and link definitions of `removed` that `rest` still cites and does not define, with those that
 * they cite in turn, in their order. Anything that looks like a citation counts, so none is lost in doubt.
 */
export function stillCited(removed: string, rest: string): Definition[] {
  const candidates = definitionsIn(removed);
  if (candidates.length === 0) return [];
  const byLabel = new Map(candidates.toReversed().map((definition) => [definition.label, definition]));
  for (const { label } of definitionsIn(rest)) byLabel.delete(label);
  const cited = new Set(referencesIn(rest));
  // A set's loop also visits what is added during it.
  for (const label of cited) for (const next of referencesIn(byLabel.get(label)?.text ?? "")) cited.add(next);
  return candidates.filter(({ label }) => cited.has(label) && byLabel.has(label));
}

function referencesIn(text: string): string[] {
  return Array.from(text.matchAll(REFERENCE), ([, label]) => label!.toLowerCase());
}

/**
 * Each `[label]` outside code that may cite or define a footnote or a link. `shown` is its own text where that is
 * also what the reader sees, as in `[label]` and `[label][]`.
 */
export function citationsIn(parsed: ParsedNote): (Span & { label: string; shown: string })[] {
  const { text, frontmatter } = parsed;
  const other = mergeSpans<Span>([
    ...(frontmatter ? [frontmatter] : []),
    ...parsed.regions.filter(({ kind }) => kind !== "comment"),
    ...parsed.links.filter(({ syntax }) => syntax === "wiki"),
    ...parsed.tasks.map(({ markSpan }) => ({ start: markSpan.start - 1, end: markSpan.end })),
  ]);
  const defined = new Set(definitionsIn(text).map(({ start }) => text.indexOf("[", start)));
  return [...text.matchAll(REFERENCE)].flatMap(({ 0: written, 1: name, index: start }) => {
    const label = name!.toLowerCase();
    const end = start + written.length;
    if (spanAt(other, start) || text[start - 1] === "\\") return [];
    if (label.startsWith("^") || defined.has(start) || text[start - 1] === "]")
      return [{ start, end, label, shown: "" }];
    if (text.startsWith("[]", end)) return [{ start, end: end + 2, label, shown: written }];
    return /^(?:\(|\[(?!\^))/.test(text.slice(end, end + 2)) ? [] : [{ start, end, label, shown: written }];
  });
}

export function definitionsIn(markdown: string): Definition[] {
  const found: Definition[] = [];
  if (!markdown.includes("]:")) return found;
  const add = (label: string, at: number, end: number): void => {
    const start = lineStart(markdown, at);
    found.push({ label: label.toLowerCase(), start, end, text: markdown.slice(start, end) });
  };
  for (const node of topNodes(markdown)) {
    if (node.kind === "footnote")
      add(`^${matchAt(FOOTNOTE_MARKER, markdown, node.start)![1]}`, node.start, node.end);
    if (node.kind !== "paragraph") continue;
    for (const { start, end } of linesOf(markdown, node)) {
      const label = matchAt(LINK_DEFINITION, markdown, start)?.[1];
      if (!label) break;
      add(label, start, end);
    }
  }
  return found;
}

/** Links that leave the vault, which the parser does not list, and bare addresses. */
const EXTERNAL_LINK = /\[[^[\]\n]*\]\([^()\n]*\)|(?::\/\/|\bwww\.)[!-~]+/g;

/** A note's frontmatter, regions, links and tags, in order of their starts. */
export function notPlainText(parsed: ParsedNote): Span[] {
  const external = [...parsed.text.matchAll(EXTERNAL_LINK)].map((match) => ({
    start: match.index,
    end: match.index + match[0].length,
  }));
  const frontmatter = parsed.frontmatter ? [parsed.frontmatter] : [];
  return [...frontmatter, ...parsed.regions, ...parsed.links, ...parsed.tags, ...external].sort(
    (a, b) => a.start - b.start,
  );
}
