import { isRecord, jsonBytes, within } from "../base/json.ts";
import { counted } from "../base/text.ts";
import { mayHoldQuery, queriesIn, type WrittenQuery } from "../markdown/queries.ts";
import { MAY_HOLD_CODE } from "../markdown/quick-tests.ts";
import type { Span } from "../markdown/types.ts";
import { usualMark } from "../obsidian/tasks/facts.ts";
import { type BaseRequest, queryBase } from "../query/bases/load.ts";
import { unsupported } from "../query/faults.ts";
import { markdownTable, shownOf } from "../query/table.ts";
import { queryTasks } from "../query/tasks/load.ts";
import { searchNotes } from "../search/search-notes.ts";
import type { Note } from "../vault/types.ts";
import type { VaultFiles } from "../vault/vault.ts";

const MAX_ROWS = 20;
const MAX_TASKS = 200;

/** The queries in a span of a note, by the vault's Dataview settings. */
export async function findQueries(vault: VaultFiles, note: Note, span: Span): Promise<WrittenQuery[]> {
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
  const { length } = queries.filter(({ language }) => !language.endsWith("js"));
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
      throw unsupported("DataviewJS is not run.");
  }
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
