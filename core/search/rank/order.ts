import { countWhile } from "../../base/collections.ts";
import { folderOf, nameOf } from "../../base/paths.ts";
import type { Document } from "../document.ts";
import { fold, type Folded } from "../fold.ts";
import type { Matches } from "../query/find.ts";
import type { TextQuery } from "../query/parse.ts";
import { bestPassage, type Hit, hitsIn, nearnessFor, proximityScore } from "./proximity.ts";
import type { Term } from "./score.ts";

export const SORT_ORDERS = ["relevance", "date", "modified", "created", "name"] as const;
export type SortOrder = (typeof SORT_ORDERS)[number];

type Documents = readonly (Document | undefined)[];
type Compare = (a: number, b: number) => number;

/** Only this many of the best can gain from being read again, so the order is the same for every page. */
const SHORTLIST = { ranked: 40, exact: 15 };

/** The first `count` ids by relevance. A note whose title, or else alias, is the folded `name` comes first. */
export function mostRelevant(matches: Matches, count: number, name?: string): number[] {
  const { ids, documents, scores, terms, reading } = matches;
  const isRanked = reading.match === "ranked";
  const shortlist = isRanked ? SHORTLIST.ranked : SHORTLIST.exact;
  const byScore: Compare = (a, b) => scores[b]! - scores[a]! || byPath(documents, a, b);
  const titled = name ? withTitle(matches, name) : [];
  const best = firstBy(ids, Math.max(count, shortlist), byScore);
  const rivals = best.slice(0, shortlist);
  if (terms.length > 1 && best.length > 1) reread(rivals, matches, isRanked);
  const aliased = name ? rivals.filter((id) => hasAlias(documents[id]!, name)) : [];
  return [...new Set(titled.sort(byScore).concat(aliased.sort(byScore), best.sort(byScore)))].slice(0, count);
}

function withTitle({ ids, documents, terms, corpus }: Matches, name: string): number[] {
  // Such a note has every word of the name in its title, so any one of them finds it.
  const probe = terms.find((term) => name.includes(term.probe.word))?.probe;
  if (!probe) return [];
  const { size, ids: holders, title } = corpus.mentions.get(probe)!;
  const found: number[] = [];
  for (let index = 0; index < size; index++) {
    const id = holders[index]!;
    if (title[index] === 0 || corpus.titleLengths[id] !== name.length) continue;
    if (ids.includes(id) && fold(documents[id]!.file.title) === name) found.push(id);
  }
  return found;
}

function hasAlias({ parsed }: Document, name: string): boolean {
  // Most heads can be ruled out without parsing their YAML.
  const head = parsed.text.slice(0, parsed.bodyStart);
  return fold(head).includes(name) && parsed.aliases.some((alias) => fold(alias) === name);
}

/** The first `count` ids by name, or newest first. */
export function firstInOrder(
  ids: readonly number[],
  count: number,
  documents: Documents,
  order: Exclude<SortOrder, "relevance">,
  dayOf?: (path: string) => string | undefined,
): number[] {
  if (order === "name") {
    const { compare } = new Intl.Collator("en", { numeric: true });
    return firstBy(
      ids,
      count,
      (a, b) => compare(documents[a]!.file.title, documents[b]!.file.title) || byPath(documents, a, b),
    );
  }
  const times = new Float64Array(documents.length);
  for (const id of ids) {
    const document = documents[id]!;
    const { path, mtimeMs, birthtimeMs } = document.file;
    const day = order === "date" && dayOf?.(path);
    if (day) times[id] = Date.parse(`${day}T00:00`);
    else times[id] = order === "date" ? document.dateMs : order === "created" ? birthtimeMs : mtimeMs;
  }
  return firstBy(ids, count, (a, b) => times[b]! - times[a]! || byPath(documents, a, b));
}

function byPath(documents: Documents, a: number, b: number): number {
  return documents[a]!.file.path < documents[b]!.file.path ? -1 : 1;
}

/** Sorts only as much as it takes to know the first `count`. */
function firstBy(ids: readonly number[], count: number, compare: Compare): number[] {
  const kept: number[] = [];
  let worst: number | undefined;
  for (let at = 0; at < ids.length; at++) {
    const id = ids[at]!;
    if (worst !== undefined && compare(id, worst) > 0) continue;
    if (kept.push(id) < count * 2) continue;
    kept.sort(compare).length = count;
    worst = kept.at(-1);
  }
  return kept.sort(compare).slice(0, count);
}

