import { MynoteError } from "../base/errors.ts";
import { fittingEnd } from "../base/json.ts";
import type { ParsedNote, Span } from "../markdown/types.ts";

export interface Position {
  /** A line of the file, from 1. */
  readonly offset?: number;
  /** Where in that line to go on, in UTF-16 units from 0. Only a line longer than a reply needs it. */
  readonly column?: number;
}

export interface WindowRequest extends Position {
  /** The most lines. */
  readonly limit?: number;
}

export interface Window extends Span {
  readonly startLine: number;
  readonly endLine: number;
  readonly totalLines: number;
  readonly truncated?: true;
  readonly next?: Position;
}

/** The part of `range` that a request asks for, in whole lines, as far as `maxBytes` of JSON goes. */
export function windowOf(note: ParsedNote, range: Span, request: WindowRequest, maxBytes: number): Window {
  const { text, lineCount } = note;
  const startOf = (line: number): number =>
    line > lineCount ? text.length : Math.max(line === 1 ? 0 : note.lineSpan(line).start, range.start);
  const lastLine = note.lineAt(Math.max(range.start, range.end - 1));
  const startLine = Math.max(request.offset ?? 1, note.lineAt(range.start));
  if (startLine > lastLine) {
    throw new MynoteError("INVALID_ARGUMENT", `offset ${startLine} is past the last line, ${lastLine}.`);
  }
  const start = Math.min(startOf(startLine) + (request.column ?? 0), range.end);
  if (request.column && start >= startOf(startLine + 1)) {
    throw new MynoteError(
      "INVALID_ARGUMENT",
      `column ${request.column} is past the end of line ${startLine}.`,
    );
  }
  const wantedEnd = Math.min(startOf(startLine + (request.limit ?? Infinity)), range.end);
  let end = fittingEnd(text, { start, end: wantedEnd }, maxBytes);
  if (end < wantedEnd && note.lineAt(end) > startLine) end = startOf(note.lineAt(end));
  const window = {
    start,
    end,
    startLine,
    endLine: note.lineAt(Math.max(start, end - 1)),
    totalLines: lineCount,
  };
  if (end >= range.end) return window;
  const offset = note.lineAt(end);
  return { ...window, truncated: true, next: { offset, column: end - startOf(offset) || undefined } };
}
