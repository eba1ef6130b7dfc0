import type { Micromark } from "./constructs.ts";
import { linesOf } from "./lines.ts";
import type { Span } from "./types.ts";

export type NodeKind =
  | "quote"
  | "item"
  | "footnote"
  | "paragraph"
  | "atx"
  | "setext"
  | "rule"
  | "fenced"
  | "indented"
  | "html"
  | "math"
  | "secret";

/** A block, from its first mark to the end of its last line that is not blank. */
export interface Node {
  kind: NodeKind;
  readonly start: number;
  end: number;
  readonly parent: Node | undefined;
  /** A heading's level, a fence's length, or the columns by which an item's or a footnote's content is indented. */
  size: number;
  /** Where a fence's content, or the text above an underline, ends. */
  contentEnd: number;
}

/** A note's blocks in order, each container before its content. */
export interface Layout {
  readonly nodes: readonly Node[];
  /** The `%%` comments that span lines. */
  readonly comments: readonly Span[];
  readonly micromark: Micromark;
}

const DELIMITER_ROW = /\n[ \t>]*(?![ \t>])(?=[-: \t]*\|)(?=[|: \t]*-)[-|: \t]+\r?(?:\n|$)/;

/** A stretch that no inline construct can leave: a paragraph, a heading or a table's row. */
export interface Prose {
  readonly start: number;
  /** Its text, with the markers of enclosing quotes turned into spaces. */
  readonly source: string;
  readonly isRow: boolean;
}

export function holdsProse({ kind }: Node): boolean {
  return kind === "paragraph" || kind === "atx" || kind === "setext";
}

/** CommonMark sees a table as a paragraph. */
export function isTable(text: string, { start, end }: Span): boolean {
  return tableStart(text.slice(start, end)) !== undefined;
}

export function proseIn(text: string, node: Node): Prose[] {
  const { start } = node;
  let source = text.slice(start, node.kind === "setext" ? node.contentEnd : node.end);
  if (!source.includes("\n")) return [{ start, source, isRow: false }];
  if (node.parent) source = source.replace(/\n[ \t>]+/g, (prefix) => "\n".padEnd(prefix.length));
  const table = tableStart(source);
  if (table === undefined) return [{ start, source, isRow: false }];
  const rows = linesOf(source, { start: table, end: source.length }).map((row) => ({
    start: start + row.start,
    source: source.slice(row.start, row.end),
    isRow: true,
  }));
  return table > 0 ? [{ start, source: source.slice(0, table), isRow: false }, ...rows] : rows;
}

/** Where the header row begins. */
function tableStart(source: string): number | undefined {
  const delimiter = source.includes("|") ? source.search(DELIMITER_ROW) : -1;
  return delimiter < 0 ? undefined : source.lastIndexOf("\n", delimiter - 1) + 1;
}
