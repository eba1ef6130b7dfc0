import { guardRegex } from "../base/regex.ts";
import { escapeRegExp } from "../base/text.ts";
import { lineCounter } from "../markdown/lines.ts";
import { ROW_BREAK } from "../markdown/tables.ts";
import type { Span } from "../markdown/types.ts";
import { type Document, plainText } from "./document.ts";
import { foldWithOffsets } from "./fold.ts";
import { characterStart, headingAbove } from "./passages.ts";
import { matchingPart } from "./query/evaluate.ts";
import type { Leaf, Query } from "./query/parse.ts";
import { phraseOf } from "./query/phrases.ts";
import { bestCluster, type Hit, merged } from "./rank/proximity.ts";
import { type Reader, type Reading, SHORT_CHARS } from "./rank/reading.ts";
import { rarity, type Term } from "./rank/score.ts";

/** Past this, any match is good enough. */
const ENOUGH_CHARS = 200_000;
const MAX_LEAF_HITS = 200;
/** A page of a PDF is chosen by this many words, each followed through this many pages. */
const PAGE_CLUES = { words: 6, pages: 100 };
const USUAL_WORD_CHARS = 32;
const BINDING = /[\w/.=%-]/;
/** How far a cut may move to fall between words. */
const SLACK = 12;

/** What to show: exact matches of `leaves` or, if there are none to look for, the best gathering of `terms`. */
export interface Sought {
  readonly query: Query;
  readonly leaves: readonly Leaf[];
  readonly terms: readonly Term[];
  readonly reader: Reader;
}

type Read = (start: number, end: number) => Reading;

export interface Place {
  readonly line?: number;
  /** In a PDF. */
  readonly page?: number;
  readonly heading?: string;
  /** The note's own text around the place, on one line but for the rows of a table, in about `width` units. */
  excerpt(width: number): string;
}

/** The best place to show of a document: in its body if anything matches there, else its head, else its start. */
export function placeIn(document: Document, sought: Sought, width: number): Place {
  const { parsed, text: source } = document;
  const clean = sought.leaves.some((leaf) => leaf.type === "regex")
    ? (text: string) => plainText(text).normalize()
    : plainText;
  const text = clean(source);
  const cleanOffset = (offset: number): number =>
    text === source ? offset : clean(source.slice(0, offset)).length;
  const bodyStart = cleanOffset(parsed.bodyStart);
  const part = matchingPart(sought.query, document) ?? bestPage(document, sought);
  const read: Read = (start, end) =>
    text === source ? sought.reader.part(document, start, end) : sought.reader.text(text.slice(start, end));
  const find = (start: number, end: number): Span | undefined => {
    const match = firstMatch(text.slice(start, end), sought.leaves);
    if (match) return { start: start + match.start, end: start + match.end };
    // A short text is one piece, which ranking may have read.
    const gathering = bestGathering(
      read,
      text.length > SHORT_CHARS ? start : 0,
      { start, end },
      sought,
      width,
    );
    return gathering ?? phraseThroughMarkup(read, { start, end }, sought.leaves);
  };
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
  if (document.file.kind === "canvas" || document.pages || document.format === "picture")
    return { page: document.pageAt(match.start), excerpt };
  const line = lineCounter(text)(match.start);
  // An attachment's text has a blank line added at the top.
  return { line: document.format ? line - 1 : line, heading: headingAbove(parsed, line), excerpt };
}

/** The start of a known passage of a note. */
export function placeAt({ parsed, text }: Document, { start }: Span): Place {
  const line = parsed.lineAt(start);
  return {
    line,
    heading: headingAbove(parsed, line),
    excerpt: (room) => cut(text, start, start, start, room),
  };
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

function firstMatch(text: string, leaves: readonly Leaf[]): Span | undefined {
  for (const leaf of leaves) {
    const match = leaf.type === "regex" && guardRegex(leaf.regex, text, () => leaf.regex.exec(text));
    if (match) return { start: match.index, end: match.index + match[0].length };
    const at = leaf.type === "text" && leaf.matchCase ? text.indexOf(leaf.text) : -1;
    if (leaf.type === "text" && at >= 0) return { start: at, end: at + leaf.text.length };
  }
  return undefined;
}

function phraseThroughMarkup(read: Read, { start, end }: Span, leaves: readonly Leaf[]): Span | undefined {
  for (const leaf of leaves) {
    const pattern = leaf.type === "text" && phraseOf(leaf)?.pattern;
    if (!pattern) continue;
    const { folded } = read(start, end);
    const match = pattern.exec(folded.text);
    if (!match) continue;
    const [first, last] = [match.index, match.index + match[0].length];
    return { start: start + folded.sourceOffset(first), end: start + folded.sourceOffset(last) };
  }
  return undefined;
}

/** Reads piece by piece from `start`, until every word has been seen. */
function bestGathering(
  read: Read,
  start: number,
  within: Span,
  { leaves, terms }: Sought,
  width: number,
): Span | undefined {
  const words = leaves.length > 0 ? wordsOf(leaves) : terms.map(({ probe }) => probe.word);
  let unseen = words.map((word, term) => ({
    term,
    needle: leaves.length > 0 ? word : terms[term]!.probe.needle,
  }));
  let best: (Span & { weight: number }) | undefined;
  // The same for most queries, so that they read the same pieces.
  const overlap = width + 4 * Math.max(USUAL_WORD_CHARS, ...words.map((word) => word.length));
  for (; start < within.end && unseen.length > 0; start += SHORT_CHARS) {
    if (best && start - within.start > ENOUGH_CHARS) break;
    const reading = read(start, Math.min(start + SHORT_CHARS + overlap, within.end));
    const { folded } = reading;
    if (best && !unseen.some(({ needle }) => folded.text.includes(needle))) continue;
    const from = start < within.start ? folded.foldedOffset(within.start) : 0;
    const hits =
      leaves.length > 0
        ? wordHits(folded.text, from, words)
        : reading.hits.filter((hit) => hit.offset >= from);
    if (start + SHORT_CHARS < within.end)
      unseen = unseen.filter(({ term }) => !hits.some((hit) => hit.term === term));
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

function wordsOf(leaves: readonly Leaf[]): string[] {
  return leaves.map((leaf) => (leaf.type === "text" ? leaf.folded : "")).filter(Boolean);
}

/** A long word is likelier to be the rare one, and a match inside a word or an address is seldom the one meant. */
function wordHits(folded: string, from: number, words: readonly string[]): Hit[] {
  let hits: Hit[] = [];
  words.forEach((word, term) => {
    const found: Hit[] = [];
    for (
      let at = from;
      found.length < MAX_LEAF_HITS && (at = folded.indexOf(word, at)) >= 0;
      at += word.length
    ) {
      const isInside = at > from && BINDING.test(folded[at - 1]!);
      found.push({ offset: at, term, weight: isInside ? word.length / 2 : word.length });
      // With one word, nothing later can be better.
      if (!isInside && words.length === 1) break;
    }
    hits = merged(hits, found);
  });
  return hits;
}

/** Any run of white space but a lone space, which is most of them and needs no replacing. */
const UNEVEN_SPACE = /[ \t\r\n]{2,}|[\t\r\n]/g;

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
    .trim()
    .split(ROW_BREAK)
    .map((line) => line.replace(UNEVEN_SPACE, " ").trim())
    .filter(Boolean)
    .join("\n");
  const endsLine = end === text.length || text[end] === "\n";
  return shown && `${startsLine ? "" : "…"}${shown}${endsLine ? "" : "…"}`;
}
