import type { Span } from "./types.ts";

/** The line break before or after a row, whose cells would otherwise run into the next row's. */
export const ROW_BREAK = /\n(?:(?=\|)|(?<=\|\r?\n))/;
const DIVIDER_CELL = /^:?-+:?$/;

/** Markdown, such as a link with a label, as it must be written inside a cell. */
export function escapePipes(markdown: string): string {
  return markdown.replaceAll("|", "\\|");
}

/** Any text as one cell. */
export function escapeCell(text: string): string {
  return text.replace(/[\\|<]/g, "\\$&").replace(/\r\n?|\n/g, "<br>");
}

export function unescapeCell(text: string): string {
  return text.replace(/\\([\\|<])|<br ?\/?>/gi, (_whole, escaped?: string) => escaped ?? "\n");
}

/** A row of cells that are already escaped. */
export function tableRow(cells: readonly string[]): string {
  return `| ${cells.join(" | ")} |`;
}

/** A table whose cells hold Markdown. The first row is the head. A short row is left short, as Markdown allows. */
export function plainTable([head, ...body]: readonly (readonly string[])[]): string {
  if (!head) return "";
  const width = body.reduce((widest, row) => Math.max(widest, row.length), head.length);
  const line = (cells: readonly string[]): string =>
    tableRow(cells.map((cell) => escapePipes(cell.replace(/[\r\n]+/g, "<br>"))));
  const fullHead = Array.from({ length: width }, (_, index) => head[index] ?? "");
  return [fullHead, fullHead.map(() => "---"), ...body].map(line).join("\n");
}

/** The cells of a line, each between its pipes and with its padding. Undefined for a line with no pipe. */
export function cellsOf(text: string, { start, end }: Span): Span[] | undefined {
  const cells: Span[] = [];
  let cellStart = start;
  for (const { 0: sign, index } of text.slice(start, end).matchAll(/\\.|\|/g)) {
    if (sign !== "|") continue;
    cells.push({ start: cellStart, end: start + index });
    cellStart = start + index + 1;
  }
  if (cells.length === 0) return undefined;
  // The outer pipes are optional.
  if (cellText(text, cells[0]) === "") cells.shift();
  if (text.slice(cellStart, end).trim() !== "") cells.push({ start: cellStart, end });
  return cells;
}

export function cellText(text: string, cell: Span | undefined): string {
  return cell ? text.slice(cell.start, cell.end).trim() : "";
}

/** Whether these are the cells of the row below a table's head. */
export function isDivider(text: string, cells: readonly Span[]): boolean {
  return cells.every((cell) => DIVIDER_CELL.test(cellText(text, cell)));
}

/** The same for a line of an excerpt, which may be cut short with `…`. */
export function isDividerLine(line: string): boolean {
  return /^\|[-:| ]*…?$/.test(line);
}
