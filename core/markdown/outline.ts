import { detached } from "../base/text.ts";
import { lineCounter, lineEnd, lineStart } from "./lines.ts";
import { holdsProse, isTable, type Layout, type Node } from "./nodes.ts";
import { isSpaceOrTab, matchAt, spanAt, trimSpan } from "./spans.ts";
import { isHeading } from "./structure.ts";
import type { Block, Heading, Span, Task } from "./types.ts";

const CHECKBOX = /\[([^\r\n])\](?=[ \t\r\n]|$)/uy;
const ENDS_IN_MARKUP = /(?:\]\]|\]\([^()]*\)|<[a-z]+:[^\s<>]*>|`[^`]+`|(\*\*|==|~~)\S(?:.*\S)?\1)$/;
const MAX_MARKUP_LENGTH = 500;

/** Headings in quotes, lists and comments name no section. */
export function findHeadings(text: string, { nodes, comments }: Layout, bodyStart: number): Heading[] {
  const headings: Heading[] = [];
  const open: { level: number; sectionEnd: number }[] = [];
  const lineAt = lineCounter(text);
  for (const node of nodes) {
    if (!isHeading(node) || node.parent || node.start < bodyStart) continue;
    if (spanAt(comments, node.start) || (node.kind === "setext" && isTable(text, node))) continue;
    const start = lineStart(text, node.start);
    const textSpan = node.kind === "atx" ? atxText(text, node) : trimSpan(text, node.start, node.contentEnd);
    const heading = {
      start,
      end: node.end,
      level: node.size,
      text: detached(text.slice(textSpan.start, textSpan.end)),
      textSpan,
      line: lineAt(start),
      sectionEnd: text.length,
    };
    while (open.length > 0 && open[open.length - 1]!.level >= heading.level) open.pop()!.sectionEnd = start;
    open.push(heading);
    headings.push(heading);
  }
  return headings;
}

function atxText(text: string, node: Node): Span {
  const span = trimSpan(text, node.start + node.size, node.end);
  let closing = span.end;
  while (closing > span.start && text[closing - 1] === "#") closing--;
  const isClosed = closing < span.end && isSpaceOrTab(text.charCodeAt(closing - 1));
  return isClosed ? trimSpan(text, span.start, closing) : span;
}

export function findTasks(text: string, { nodes, comments }: Layout): Task[] {
  const tasks: Task[] = [];
  const lineAt = lineCounter(text);
  nodes.forEach((node, index) => {
    const item = node.parent;
    if (item?.kind !== "item" || nodes[index - 1] !== item || !holdsProse(node)) return;
    const mark = matchAt(CHECKBOX, text, node.start)?.[1];
    if (!mark || spanAt(comments, node.start)) return;
    const start = lineStart(text, node.start);
    if (start > item.start) return;
    const end = lineEnd(text, node.start);
    const markSpan = { start: node.start + 1, end: node.start + 1 + mark.length };
    tasks.push({
      start,
      end,
      mark,
      markSpan,
      text: detached(text.slice(markSpan.end + 1, end).trim()),
      line: lineAt(start),
    });
  });
  return tasks;
}

export function findBlocks(text: string, { nodes }: Layout, lineAt: (offset: number) => number): Block[] {
  const blocks: Block[] = [];
  /** For each container, what an id on a line of its own would name: its latest child, or whole list. */
  const previous = new Map<Node | undefined, Span & { isList: boolean }>();
  for (const node of nodes) {
    const above = previous.get(node.parent);
    const isList = node.kind === "item";
    previous.set(node.parent, {
      start: isList && above?.isList ? above.start : node.start,
      end: node.end,
      isList,
    });
    const idSpan = holdsProse(node) ? trailingId(text, node) : undefined;
    if (!idSpan) continue;
    const named = idSpan.start === node.start && above ? above : ownerOf(node);
    const start =
      node.parent?.kind === "quote" && named === node ? named.start : lineStart(text, named.start);
    const id = detached(text.slice(idSpan.start + 1, idSpan.end));
    blocks.push({ start, end: named.end, id, idSpan, line: lineAt(start) });
  }
  return blocks;
}

function trailingId(text: string, node: Node): Span | undefined {
  const { end } = trimSpan(text, node.start, node.kind === "setext" ? node.contentEnd : node.end);
  let start = end - 1;
  while (start > node.start && /[A-Za-z\d-]/.test(text[start]!)) start--;
  if (text[start] !== "^" || start === end - 1) return undefined;
  return mayPrecedeId(text.slice(node.start, start)) ? { start, end } : undefined;
}

/** Obsidian looks for an id after a space or a piece of inline markup, and never within plain text such as `x^2`. */
export function mayPrecedeId(text: string): boolean {
  const tail = text.slice(-MAX_MARKUP_LENGTH);
  return tail === "" || /\s/.test(tail.at(-1)!) || ENDS_IN_MARKUP.test(tail);
}

/** An id names its list item, without the items below it, or the quote that it ends. */
function ownerOf(paragraph: Node): Span {
  if (paragraph.parent?.kind === "item") return { start: paragraph.parent.start, end: paragraph.end };
  let owner = paragraph;
  while (owner.parent?.kind === "quote" && owner.parent.end === paragraph.end) owner = owner.parent;
  return owner;
}
