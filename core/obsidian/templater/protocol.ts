// What crosses the wall of the sandbox. All of it goes as JSON.

export interface Job {
  readonly text: string;
  readonly templatePath: string;
  /** The note that is being made. */
  readonly path: string;
  readonly properties: Readonly<Record<string, unknown>>;
  readonly tags: readonly string[];
  readonly vaultName: string;
  /** How far the template's "now" lies from the real one. */
  readonly clockShiftMs: number;
  readonly locale: string;
  readonly firstWeekday: number;
}

export interface Rendered {
  readonly text: string;
  /** Where the template moves the note, if it does. */
  readonly path?: string;
  /** Each names something that did not run, and why. */
  readonly problems: readonly string[];
}

export interface Question {
  readonly question: string;
  readonly default?: string;
  readonly choices?: readonly string[];
}

export type FileRow = readonly [path: string, ctime: number, mtime: number, size: number];

/** All that a template can ask of the world outside. */
export interface Requests {
  job(): Job;
  finish(rendered: Rendered): void;
  /** `repeat` counts the times that this pass has put the same question before. */
  answer(question: Question, repeat: number): string;
  /** The index of the choice. */
  choose(question: Question, repeat: number): number;
  files(): { files: FileRow[]; folders: string[] };
  resolve(link: string, from: string): string | undefined;
  linkText(path: string, from: string): string;
  read(path: string, subpath?: string): string;
  scriptPath(name: string): string | undefined;
  script(path: string): string;
  metadata(path: string): object | undefined;
  tagCounts(): Record<string, number>;
  properties(text: string): Record<string, unknown>;
  setProperties(text: string, set: Record<string, unknown>, remove: string[]): string;
  localise(
    kind: "date" | "time" | "both" | "format" | "number",
    value: number,
    ...options: unknown[]
  ): string;
}

export type Reply = { readonly result?: unknown; readonly error?: string };
