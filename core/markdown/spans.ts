import { countWhile } from "../base/collections.ts";
import type { Span, Splice } from "./types.ts";

/** Shared by every empty facet, so that a plain note holds no arrays of its own. */
export const NONE: readonly never[] = Object.freeze([]);

/** A list to keep for long: a grown array carries spare room, and its copy does not. */
export function compact<T>(items: readonly T[]): readonly T[] {
  return items.length === 0 ? NONE : items.slice();
}

/**
 * `indexOf` for offsets that never go back, giving Infinity for a miss.
 * It remembers its answer, so a loop that keeps asking stays linear.
 */
export function finder(text: string, needle: string | RegExp): (from: number) => number {
  let found = -1;
  return (from) => {
    if (found >= from) return found;
    if (typeof needle === "string") {
      found = text.indexOf(needle, from);
    } else {
      needle.lastIndex = from;
      found = needle.exec(text)?.index ?? -1;
    }
    if (found < 0) found = Infinity;
    return found;
  };
}

/** The match of a sticky or global pattern from an offset. */
export function matchAt(pattern: RegExp, text: string, offset: number): RegExpExecArray | null {
  pattern.lastIndex = offset;
  return pattern.exec(text);
}

/** The span that holds an offset, among spans that are in order and do not overlap. */
export function spanAt<T extends Span>(spans: readonly T[], offset: number): T | undefined {
  if (spans.length === 0) return undefined;
  const span = spans[countWhile(spans, ({ start }) => start <= offset) - 1];
  return span && offset < span.end ? span : undefined;
}

export function shift({ start, end }: Span, by: number): Span {
  return { start: start + by, end: end + by };
}

export function isSpaceOrTab(code: number): boolean {
  return code === 32 || code === 9;
}

/** Narrows a span past the spaces and tabs at both ends. */
export function trimSpan(text: string, start: number, end: number): Span {
  while (start < end && isSpaceOrTab(text.charCodeAt(start))) start++;
  while (end > start && isSpaceOrTab(text.charCodeAt(end - 1))) end--;
  return { start, end };
}

/** Overwrites spans, which are in order, and keeps every offset. */
export function blank(text: string, spans: readonly Span[], filler: string): string {
  let result = "";
  let copied = 0;
  for (const { start, end } of spans) {
    if (end <= copied) continue;
    result += text.slice(copied, start) + filler.repeat(end - Math.max(start, copied));
    copied = end;
  }
  return result + text.slice(copied);
}

/** Puts spans in order and joins those that overlap. A joined span keeps the first one's other fields. */
export function mergeSpans<T extends Span>(spans: readonly T[]): T[] {
  const merged: T[] = [];
  for (const span of spans.toSorted((a, b) => a.start - b.start || b.end - a.end)) {
    const last = merged.at(-1);
    if (!last || span.start >= last.end) merged.push(span);
    else if (span.end > last.end) merged[merged.length - 1] = { ...last, end: span.end };
  }
  return merged;
}

/** Applies splices that do not overlap, given in any order, and keeps every other character. */
export function applySplices(text: string, splices: readonly Splice[]): string {
  let result = "";
  let copied = 0;
  for (const splice of splices.toSorted((a, b) => a.start - b.start || a.end - b.end)) {
    if (splice.start < copied) throw new RangeError(`Splices overlap at offset ${splice.start}`);
    result += text.slice(copied, splice.start) + splice.text;
    copied = splice.end;
  }
  return result + text.slice(copied);
}
