import { matchAt } from "./spans.ts";
import type { Span, Splice } from "./types.ts";

/** A string of YAML or JSON. The span covers it as written, without quotes. */
export interface QuotedString extends Span {
  readonly value: string;
  readonly quote: '"' | "'" | "";
}

const ESCAPE = /\\(?:x[\da-f]{2}|u[\da-f]{4}|[^])/iy;
const LONG_ESCAPE = /\\U[\da-fA-F]{8}/y;
const WHITESPACE = /[\s\x85]/;

/**
 * Maps spans of a string's value to the text in which it is written. Folding and indentation change only
 * whitespace, so the other characters are matched up in order, and a span loses any whitespace at its ends.
 */
export function sourceMapper(text: string, string: QuotedString): (span: Span) => Span {
  const { value, quote } = string;
  if (text.slice(string.start, string.end) === value) {
    return ({ start, end }) => ({ start: string.start + start, end: string.start + end });
  }
  const starts = new Uint32Array(value.length + 1);
  const ends = new Uint32Array(value.length + 1).fill(string.start);
  let at = string.start;
  for (let index = 0; index < value.length; index++) {
    ends[index + 1] = ends[index]!;
    if (WHITESPACE.test(value[index]!)) continue;
    let written = "";
    do {
      written = unitAt(text, at, quote);
      at += written.length;
    } while (at < string.end && standsForWhitespace(written));
    starts[index] = at - written.length;
    ends[index + 1] = at;
    // One `\U` escape can stand for both halves of a surrogate pair.
    if (written.length === 10 && value.codePointAt(index)! > 0xffff) ends[++index + 1] = at;
  }
  starts[value.length] = ends[value.length]!;
  for (let index = value.length - 1; index >= 0; index--) starts[index] ||= starts[index + 1]!;
  return ({ start, end }) => ({ start: starts[start]!, end: Math.max(starts[start]!, ends[end]!) });
}

function unitAt(text: string, at: number, quote: QuotedString["quote"]): string {
  if (quote === "'" && text[at] === "'") return "''";
  if (quote !== '"' || text[at] !== "\\") return text[at] ?? " ";
  return (matchAt(LONG_ESCAPE, text, at) ?? matchAt(ESCAPE, text, at))?.[0] ?? "\\";
}

function standsForWhitespace(written: string): boolean {
  if (written.length === 1) return WHITESPACE.test(written);
  if (written.length === 2) return /^\\[\stnvfrN_LP]/.test(written);
  return WHITESPACE.test(String.fromCodePoint(Number.parseInt(written.slice(2), 16)));
}

/** How text is written inside a YAML or JSON string that opens with `quote`. */
export function escapeFor(quote: string | undefined, text: string): string {
  if (quote === "'") return text.replaceAll("'", "''");
  return quote === '"' ? JSON.stringify(text).slice(1, -1) : text;
}

/** Carries splices of a string's value over to the text in which it is written. */
export function intoSource(source: string, string: QuotedString, splices: readonly Splice[]): Splice[] {
  if (splices.length === 0) return [];
  const toSource = sourceMapper(source, string);
  return splices.map((splice) => ({ ...toSource(splice), text: escapeFor(string.quote, splice.text) }));
}
