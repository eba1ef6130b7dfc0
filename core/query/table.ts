import { jsonBytes } from "../base/json.ts";
import { page } from "../base/page.ts";
import { escapeCell, tableRow } from "../markdown/tables.ts";

const MIN_CELL_BYTES = 60;

/** The most that one cell may take, so that any row fits in a page of `pageBytes`. */
export function cellShare(pageBytes: number, columns: number): number {
  return Math.max(MIN_CELL_BYTES, pageBytes / 2 / columns);
}

/** A cell too large for its share of a reply is cut, and says so. */
export function fitCell(json: unknown, maxBytes: number): unknown {
  if (jsonBytes(json) <= maxBytes) return json;
  const parts: readonly unknown[] = Array.isArray(json)
    ? json
    : (typeof json === "string" ? json : JSON.stringify(json)).match(/.{1,16}/gsu)!;
  const { items } = page(parts, { maxBytes }, (part) => part);
  const kept = jsonBytes(items) > maxBytes * 2 ? [] : items;
  return Array.isArray(json)
    ? { first: kept, total: json.length, truncated: true }
    : { first: kept.join(""), truncated: true };
}

export function cellText(value: unknown): string {
  if (Array.isArray(value)) return value.map(cellText).join(", ");
  return typeof value === "string"
    ? value
    : value === undefined || value === null
      ? ""
      : JSON.stringify(value);
}

/** The lines of a Markdown table. */
export function markdownTable(header: readonly string[], rows: readonly (readonly unknown[])[]): string[] {
  return [header, header.map(() => "---"), ...rows.map((row) => row.map(cellText))].map((cells) =>
    tableRow(cells.map(escapeCell)),
  );
}

/** A block's lines, and below them how many of its rows they hold. */
export function shownOf(
  lines: readonly string[],
  count: number,
  total: number,
  notes: readonly (string | undefined)[] = [],
): string {
  const caption = `(${[`${count} of ${total} rows`, ...notes].filter(Boolean).join("; ")})`;
  return count > 0 ? [...lines, "", caption].join("\n") : caption;
}
