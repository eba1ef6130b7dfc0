/**
 * Paths here are vault paths (see ../base/paths.ts). The store alone knows a file's spelling on disk, which may
 * be NFD. Every failure is a MynoteError that names the vault path and never the absolute one.
 */

export interface FileStat {
  readonly size: number;
  readonly mtimeMs: number;
  readonly birthtimeMs: number;
  /** Differs whenever the file may have changed. */
  readonly version: string | number;
  /** Its content is in the cloud, and reading it would start a download. */
  readonly evicted?: true;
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
 * What a caller asks for. The planner turns each step into the operations that the journal records.
 * No step replaces a file that it has not read. Missing parent folders are made, and undo removes them.
 * `move` and `trash` take a file or a whole folder, `remove` a file, and `rmdir` an empty folder.
 */
export type Step = {
  /** For a part of a folder that does not go whole, the step that a preview shows in its place. */
  readonly partOf?: Step;
} & (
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
  /** `carried` is the text of a note that lives on in another. */
  | { readonly kind: "trash"; readonly path: string; readonly carried?: string }
  | { readonly kind: "remove" | "mkdir"; readonly path: string }
  | {
      readonly kind: "rmdir";
      readonly path: string;
      /** A folder that still holds something stays, without an error. */
      readonly ifEmpty?: true;
    }
);

export interface ChangeOrigin {
  /** Commits with one id form one change, which one undo takes back. */
  readonly id: string;
  readonly tool: string;
  /** The name under `clients` in the config, if any. */
  readonly client?: string;
  /** The name that the client gave for itself. It is only shown, and grants nothing. */
  readonly agent?: string;
  /** What was hidden from the client that made it. */
  readonly concealed?: readonly string[];
}

/**
 * A step as the journal lists it. A return from the trash shows as `create`. Parent folders that came or went
 * on the way do not show.
 */
export interface StepSummary {
  readonly kind: Step["kind"];
  readonly path: string;
  readonly to?: string;
  readonly silent?: true;
}

export interface Change extends ChangeOrigin {
  readonly timeMs: number;
  readonly steps: readonly StepSummary[];
  readonly undone: boolean;
  /** For each step that has been taken back, by its position, the id of the undo. */
  readonly undoneBy: ReadonlyMap<number, string>;
  /** What this change took back, and the id of the newest change among that. */
  readonly tookBack: readonly ChangePart[];
  readonly undoes?: string;
}

/** A change, or those of its steps whose positions are given. */
export interface ChangePart {
  readonly id: string;
  readonly steps?: readonly number[] | undefined;
}

export interface UndoOptions {
  readonly dryRun?: boolean;
  /** What to take back, newest first, if that is not just the whole change. */
  readonly parts?: readonly ChangePart[];
  /** The path to use for a step's own, where its file has moved since. Null if the file is not to be found. */
  readonly pathOf?: (id: string, position: number) => string | null | undefined;
  /** Hears of each step that cannot be taken back. `isTaken` means that another file has the name it needs. */
  readonly onConflict?: (id: string, position: number, isTaken: boolean) => void;
  /** Sees the steps once all is checked, and can stop their commit. A return from the trash is a `move` here. */
  readonly holdsBack?: (steps: readonly Step[]) => Promise<boolean>;
  /** Steps that run before the undo, in the same commit. */
  readonly first?: readonly Step[];
  /** Sees each file that the undo would rewrite or, without `restored`, remove. It may refuse by throwing. */
  readonly check?: (path: string, current: Buffer, restored: Buffer | undefined) => void;
  /**
   * Takes the change out of a file that was edited since, or gives undefined where it cannot. With this, a text file
   * that was edited since its move goes back as it is.
   */
  readonly merge?: (
    path: string,
    texts: { readonly before: Buffer; readonly after: Buffer; readonly current: Buffer },
  ) => { bytes: Buffer; secrets?: readonly string[] } | undefined;
}

export interface Writer {
  /** Journals and applies the steps in order: all of them or, after an error or a kill, none. */
  commit(
    steps: readonly Step[],
    origin: ChangeOrigin,
    options?: { readonly dryRun?: boolean; readonly tookBack?: readonly ChangePart[] | undefined },
  ): Promise<void>;
  /** Restores every byte as a new change and gives its steps, or throws CONFLICT with `details.paths` and changes nothing. */
  undo(id: string, origin: ChangeOrigin, options?: UndoOptions): Promise<Step[]>;
}
