import type { EditReport } from "../edit/edit-note.ts";
import type { ListedTask, TaskFacts, TaskStatus } from "../obsidian/tasks/facts.ts";
import type { DryRun, FileDiff, Previewed } from "../vault/types.ts";

/** How many links or tags of one file are concerned. */
export interface FileCount {
  readonly path: string;
  readonly count: number;
}

export interface Rewritten extends Previewed {
  /** How many links or tags were rewritten. */
  readonly count: number;
  /** The files that hold them, by the paths that they have afterwards. */
  readonly updated: readonly FileCount[];
  /** Agent instructions, such as CLAUDE.md, that hold such links or tags, which a person must change. */
  readonly notUpdated: readonly FileCount[];
}

/** A file that gives an old name on `count` lines, of which `line` is the first. */
export interface StaleFile extends FileCount {
  readonly line: number;
}

/** What still gives an old name, and is not rewritten. */
export interface Stale {
  /** The files that give it in a query, a plugin's block or another place that is not a link. */
  readonly queriesToCheck: readonly StaleFile[];
  /** Obsidian's bookmarks and settings files that give an old path. */
  readonly settingsToCheck?: readonly string[] | undefined;
}

export interface Relinked extends Rewritten, Stale {}

export interface Renamed extends Relinked {
  readonly from: string;
  readonly to: string;
}

export interface Moved extends Renamed {
  /** For a folder, how many files moved. */
  readonly files?: number | undefined;
  /** The note that stands for a folder, where it had to follow. */
  readonly folderNote?: { readonly from: string; readonly to: string } | undefined;
  /** The agent instructions of a folder. */
  readonly leftInPlace: readonly string[];
}

/** A property of which two merged notes had different single values. */
export interface PropertyConflict {
  readonly property: string;
  readonly kept: unknown;
  readonly dropped: unknown;
}

export interface Merged extends Relinked {
  readonly from: string;
  readonly into: string;
  readonly conflicts: readonly PropertyConflict[];
  /** The block ids, footnotes, link definitions and headings that needed another name. */
  readonly renamed: readonly { readonly from: string; readonly to: string }[];
}

export interface Extracted extends Rewritten {
  readonly from: string;
  readonly to: string;
  /** The link that stands in the section's place. */
  readonly link: string;
  readonly warning?: string | undefined;
}

export interface DanglingLink {
  readonly path: string;
  readonly line: number;
  readonly text: string;
  /** A namesake of the deleted file that takes the link over. */
  readonly nowLeadsTo?: string | undefined;
}

export interface Removed extends Previewed {
  readonly path: string;
  readonly trashed: boolean;
  /** For a folder, how many files went. */
  readonly files?: number | undefined;
  readonly dangling: readonly DanglingLink[];
  readonly leftInPlace: readonly string[];
}

export interface RenamedHeading extends Rewritten {
  readonly path: string;
  readonly line: number;
  readonly from: string;
  readonly to: string;
}

export interface ChangeSummary {
  readonly change: string;
  readonly tool: string;
  readonly client?: string | undefined;
  /** Local time, as `YYYY-MM-DDTHH:mm`. */
  readonly time: string;
  readonly undone?: true | undefined;
  readonly paths: readonly string[];
}

export interface HistoryFilter {
  /** A path, name or alias, or the path or name of a file that is gone. Its earlier names count too. */
  readonly note?: string | undefined;
  readonly since?: Date | undefined;
  readonly change?: string | undefined;
  /** Only this client's changes. */
  readonly own?: boolean | undefined;
}

export interface PastChange extends Omit<ChangeSummary, "paths"> {
  /** Some of its files have been taken back. */
  readonly partlyUndone?: true | undefined;
  /** The change that this one took back, or the newest of several. */
  readonly undoes?: string | undefined;
  /** What it did to each file or, if one was asked for, to that file. */
  readonly files: () => Promise<PastFile[]>;
}

export interface PastFile extends Pick<FileDiff, "path" | "action" | "to"> {
  readonly undone?: true | undefined;
  /** Whether only the paths changed, of links to files with these names, given in lower case. */
  isLinkRepair(names: readonly string[]): boolean;
  /** `unavailable` says why a change to text has no diff. */
  diff(): Promise<FileDiff & { readonly unavailable?: string }>;
  /** The whole text from before the change, with secrets masked. Throws if there is none to show. */
  before(): Promise<string>;
}

