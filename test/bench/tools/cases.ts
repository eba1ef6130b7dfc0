// One or more typical calls for every built-in tool that needs neither the web nor the Obsidian app.
import type { Call, Connection } from "../client.ts";
import { timed } from "../measure.ts";
import { nth, type Workload } from "../workload.ts";
import { FIXTURES, HELD, taskNote } from "./fixtures.ts";

export const TOOLSETS = ["notes", "edit", "graph", "organize", "explore", "claude-code", "semantic"];

const LARGE_BYTES = 1_000_000;
const TASK_LINE = 10;
const PIXEL = "R0lGODlhAQABAIAAAAAAAP///yH5BAEAAAAALAAAAAABAAEAAAIBRAA7";
const BASE = `filters: 'file.size > 2000'
views:
  - type: table
    name: Recent
    order: [file.name, file.mtime, status]
    sort: [{ property: file.mtime, direction: DESC }]
    limit: 50`;

/** What one call may work on. No two calls share an `id`. */
interface Turn {
  id: string;
  query: string;
  /** Three other queries. */
  also: string[];
  /** One of the vault's own notes. */
  note: string;
  /** One of the vault's own notes that has backlinks. */
  linked: string;
  /** A path that nothing has yet. */
  fresh: string;
  /** Just before the turn began. */
  start: string;
}

export interface Case {
  tool: string;
  variant?: string;
  /** How many changes the call adds to the undo history. */
  changes?: number;
  /** Writes that prepare the turn. They are not timed. */
  before?(turn: Turn): Call[];
  args(turn: Turn): Call[1];
}

function turnOf({ queries, notes, linked }: Workload, serial: number): Turn {
  const id = `bench${serial}x`;
  return {
    id,
    query: nth(queries, serial),
    also: [1, 2, 3].map((step) => nth(queries, serial + step)),
    note: nth(notes, serial),
    linked: nth(linked, serial),
    fresh: `Bench/${id}.md`,
    start: new Date().toISOString(),
  };
}

const write = (path: string, content: string): Call => ["write_note", { path, content }];

const sample = (id: string) => `---
tags: [${id}]
status: draft
---
## Plan

The budget is still open. 予算は来週の会議で決める。

## Tasks
- [ ] Book the room

## Log

${"We went through the figures once more. 数字をもう一度確認した。\n".repeat(30)}`;

const withNote = ({ fresh, id }: Turn) => [write(fresh, sample(id))];
const withLinkedNote = (turn: Turn) => [
  ...withNote(turn),
  write(`Bench/To ${turn.id}.md`, `See [[${turn.id}#Plan]]. #${turn.id}\n`),
];

/** Its lines all look alike, which is the hard case for fuzzy matching. The one to edit comes last. */
function withLargeNote({ fresh }: Turn): Call[] {
  const lines = [];
  for (let bytes = 0; bytes < LARGE_BYTES; bytes += Buffer.byteLength(lines.at(-1)!) + 1) {
    const entry = `Entry ${lines.length}: the [[Budget]] was checked against the plan. 予算と計画を照合した。`;
    lines.push(lines.length % 50 === 0 ? `\n## Part ${lines.length}\n` : `- ${entry}`);
  }
  return [write(fresh, `${lines.join("\n")}\n\nThe closing balance was carried over to the next year.\n`)];
}

const change = { oldText: "still open", newText: "settled" };
const folderOf = ({ id }: Turn) => `Bench/Folder ${id}`;
const withFolder = (turn: Turn): Call[] => [["mkdir", { path: folderOf(turn) }]];
const firstWord = (query: string) => query.split(" ")[0];

const asCall = ([tool, args]: Call) => ({ tool, arguments: args });
const tenOf = ({ id }: Turn) => Array.from({ length: 10 }, (_, n) => `${id} ${n}`);
/** One change that makes ten notes, and for each another that links to it. */
const withTenLinkedNotes = (turn: Turn): Call[] => {
  const writes = tenOf(turn).flatMap((name) => [
    write(`Bench/${name}.md`, sample(turn.id)),
    write(`Bench/To ${name}.md`, `See [[${name}#Plan]].\n`),
  ]);
  return [["batch", { calls: writes.map(asCall) }]];
};

