import { MynoteError } from "../../base/errors.ts";
import { jsonBytes } from "../../base/json.ts";
import { page, pageBytes, type Rest } from "../../base/page.ts";
import { nameKey } from "../../base/paths.ts";
import { LinkGraph } from "../../links/graph.ts";
import type { VaultFiles } from "../../vault/vault.ts";
import { quote, ValueFault } from "../faults.ts";
import { cellShare, fitCell } from "../table.ts";
import { Budget } from "./budget.ts";
import { type Base, parseBase } from "./definition.ts";
import { Files } from "./files.ts";
import { type BaseRequest, type BaseSource, findFile, locateBases } from "./locate.ts";
import { type Cell, columnId, type Group, type Row, runView, type Table } from "./table.ts";
import { isEmpty, toJson } from "./values.ts";

interface Choice {
  readonly source: BaseSource;
  readonly base: Base;
  readonly view: Base["views"][number];
}

/** By column, then by the summary's name. */
type Summaries = Record<string, Record<string, unknown>>;

interface TablePage extends Rest {
  columns: string[];
  displayNames?: Record<string, string>;
  /** Each has `path`, and its cells that are not empty by column. */
  rows: ({ path: string } & Record<string, unknown>)[];
  total: number;
  /** How many files passed the filters, when the view's own `limit` or `groupOrder` cut them to `total`. */
  matched?: number;
  /** How many more rows the vault's "Excluded files" setting holds back. */
  excluded?: number;
  /** The groups that have a row on this page. */
  groups?: { value: unknown; total: number; summaries?: Summaries }[];
  totalGroups?: number;
  summaries?: Summaries;
  /** Names the columns that could not be worked out. */
  warning?: string;
  problems?: { total: number; first: { path: string; message: string }[] };
}

export interface BaseResult extends TablePage {
  base?: string;
  /** How many bases the note has, when there are several. */
  blocks?: number;
  view: string;
  /** Every view's name, when there are several. */
  views?: string[];
  /** When there are no rows, the properties that notes lacked. */
  missed?: string[];
  this?: string;
}

/** Runs one view of a base. */
export async function queryBase(vault: VaultFiles, request: BaseRequest): Promise<BaseResult> {
  // Resolving a link needs only the files' names, so most bases never wait for the whole graph.
  const graph = await vault.index(LinkGraph, { wait: false });
  const sources = await locateBases(vault, graph, request);
  const { source, base, view } = choose(sources, request);
  const thisFile = request.this === undefined ? source.host : await findFile(vault, request.this);
  const settings = (await vault.setting("types.json")) as { types?: object } | undefined;
  // The graph would otherwise be finished in one go when first asked, and hold up every other call.
  if (/backlinks|hasLink/.test(source.text)) await vault.index(LinkGraph);
  const all = await vault.list({ withExcluded: true });
  const query = {
    files: new Files(all, graph, settings?.types ?? {}),
    budget: new Budget(all.length),
    nowMs: Date.now(),
    thisFile,
  };
  const views = base.views.length > 1 ? base.views.map(({ name }) => name) : undefined;
  try {
    const table = presentTable(
      await runView(base, view.read(), all, query, request.includeExcluded),
      base,
      request,
    );
    const blocks = sources.length > 1 ? sources.length : undefined;
    const named = thisFile?.path === source.path ? undefined : thisFile?.path;
    const missed = table.total === 0 ? [...query.files.missed] : undefined;
    return { base: source.path, blocks, view: view.name, views, this: named, ...table, missed };
  } catch (error) {
    if (!(error instanceof MynoteError)) throw error;
    throw new MynoteError(error.code, `View ${quote(view.name)}: ${error.message}`, {
      path: source.path,
      views,
    });
  }
}

/** The first of the bases that has the view asked for. */
function choose(sources: readonly BaseSource[], { block, view: asked }: BaseRequest): Choice {
  if (block !== undefined && block > sources.length) {
    throw new MynoteError("INVALID_ARGUMENT", `There is no block ${block}: the last is ${sources.length}.`);
  }
  const candidates = block === undefined ? sources : [sources[block - 1]!];
  const views: string[] = [];
  let unreadable: unknown;
  let wanted = asked;
  for (const source of candidates) {
    wanted ??= source.view;
    let base: Base;
    try {
      base = parseBase(source.text);
    } catch (error) {
      if (wanted === undefined) throw error;
      unreadable ??= error;
      continue;
    }
    const name = wanted ?? base.views[0]!.name;
    const view =
      base.views.find((it) => it.name === name) ??
      base.views.find((it) => nameKey(it.name) === nameKey(name));
    if (view) return { source, base, view };
    views.push(...base.views.map((it) => it.name));
    if (asked === undefined) break;
  }
  throw unreadable ?? new MynoteError("INVALID_ARGUMENT", `There is no view ${quote(wanted!)}.`, { views });
}

const MAX_PROBLEMS = 5;
/** The most that a summary or a group's value may take. */
const LABEL_BYTES = 1000;

function cellJson(cell: Cell, maxBytes: number): unknown {
  return cell instanceof ValueFault ? { error: cell.message } : fitCell(toJson(cell), maxBytes);
}

function presentTable(table: Table, base: Base, { offset, limit }: BaseRequest): TablePage {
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
    warning: table.unknown.slice(0, MAX_PROBLEMS).join(" ") || undefined,
    problems:
      problems.length > 0 ? { total: problems.length, first: problems.slice(0, MAX_PROBLEMS) } : undefined,
  };

  const maxBytes = pageBytes() - jsonBytes(head);
  const cellBytes = cellShare(maxBytes, columns.length);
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
