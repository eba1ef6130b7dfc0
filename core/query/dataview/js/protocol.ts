// What DataviewJS's guest and its host say to each other.
import type { AppRequests, Job } from "../../../obsidian/sandbox/protocol.ts";

export type LinkRow = readonly [
  path: string,
  type: "file" | "header" | "block",
  subpath: string | null,
  display: string | null,
  embed: boolean,
];

/** A value as JSON. `{}` is a missing one. */
export type Wire = null | boolean | number | string | readonly Wire[] | Tagged;

export interface Tagged {
  /** The number of a page, a page's `file` or a list item, which stays with the host until its fields are read. */
  readonly id?: number;
  readonly dataArray?: readonly Wire[];
  readonly object?: Readonly<Record<string, Wire>>;
  readonly link?: LinkRow;
  readonly date?: number;
  readonly zone?: string;
  readonly duration?: object;
  /** One that JSON cannot spell. */
  readonly number?: string;
}

export interface Script {
  readonly code: string;
  readonly isInline: boolean;
}

/** What a script rendered, as Markdown, or why it cannot be shown. */
export type Shown = { readonly text: string } | { readonly error: string };

export interface Settings {
  readonly renderNullAs: string;
  readonly defaultDateFormat: string;
  readonly defaultDateTimeFormat: string;
}

export interface ScriptJob extends Job {
  readonly settings: Settings;
  readonly functions: readonly string[];
  /** The room for what one script renders. */
  readonly maxBytes: number;
}

export interface Requests extends AppRequests {
  job(): ScriptJob;
  /** Hands in what the last script rendered, and takes the next. */
  next(shown?: Shown): Script | undefined;
  /** The code, changed so that no failure of its asynchronous work goes unseen. */
  watched(code: string): string;
  pages(source: string): number[];
  page(link: string, from: string): number | undefined;
  /** One field of up to `count` objects, from the one numbered `id`. Without a key, the names of their fields. */
  column(id: number, count: number, key?: string): Wire[];
  query(text: string, from: string): { type: string; columns: string[]; rows: Wire };
  evaluate(expression: string, variables: Wire): Wire;
  call(name: string, args: Wire): Wire;
  /** Reads a text as an inline field's value. */
  parse(text: string): Wire;
  headingInLink(heading: string): string;
  /** Reads data as a property's value. */
  literal(data: unknown): Wire;
  /** The file that a path names, beside `from` or else from the root. */
  locate(path: string, from: string): string | undefined;
  csv(path: string): Wire;
  /** For each note, how often it links to each file, or to each name that no file has. */
  linkCounts(isResolved: boolean): Record<string, Record<string, number>>;
}
