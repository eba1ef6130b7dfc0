// Turns what a script has rendered into Markdown.
import { DateTime } from "luxon";
import { isGroup } from "./data-array.ts";
import { type Child, Element } from "./dom.ts";
import { Link, Pair, textOf, typeOf } from "./values.ts";

/** Dataview shows no more levels of a value. */
const MAX_DEPTH = 4;
const MIN_VIEW_BYTES = 400;
const BLOCK = /^(?:p|div|section|article|header|footer|main|nav|center|details|summary|figure|d[ltd]|form)$/;
const MARKS = { b: "**", strong: "**", i: "*", em: "*", code: "`", s: "~~", del: "~~" };

export interface Task {
  readonly path: string;
  readonly line: number;
  readonly text: string;
  readonly visual?: string;
  readonly task?: boolean;
  readonly status?: string;
  readonly children?: readonly Task[];
}

/** A value on one line. */
export function inline(value: unknown, depth = 0): string {
  if (depth > MAX_DEPTH) return "...";
  if (value instanceof Link) return value.markdown(true);
  if (value instanceof Element) return markdownOf(value, Infinity).trim();
  if (value instanceof DateTime) return textOf(value.toLocal());
  if (value instanceof Pair) return `${inline(value.key, depth)}: ${inline(value.value, depth)}`;
  if (Array.isArray(value)) return Array.from(value, (item) => inline(item, depth + 1)).join(", ");
  if (typeOf(value) !== "object") return textOf(value);
  const name = (value as object).constructor?.name;
  if (name && name !== "Object") return `<${name}>`;
  return Object.entries(value!)
    .map(([key, item]) => `${key}: ${inline(item, depth + 1)}`)
    .join(", ");
}

function indented(text: string): string {
  return text.trim().replace(/\n+/g, "\n  ");
}

/** A list's item, with the lists in it nested below. */
export function bullet(value: unknown, depth = 0): string {
  const [key, items] = value instanceof Pair ? [`${inline(value.key)}:`, value.value] : ["", value];
  if (!Array.isArray(items) || depth >= MAX_DEPTH) return `- ${indented(inline(value, depth))}`;
  return [`- ${key}`, ...Array.from(items, (item) => bullet(item, depth + 1))]
    .join("\n")
    .replaceAll("\n", "\n  ");
}

export function tableRow(cells: Iterable<unknown>, text: (cell: unknown) => string = inline): string {
  const escaped = Array.from(cells, (cell) =>
    text(cell)
      .trim()
      .replace(/(?<!\\)\|/g, "\\|")
      .replace(/\s*\n\s*/g, "<br>"),
  );
  return `| ${escaped.join(" | ")} |`;
}

export function tableHead(headers: Iterable<unknown>): string[] {
  return [...headers].length > 0 ? [tableRow(headers), tableRow(headers, () => "---")] : [];
}

/** A heading for each group, and each task with the items nested in it, which are then not listed again. */
export function taskLines(items: Iterable<unknown>, level: number, withPlace: boolean): (() => string)[] {
  const all = [...items];
  if (all.every(isGroup)) {
    return all.flatMap(({ key, rows }) => [
      () => `\n${"#".repeat(level)} ${inline(key)}`,
      ...taskLines(rows, level + 1, withPlace),
    ]);
  }
  const idOf = ({ path, line }: Task): string => `${line}:${path}`;
  // A script may have changed the text of a task that is also another's child.
  const listed = new Map((all as Task[]).map((task) => [idOf(task), task]));
  const nested = new Set<string>();
  const mark = ({ children = [] }: Task): void => {
    for (const child of children) if (!nested.has(idOf(child)) && nested.add(idOf(child))) mark(child);
  };
  (all as Task[]).forEach(mark);
  const write = (task: Task, place = ""): string => {
    const own = `- ${task.task ? `[${task.status}] ` : ""}${String(task.visual ?? task.text).replaceAll("\n", " ")}${place}`;
    const children = Array.from(task.children ?? [], (child) => write(listed.get(idOf(child)) ?? child));
    return [own, ...children].join("\n").replaceAll("\n", "\n  ");
  };
  return (all as Task[])
    .filter((task) => !nested.has(idOf(task)))
    .map((task) => () => write(task, withPlace && task.path ? ` (${task.path}:${task.line + 1})` : ""));
}

