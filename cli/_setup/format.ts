export type Table = Record<string, unknown>;
export type KeyPath = readonly string[];

/** A kind of settings file. Its edits are splices: every other character stays as it is. */
export interface Format {
  /** Throws, naming the line, for text that is not of this kind. */
  parse(text: string): Table;
  set(text: string, path: KeyPath, value: unknown): string;
  /** The key must be there. */
  remove(text: string, path: KeyPath): string;
}

export function isTable(value: unknown): value is Table {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function splice(text: string, start: number, end: number, insert: string): string {
  return text.slice(0, start) + insert + text.slice(end);
}

export function lineEndingOf(text: string): string {
  return /\r?\n/.exec(text)?.[0] ?? "\n";
}

/** The first character of the line that holds an offset. */
export function lineStart(text: string, offset: number): number {
  return text.slice(0, offset).lastIndexOf("\n") + 1;
}

/** Where the line that holds an offset ends, before its line ending. */
export function lineEnd(text: string, offset: number): number {
  return offset + text.slice(offset).search(/\r?\n|$/);
}
