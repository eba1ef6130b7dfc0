import type { ParsedNote } from "../markdown/types.ts";

interface FileFacts {
  readonly path: string;
  /** The last segment, with its extension. */
  readonly name: string;
  /** The last segment, without its extension. */
  readonly title: string;
  readonly size: number;
  readonly mtimeMs: number;
  readonly birthtimeMs: number;
  /** Matched by the vault's "Excluded files" setting: links reach it, but searches and counts leave it out. */
  readonly excluded: boolean;
}

/** A `.md` file as it was at one moment, with its secrets masked. A change makes a new object. */
export interface Note extends FileFacts {
  readonly kind: "note";
  /** The whole text, with any BOM, frontmatter and tag line. */
  readonly text: string;
  /** The text below the frontmatter and the tag line. */
  readonly body: string;
  readonly hash: string;
  readonly tags: readonly string[];
  readonly properties: Readonly<Record<string, unknown>>;
  readonly parsed: ParsedNote;
  /** False when some bytes could not be decoded; such a note cannot be edited. */
  readonly isUtf8: boolean;
}

/** A `.canvas` or `.base` file, with its secrets masked. */
export interface DataFile extends FileFacts {
  readonly kind: "canvas" | "base";
  readonly text: string;
}

/** Any other file, and any note that could not be read: links to it still resolve. */
export interface Attachment extends FileFacts {
  readonly kind: "attachment";
  /** Its content is in the cloud. Reading it downloads it, so work on many files should pass it by. */
  readonly evicted?: true;
}

export type VaultFile = Note | DataFile | Attachment;

/** Data derived from the files that one policy can see. The vault feeds it and keeps it current. */
export interface VaultIndex {
  /** Adds a file, or replaces the one at its path. Must be cheap: leave the rest to `work`. */
  set(file: VaultFile): void;
  delete(path: string): void;
  /** Does a millisecond or so of pending work. Returns false when none is left. */
  work?(): boolean;
}

export interface Found {
  readonly path: string;
  /** The `#Heading` or `#^id` of link text, with its `#`. */
  readonly subpath?: string;
  /** Other files that the name fits. */
  readonly ambiguous?: readonly string[];
}

export interface Saved {
  readonly note: Note;
  /** Absent when the note was created. */
  readonly before?: Note;
  /** The id for `undo`; absent in a dry run, and when the text was already as asked. */
  readonly change?: string;
}

export interface DryRun {
  /** Runs every check and reports what would happen, but changes nothing. */
  readonly dryRun?: boolean | undefined;
}

export interface Outcome {
  /** The id for `undo`; absent for a dry run, and when there was nothing to change. */
  readonly change?: string | undefined;
  readonly dryRun?: true | undefined;
}

/** One thing that a change does to a file or folder. */
export interface FileDiff {
  readonly path: string;
  readonly action: "create" | "replace" | "move" | "trash" | "remove" | "mkdir" | "rmdir";
  readonly to?: string;
  /** A unified diff of the masked text. */
  readonly diff?: string;
  /** The diff is too long to give whole, or took too long to work out. */
  readonly truncated?: true;
}

export interface Previewed extends Outcome {
  /** In a dry run, the first few things that the change would do. */
  readonly diffs?: readonly FileDiff[];
  /** How many are left out of `diffs`. */
  readonly moreDiffs?: number | undefined;
}

export interface Changed<Result> extends Previewed {
  /** What the change's function returned. */
  readonly result: Result;
}

export interface FileFilter {
  /** Includes subfolders. A folder that does not exist is an error. */
  readonly folder?: string;
  /** Matched against the path below `folder`. */
  readonly glob?: string;
  readonly withExcluded?: boolean;
}

export interface VaultOptions {
  readonly name: string;
  readonly readOnly: boolean;
  /** Absent when the whole vault may be written. */
  readonly writePaths?: readonly string[];
  readonly hideSecrets: boolean;
  /** The policy may keep some files from this client. */
  readonly hidesFiles: boolean;
  readonly scan: "recursive" | "root";
  /** As configured, or else as the vault's notes have it. */
  readonly tagStyle: "line" | "frontmatter";
  /** Where new notes go, as configured or else as the vault has it. Empty for the root. */
  readonly notesDir: string;
  /** Most of the vault's notes are in folders. */
  readonly filesByFolder: boolean;
  /** Its notes are named by their titles, with no date or time. */
  readonly namesByTitle: boolean;
  readonly attachmentsDir?: string;
  readonly daily: { readonly prefix: string; readonly tags: readonly string[]; readonly locale?: string };
}

export interface VaultReader {
  /** Finds a note by path, name, alias or link text. With `anyKind`, other files too. */
  find(name: string, options?: { anyKind?: boolean; forWrite?: boolean }): Promise<Found>;
  /** Reads a note, by path, name or alias, as it is on disk now. */
  read(note: string): Promise<Note>;
  /** The file at exactly this path as it is on disk now, if there is one. */
  file(path: string): Promise<VaultFile | undefined>;
  /** An attachment's bytes. One that is `evicted` is downloaded first. */
  readBytes(path: string): Promise<Buffer>;
  /** One of Obsidian's settings files, such as `daily-notes.json`, parsed. */
  setting(name: string): Promise<unknown>;
  /** An Obsidian plugin's `data.json`, parsed, by the plugin's id. It can hold keys, and is not masked. */
  pluginSettings(id: string): Promise<unknown>;

  /** Files of every kind, in no set order. */
  list(filter?: FileFilter): Promise<VaultFile[]>;
  notes(filter?: FileFilter): Promise<Note[]>;
  folders(): Promise<string[]>;
  /** A folder's path in its own spelling; the root for no name. Throws FILE_NOT_FOUND. */
  folder(name: string | undefined): Promise<string>;
  /** Whether a path is closed to this client, existing or not. Ask before you repeat one that a setting gives. */
  hides(path: string): boolean;
  /** How many files or folders could not be read; undefined for none. */
  skipped(): Promise<number | undefined>;
  unreadable(): Promise<{ path: string; reason: string }[]>;
  /** What to tell the user while an interrupted change is not rolled back in full. It names no file. */
  interrupted(): string | undefined;
  /** The one current instance of an index. Its `work` is finished first, or with `wait: false` goes on behind. */
  index<T extends VaultIndex>(type: new () => T, options?: { wait?: boolean }): Promise<T>;
}

export interface VaultWriter {
  /** Whether this client's policy lets it write there. */
  canWrite(path: string): boolean;
  /** Replaces a note's whole text with what `transform` returns, which may run more than once. */
  update(
    note: string,
    transform: (note: Note) => string,
    options?: { expectedHash?: string },
  ): Promise<Saved>;
  /** Like `update`, for an exact path; `transform` gets undefined when there is no such note yet. */
  write(
    /** A function is asked while the write lock is held, for a path that depends on what exists. */
    path: string | (() => Promise<string>),
    transform: (note: Note | undefined) => string,
    options?: { expectedHash?: string },
  ): Promise<Saved>;
  /** Makes a new note. A taken path is an error or, with `numbered`, gains `-2`, `-3` and so on. */
  create(path: string, text: string, options?: { numbered?: boolean }): Promise<Saved>;
  /** Like `write`, for a `.canvas` or `.base` file. */
  writeData(
    path: string,
    transform: (file: DataFile | undefined) => string,
  ): Promise<{ path: string; change?: string }>;
  /** Makes a new attachment; a taken path gains a number. */
  attach(path: string, bytes: Buffer): Promise<{ path: string; change?: string }>;
}
