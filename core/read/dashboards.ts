import { isRecord, jsonBytes, within } from "../base/json.ts";
import { clip, counted } from "../base/text.ts";
import { parseNote } from "../markdown/parse.ts";
import { mayHoldQuery, queriesIn, type WrittenQuery } from "../markdown/queries.ts";
import { MAY_HOLD_CODE } from "../markdown/quick-tests.ts";
import { applySplices } from "../markdown/spans.ts";
import type { Span, Splice } from "../markdown/types.ts";
import { pluginData } from "../obsidian/settings.ts";
import { usualMark } from "../obsidian/tasks/facts.ts";
import type { BaseRequest } from "../query/bases/locate.ts";
import type { ScriptLimits } from "../query/dataview/js/run.ts";
import { unsupported } from "../query/faults.ts";
import { markdownTable, shownOf } from "../query/table.ts";
import { searchNotes } from "../search/search-notes.ts";
import type { Note } from "../vault/types.ts";
import type { VaultFiles } from "../vault/vault.ts";

const MAX_ROWS = 20;
const MAX_TASKS = 200;
const MAX_RENDERED_QUERIES = 50;
const MIN_QUERY_BYTES = 400;

/** The queries in a span of a note, by the vault's Dataview settings. */
export async function findQueries(
  vault: VaultFiles,
  note: Pick<Note, "text" | "parsed">,
  span: Span,
): Promise<WrittenQuery[]> {
  if (!MAY_HOLD_CODE.test(note.text)) return [];
  // Settings that cannot be read must not keep a note from being read. A query that runs reports them.
  const saved = await vault.pluginSettings("dataview").catch(() => undefined);
  const { inlineQueryPrefix, inlineJsQueryPrefix, enableInlineDataview } = isRecord(saved) ? saved : {};
  return queriesIn(note.parsed, span, {
    inline:
      enableInlineDataview === false ? "" : typeof inlineQueryPrefix === "string" ? inlineQueryPrefix : "=",
    inlinejs: typeof inlineJsQueryPrefix === "string" ? inlineJsQueryPrefix : "$=",
  });
}

/** Says that a span has queries whose results the text does not show. */
export async function queryNotice(vault: VaultFiles, note: Note, span: Span): Promise<string | undefined> {
  if (!mayHoldQuery(note.text)) return undefined;
  const queries = await findQueries(vault, note, span);
  const runs = await scriptTest(vault);
  const { length } = queries.filter((query) => !isScript(query) || runs(query));
  if (length === 0) return undefined;
  return `Obsidian shows the results of ${length === 1 ? "1 query" : `${length} queries`} here. Read with expandEmbeds: true to get them.`;
}

/** A query's results in the note `from`, as Markdown of about `maxBytes`. */
export async function resultsOf(
  vault: VaultFiles,
  { language, text }: WrittenQuery,
  from: string,
  maxBytes: number,
): Promise<string> {
  switch (language) {
    case "dataview":
      return (await import("../query/dataview/query.ts")).runBlock(vault, text, from, maxBytes);
    case "inline":
      return (await import("../query/dataview/query.ts")).runInline(vault, text, from);
    case "base":
      return baseTable(vault, { source: text, this: from }, maxBytes);
    case "tasks":
      return taskList(vault, text, from, maxBytes);
    case "query": {
      const query = text.trim();
      if (query === "") return shownOf([], 0, 0);
      const { results, total, excluded } = await searchNotes(vault, { query, match: "all", limit: MAX_ROWS });
      const lines = results.map(({ path, snippet }) => `- [[${path}]]${snippet ? `: ${snippet}` : ""}`);
      const shown = within(lines, maxBytes);
      return shownOf(shown, shown.length, total, [inExcluded(excluded)]);
    }
    default:
      throw unsupported("A script that a script renders is not run.");
  }
}

export function isScript({ language }: WrittenQuery): boolean {
  return language.endsWith("js");
}

/** Gives a test for "Obsidian would run this script", by the vault's Dataview settings. */
async function scriptTest(vault: VaultFiles): Promise<(script: WrittenQuery) => boolean> {
  const saved = await pluginData(vault, "dataview").catch(() => undefined);
  return ({ language }) =>
    saved?.enableDataviewJs === true && (language === "dataviewjs" || saved.enableInlineDataviewJs === true);
}

