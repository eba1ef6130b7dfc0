import { addItem } from "../../base/collections.ts";
import { jsonBytes } from "../../base/json.ts";
import { page, pageBytes, type PageRequest, type Rest } from "../../base/page.ts";
import { sortInSlices } from "../../base/slices.ts";
import { clip } from "../../base/text.ts";
import { templateTest } from "../../obsidian/settings.ts";
import { taskNotesOf } from "../../obsidian/tasknotes/settings.ts";
import type { ListedTask } from "../../obsidian/tasks/facts.ts";
import { tasksSettings } from "../../obsidian/tasks/settings.ts";
import type { Note } from "../../vault/types.ts";
import type { VaultFiles } from "../../vault/vault.ts";
import { WorkBudget } from "../budget.ts";
import { rangeReader } from "./dates.ts";
import { type Filter, mapRows, type Search } from "./filters.ts";
import { parseQuery, type Query } from "./parse.ts";
import { allRows, compareKeys, type Row } from "./rows.ts";

const REFUSAL = "This query takes too much work. Use fewer filters, sorts or groups.";
const NARROWED =
  "The Tasks plugin's global filter or global query also applied. Add the line `explain` to see them.";
/** The budget grows with the vault, in which this many tasks count as one file. */
const TASKS_PER_FILE = 10;
/** A key or a place in a group is kept in memory, so it costs more than a test. */
const STEPS_TO_KEEP = 10;
const WITHOUT_TASK_NOTES =
  "A query sees only checkboxes. This vault also has TaskNotes: list those without query.";
const SHOWN_LENGTH = 1000;

interface Group {
  readonly names: readonly string[];
  readonly rows: readonly Row[];
}

export interface TasksRequest extends PageRequest {
  /** The text of a `tasks` block. */
  readonly query: string;
  /** The note that holds the block, for its placeholders and its `TQ_` properties. */
  readonly this?: string;
  /** Only these tasks may be in the result. */
  readonly among?: readonly { path: string; line?: number }[];
  /** Also takes the tasks of excluded files and of templates. */
  readonly includeExcluded?: boolean;
}

export interface TasksResult extends Rest {
  /** How many tasks the query shows, after its own limits. */
  total: number;
  /** How many passed the filters, when the query's own limits cut them to `total`. */
  matched?: number;
  /** How many entries `tasks` has over all pages, when some tasks stand in several groups. */
  entries?: number;
  /** `group` has one name for each `group by`, joined by ` > `. */
  tasks: (ListedTask & { group?: string; urgency?: number })[];
  explanation?: string[];
  notice?: string;
  warning?: string;
  /** How many more passed the filters in the vault's "Excluded files", and in templates. */
  excluded?: number;
  inTemplates?: number;
}

/** Runs a query in the Tasks plugin's language. */
export async function queryTasks(vault: VaultFiles, request: TasksRequest): Promise<TasksResult> {
  const settings = await tasksSettings(vault);
  const note = request.this === undefined ? undefined : await vault.read(request.this);
  const query = parseQuery(request.query, note, settings, await rangeReader());
  const all = await allRows(vault, settings);
  const budget = new WorkBudget(all.length / TASKS_PER_FILE, REFUSAL);

  let rows = await afterGlobalQuery(query, { all, budget });
  if (request.among) {
    const places = new Set(await mapRows(request.among, budget, ({ path, line }) => `${line} ${path}`));
    rows = passing(
      rows,
      await mapRows(rows, budget, ({ listed }) => places.has(`${listed.line} ${listed.path}`)),
    );
  }
  rows = await filtered(rows, query.filters, { all, budget });
  const leftOut: Pick<TasksResult, "excluded" | "inTemplates"> = {};
  if (!request.includeExcluded && rows.length > 0) {
    const isTemplate = await templateTest(vault);
    const templates = new Map<Note, boolean>();
    const isShown = await mapRows(rows, budget, ({ note }) => {
      if (!templates.has(note)) templates.set(note, isTemplate(note.path));
      const reason = note.excluded ? "excluded" : templates.get(note) ? "inTemplates" : undefined;
      if (reason) leftOut[reason] = (leftOut[reason] ?? 0) + 1;
      return !reason;
    });
    rows = passing(rows, isShown);
  }

  const limited = (await sorted(rows, query, budget)).slice(0, query.limit);
  const groups = await grouped(limited, query, budget);
  const entries = groups.flatMap(({ names, rows }) => rows.map((row) => ({ names, row })));
  const total = groups[0]?.names.length ? new Set(entries.map(({ row }) => row)).size : entries.length;
  const { maxBytes = pageBytes() } = request;
  const explanation = query.isExplained ? explained(query, maxBytes / 2) : undefined;
  const { items, truncated, next } = page(
    entries,
    { ...request, maxBytes: maxBytes - (explanation ? jsonBytes(explanation) : 0) },
    ({ names, row }) => ({
      ...row.listed,
      group: clip(names.join(" > "), SHOWN_LENGTH) || undefined,
      urgency: query.showsUrgency ? Number(row.urgency.toFixed(2)) : undefined,
    }),
  );
  return {
    total,
    matched: rows.length > total ? rows.length : undefined,
    entries: entries.length > total ? entries.length : undefined,
    truncated,
    next,
    explanation,
    tasks: items,
    notice:
      rows.length === 0 && (settings.globalFilter || query.globalFilters.length > 0) ? NARROWED : undefined,
    warning: (await taskNotesOf(vault).catch(() => undefined)) && WITHOUT_TASK_NOTES,
    ...leftOut,
  };
}

