import { guardRegex } from "../base/regex.ts";
import { escapeRegExp } from "../base/text.ts";
import { lineCounter } from "../markdown/lines.ts";
import type { Span } from "../markdown/types.ts";
import { type Document, plainText } from "./document.ts";
import { foldWithOffsets } from "./fold.ts";
import { characterStart, headingAbove } from "./passages.ts";
import { matchingPart } from "./query/evaluate.ts";
import type { Leaf, Query } from "./query/parse.ts";
import { bestCluster, type Hit, hitsIn } from "./rank/proximity.ts";
import { rarity, type Term } from "./rank/score.ts";

const PIECE_CHARS = 8000;
/** Past this, any match is good enough. */
const ENOUGH_CHARS = 200_000;
const MAX_LEAF_HITS = 200;
/** A page of a PDF is chosen by this many words, each followed through this many pages. */
const PAGE_CLUES = { words: 6, pages: 100 };
/** How far a cut may move to fall between words. */
const SLACK = 12;

/** What to show: exact matches of `leaves` or, if there are none to look for, the best gathering of `terms`. */
export interface Sought {
  readonly query: Query;
  readonly leaves: readonly Leaf[];
  readonly terms: readonly Term[];
}

export interface Place {
  readonly line?: number;
  /** In a PDF. */
  readonly page?: number;
  readonly heading?: string;
  /** The note's own text around the place, on one line, in about `width` units. */
  excerpt(width: number): string;
}

/** The best place to show of a document: in its body if anything matches there, else its head, else its start. */
export function placeIn(document: Document, sought: Sought, width: number): Place {
  const { parsed } = document;
  const clean = sought.leaves.some((leaf) => leaf.type === "regex")
    ? (text: string) => plainText(text).normalize()
    : plainText;
  const text = clean(document.text);
  const cleanOffset = (offset: number): number => clean(document.text.slice(0, offset)).length;
  const bodyStart = cleanOffset(parsed.bodyStart);
  const part = matchingPart(sought.query, document) ?? bestPage(document, sought);
  const find = (start: number, end: number): Span | undefined => locate(text, { start, end }, sought, width);
  const partStart = part ? cleanOffset(part.start) : 0;
  const match = part
    ? (find(partStart, cleanOffset(part.end)) ?? { start: partStart, end: partStart })
    : (find(bodyStart, text.length) ??
      find(0, bodyStart) ??
      propertyIn(text.slice(0, bodyStart), sought.query));
  if (!match) {
    const start = bodyStart + Math.max(text.slice(bodyStart).search(/\S/), 0);
    return { page: document.pageAt(start), excerpt: (room) => cut(text, start, start, start, room) };
  }
  const excerpt = (room: number): string =>
    match.start >= bodyStart
      ? cut(text, bodyStart, match.start, match.end, room)
      : entryAt(text, match, room);
  if (document.file.kind !== "note") return { page: document.pageAt(match.start), excerpt };
  const line = lineCounter(text)(match.start);
  return { line, heading: headingAbove(parsed, line), excerpt };
}

/** The page of a PDF with the words that the fewest of its pages have. A book is too long to fold for each hit. */
function bestPage(document: Document, { leaves, terms }: Sought): Span | undefined {
  const { pages, text } = document;
  if (!pages) return undefined;
  const clues =
    leaves.length > 0
      ? leaves.flatMap((leaf) =>
          leaf.type === "text" && leaf.folded ? { word: leaf.folded, weight: 1 } : [],
        )
      : terms
          .map(({ probe, weight }) => ({ word: probe.needle, weight }))
          .sort((a, b) => b.weight - a.weight);
  const scores = new Map<Span, number>();
  for (const { word, weight } of clues.slice(0, PAGE_CLUES.words)) {
    const pattern = new RegExp(escapeRegExp(word), "gi");
    const holders: Span[] = [];
    for (let match; holders.length < PAGE_CLUES.pages && (match = pattern.exec(text));) {
      holders.push(pages[document.pageAt(match.index)! - 1]!);
      pattern.lastIndex = Math.max(holders.at(-1)!.end, pattern.lastIndex);
    }
    const worth = weight * rarity(holders.length, Math.min(pages.length, PAGE_CLUES.pages));
    for (const page of holders) scores.set(page, (scores.get(page) ?? 0) + worth);
  }
  return [...scores].sort(([, a], [, b]) => b - a)[0]?.[0];
}

/** The name of the first property that the query asks for. */
function propertyIn(head: string, query: Query): Span | undefined {
  if ("parts" in query) return query.parts.map((part) => propertyIn(head, part)).find(Boolean);
  if (query.type !== "property" || query.key.type !== "text") return undefined;
  const folded = foldWithOffsets(head);
  const at = folded.text.indexOf(`\n${query.key.folded}:`) + 1;
  return at === 0
    ? undefined
    : { start: folded.sourceOffset(at), end: folded.sourceOffset(at + query.key.folded.length) };
}