/** What each of some DataviewJS scripts renders in the note `from`, with the results of any queries in that. */
export async function scriptResults(
  vault: VaultFiles,
  scripts: readonly WrittenQuery[],
  from: string,
  limits: ScriptLimits,
): Promise<(script: WrittenQuery) => Promise<string>> {
  const allowed = scripts.filter(await scriptTest(vault));
  const sources = allowed.map(({ language, text }) => ({ code: text, isInline: language === "inlinejs" }));
  const results =
    allowed.length > 0
      ? await (await import("../query/dataview/js/run.ts")).runScripts(vault, sources, from, limits)
      : [];
  return async (script) => {
    const shown = results[allowed.indexOf(script)] ?? {
      error: "This vault has not switched such scripts on in Dataview.",
    };
    if ("error" in shown) throw unsupported(shown.error);
    const lines = (await withResults(vault, shown.text, from, limits)).split("\n");
    const fitting = within(lines, limits.maxBytes);
    if (fitting.length === lines.length) return lines.join("\n");
    if (fitting.length === 0) fitting.push(clip(lines[0]!, limits.maxBytes / 6));
    return `${fitting.join("\n")}\n\n(cut short: there are ${counted(lines.length, "line")})`;
  };
}

/** Scripts often build a query and leave it to its plugin. One that is not run stays as written. */
async function withResults(
  vault: VaultFiles,
  text: string,
  from: string,
  { maxBytes, stopAt }: ScriptLimits,
): Promise<string> {
  // Most of such a text will be cut.
  if (text.length > 4 * maxBytes) return text;
  const queries = await findQueries(vault, { text, parsed: parseNote(text) }, { start: 0, end: text.length });
  const share = (maxBytes - jsonBytes(text)) / queries.length;
  const splices: Splice[] = [];
  for (const query of queries.slice(0, MAX_RENDERED_QUERIES)) {
    if (Date.now() > stopAt) break;
    const { start, end } = query;
    splices.push({
      start,
      end,
      text: await resultsOf(vault, query, from, Math.max(share * 0.8, MIN_QUERY_BYTES)),
    });
  }
  return applySplices(text, splices);
}

function inExcluded(count: number | undefined): string | undefined {
  return count ? `${count} more in excluded files` : undefined;
}

/** The first rows of a base's view, as a Markdown table that starts with each row's file. */
export async function baseTable(
  vault: VaultFiles,
  request: BaseRequest,
  maxBytes = Infinity,
): Promise<string> {
  const { queryBase } = await import("../query/bases/query.ts");
  const { rows, columns, displayNames, total, problems } = await queryBase(vault, {
    ...request,
    limit: MAX_ROWS,
  });
  const shown = ["path", ...columns.filter((column) => column !== "file.name")];
  const table = markdownTable(
    shown.map((column) => displayNames?.[column] ?? column),
    rows.map((row) => shown.map((column) => row[column])),
  );
  const lines = within(table, maxBytes);
  return shownOf(lines, Math.max(lines.length - 2, 0), total, [problems && `problems: ${problems.total}`]);
}

async function taskList(vault: VaultFiles, query: string, from: string, maxBytes: number): Promise<string> {
  const { queryTasks } = await import("../query/tasks/query.ts");
  const result = await queryTasks(vault, { query, this: from, limit: MAX_TASKS });
  const { tasks, total, entries = total, excluded, inTemplates } = result;
  const explanation = within(result.explanation ?? [], maxBytes / 2);
  const lines = tasks.map(({ group, path, line, mark, status, text }, index) => {
    const heading = group !== undefined && group !== tasks[index - 1]?.group ? `#### ${group}\n` : "";
    return `${heading}- [${mark ?? usualMark(status)}] ${text} (${path}:${line})`;
  });
  const shown = within(lines, maxBytes - jsonBytes(explanation));
  const notes = [
    inExcluded(excluded),
    inTemplates ? `${counted(inTemplates, "task")} in templates left out` : undefined,
  ];
  return [...explanation, shownOf(shown, shown.length, entries, notes)].join("\n");
}