const REREAD_NOTES = 15;
/** Only this much of a note is read again, so that one huge note cannot slow every search. */
const REREAD_CHARS = { ranked: 150_000, exact: 40_000 };
/** A note this long is about many things, so a share of its score is that of its best few sentences. */
const PASSAGE = { fromChars: 15_000, sentences: 6, share: 0.5, gain: 1.3 };
const LINKS_READ_CHARS = 40_000;
/** What each kind of evidence adds, as a share of the weights of the words that give it. */
const SHARES = { folder: 0.5, opening: 0.9, link: 0.45, counter: 2 };
/** In sentences: how far into a note a word's gain halves, and how far from a link a word describes it. */
const REACH = { opening: 2, link: 0.75 };

/**
 * Adds to the scores of `best`, which is in order, what only their text can tell: whether the words stand
 * close, open the note or name its folder. With `isRanked`, also how good a long note's best passage is,
 * and what one of them says of another.
 */
function reread(
  best: readonly number[],
  { documents, scores, terms, dateScores, reader, reading: { wanted } }: Matches,
  isRanked: boolean,
): void {
  const sentence = nearnessFor(terms);
  const counted = countedNumbers(wanted);
  const linkGains = new Map<number, number>();
  // Of several notes with one name, the best is the likeliest to be meant.
  const byTitle = new Map(
    isRanked ? best.toReversed().map((id) => [fold(documents[id]!.file.title), id]) : [],
  );
  for (const id of best.slice(0, REREAD_NOTES)) {
    const document = documents[id]!;
    const { text, file, parsed } = document;
    const reading = reader.part(
      document,
      0,
      Math.min(text.length, REREAD_CHARS[isRanked ? "ranked" : "exact"]),
    );
    const title = fold(file.title);
    // The title counts as a line above the text.
    const hits = hitsIn(title, terms)
      .map(({ offset, term, weight }) => ({ offset: offset - title.length - 1, term, weight }))
      .concat(reading.hits);
    const bodyStart = reading.folded.foldedOffset(parsed.bodyStart);
    const earliness = ({ offset }: Hit): number =>
      1 / (1 + (Math.max(offset - bodyStart, 0) / (sentence * REACH.opening)) ** 2);
    if (isRanked && text.length > PASSAGE.fromChars) {
      const passage = PASSAGE.gain * bestPassage(hits, terms, sentence * PASSAGE.sentences);
      scores[id]! += PASSAGE.share * (passage - scores[id]! + (dateScores?.[id] ?? 0));
    }
    scores[id]! +=
      proximityScore(hits, terms) +
      SHARES.opening * weightOf(hits, terms, earliness) +
      SHARES.folder * weightOf(reader.text(folderOf(file.path)).hits, terms);
    if (counted.size > 0) {
      const isCounted = ({ offset, term }: Hit): number =>
        Number(counted.has(reading.folded.text.slice(offset, offset + terms[term]!.probe.word.length + 1)));
      scores[id]! += SHARES.counter * weightOf(reading.hits, terms, isCounted);
    }

    if (!isRanked || text.length > LINKS_READ_CHARS) continue;
    for (const { target, start, end, commented } of parsed.links) {
      const linked = byTitle.get(fold(nameOf(target)).replace(/\.md$/, ""));
      if (linked === undefined || linked === id || commented) continue;
      const near = hitsBeside(hits, reading.folded, start, end, sentence * REACH.link);
      linkGains.set(linked, Math.max(linkGains.get(linked) ?? 0, weightOf(near, terms)));
    }
  }
  for (const [id, gain] of linkGains) scores[id]! += SHARES.link * gain;
}

/** Such as 22回 and 3月. The index holds the number and its counter apart, and each is common by itself. */
function countedNumbers(words: readonly TextQuery[]): Set<string> {
  return new Set(words.flatMap(({ folded }) => folded.match(/\d+[\u3041-\ud7ff]/g) ?? []));
}

/** The hits within `reach` of a stretch of the original text, on its line. */
function hitsBeside(hits: readonly Hit[], folded: Folded, start: number, end: number, reach: number): Hit[] {
  const [first, last] = [folded.foldedOffset(start), folded.foldedOffset(end)];
  const from =
    first -
    folded.text
      .slice(Math.max(first - reach, 0), first)
      .split("\n")
      .at(-1)!.length;
  const to = last + folded.text.slice(last, last + reach).split("\n")[0]!.length;
  const hitsBefore = (offset: number): number => countWhile(hits, (hit) => hit.offset < offset);
  return hits.slice(hitsBefore(from), hitsBefore(to));
}

/** The sum over the terms of each one's best hit. `factor` is at most 1. */
function weightOf(hits: readonly Hit[], terms: readonly Term[], factor?: (hit: Hit) => number): number {
  const best = terms.map(() => 0);
  for (let at = 0; at < hits.length; at++) {
    const hit = hits[at]!;
    if (hit.weight > best[hit.term]!)
      best[hit.term] = Math.max(best[hit.term]!, hit.weight * (factor?.(hit) ?? 1));
  }
  return best.reduce((sum, weight) => sum + weight, 0);
}