const READS: Case[] = [
  { tool: "read_note", args: ({ note }) => ({ note }) },
  ...["docx", "pdf", "csv", "txt"].map((extension) => ({
    tool: "read_note",
    variant: extension,
    args: () => ({ note: `${FIXTURES}/Ledger.${extension}` }),
  })),
  {
    tool: "read_note",
    variant: "DataviewJS",
    args: () => ({ note: `${FIXTURES}/Dashboard.md`, expandEmbeds: true }),
  },
  { tool: "search_notes", args: ({ query }) => ({ query, limit: 10 }) },
  { tool: "search_notes", variant: "ranked", args: ({ query }) => ({ query, match: "ranked" }) },
  {
    tool: "search_notes",
    variant: "regex",
    args: ({ query }) => ({ query: `/${firstWord(query)}.*\\d/`, limit: 10 }),
  },
  {
    tool: "search_notes",
    variant: "also",
    args: ({ query, also }) => ({ query, also, limit: 10 }),
  },
  { tool: "search_notes", variant: "attachments", args: () => ({ query: "quarterly ledger", limit: 10 }) },
  { tool: "search_notes", variant: "no query", args: () => ({ limit: 10 }) },
  { tool: "search_fragments", args: ({ query }) => ({ query }) },
  { tool: "list_tags", args: () => ({}) },
  { tool: "list_notes", args: () => ({}) },
  { tool: "get_note_info", args: ({ linked }) => ({ note: linked }) },
  { tool: "vault_overview", args: () => ({}) },
  { tool: "list_tasks", args: () => ({ status: "open" }) },
  {
    tool: "list_tasks",
    variant: "TaskNotes",
    args: () => ({ folder: `${FIXTURES}/Tasks`, dueBefore: "today" }),
  },
  { tool: "list_tasks", variant: "Tasks query", args: () => ({ query: "not done\nsort by path" }) },
  { tool: "query_base", args: () => ({ source: BASE }) },
  {
    tool: "query_dataview",
    args: () => ({ query: "TABLE length(rows) FLATTEN file.tags AS tag GROUP BY tag" }),
  },
  { tool: "resolve_link", args: ({ linked, note }) => ({ link: linked.split("/").at(-1), from: note }) },
  { tool: "get_backlinks", args: ({ linked }) => ({ note: linked }) },
  {
    tool: "get_backlinks",
    variant: "unlinked mentions",
    args: ({ linked }) => ({ note: linked, unlinkedMentions: true }),
  },
  { tool: "get_outgoing_links", args: ({ note }) => ({ note }) },
  { tool: "graph_neighbors", args: ({ linked }) => ({ note: linked, depth: 2 }) },
  { tool: "find_unresolved_links", args: () => ({}) },
  { tool: "find_orphans", args: () => ({}) },
  { tool: "related_notes", args: ({ linked }) => ({ note: linked }) },
  { tool: "Read", args: ({ note }) => ({ file_path: note }) },
  { tool: "Glob", args: ({ query }) => ({ pattern: `**/*${firstWord(query)}*.md` }) },
  { tool: "Grep", args: ({ query }) => ({ pattern: firstWord(query) }) },
  { tool: "vault", variant: "search", args: ({ query }) => ({ action: "search", query }) },
  { tool: "view", variant: "file", args: ({ note }) => ({ action: "file", path: note }) },
  { tool: "workflow", args: () => ({ action: "suggest" }) },
  { tool: "system", variant: "info", args: () => ({ action: "info" }) },

  // An agent reads between its writes, so what a write costs the next read counts too.
  {
    tool: "search_notes",
    variant: "after a write",
    before: withNote,
    args: ({ query }) => ({ query, limit: 10 }),
  },
  { tool: "list_tags", variant: "after a write", before: withNote, args: () => ({}) },
  {
    tool: "get_backlinks",
    variant: "after a write",
    before: withNote,
    args: ({ linked }) => ({ note: linked }),
  },
];

