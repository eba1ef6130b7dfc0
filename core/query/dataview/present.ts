import { DateTime, Duration } from "luxon";
import { jsonBytes, within } from "../../base/json.ts";
import { page, pageBytes, type PageRequest } from "../../base/page.ts";
import { clip, counted } from "../../base/text.ts";
import { cellShare, cellText, fitCell, markdownTable, shownOf } from "../table.ts";
import { Item } from "./items.ts";
import type { DataviewResult } from "./types.ts";
import { durationText, entriesOf, ExternalLink, type Fields, is, Link, type Value } from "./values.ts";
import { MICROSECONDS, type Work } from "./work.ts";

/** A query's whole answer. A row of TASK has a key for each of `columns`, and then the task. */
export interface Outcome extends Pick<DataviewResult, "type" | "columns"> {
  readonly rows: readonly (readonly Value[])[];
  readonly dropped: NonNullable<DataviewResult["dropped"]>;
  readonly missing: readonly string[];
  readonly lookedUp: ReadonlyMap<string, boolean>;
  readonly work: Work;
}

const TASK_COLUMNS = ["path", "line", "status", "text"];
const NAME_LENGTH = 60;
const BLOCK_CELL_LENGTH = 500;

/** Dates are ISO 8601, and a link keeps its text only where that is not the file's name. */
function toJson(value: Value, work: Work, depth = 0): unknown {
  work.enter(depth);
  if (typeof value === "number") return Number.isFinite(value) ? value : String(value);
  if (typeof value === "string") work.spend(value.length >> 4);
  if (typeof value === "function") return work.text(value);
  if (typeof value !== "object" || value === null) return value;
  if (value instanceof Link) {
    const { display } = value.parts;
    return value.markdown(display && display !== value.title ? display : undefined);
  }
  if (is(value, "array")) return value.map((item) => toJson(item, work, depth + 1));
  if (value instanceof ExternalLink) return value.markdown;
  if (value instanceof DateTime) {
    const includeOffset = value.zone.type !== "system";
    const hasTime = includeOffset || value.hour + value.minute + value.second + value.millisecond > 0;
    return hasTime ? value.toISO({ suppressMilliseconds: true, includeOffset }) : value.toISODate();
  }
  work.spendTime(MICROSECONDS.date);
  if (value instanceof Duration) return durationText(value) || "0 seconds";
  // Most of a list item's fields repeat each other, and those of its children.
  const entries = value instanceof Item ? [...value.written(), ...placeOf(value)] : entriesOf(value);
  return Object.fromEntries(entries.map(([key, item]) => [key, toJson(item, work, depth + 1)]));
}

/** A list item's `TASK_COLUMNS`, with the file's own line, from 1. */
function placeOf(item: Fields): [string, Value][] {
  const [path = null, line, status = null] = TASK_COLUMNS.map((name) => item.get(name));
  const text = item.get("visual") ?? item.get("text") ?? null;
  return Object.entries({ path, line: typeof line === "number" ? line + 1 : null, status, text });
}

/** Renders no more of a long list than can be shown. */
function cellJson(value: Value, work: Work, maxBytes: number): unknown {
  if (!is(value, "array")) return fitCell(toJson(value, work), maxBytes);
  const { items, total, truncated } = page(value, { maxBytes }, (item) =>
    fitCell(toJson(item, work, 1), maxBytes),
  );
  return truncated ? { first: items, total, truncated } : items;
}

/** Keeps a misspelt name from passing for an empty result. */
function noticeOf({ missing, lookedUp, work }: Outcome): string | undefined {
  const listed = (names: readonly string[]): string => clip(names.join(", "), 200);
  const unknown = [...lookedUp].flatMap(([name, isFound]) => (isFound ? [] : name));
  const notices = [
    missing.length > 0 && `No note was found for ${listed(missing)} in FROM.`,
    missing.some((name) => name.startsWith('"')) && "A folder is a whole path, in its own letter case.",
    unknown.length > 0 && `No row has a field named ${listed(unknown)}.`,
    ...work.notices,
  ];
  return notices.filter(Boolean).join(" ") || undefined;
}

