import type { ParsedNote, Span } from "../markdown/types.ts";

const LIST_ITEM = /^[\s>]*(?:[-*+]|\d{1,9}[.)])\s/;

/** The stretches between consecutive headings, each with its heading. */
export function sectionsOf({ headings, bodyStart, text }: ParsedNote): Span[] {
  const starts = [bodyStart, ...headings.map((heading) => heading.start)];
  return starts
    .map((start, index) => ({ start, end: starts[index + 1] ?? text.length }))
    .filter(({ start, end }) => start < end);
}

/** The body's headings, paragraphs, list items, tables and fenced blocks, without their last line ending. */
export function blocksOf(parsed: ParsedNote): Span[] {
  const { text, bodyStart } = parsed;
  const wholes = new Map<number, number>();
  for (const { start, end } of [...parsed.headings, ...parsed.regions.filter((region) => region.fence)]) {
    wholes.set(parsed.lineAt(start), parsed.lineAt(end - 1));
  }
  const blocks: { start: number; end: number }[] = [];
  let isOpen = false;
  for (let line = parsed.lineAt(bodyStart); line <= parsed.lineCount; line++) {
    const { start, end } = parsed.lineSpan(line);
    if (start < bodyStart) continue;
    const content = text.slice(start, end);
    const lastLine = wholes.get(line);
    const isBlank = content.trim() === "";
    if (lastLine !== undefined) blocks.push({ start, end: parsed.lineSpan((line = lastLine)).end });
    else if (isOpen && !isBlank && !LIST_ITEM.test(content)) blocks.at(-1)!.end = end;
    else if (!isBlank) blocks.push({ start, end });
    isOpen = lastLine === undefined && !isBlank;
  }
  return blocks;
}

/** The text of the last heading at or above a line. */
export function headingAbove({ headings }: ParsedNote, line: number): string | undefined {
  return headings.findLast((heading) => heading.line <= line)?.text || undefined;
}