/** Writes only the rows that fit, and says so when there are more. */
export function view<Row>(rows: readonly Row[], write: (row: Row) => string, head: string[] = []): Child {
  return (maxBytes) => {
    const lines: string[] = [];
    let bytes = head.join("").length;
    for (const row of rows) {
      const line = write(row);
      bytes += line.length + 2 * line.replace(/[ -~]+/g, "").length + 4;
      if (bytes > maxBytes && lines.length > 0) break;
      lines.push(line);
    }
    const caption =
      rows.length > 0 && lines.length === rows.length ? [] : ["", `(${lines.length} of ${rows.length} rows)`];
    return `\n\n${[...head, ...lines, ...caption].join("\n")}\n\n`;
  };
}

function descendants(element: Element): Child[] {
  return element.nodes.flatMap((node) => (node instanceof Element ? [node, ...descendants(node)] : node));
}

function isElement(node: Child, tag: RegExp): node is Element {
  return node instanceof Element && tag.test(node.tag);
}

function markdownOf(node: Child, viewBytes: number): string {
  if (typeof node === "function") return node(viewBytes);
  if (typeof node === "string") return node.replace(/<style\b[^]*?<\/style>/gi, "");
  const { tag, nodes, style } = node;
  if (tag === "style" || node.getAttribute("hidden") || style.display === "none") return "";
  if (/^(?:img|input|progress|meter|select)$/.test(tag)) return node.outerHTML;
  if (tag === "br" || tag === "hr") return tag === "br" ? "\n" : "\n\n---\n\n";
  const inner = (child: Child): string => markdownOf(child, viewBytes);
  if (tag === "table") {
    const rows = nodes
      .flatMap((child) => (isElement(child, /^t(?:head|body|foot)$/) ? child.nodes : child))
      // `dv.el("table", "")` starts with an empty span.
      .filter((row) => isElement(row, /^tr$/) || inner(row).trim() !== "");
    // Rows that were given as HTML, or a caption, have no place in a Markdown table.
    if (!rows.every((row) => isElement(row, /^tr$/))) return `\n\n${node.outerHTML}\n\n`;
    const [first, ...others] = rows.map((row) => row.nodes);
    return first ? inner(view(others, tableRow, tableHead(first))) : "";
  }
  const text = nodes.map(inner).join("");
  if (text.trim() === "") {
    const title = node.getAttribute("title") as string | null;
    // Such as a bar or a cell of a heat map, which says something by its size or its colour.
    const looks = /(?:width|background)[^,]*/i.test(JSON.stringify(style)) && nodes.length === 0;
    return title ? ` ${title} ` : looks ? "(shape) " : text;
  }
  if (/^h[1-6]$/.test(tag)) return `\n\n${"#".repeat(Number(tag[1]))} ${text.trim()}\n\n`;
  if (tag === "li") return `\n- ${indented(text)}`;
  if (tag === "ul" || tag === "ol") return `\n${text}\n\n`;
  if (tag === "pre") return `\n\n\`\`\`\n${node.textContent}\n\`\`\`\n\n`;
  if (tag === "blockquote") return `\n\n${text.trim().replace(/^/gm, "> ")}\n\n`;
  if (tag === "a" && node.getAttribute("href")) return `[${text}](${String(node.getAttribute("href"))})`;
  if (tag === "button") return `<button>${text}</button>`;
  // Each text is rendered by itself, so one that starts a block of Markdown starts a line.
  if (BLOCK.test(tag) || /^\s*(?:```|~~~|#+ |> |[-*] |\|)|\n\s*\S/.test(text)) return `\n\n${text}\n\n`;
  const mark = Object.hasOwn(MARKS, tag) ? MARKS[tag as keyof typeof MARKS] : "";
  return mark + text + mark;
}

/** The tables and lists of a block share its room. */
export function toMarkdown(container: Element, maxBytes: number): string {
  const views = descendants(container).filter((node) => typeof node === "function").length;
  const text = markdownOf(container, Math.max((maxBytes * 0.9) / (views || 1), MIN_VIEW_BYTES));
  return text.replace(/\n(?:[ \t]*\n)+/g, "\n\n").trim();
}
