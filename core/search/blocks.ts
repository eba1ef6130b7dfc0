import type { ParsedNote, Span } from "../markdown/types.ts";

/** The stretches between consecutive headings, each with its heading. */
export function sectionsOf({ headings, bodyStart, text }: ParsedNote): Span[] {
  const starts = [bodyStart, ...headings.map((heading) => heading.start)];
  return starts
    .map((start, index) => ({ start, end: starts[index + 1] ?? text.length }))
    .filter(({ start, end }) => start < end);
}

/** The text of the last heading at or above a line. */
export function headingAbove({ headings }: ParsedNote, line: number): string | undefined {
  return headings.findLast((heading) => heading.line <= line)?.text || undefined;
}
