import type { Span } from "./types.ts";

/** Where the text starts, after any byte order mark. */
export function textStart(text: string): number {
  return text.charCodeAt(0) === 0xfeff ? 1 : 0;
}

export function withoutBom(text: string): string {
  return text.slice(textStart(text));
}

/** A text's line ending is that of its first line. */
export function lineEndingOf(text: string): "\n" | "\r\n" {
  return text[text.indexOf("\n") - 1] === "\r" ? "\r\n" : "\n";
}

/** The start of the line that holds an offset. */
export function lineStart(text: string, offset: number): number {
  return (offset > 0 && text.lastIndexOf("\n", offset - 1) + 1) || textStart(text);
}

/** The end of the line that holds an offset, before its line ending. */
export function lineEnd(text: string, offset: number): number {
  const newline = text.indexOf("\n", offset);
  if (newline < 0) return text.length;
  return newline > offset && text.charCodeAt(newline - 1) === 13 ? newline - 1 : newline;
}

/** The start of the next line, or the text's end. */
export function nextLine(text: string, offset: number): number {
  return text.indexOf("\n", offset) + 1 || text.length;
}

/** Each line of a span, without its line ending. */
export function linesOf(text: string, { start, end }: Span): Span[] {
  const lines: Span[] = [];
  for (let at = start; at < end; at = nextLine(text, at)) {
    lines.push({ start: at, end: Math.min(lineEnd(text, at), end) });
  }
  return lines;
}

/** A text's lines without BOM or line endings. */
export function splitLines(text: string): string[] {
  const lines = withoutBom(text).split(/\r?\n/);
  if (lines.at(-1) === "") lines.pop();
  return lines;
}

/** The offset after every `\n`, with 0 first. */
export function lineStarts(text: string): Uint32Array {
  const starts = [0];
  for (let at = text.indexOf("\n"); at >= 0; at = text.indexOf("\n", at + 1)) starts.push(at + 1);
  return Uint32Array.from(starts);
}

/** Gives the line of offsets that never go back, without building a table of lines. */
export function lineCounter(text: string): (offset: number) => number {
  let line = 1;
  let newline = text.indexOf("\n");
  return (offset) => {
    while (newline >= 0 && newline < offset) {
      line++;
      newline = text.indexOf("\n", newline + 1);
    }
    return line;
  };
}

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