export interface UndoRequest extends DryRun {
  /** Takes back every change from this time on that still stands. */
  readonly since?: Date | undefined;
  /** Only what was done to these files. */
  readonly notes?: readonly string[] | undefined;
  /** Leaves as they are the files that cannot go back, and takes back the rest. */
  readonly skipConflicts?: boolean | undefined;
  /** Only this client's changes. */
  readonly own?: boolean | undefined;
}

/** A file that cannot go back. `change` is the later change that is in the way, if it is in the history. */
export interface UndoConflict {
  readonly path: string;
  readonly cause: "edited" | "moved" | "replaced" | "lost";
  readonly reason: string;
  readonly change?: string | undefined;
}

export interface Undone extends Previewed {
  /** How many changes were taken back, if more than one. `undid` and `tool` are those of the newest. */
  readonly changes?: number | undefined;
  /** The files that `skipConflicts` left as they are. */
  readonly conflicts?: readonly UndoConflict[] | undefined;
  readonly warning?: string | undefined;
  /** The files that were edited since, and keep those edits. */
  readonly merged?: readonly string[] | undefined;
  /** The id of the change that was taken back. */
  readonly undid: string;
  /** Where files moved back: what became of the links and paths written since. */
  readonly relinked?: Relinked | undefined;
  readonly tool: string;
  readonly paths: readonly string[];
}

export interface TaskMove {
  readonly line: number;
  /** A heading or a lane. Without one, the task goes to the note's end. */
  readonly moveTo?: string;
  readonly toNote?: string;
  readonly status?: TaskStatus;
  readonly expectedText?: string;
  readonly expectedHash?: string;
}

/** `path`, `hash` and `diff` are those of the note that the task was in. */
export interface MovedTask extends EditReport {
  /** Absent when the task asked to be deleted on completion. */
  readonly task?: TaskFacts & Partial<ListedTask>;
  /** The hash of the other note. */
  readonly toHash?: string;
  readonly nextTask?: TaskFacts;
  readonly linksRewritten?: number;
  readonly warning?: string;
}

/** The changes that span files. Each checks the policy for every file first, and is all or nothing. */
export interface Organizer {
  /** Moves or renames a note, another file or a folder, and keeps every link pointing at the same file. */
  move(from: string, to: string, options?: DryRun): Promise<Moved>;
  /** What still gives the old path of a move that has been made. Both paths are full ones. */
  leftByMove(from: string, to: string): Promise<Stale>;
  /** Moves a file, or a folder named with a trailing `/`, to the vault's `.trash/`. */
  remove(name: string, options?: DryRun & { readonly permanent?: boolean | undefined }): Promise<Removed>;
  /** Renames a tag, and those nested below it, in every note, canvas and base. */
  renameTag(from: string, to: string, options?: DryRun): Promise<Renamed>;
  /** Renames a heading and the links to it. */
  renameHeading(note: string, from: string, to: string, options?: DryRun): Promise<RenamedHeading>;
  /** Appends a note to another, joins their properties and tags, redirects its links and trashes it. */
  merge(from: string, into: string, options?: DryRun): Promise<Merged>;
  /** Moves a section to a new note, and leaves a link. Links into the section follow. */
  extract(note: string, heading: string, to: string, options?: DryRun): Promise<Extracted>;
  /** Moves a task, with what is nested in it, to another heading, lane or note. */
  moveTask(note: string, move: TaskMove): Promise<MovedTask>;
  /** Takes back changes, as one new change; by default the latest of this session that still stands. */
  undo(change?: string | readonly string[], options?: UndoRequest): Promise<Undone>;
  /** The changes in the journal, newest first. */
  changes(): Promise<ChangeSummary[]>;
  /** Like `changes`, with what each did to its files. */
  history(filter?: HistoryFilter): Promise<PastChange[]>;
  /** Makes a folder and its parents, and describes it if asked. One that is there already is no error. */
  makeFolder(path: string, description?: string): Promise<{ path: string; change?: string; existed?: true }>;
  /** Removes an empty folder, and its description. */
  removeFolder(path: string): Promise<{ path: string; change?: string }>;
}
