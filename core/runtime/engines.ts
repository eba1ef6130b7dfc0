// The part of a tool's handle that shows the vault as Obsidian and its plugins would.
import type { CheckRequest, CheckResult } from "../check/check.ts";
import { editData } from "../edit/data-file.ts";
import type { EditReport } from "../edit/edit-note.ts";
import { formatLink, type LinkStyle, linkStyleOf } from "../links/generate.ts";
import { unlinkedMentions } from "../links/mentions.ts";
import { FileNames } from "../links/resolver.ts";
import type { editCanvas } from "../obsidian/canvas/edit.ts";
import { appendToDaily } from "../obsidian/capture.ts";
import { composeNote, stampedPath } from "../obsidian/compose.ts";
import { conventions } from "../obsidian/conventions.ts";
import { dailyNote } from "../obsidian/daily.ts";
import { attachmentFolder } from "../obsidian/settings.ts";
import { listTasks } from "../obsidian/tasks/list.ts";
import { setTaskStatus } from "../obsidian/tasks/update.ts";
import type { MentionLinker } from "../organize/link-mentions.ts";
import type { StaleFile } from "../organize/types.ts";
import type { BaseRequest } from "../query/bases/locate.ts";
import type { BaseResult } from "../query/bases/query.ts";
import type { DataviewRequest, DataviewResult } from "../query/dataview/types.ts";
import type { TasksRequest, TasksResult } from "../query/tasks/query.ts";
import { readOne } from "../read/file.ts";
import { readSeveral } from "../read/several.ts";
import type { Picked, Selectors } from "../search/pick.ts";
import { searchNotes } from "../search/search-notes.ts";
import { similarByWords } from "../search/similar.ts";
import { propertyCounts } from "../search/tags.ts";
import { describeFolder, readDescriptions } from "../vault/descriptions.ts";
import type { VaultFile } from "../vault/types.ts";
import type { VaultFiles } from "../vault/vault.ts";

type LinkWriter = (path: string, options?: { embed?: boolean; syntax?: LinkStyle["syntax"] }) => string;

/** Each takes the vault first, which the handle supplies. */
const ENGINES = {
  /** Finds notes by words, operators or a question. */
  search: searchNotes,
  /** The notes that an edit of many should change. */
  pick: async (vault: VaultFiles, selectors: Selectors, signal?: AbortSignal): Promise<Picked> =>
    (await import("../search/pick.ts")).pickNotes(vault, selectors, signal),
  /** Gives an edit that links the mentions of a note. */
  mentionLinker: async (vault: VaultFiles, note: string): Promise<MentionLinker> =>
    (await import("../organize/link-mentions.ts")).mentionLinker(vault, note),
  /** The bases and notes whose queries name a property. */
  queriesUsing: async (vault: VaultFiles, property: string): Promise<StaleFile[]> =>
    (await import("../organize/stale.ts")).queriesUsing(await vault.list({ withExcluded: true }), property),
  /** The files that share distinctive words with one. */
  async similar(
    vault: VaultFiles,
    file: VaultFile,
  ): Promise<{ path: string; excluded?: boolean; score: number; words: string[] }[]> {
    const found = await similarByWords(vault, file);
    return found.map(({ file: { path, excluded }, ...match }) => ({ path, excluded, ...match }));
  },
  /** The notes nearest in meaning to one, where an embedding server is set up. */
  nearInMeaning: async (vault: VaultFiles, path: string): Promise<{ paths: string[]; notice?: string }> =>
    (await import("../search/meaning.ts")).nearToNote(vault, path),
  /** Finds broken links, unused attachments, copies and other faults. */
  check: async (vault: VaultFiles, request?: CheckRequest): Promise<CheckResult> =>
    (await import("../check/check.ts")).checkVault(vault, request),
  /** Reads one page of a file of any kind, as a model can use it. */
  open: readOne,
  openSeveral: readSeveral,
  queryBase: async (vault: VaultFiles, request: BaseRequest): Promise<BaseResult> =>
    (await import("../query/bases/query.ts")).queryBase(vault, request),
  queryDataview: async (vault: VaultFiles, request: DataviewRequest): Promise<DataviewResult> =>
    (await import("../query/dataview/query.ts")).queryDataview(vault, request),
  queryTasks: async (vault: VaultFiles, request: TasksRequest): Promise<TasksResult> =>
    (await import("../query/tasks/query.ts")).queryTasks(vault, request),
  tasks: listTasks,
  setTaskStatus,
  /** The lines that name a note and do not link to it. */
  mentions: unlinkedMentions,
  dailyNote,
  appendToDaily,
  /** The text of a new note, with its template filled in. */
  compose: composeNote,
  /** The path of a new note named `<prefix> YYYY-MM-DD HHmm.md`. */
  stampedPath,
  conventions,
  propertyCounts,
  attachmentFolder,
  descriptions: readDescriptions,
  describeFolder,
  /** Gives a function that writes links for the note `from`, in the vault's style. */
  async linkWriter(vault: VaultFiles, from: string): Promise<LinkWriter> {
    const style = linkStyleOf(await vault.setting("app.json"));
    const names = await vault.index(FileNames);
    return (path, { embed, syntax = style.syntax } = {}) =>
      formatLink(names, path, from, { ...style, syntax }, { embed });
  },
  async editCanvas(
    vault: VaultFiles,
    path: string,
    change: Parameters<typeof editCanvas>[1],
    expectedHash?: string,
  ): Promise<Omit<EditReport, "diff"> & Omit<ReturnType<typeof editCanvas>, "text">> {
    const editor = await import("../obsidian/canvas/edit.ts");
    // The ids say more than a few hundred characters of JSON would.
    const { diff: _diff, ...reply } = await editData(
      vault,
      path,
      (file) => editor.editCanvas(file?.text ?? "", change),
      expectedHash,
    );
    return reply;
  },
};

export type Engines = {
  [Name in keyof typeof ENGINES]: (typeof ENGINES)[Name] extends (
    vault: VaultFiles,
    ...args: infer Args
  ) => infer Result
    ? (...args: Args) => Result
    : never;
};

const ENTRIES = Object.entries(ENGINES) as [
  string,
  (vault: VaultFiles, ...args: unknown[]) => Promise<unknown>,
][];

/** Binds every engine to a vault. `give` may replace each result, such as with a copy. */
export function enginesOf(vault: VaultFiles, give?: (result: unknown) => unknown): Engines {
  const engines: Record<string, unknown> = {};
  for (const [name, engine] of ENTRIES)
    engines[name] = (...args: unknown[]) => engine(vault, ...args).then(give);
  return engines as Engines;
}
