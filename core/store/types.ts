/**
 * Paths here are vault paths (see ../paths.ts). The store alone knows a file's spelling on disk, which may
 * be NFD. Every failure is a MynoteError that names the vault path and never the absolute one.
 */

export interface FileStat {
  readonly size: number;
  readonly mtimeMs: number;
  readonly birthtimeMs: number;
  /** Differs whenever the file may have changed. */
  readonly version: string | number;
}

export interface Snapshot extends FileStat {
  readonly bytes: Buffer;
}

export interface Location {
  /** The real path: links followed, and the parts that exist in their own letter case. */
  readonly path: string;
  /** A `placeholder` is a file that iCloud has not downloaded. */
  readonly kind: "file" | "folder" | "placeholder" | "missing";
}

interface Skipped {
  readonly path: string;
  readonly reason: string;
  /** It stands for a folder, whatever its name looks like, and is not among the listed ones. */
  readonly isFolder?: true;
}

/** Leaves out dot-names and symbolic links. */
export interface Listing {
  readonly files: string[];
  readonly folders: string[];
  /** Unreadable folders, and iCloud placeholders by the path of the file that they stand for. */
  readonly skipped: Skipped[];
}

/**
 * No step replaces a file that it has not read. Missing parent folders are made, and undo removes them.
 * `move` and `trash` take a file or a whole folder, `remove` a file, and `rmdir` an empty folder.
 */
export type Step =
  | { readonly kind: "create"; readonly path: string; readonly bytes: Buffer }
  | {
      readonly kind: "replace";
      readonly path: string;
      /** The commit fails with CONFLICT unless the file still holds these bytes. */
      readonly before: Buffer;
      readonly bytes: Buffer;
      /** Text that both versions hold and that the journal must not copy. */
      readonly secrets?: readonly string[];
      /** No error names this file, and the journal passes the mark on so that no listing does. */
      readonly silent?: true;
    }
  | { readonly kind: "move"; readonly path: string; readonly to: string }
  | { readonly kind: "trash" | "remove" | "mkdir"; readonly path: string }
  | {
      readonly kind: "rmdir";
      readonly path: string;
      /** A folder that still holds something stays, and that is no error. */
      readonly ifEmpty?: true;
    };

export interface ChangeOrigin {
  /** Commits with one id form one change, which one undo takes back. */
  readonly id: string;
  readonly tool: string;
  /** The name under `clients` in the config, if any. */
  readonly client?: string;
}

/** A return from the trash shows as `create`. Parent folders that came or went on the way do not show. */
export interface ChangeStep {
  readonly kind: Step["kind"];
  readonly path: string;
  readonly to?: string;
  readonly silent?: true;
}

export interface Change extends ChangeOrigin {
  readonly timeMs: number;
  readonly steps: readonly ChangeStep[];
  readonly undone: boolean;
  /** The id of the change that this one took back. */
  readonly undoes?: string;
}

export interface UndoOptions {
  readonly dryRun?: boolean;
  /** Steps that run before the undo, in the same commit. */
  readonly first?: readonly Step[];
  /** Sees each file that the undo would rewrite or, without `restored`, remove. It may refuse by throwing. */
  readonly check?: (path: string, current: Buffer, restored: Buffer | undefined) => void;
}

export interface Writer {
  /** Journals and applies the steps in order: all of them or, after an error or a kill, none. */
  commit(steps: readonly Step[], origin: ChangeOrigin): Promise<void>;
  /** Restores every byte as a new change, or throws CONFLICT with `details.paths` and changes nothing. */
  undo(id: string, origin: ChangeOrigin, options?: UndoOptions): Promise<void>;
}

export interface Store {
  /** The vault's real, absolute path. */
  readonly root: string;
  /**
   * Where a caller's path leads, whether or not it exists. Throws INVALID_PATH for `..`, dot-names and links
   * that leave the vault, and AMBIGUOUS when only letter case tells two files apart and neither is exact.
   */
  locate(path: string): Location;
  /** True if the last name of a path that `locate` accepts is a symbolic link. */
  isLink(path: string): boolean;
  /** The next three take paths that `locate`, `walk` or `watch` gave. */
  stat(path: string): FileStat | undefined;
  /** Throws TOO_LARGE, without reading, beyond `maxBytes`. */
  read(path: string, maxBytes: number): Snapshot;
  /** Everything below a folder. Throws VAULT_UNAVAILABLE when the root is gone. */
  walk(folder: string): Promise<Listing>;
  /** The text of one of the few settings files under `.obsidian/` that the product uses. */
  readSetting(name: string): string | undefined;
  /**
   * Reports the files and folders that may have changed, batched; `""` asks for a look at everything. A folder
   * is watched from the moment that a later `walk` finds it, so that no change falls between the two.
   */
  watch(onChange: (paths: string[]) => void): void;
  /** Runs `work` while no other caller, in any process, writes to this vault. */
  exclusive<T>(work: (writer: Writer) => Promise<T>): Promise<T>;
  /** Rolls back and clears whatever a killed process left. Cheap when there is nothing. */
  recover(): Promise<void>;
  /** The journal, newest first. */
  changes(): Iterable<Change>;
  /** Waits for pending writes, then lets go of every handle. */
  close(): Promise<void>;
}

export interface StoreOptions {
  readonly root: string;
  /** The user's state folder for this product; the journal lives below it. */
  readonly stateDir: string;
  readonly warn: (message: string) => void;
}
