import { escapeCell } from "../markdown/escapes.ts";
import { queryBase } from "../query/bases/load.ts";
import type { Vault } from "../vault/vault.ts";

const MAX_ROWS = 20;

/** The first rows of a base's view, as a Markdown table that starts with each row's file. */
export async function baseTable(
  vault: Vault,
  request: { base: string; view?: string; this: string },
): Promise<string> {
  const { rows, columns, displayNames, total, problems } = await queryBase(vault, {
    ...request,
    limit: MAX_ROWS,
  });
  const shown = ["path", ...columns.filter((column) => column !== "file.name")];
  const table = [
    shown.map((column) => displayNames?.[column] ?? column),
    shown.map(() => "---"),
    ...rows.map((row) => shown.map((column) => cellText(row[column]))),
  ].map((cells) => `| ${cells.map(escapeCell).join(" | ")} |`);
  const faults = problems ? `; problems: ${problems.total}` : "";
  const caption = `(${rows.length} of ${total} rows of ${request.base}${faults})`;
  return rows.length > 0 ? [...table, "", caption].join("\n") : caption;
}

function cellText(value: unknown): string {
  if (Array.isArray(value)) return value.map(cellText).join(", ");
  return typeof value === "string" ? value : value === undefined ? "" : JSON.stringify(value);
}
