import { lineEnd, lineStart } from "../markdown/lines.ts";
import type { Span } from "../markdown/types.ts";

export function lineAround(text: string, offset: number): string {
  return text.slice(lineStart(text, offset), lineEnd(text, offset));
}

export function countNewlines(text: string): number {
  let count = 0;
  for (let at = text.indexOf("\n"); at >= 0; at = text.indexOf("\n", at + 1)) count++;
  return count;
}

/** A span of whole lines without the blank ones at either end; undefined when all are blank. */
export function filledLines(text: string, { start, end }: Span): Span | undefined {
  const isBlank = (offset: number): boolean => " \t\r\n".includes(text[offset]!);
  let first = start;
  let last = end - 1;
  while (first < end && isBlank(first)) first++;
  if (first >= end) return undefined;
  while (isBlank(last)) last--;
  return { start: Math.max(lineStart(text, first), start), end: Math.min(lineEnd(text, last), end) };
}

export function trimBlankLines(text: string): string {
  const filled = filledLines(text, { start: 0, end: text.length });
  return filled ? text.slice(filled.start, filled.end) : "";
}

export function withEol(text: string, eol: string): string {
  return text.replace(/\r?\n/g, eol);
}

/** Replaces a span. New lines end in `eol`; unchanged lines at either end keep the ending they had. */
export function replaceSpan(text: string, span: Span, content: string, eol: string): string {
  const old = text.slice(span.start, span.end);
  return text.slice(0, span.start) + inPlaceOf(old, content, eol) + text.slice(span.end);
}

/** `content` with the line endings that it should have where `old` stood. */
export function inPlaceOf(old: string, content: string, eol: string): string {
  if (withEol(old, eol) === old) return withEol(content, eol);
  const oldLines = old.split(/(?<=\n)/);
  const lines = withEol(content, eol).split(/(?<=\n)/);
  const shared = Math.min(oldLines.length, lines.length);
  let head = 0;
  for (; head < shared && withEol(oldLines[head]!, eol) === lines[head]; head++)
    lines[head] = oldLines[head]!;
  for (let back = 1; back <= shared - head && withEol(oldLines.at(-back)!, eol) === lines.at(-back); back++) {
    lines[lines.length - back] = oldLines.at(-back)!;
  }
  return lines.join("");
}
