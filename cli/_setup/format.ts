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

export function splice(text: string, start: number, end: number, insert: string): string {
  return text.slice(0, start) + insert + text.slice(end);
}
