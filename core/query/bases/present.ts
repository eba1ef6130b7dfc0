import { jsonBytes } from "../../base/json.ts";
import { PAGE_BYTES } from "../../base/limits.ts";
import { page } from "../../base/page.ts";
import type { Base } from "./definition.ts";
import { ValueFault } from "./faults.ts";
import { type Cell, columnId, type Group, type Row, type Table } from "./table.ts";
import type { BaseRequest, TablePage } from "./types.ts";
import { isEmpty, toJson } from "./values.ts";

const MAX_PROBLEMS = 5;
const MIN_CELL_BYTES = 60;
/** The most that a summary or a group's value may take. */
const LABEL_BYTES = 1000;

/** A cell too large for its share of a reply is cut, and says so. */
function cellJson(cell: Cell, maxBytes: number): unknown {
  if (cell instanceof ValueFault) return { error: cell.message };
  const json = toJson(cell);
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

export function presentTable(table: Table, base: Base, { offset, limit }: BaseRequest): TablePage {
  const { columns } = table;
  const summarise = (rows: readonly Row[]): TablePage["summaries"] =>
    table.summaries.length === 0
      ? undefined
      : Object.fromEntries(
          table.summaries.map(({ id, name, of }) => [id, { [name]: cellJson(of(rows), LABEL_BYTES) }]),
        );
  const names = new Map([...base.properties].map(([id, property]) => [columnId(id), property?.displayName]));
  const named = columns.flatMap(({ id }) => (names.get(id) ? [[id, names.get(id)!] as const] : []));
  const summaries = summarise(table.rows);
  const problems = [...new Map(table.problems.map((problem) => [problem.path, problem])).values()];
  const head = {
    columns: columns.map(({ id }) => id),
    displayNames: named.length > 0 ? Object.fromEntries(named) : undefined,
    matched: table.matched > table.rows.length ? table.matched : undefined,
    excluded: table.excluded || undefined,
    summaries,
    problems:
      problems.length > 0 ? { total: problems.length, first: problems.slice(0, MAX_PROBLEMS) } : undefined,
  };

  const maxBytes = PAGE_BYTES - jsonBytes(head);
  const cellBytes = Math.max(MIN_CELL_BYTES, maxBytes / 2 / columns.length);
  const groupOf = new Map(table.groups?.flatMap((group) => group.rows.map((row) => [row, group] as const)));
  const described = new Set<Group>();
  // A group is described with its first row on the page, so that both count towards the page's size.
  const { items, ...paging } = page(table.rows, { offset, limit, maxBytes }, (row) => {
    const cells = columns.flatMap((column) => {
      const cell = column.cell(row);
      return cell instanceof ValueFault || !isEmpty(cell)
        ? [[column.id, cellJson(cell, cellBytes)] as const]
        : [];
    });
    const group = groupOf.get(row);
    const value = group && cellJson(group.value, LABEL_BYTES);
    const fields = { path: row.file.path, ...(group && { group: value }), ...Object.fromEntries(cells) };
    if (!group || described.has(group)) return { fields };
    described.add(group);
    return { fields, group: { value, total: group.rows.length, summaries: summarise(group.rows) } };
  });
  const groups = table.groups && items.flatMap(({ group }) => group ?? []);
  return {
    ...head,
    ...paging,
    groups,
    totalGroups: table.groups?.length,
    rows: items.map(({ fields }) => fields),
  };
}
