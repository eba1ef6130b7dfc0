// Every link of a note's text. A batch of moves rewrites the same long index note again and again, so the links of
// the last few long texts are kept, and carried over to the next version where that is sure to be right.
import { countWhile } from "../base/collections.ts";
import { lineStart } from "../markdown/lines.ts";
import { isPlainTarget, MAY_ENCLOSE } from "../markdown/link-syntax.ts";
import { type LooseLink, looseLinks } from "../markdown/loose-links.ts";
import { parseNote } from "../markdown/parse.ts";
import type { Splice } from "../markdown/types.ts";

const LONG_TEXT = 20_000;
const MAX_KEPT = 8;
const KEPT_MS = 1000;
/** Each is checked against its whole line, which may be the whole note. With more, parsing again is quicker. */
const MAX_SPLICES = 32;

/** The last used first. */
let kept: { text: string; links: readonly LooseLink[] }[] = [];
let expiry: NodeJS.Timeout | undefined;

export function allLinks(text: string): readonly LooseLink[] {
  return keep(text, keptLinks(text) ?? [...parseNote(text).links, ...looseLinks(text)]);
}

export function keptLinks(text: string): readonly LooseLink[] | undefined {
  return kept.find((each) => each.text === text)?.links;
}

/** The links of `after`, which is `before` with some parts of its links replaced. Those of `before` are used up. */
export function linksAfter(before: string, splices: readonly Splice[], after: string): readonly LooseLink[] {
  const links = keptLinks(before);
  kept = kept.filter((each) => each.links !== links);
  if (splices.length > MAX_SPLICES) return allLinks(after);
  const inOrder = splices.toSorted((a, b) => a.start - b.start);
  const byStart = new Map(inOrder.map(({ start, text }) => [start, text]));
  const isPlain = ({ syntax, property, start, targetSpan }: LooseLink): boolean =>
    byStart.has(targetSpan.start) &&
    syntax === "wiki" &&
    property === undefined &&
    isPlainTarget(before.slice(targetSpan.start, targetSpan.end)) &&
    isPlainTarget(byStart.get(targetSpan.start)!) &&
    !MAY_ENCLOSE.test(before.slice(lineStart(before, start), start));
  if (links?.filter(isPlain).length !== splices.length) return allLinks(after);

  const growth = [0];
  for (const { start, end, text } of inOrder) growth.push(growth.at(-1)! + text.length - (end - start));
  const at = (offset: number): number => offset + growth[countWhile(inOrder, ({ end }) => end <= offset)]!;
  const move = (span: { start: number; end: number }): void => {
    span.start = at(span.start);
    span.end = at(span.end);
  };
  // Copies of thousands of links would cost more to collect than all the rest of the work.
  for (const link of links) {
    if (link.end < inOrder[0]!.start) continue;
    const target = byStart.get(link.targetSpan.start);
    if (target !== undefined) Object.assign(link, { target });
    move(link);
    move(link.targetSpan);
    if (link.subpathSpan) move(link.subpathSpan);
  }
  return keep(after, links);
}

function keep(text: string, links: readonly LooseLink[]): readonly LooseLink[] {
  if (text.length < LONG_TEXT) return links;
  kept = [{ text, links }, ...kept.filter((each) => each.links !== links)].slice(0, MAX_KEPT);
  (expiry ??= setTimeout(() => (kept = []), KEPT_MS).unref()).refresh();
  return links;
}
