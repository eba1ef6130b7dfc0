import { detached } from "../base/text.ts";
import { markdownStart } from "./head.ts";
import { scanLayout } from "./layout.ts";
import { lineCounter, lineEnd } from "./lines.ts";
import type { Node } from "./nodes.ts";
import { spanAt } from "./spans.ts";
import { markerOf } from "./structure.ts";
import { TAG_CHARACTER } from "./tag-names.ts";
import type { ParsedNote, Span } from "./types.ts";

/** A bullet or a task, from its marker to the last line above the items nested in it. */
export interface ListItem extends Span {
  readonly marker: string;
  /** A task's character between the brackets. */
  readonly mark: string | undefined;
  /** Without marker and checkbox, and with each line trimmed. */
  readonly text: string;
  readonly line: number;
  readonly lastLine: number;
  readonly parent: ListItem | undefined;
  /** The first line of the outermost list; undefined when that stands in a quote. */
  readonly listLine: number | undefined;
}

const TAG_LIKE = /#[^\s,;.:!?'"`()[\]{}]+/g;
const WHOLE_TAG = new RegExp(`^#${TAG_CHARACTER}+$`);

export function listItemsOf(parsed: ParsedNote): ListItem[] {
  const { text } = parsed;
  const { nodes, comments } = scanLayout(text, markdownStart(text, parsed.frontmatter));
  const tasks = new Map(parsed.tasks.map((task) => [task.line, task]));
  const lineAt = lineCounter(text);
  const items: ListItem[] = [];
  /** The nearest item at or around each container. */
  const owners = new Map<Node | undefined, ListItem | undefined>();
  let listLine: number | undefined;
  nodes.forEach((node, index) => {
    if (!node.parent) listLine = node.kind === "item" ? (listLine ?? lineAt(node.start)) : undefined;
    const parent = owners.get(node.parent);
    if (node.kind === "quote") owners.set(node, parent);
    if (node.kind !== "item" || spanAt(comments, node.start)) return;
    const line = lineAt(node.start);
    if (parent?.line === line) return void owners.set(node, parent);
    let end = lineEnd(text, node.start);
    for (let next = index + 1; next < nodes.length; next++) {
      const inner = nodes[next]!;
      if (inner.kind === "item" || inner.start >= node.end) break;
      if (inner.kind !== "quote") end = Math.max(end, inner.end);
    }
    const marker = markerOf(text, node);
    const task = tasks.get(line);
    const lines = text.slice(task ? task.markSpan.end + 1 : node.start + marker.length, end).split("\n");
    const item = {
      start: node.start,
      end,
      marker,
      mark: task?.mark,
      text: detached(lines.map((part) => part.trim()).join("\n")),
      line,
      lastLine: line + lines.length - 1,
      parent,
      listLine,
    };
    owners.set(node, item);
    items.push(item);
  });
  return items;
}

/** An item's tags as Dataview reads them, with `#`. Unlike Obsidian, it takes numbers and looks into code. */
export function looseTagsOf({ text }: ListItem): string[] {
  return [...new Set(text.match(TAG_LIKE))].filter((tag) => WHOLE_TAG.test(tag));
}
