import { type FragmentResult, z } from "mynote-mcp";
import { FRAGMENT_STRATEGIES } from "mynote-mcp/unstable";
import { defineActions } from "./_actions.ts";
import { limit, offset } from "./_arguments.ts";
import { excludedPart } from "./_excluded.ts";
import { readWhole } from "./_whole_file.ts";
import deleteNote from "./delete_note.ts";
import history from "./history.ts";
import listNotes from "./list_notes.ts";
import moveNote from "./move_note.ts";
import searchFragments from "./search_fragments.ts";
import searchNotes from "./search_notes.ts";
import undo from "./undo.ts";
import writeNote from "./write_note.ts";

function asContent(found: FragmentResult) {
  const { fragments, total, strategy, originalContentLength, excluded, skipped } = found;
  return {
    content: fragments,
    fragmentMetadata: { totalFragments: total, strategy, originalContentLength },
    total,
    ...excludedPart(excluded),
    skipped,
    notSearched: found.notSearched,
  };
}

export default defineActions({
  name: "vault",
  othersChanges: "read",
  summary: "Find, read and manage notes. A long note is read as its best fragments unless returnFullFile.",
  instructions:
    "Search with vault(action: 'search') before you answer from the vault; system(action: 'info') shows its layout.",
  input: {
    path: z.string().describe("Path, name or alias"),
    directory: z.string(),
    content: z.string(),
    template: z.string(),
    answers: z.array(z.string()),
    to: z.string(),
    change: z.string(),
    since: z.string(),
    notes: z.array(z.string()),
    skipConflicts: z.boolean(),
    before: z.boolean(),
    query: z.string(),
    strategy: z.enum(FRAGMENT_STRATEGIES),
    maxFragments: limit,
    returnFullFile: z.boolean(),
    expectedHash: z.string(),
    includeExcluded: z.boolean(),
    limit,
    offset,
    column: offset,
  },
  aliases: { folder: "directory", pageSize: "limit" },
  actions: {
    list: {
      effect: "read",
      takes: "directory?, includeExcluded?, limit?, offset?",
      says: "Files found",
      run: ({ directory, includeExcluded, limit, offset }, { call }) =>
        call(listNotes, { folder: directory, kind: "all", includeExcluded, limit, offset }),
    },
    read: {
      effect: "read",
      takes: "path, query?, strategy?, maxFragments?, returnFullFile?, offset?, column?",
      says: "Read file",
      async run(
        { path: note, returnFullFile, offset, column, query, strategy, maxFragments },
        { vault, call, memory },
      ) {
        // This first look is never sent, so it must not count as shown.
        const look = returnFullFile || offset ? undefined : await vault.open(note, { raw: true });
        if (!look?.hash || !look.truncated) return readWhole({ vault, call }, note, { offset, column });
        const { path, hash, totalLines } = look;
        memory.shown.add(await vault.read(path), { spans: [], wasCut: true });
        const found = await call(searchFragments, { note: path, query, strategy, maxFragments });
        const notice = "The note is long, so these are fragments of it. returnFullFile reads all of it.";
        return { path, hash, totalLines, notice, ...asContent(found) };
      },
    },
    create: {
      effect: "write",
      takes: "path, content?, template?, answers?",
      says: "Created file",
      run: ({ path, content, template, answers }, { call }) =>
        call(writeNote, { path, content: content ?? "", template, answers }),
    },
    update: {
      effect: "destructive",
      takes: "path, content, expectedHash?",
      says: "Replaced the text of",
      async run({ path: note, content, expectedHash }, { vault, call }) {
        const { path } = await vault.find(note, { forWrite: true });
        const { hash } = await vault.read(path);
        return call(writeNote, { path, content, expectedHash: expectedHash ?? hash, overwrite: true });
      },
    },
    delete: {
      effect: "destructive",
      takes: "path",
      says: "Moved to the trash",
      run: ({ path }, { call }) => call(deleteNote, { note: path }),
    },
    move: {
      effect: "destructive",
      takes: "path, to",
      says: "Moved, and its links updated",
      run: ({ path, to }, { call }) => call(moveNote, { from: path, to }),
    },
    undo: {
      effect: "destructive",
      takes: "change?, since?, notes?, skipConflicts?",
      says: "Took the change back",
      run: ({ change, since, notes, skipConflicts }, { call }) =>
        call(undo, { change, since, notes, skipConflicts }),
    },
    history: {
      effect: "read",
      takes: "path?, since?, change?, before?, offset?",
      says: "From the history",
      run: ({ path, since, change, before, offset }, { call }) =>
        call(history, { note: path, since, change, before, offset }),
    },
    search: {
      effect: "read",
      takes: "query, directory?, includeExcluded?, limit?, offset?",
      says: "Notes found",
      run: ({ query, directory, includeExcluded, limit, offset }, { call }) =>
        call(searchNotes, { query, folder: directory, includeExcluded, limit: limit ?? 10, offset }),
    },
    fragments: {
      effect: "read",
      takes: "query, path?, strategy?, maxFragments?, includeExcluded?",
      says: "Fragments found",
      run: async ({ path, query, strategy, maxFragments, includeExcluded }, { call }) =>
        asContent(
          await call(searchFragments, { note: path, query, strategy, maxFragments, includeExcluded }),
        ),
    },
  },
});
