import { isRecord } from "../../base/json.ts";
import { forEachInSlices } from "../../base/slices.ts";
import { unfenced } from "../../markdown/block-text.ts";
import type { VaultFiles } from "../../vault/vault.ts";
import { findFile } from "../bases/locate.ts";
import { attempt, invalid, ValueFault } from "../faults.ts";
import { compile } from "./evaluate.ts";
import { Execution } from "./execute.ts";
import type { Context } from "./operators.ts";
import { Pages, withIndexes } from "./pages.ts";
import { Parser } from "./parse.ts";
import { inlineText, type Outcome, toMarkdown, toPage } from "./present.ts";
import { checkRows, Sources } from "./sources.ts";
import type { DataviewRequest, DataviewResult } from "./types.ts";
import { type Fields, is, type Value } from "./values.ts";
import { type Settings, Work } from "./work.ts";

const DEFAULT_SETTINGS: Settings = {
  renderNullAs: "\\-",
  defaultDateFormat: "MMMM dd, yyyy",
  defaultDateTimeFormat: "h:mm a - MMMM dd, yyyy",
  tableIdColumnName: "File",
};

/** Runs a Dataview query. */
export async function queryDataview(vault: VaultFiles, request: DataviewRequest): Promise<DataviewResult> {
  const from = request.this === undefined ? "" : (await findFile(vault, request.this)).path;
  const { query, offset, limit } = request;
  return withIndexes(async () => toPage(await outcomeOf(vault, unfenced(query), from), { offset, limit }));
}

/** A `dataview` block in the note `from`, as Markdown of about `maxBytes`. */
export async function runBlock(
  vault: VaultFiles,
  text: string,
  from: string,
  maxBytes: number,
): Promise<string> {
  return withIndexes(async () => toMarkdown(await outcomeOf(vault, text, from), maxBytes));
}

/** An inline query in the note `from`, as text. */
export async function runInline(vault: VaultFiles, text: string, from: string): Promise<string> {
  const { context } = await open(vault, from);
  const evaluate = (): Value => compile(new Parser(text, context.site).inline(), context)(new Map());
  return withIndexes(() => inlineText(valueOf(evaluate, context), context.work));
}

/** Works out one value, with a row's budget. A fault is an error. */
export function valueOf(work: () => Value, context: Context): Value {
  context.work.nextRow();
  const value = attempt(work);
  if (value instanceof ValueFault) throw invalid(`${value.message}.`);
  return value;
}

export async function open(vault: VaultFiles, from: string): Promise<{ pages: Pages; context: Context }> {
  const pages = await vault.index(Pages);
  const saved = await vault.pluginSettings("dataview");
  const texts = Object.entries(isRecord(saved) ? saved : {}).filter(([, value]) => typeof value === "string");
  pages.starred = new Set(bookmarked(await vault.setting("bookmarks.json")));
  const context: Context = {
    work: new Work(pages.size, { ...DEFAULT_SETTINGS, ...Object.fromEntries(texts) }),
    site: { names: pages, from },
    globals: new Map([["this", pages.page(from) ?? new Map()]]),
    lookedUp: new Map(),
    follow: (link) => pages.page(link.file),
  };
  return { pages, context };
}

function bookmarked(entry: unknown): string[] {
  if (!isRecord(entry)) return [];
  if (Array.isArray(entry.items)) return entry.items.flatMap(bookmarked);
  return entry.type === "file" && typeof entry.path === "string" ? [entry.path.normalize()] : [];
}

export async function outcomeOf(vault: VaultFiles, text: string, from: string): Promise<Outcome> {
  const { pages, context } = await open(vault, from);
  const { work } = context;
  const { type, showsId, columns, source, commands } = new Parser(text, context.site).query();
  const sources = new Sources(vault, pages, context);
  const execution = new Execution(await sources.rows(source, type === "task"), context);
  for (const command of commands) await execution.run(command);
  const { groupings, nestings, dropped } = execution;
  const facts = { type, work, dropped, missing: [...sources.missing], lookedUp: context.lookedUp };

  if (type === "task") {
    const rows: Value[][] = [];
    const collect = (fields: Fields, keys: readonly Value[]): void => {
      const name = nestings.at(-1 - keys.length);
      if (name === undefined) return checkRows(rows.push([...keys, fields]));
      const within = [...keys, fields.get(name) ?? null];
      for (const member of [fields.get("rows") ?? null].flat())
        if (is(member, "object")) collect(member, within);
    };
    await forEachInSlices(execution.rows, ({ fields }) => collect(fields, []));
    return { ...facts, columns: nestings.toReversed(), rows };
  }

  const expressions = columns.map(({ value }) => value);
  const worked = await execution.evaluate(type.toUpperCase(), expressions);
  const hasId = showsId || (type === "list" && columns.length === 0);
  const names = columns.map(({ name }) => name);
  return {
    ...facts,
    columns: hasId ? [groupings.at(-1) ?? work.settings.tableIdColumnName, ...names] : names,
    rows: worked.map(({ row, values }) => (hasId ? [row.id, ...values] : values)),
  };
}