/** Every query starts with the same global one, so its latest result is kept for as long as the tasks are. */
const globalResults = new WeakMap<readonly Row[], { meaning: string; rows: readonly Row[] }>();

async function afterGlobalQuery({ globalFilters }: Query, search: Search): Promise<readonly Row[]> {
  if (globalFilters.length === 0) return search.all;
  const meaning = globalFilters.map(({ explanation }) => explanation).join("\n");
  const known = globalResults.get(search.all);
  if (known?.meaning === meaning) return known.rows;
  const rows = await filtered(search.all, globalFilters, search);
  globalResults.set(search.all, { meaning, rows });
  return rows;
}

async function filtered(
  rows: readonly Row[],
  filters: readonly Filter[],
  search: Search,
): Promise<readonly Row[]> {
  for (const filter of filters) rows = passing(rows, await filter.test(rows, search));
  return rows;
}

function passing(rows: readonly Row[], passes: readonly boolean[]): Row[] {
  return rows.filter((_, index) => passes[index]);
}

function explained({ explanation }: Query, maxBytes: number): string[] {
  const { items, total } = page(explanation, { maxBytes }, (line) => clip(line, SHOWN_LENGTH));
  return items.length < total ? [...items, `and ${total - items.length} more`] : items;
}

/** The rows come in the default order, which a stable sort keeps among equals. */
async function sorted(rows: readonly Row[], { sorts }: Query, budget: WorkBudget): Promise<readonly Row[]> {
  if (sorts.length === 0) return rows;
  budget.spend(rows.length * sorts.length * STEPS_TO_KEEP);
  const columns: (string | number)[][] = [];
  for (const { key } of sorts) columns.push(await mapRows(rows, budget, key));
  const order = await sortInSlices([...rows.keys()], (a, b) => {
    for (let index = 0; index < columns.length; index++) {
      const difference = compareKeys(columns[index]![a]!, columns[index]![b]!);
      if (difference !== 0) return difference * sorts[index]!.direction;
    }
    return 0;
  });
  return order.map((index) => rows[index]!);
}

async function grouped(rows: readonly Row[], query: Query, budget: WorkBudget): Promise<Group[]> {
  const levels = query.columns ? [query.columns, ...query.groups] : query.groups;
  let groups: Group[] = [{ names: [], rows }];
  if (levels.length === 0) return groups;
  for (const { names: namesOf, order = (name: string) => name, direction } of levels) {
    const parts = groups.map(() => new Map<string, Row[]>());
    const members = groups.flatMap((group, index) =>
      group.rows.map((row) => ({ row, byName: parts[index]! })),
    );
    await mapRows(members, budget, ({ row, byName }) => {
      const names = namesOf(row);
      for (const name of typeof names === "string" ? [names] : names) {
        budget.spend(STEPS_TO_KEEP * (byName.has(name) ? 1 : levels.length + 1));
        addItem(byName, name, row);
      }
    });
    const inner = groups.flatMap(({ names }, parent) =>
      Array.from(parts[parent]!, ([name, rows]) => ({
        names: [...names, name],
        rows,
        parent,
        key: order(name),
      })),
    );
    groups = await sortInSlices(
      inner,
      (a, b) => a.parent - b.parent || direction * compareKeys(a.key, b.key),
    );
  }
  return groups.map(({ names, rows }) => ({ names, rows: rows.slice(0, query.groupLimit) }));
}