/** Of frontmatter, only the rest of the property that holds the match is worth showing. */
function entryAt(text: string, match: Span, width: number): string {
  const reach = match.end + width * 2;
  const nextEntry = text.slice(match.end, reach).search(/\n(?![ \t]|- )/);
  const end = nextEntry < 0 ? reach : match.end + nextEntry;
  return cut(text.slice(0, end), 0, match.start, match.end, width);
}

function locate(text: string, within: Span, { leaves, terms }: Sought, width: number): Span | undefined {
  const part = text.slice(within.start, within.end);
  const words = leaves.flatMap((leaf) => (leaf.type === "text" && leaf.folded ? leaf.folded : []));
  const span =
    leaves.length === 0
      ? bestGathering(
          part,
          terms.map(({ probe }) => probe.word),
          (folded) => hitsIn(folded, terms),
          width,
        )
      : (firstMatch(part, leaves) ?? bestGathering(part, words, (folded) => wordHits(folded, words), width));
  return span && { start: within.start + span.start, end: within.start + span.end };
}

function firstMatch(text: string, leaves: readonly Leaf[]): Span | undefined {
  for (const leaf of leaves) {
    const match = leaf.type === "regex" && guardRegex(leaf.regex, text, () => leaf.regex.exec(text));
    if (match) return { start: match.index, end: match.index + match[0].length };
    const at = leaf.type === "text" && leaf.matchCase ? text.indexOf(leaf.text) : -1;
    if (leaf.type === "text" && at >= 0) return { start: at, end: at + leaf.text.length };
  }
  return undefined;
}

/** Reads piece by piece, until every word has been seen. */
function bestGathering(
  text: string,
  words: readonly string[],
  find: (folded: string) => Hit[],
  width: number,
): Span | undefined {
  let best: (Span & { weight: number }) | undefined;
  const seen = new Set<number>();
  const overlap = width + 4 * Math.max(...words.map((word) => word.length));
  for (let start = 0; start < text.length && seen.size < words.length; start += PIECE_CHARS) {
    if (best && start > ENOUGH_CHARS) break;
    const folded = foldWithOffsets(text.slice(start, start + PIECE_CHARS + overlap));
    const hits = find(folded.text);
    for (const hit of hits) seen.add(hit.term);
    const cluster = bestCluster(hits, width * 0.7);
    if (!cluster || (best && best.weight >= cluster.weight)) continue;
    const last = hits[cluster.last]!;
    best = {
      start: start + folded.sourceOffset(hits[cluster.first]!.offset),
      end: start + folded.sourceOffset(last.offset + words[last.term]!.length),
      weight: cluster.weight,
    };
  }
  return best;
}

/** A long word is likelier to be the rare one, and a match inside a word or an address is seldom the one meant. */
function wordHits(folded: string, words: readonly string[]): Hit[] {
  const hits: Hit[] = [];
  words.forEach((word, term) => {
    const limit = hits.length + MAX_LEAF_HITS;
    for (
      let at = folded.indexOf(word);
      at >= 0 && hits.length < limit;
      at = folded.indexOf(word, at + word.length)
    ) {
      const isInside = at > 0 && /[\w/.=%-]/.test(folded[at - 1]!);
      hits.push({ offset: at, term, weight: isInside ? word.length / 2 : word.length });
    }
  });
  return hits.sort((a, b) => a.offset - b.offset);
}

/** About `width` units that hold the match, from the start of its line if that is near. */
function cut(text: string, floor: number, matchStart: number, matchEnd: number, width: number): string {
  const lead = Math.max(Math.floor((width - (matchEnd - matchStart)) / 2), 0);
  let start = Math.max(Math.min(matchStart - lead, text.length - width), floor);
  const lineBreak = text.slice(start, matchStart).lastIndexOf("\n");
  start += lineBreak + 1;
  const startsLine = start === floor || text[start - 1] === "\n";
  if (!startsLine) start += text.slice(start - 1, Math.min(start + SLACK, matchStart)).indexOf(" ") + 1 || 1;
  if (!startsLine) start = characterStart(text, start - 1);
  let end = Math.min(start + width, text.length);
  const earliestStop = Math.min(Math.max(matchEnd, start + width / 2), end) | 0;
  const paragraphEnd = text.slice(earliestStop, end + 2).indexOf("\n\n");
  if (paragraphEnd >= 0) end = earliestStop + paragraphEnd;
  else if (end < text.length) {
    const earliest = Math.max(end - SLACK, Math.min(matchEnd, end));
    const space = text.slice(earliest, end + 1).search(/\s\S*$/);
    end = space >= 0 ? earliest + space : characterStart(text, end);
  }
  const shown = text
    .slice(start, end)
    .replace(/[ \t\n]+/g, " ")
    .trim();
  const endsLine = end === text.length || text[end] === "\n";
  return shown && `${startsLine ? "" : "…"}${shown}${endsLine ? "" : "…"}`;
}