export function toPage(outcome: Outcome, request: PageRequest): DataviewResult {
  const { type, work, dropped } = outcome;
  const names = outcome.columns.map((name) => clip(name, 2000 / outcome.columns.length + NAME_LENGTH));
  const columns = type === "task" ? [...names, ...TASK_COLUMNS] : names;
  const head = { type, columns, dropped: dropped.total > 0 ? dropped : undefined, notice: noticeOf(outcome) };
  const maxBytes = pageBytes() - jsonBytes(head);
  const cellBytes = cellShare(maxBytes, columns.length);
  work.nextRow();
  const { items, ...paging } = page(outcome.rows, { ...request, maxBytes }, (row) => {
    const cells =
      type === "task" ? [...row.slice(0, -1), ...placeOf(row.at(-1) as Fields).map(([, it]) => it)] : row;
    return cells.map((cell) => cellJson(cell, work, cellBytes));
  });
  return { ...head, ...paging, rows: items };
}

export function inlineText(value: Value, work: Work): string {
  work.nextRow();
  const notices = [...work.notices].map((notice) => ` (${notice})`);
  return cellText(cellJson(value, work, pageBytes() / 4)) + notices.join("");
}

/** As many rows as fit in `maxBytes`, and how many there are. */
export function toMarkdown(outcome: Outcome, maxBytes: number): string {
  const { type, columns, rows, work, dropped } = outcome;
  const text = (value: Value): string => {
    const json = cellJson(value, work, BLOCK_CELL_LENGTH);
    const cut = json as { first?: unknown; truncated?: true } | null;
    return cut?.truncated && cut.first !== undefined ? `${cellText(cut.first)}…` : cellText(json);
  };
  const isTable = type === "table" || type === "calendar";
  const head = isTable ? markdownTable(columns, []) : [];
  const taskLines = type === "task" ? taskWriter(rows, text) : undefined;
  function* lines(): Iterable<string> {
    for (const [index, row] of rows.entries()) {
      if (taskLines) yield taskLines(index);
      else if (isTable) yield markdownTable([], [row.map(text)])[2]!;
      else yield `- ${row.map(text).join(": ").replaceAll("\n", "\n  ")}`;
    }
  }
  work.nextRow();
  const shown = within(lines(), maxBytes - jsonBytes(head));
  const [problem] = dropped.first;
  const notes = [
    problem && `${counted(dropped.total, "row")} dropped: ${problem.message}`,
    noticeOf(outcome),
  ];
  return shownOf([...head, ...shown.filter(Boolean)], shown.length, rows.length, notes);
}

/** Gives a row's lines. As in Dataview, a task brings the items nested in it, and so they are not shown twice. */
function taskWriter(rows: Outcome["rows"], text: (value: Value) => string): (index: number) => string {
  let shown = new Set<string>();
  let heading = "";
  const linesOf = (item: Fields, indent: string): string[] => {
    const [path, line, status, words] = placeOf(item).map(([, value]) => text(value));
    if (shown.has(`${line}:${path}`)) return [];
    shown.add(`${line}:${path}`);
    const own = `${indent}- ${status ? `[${status}] ` : ""}${words!.replaceAll("\n", " ")}`;
    const children = [item.get("children") ?? null].flat().filter((child) => is(child, "object"));
    return [
      indent ? own : `${own} (${path}:${line})`,
      ...children.flatMap((child) => linesOf(child, `${indent}  `)),
    ];
  };
  return (index) => {
    const row = rows[index]!;
    const title = row
      .slice(0, -1)
      .map((key) => text(key) || "-")
      .join(" > ");
    if (title === heading) return linesOf(row.at(-1) as Fields, "").join("\n");
    [heading, shown] = [title, new Set()];
    return [`#### ${title}`, ...linesOf(row.at(-1) as Fields, "")].join("\n");
  };
}
