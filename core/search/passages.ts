import { countWhile } from "../base/collections.ts";
import { blocksOf } from "../markdown/structure.ts";
import type { ParsedNote, Span } from "../markdown/types.ts";

/** Units that are whole characters wherever they stand: Latin, kana and common ideographs. */
const SIMPLE = /^[\n -\u02ff\u3001\u3002\u3041-\u3096\u30a1-\u30ff\u4e00-\u9fff]*$/;
const FLAG_HALF = /[\u{1f1e6}-\u{1f1ff}]/u;
/** Longer than any real character; flags pair up from the start of their run, and need more. */
const LOOKBACK = { character: 32, flags: 2048 };

/** Made on first use, which is slow. It keeps nothing between calls. */
let segmenter: Intl.Segmenter | undefined;

/** The start of the character, as a reader sees it, that holds `offset`. */
export function characterStart(text: string, offset: number): number {
  if (offset >= text.length || SIMPLE.test(text.slice(Math.max(offset - 1, 0), offset + 1))) return offset;
  const isFlag = FLAG_HALF.test(text.slice(Math.max(offset - 1, 0), offset + 2));
  let from = Math.max(offset - (isFlag ? LOOKBACK.flags : LOOKBACK.character), 0);
  if (from > 0 && text.codePointAt(from - 1)! > 0xffff) from--;
  return (
    from +
    (segmenter ??= new Intl.Segmenter()).segment(text.slice(from, offset + 2)).containing(offset - from)!
      .index
  );
}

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

const SENTENCE_END = /[。!?！？][」』）"']*|\.["')]*(?=\s)|\n/g;

/**
 * Cuts a note's body into passages of at most `most` units. A heading always starts one and keeps
 * the text below it; other blocks are joined until a passage has `enough`.
 */
export function passagesOf(parsed: ParsedNote, enough: number, most: number): Span[] {
  const headingLines = new Set(parsed.headings.map((heading) => heading.line));
  const passages: { start: number; end: number }[] = [];
  let afterHeading = false;
  for (const block of blocksOf(parsed)) {
    const isHeading = headingLines.has(parsed.lineAt(block.start));
    for (const { start, end } of piecesOf(parsed.text, block, most)) {
      const last = passages.at(-1);
      const hasRoom = last && !isHeading && last.end - last.start < enough && end - last.start <= most;
      if (last && (hasRoom || (afterHeading && end - last.start <= most * 1.25))) last.end = end;
      else passages.push({ start, end });
      afterHeading = isHeading;
    }
  }
  return passages;
}

/** Where a passage's text starts, after any headings that open it. */
export function belowHeadings({ headings, text }: ParsedNote, { start, end }: Span): number {
  const last = headings[countWhile(headings, (heading) => heading.start < end) - 1];
  return last && last.end > start && last.end < end ? trimmed(text, last.end, end).start : start;
}

/** Widens a span to whole sentences, as far as `within` allows. */
export function wholeSentences(text: string, span: Span, within: Span): Span {
  const ends = sentenceEnds(text, within);
  const start = ends.findLast((end) => end <= span.start) ?? within.start;
  return trimmed(text, start, ends.find((end) => end >= span.end) ?? within.end);
}

/** A block that is too long is cut after a sentence, or failing that between any two characters. */
function piecesOf(text: string, block: Span, most: number): Span[] {
  const pieces: Span[] = [];
  let { start } = block;
  while (block.end - start > most) {
    const limit = start + most;
    const end =
      sentenceEnds(text, { start: start + most / 4, end: limit }).at(-1) ?? characterStart(text, limit);
    pieces.push(trimmed(text, start, end));
    start = end;
  }
  pieces.push(pieces.length > 0 ? trimmed(text, start, block.end) : block);
  return pieces.filter((piece) => piece.start < piece.end);
}

function sentenceEnds(text: string, { start, end }: Span): number[] {
  return Array.from(
    text.slice(start, end).matchAll(SENTENCE_END),
    (match) => start + match.index + match[0].length,
  );
}

function trimmed(text: string, start: number, end: number): Span {
  const part = text.slice(start, end);
  return { start: end - part.trimStart().length, end: start + part.trimEnd().length };
}
