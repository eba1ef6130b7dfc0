import type { Node } from "./layout.ts";
import { linesOf } from "./lines.ts";
import type { Span } from "./types.ts";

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
  const source = text.slice(start, end);
  return source.includes("|") && DELIMITER_ROW.test(source);
}

export function proseOf(text: string, node: Node): Prose[] {
  const { start } = node;
  let source = text.slice(start, node.kind === "setext" ? node.contentEnd : node.end);
  if (!source.includes("\n")) return [{ start, source, isRow: false }];
  if (node.parent) source = source.replace(/\n[ \t>]+/g, (prefix) => "\n".padEnd(prefix.length));
  if (!isTable(text, node)) return [{ start, source, isRow: false }];
  return linesOf(source, { start: 0, end: source.length }).map((row) => ({
    start: start + row.start,
    source: source.slice(row.start, row.end),
    isRow: true,
  }));
}
