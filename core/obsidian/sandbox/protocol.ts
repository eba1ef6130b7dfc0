// What passes between the sandbox and its host, for any guest. All of it goes as JSON.

/** The programs that can run inside. The build bundles each into one script. */
export type Guest = "dataview" | "templater";

export interface Job {
  /** The note that the code runs for. */
  readonly path: string;
  /** Set when that note is not saved yet. */
  readonly properties?: Readonly<Record<string, unknown>>;
  readonly vaultName: string;
  /** How far the guest's "now" lies from the real one. */
  readonly clockShiftMs: number;
  readonly locale: string;
  readonly firstWeekday: number;
}

export type FileRow = readonly [path: string, ctime: number, mtime: number, size: number];

/** What a guest's `app` asks of the vault. */
export interface AppRequests {
  files(): { files: FileRow[]; folders: string[] };
  resolve(link: string, from: string): string | undefined;
  linkText(path: string, from: string): string;
  read(path: string, subpath?: string): string;
  metadata(path: string): object | undefined;
  tagCounts(): Record<string, number>;
  properties(text: string): Record<string, unknown>;
  setProperties(text: string, set: Record<string, unknown>, remove: string[]): string;
}

/** The answers to a guest's requests. They may take time, though the guest sees plain calls. */
export type Host<Requests> = {
  [Name in keyof Requests]: Requests[Name] extends (...args: infer Args) => infer Result
    ? (...args: Args) => Result | Promise<Result>
    : never;
};

export interface Reply {
  readonly result?: unknown;
  readonly error?: string;
  /** The error is ours: in Obsidian, the request would have been met. */
  readonly isRefusal?: boolean;
}
