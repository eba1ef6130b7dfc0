// What the server answers the view.
import type { Asked } from "./questions.ts";

type Action = "create" | "replace" | "move" | "trash" | "remove" | "mkdir" | "rmdir";

export interface FileRow {
  readonly path: string;
  readonly action: Action;
  readonly to?: string | undefined;
}

export interface ShownFile extends FileRow {
  /** Its place among all the files of its change. */
  readonly index: number;
  /** The hunks of a unified diff, or their start if `rest` gives the offset from which more follows. */
  readonly diff?: string | undefined;
  readonly rest?: number | undefined;
  /** Why a change to text has no diff. */
  readonly unavailable?: string | undefined;
  readonly undone?: true | undefined;
  /** The plugin that would run the code that it gains. */
  readonly script?: string | undefined;
  /** Why it cannot be approved. */
  readonly conflict?: string | undefined;
}

interface Summary {
  readonly id: string;
  readonly tool: string;
  readonly client: string;
  /** Local time, as `YYYY-MM-DDTHH:mm`. */
  readonly time: string;
  readonly count: number;
}

export interface Waiting extends Summary {
  readonly revision: string;
  readonly reasons: readonly string[];
  /** Its files cannot be decided one by one. */
  readonly isWhole: boolean;
}

export interface Past extends Summary {
  /** The file that tells most about it. */
  readonly first: FileRow | undefined;
  readonly state: "undone" | "partlyUndone" | undefined;
  readonly isUndo: boolean;
  readonly sitting: Sitting;
}

/** One client's changes with no long pause between them. Its id is that of its oldest change. */
export interface Sitting {
  readonly id: string;
  readonly start: string;
  readonly end: string;
  readonly count: number;
  readonly canUndo: boolean;
}

interface Answers {
  list: {
    vault: string;
    vaults: string[];
    /** The obsidian:// link to the vault. */
    uri: string;
    canUndo: boolean;
    /** An interrupted change is not rolled back in full. */
    isInterrupted: boolean;
    waiting: Waiting[];
    past: Past[];
    next: number | undefined;
  };
  /** A page of a change's link repairs, or of its other files. `repairs` counts the first kind. */
  files: { files: ShownFile[]; total: number; repairs: number; conflicts: number };
  diff: Pick<ShownFile, "diff" | "rest" | "unavailable">;
  sitting: { changes: string[] };
  decide: object;
  undo: { warning?: string; pending?: string };
  /** Only on the page. `stamp` differs once there is something new to list. */
  status: { stamp: string; key: string };
}

export type Question = Asked["ask"];
export type Request<Name extends Question> = Omit<Extract<Asked, { ask: Name }>, "ask">;
export type Answer<Name extends Question> = Answers[Name];
export type Target = Pick<Request<"diff">, "id" | "revision">;
export type Decision = Request<"decide">;

export interface Failure {
  readonly code: string;
  readonly message: string;
  /** For an undo: the first of `total` files that cannot go back, and how many others can. */
  readonly conflicts?: readonly { path: string; cause: string; reason: string; change?: string }[];
  readonly total?: number;
  readonly rest?: number;
}

/** What the proof of a decision signs. */
export function signedText({ verdict, id, revision, paths, reason }: Decision): string {
  return JSON.stringify([verdict, id, revision, paths ?? null, reason ?? ""]);
}