const WRITES: Case[] = [
  { tool: "write_note", args: ({ fresh, id }) => ({ path: fresh, content: sample(id) }) },
  {
    tool: "write_note",
    variant: "held for approval",
    args: ({ id }) => ({ path: `${HELD}/${id}.md`, content: sample(id) }),
  },
  { tool: "create_note", args: ({ id, query }) => ({ prefix: id, content: query, tags: ["bench"] }) },
  { tool: "append_to_note", args: ({ note, query }) => ({ note, content: query }) },
  { tool: "append_to_daily", args: ({ query }) => ({ content: query }) },
  { tool: "save_attachment", args: ({ id }) => ({ filename: `${id}.gif`, base64: PIXEL }) },
  { tool: "update_tags", before: withNote, args: ({ fresh }) => ({ note: fresh, addTags: ["bench"] }) },
  {
    tool: "update_frontmatter",
    before: withNote,
    args: ({ fresh }) => ({ note: fresh, set: { status: "done" } }),
  },
  {
    tool: "update_task",
    before: withNote,
    args: ({ fresh }) => ({ note: fresh, line: TASK_LINE, status: "done" }),
  },
  {
    tool: "update_task",
    variant: "TaskNotes",
    before: ({ fresh }) => [write(fresh, taskNote("open"))],
    args: ({ fresh }) => ({ note: fresh, status: "done" }),
  },
  {
    tool: "edit_section",
    before: withNote,
    args: ({ fresh, query }) => ({ note: fresh, heading: "Plan", mode: "replace", content: query }),
  },
  { tool: "replace_in_note", before: withNote, args: ({ fresh }) => ({ note: fresh, ...change }) },
  {
    tool: "edit",
    variant: "window",
    before: withNote,
    args: ({ fresh }) => ({ action: "window", path: fresh, ...change }),
  },
  { tool: "Write", args: ({ fresh, id }) => ({ file_path: fresh, content: sample(id) }) },
  {
    tool: "Edit",
    before: withNote,
    args: ({ fresh }) => ({ file_path: fresh, old_string: change.oldText, new_string: change.newText }),
  },
  { tool: "history", changes: 0, before: withNote, args: ({ fresh }) => ({ note: fresh }) },
  { tool: "check_vault", changes: 0, args: () => ({}) },
  { tool: "undo", changes: -1, before: withNote, args: () => ({}) },
  {
    tool: "undo",
    variant: "since",
    changes: -2,
    before: withLinkedNote,
    args: ({ start }) => ({ since: start }),
  },
  {
    tool: "move_note",
    before: withLinkedNote,
    args: ({ fresh, id }) => ({ from: fresh, to: `Bench/Moved ${id}.md` }),
  },
  {
    tool: "mv",
    before: withLinkedNote,
    args: ({ fresh, id }) => ({ source: fresh, destination: `Bench/Moved ${id}.md` }),
  },
  {
    tool: "rename_heading",
    before: withLinkedNote,
    args: ({ fresh }) => ({ note: fresh, from: "Plan", to: "Aim" }),
  },
  {
    tool: "update_notes",
    before: withLinkedNote,
    args: ({ id }) => ({ tags: [id], set: { status: "done" } }),
  },
  {
    tool: "update_notes",
    variant: "linkMentionsOf",
    before: (turn) => [...withNote(turn), write(`Bench/On ${turn.id}.md`, `We spoke of ${turn.id} today.\n`)],
    args: ({ fresh }) => ({ folder: "/", linkMentionsOf: fresh }),
  },
  {
    tool: "batch",
    variant: "10 moves",
    before: withTenLinkedNotes,
    args: (turn) => ({
      calls: tenOf(turn).map((name) => asCall(["move_note", { from: name, to: `Bench/Moved ${name}.md` }])),
    }),
  },
  {
    tool: "batch",
    variant: "10 merges",
    before: withTenLinkedNotes,
    args: (turn) => ({
      calls: tenOf(turn).map((name) => asCall(["merge_notes", { from: name, into: `To ${name}` }])),
    }),
  },
  {
    tool: "batch",
    args: ({ fresh, id }) => ({
      calls: [
        { tool: "write_note", arguments: { path: fresh, content: sample(id) } },
        { tool: "replace_in_note", arguments: { note: fresh, ...change } },
      ],
    }),
  },
  {
    tool: "merge_notes",
    before: (turn) => [...withLinkedNote(turn), write(`Bench/Into ${turn.id}.md`, sample(turn.id))],
    args: ({ fresh, id }) => ({ from: fresh, into: `Bench/Into ${id}.md` }),
  },
  {
    tool: "edit_canvas",
    args: ({ id }) => ({
      canvas: `Bench/Map ${id}.canvas`,
      nodes: ["a", "b", "c"].map((name) => ({ id: name, text: name })),
      edges: ["b", "c"].map((to) => ({ from: "a", to })),
    }),
  },
  {
    tool: "extract_note",
    before: withLinkedNote,
    args: ({ fresh, id }) => ({ note: fresh, heading: "Plan", to: `Bench/Part ${id}.md` }),
  },
  { tool: "rename_tag", before: withLinkedNote, args: ({ id }) => ({ from: id, to: `done/${id}` }) },
  { tool: "delete_note", before: withLinkedNote, args: ({ fresh }) => ({ note: fresh }) },
  { tool: "rm", before: withNote, args: ({ fresh }) => ({ path: fresh }) },
  { tool: "mkdir", args: (turn) => ({ path: folderOf(turn) }) },
  { tool: "rmdir", before: withFolder, args: (turn) => ({ path: folderOf(turn) }) },
  {
    tool: "update_directory_description",
    before: withFolder,
    args: (turn) => ({ path: folderOf(turn), description: turn.query }),
  },

  {
    tool: "replace_in_note",
    variant: "1 MB note",
    before: withLargeNote,
    args: ({ fresh }) => ({ note: fresh, oldText: "closing balance", newText: "rest" }),
  },
  {
    tool: "replace_in_note",
    variant: "1 MB note, fuzzy",
    before: withLargeNote,
    args: ({ fresh }) => ({
      note: fresh,
      oldText: "The closing balanse was caried over to next year.",
      newText: "Nothing was left.",
      fuzzy: true,
    }),
  },
];

export const CASES: Case[] = [...READS, ...WRITES.map((each) => ({ changes: 1, ...each }))];

/** Times one call, then takes its writes back, so that every case and route meets the same vault. */
export async function timeCase(
  { call }: Connection,
  each: Case,
  workload: Workload,
  serial: number,
): Promise<number> {
  const turn = turnOf(workload, serial);
  const before = each.before?.(turn) ?? [];
  for (const step of before) await call(...step);
  const args = each.args(turn);
  const { ms } = await timed(() => call(each.tool, args));
  for (let left = before.length + (each.changes ?? 0); left > 0; left--) await call("undo", {});
  return ms;
}
