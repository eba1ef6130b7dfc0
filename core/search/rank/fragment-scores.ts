import { addCount } from "../../base/collections.ts";
import { forEachInSlices } from "../../base/slices.ts";
import type { ParsedNote, Span } from "../../markdown/types.ts";
import { fold, foldWithOffsets } from "../fold.ts";
import { type Probe, Probes, telling } from "../index/probes.ts";
import { belowHeadings, headingAbove, passagesOf, wholeSentences } from "../passages.ts";
import { bestCluster, type Hit, hitsIn, nearnessFor, pairWeight, proximityScore } from "./proximity.ts";
import { lengthFactor, rarity, saturate, type Term } from "./score.ts";

export type Strategy = "adaptive" | "proximity" | "semantic";

export interface Scored extends Span {
  readonly score: number;
}

/** `enough` and `most` for `passagesOf`: paragraphs for one strategy, and sections for the others. */
const SIZES = { adaptive: [200, 800], proximity: [1600, 1600], semantic: [1600, 1600] } as const;
const CLUSTERS_PER_PASSAGE = 3;
/** How many of a note's richest passages compete to sum it up. */
const SHORTLIST = 200;

export function passagesFor(parsed: ParsedNote, strategy: Strategy): Span[] {
  const [enough, most] = SIZES[strategy];
  return passagesOf(parsed, enough, most);
}

/** Weighs a query's probes by how few of one note's passages have them. */
export async function termsWithin(
  text: string,
  passages: readonly Span[],
  probes: readonly Probe[],
): Promise<Term[]> {
  const terms = [...new Set(probes)].map((probe) => ({ probe, weight: 1 }));
  const holders = terms.map(() => 0);
  await forEachInSlices(passages, ({ start, end }) => {
    for (const term of new Set(hitsIn(fold(text.slice(start, end)), terms).map((hit) => hit.term)))
      holders[term]!++;
  });
  return terms.map(({ probe }, term) => ({
    probe,
    weight: probe.share * rarity(holders[term]!, passages.length),
  }));
}

/** The fragments of one passage that bear on the query. */
export function scorePassage(
  parsed: ParsedNote,
  passage: Span,
  terms: readonly Term[],
  strategy: Strategy,
): Scored[] {
  const folded = foldWithOffsets(parsed.text.slice(passage.start, passage.end));
  let hits = hitsIn(folded.text, terms);
  const needed = telling(terms.map(({ probe }) => probe));
  const tells = (hit: Hit): boolean => needed.has(terms[hit.term]!.probe);
  if (strategy !== "proximity") {
    // A section is about what its heading says, even where the heading is some way above.
    const heading = strategy === "semantic" && headingAbove(parsed, parsed.lineAt(passage.end - 1));
    const all = heading ? [...hits, ...hitsIn(fold(heading), terms)] : hits;
    if (!all.some(tells)) return [];
    const length = lengthFactor(Math.max(folded.text.length, SIZES.adaptive[0]), SIZES[strategy][1] / 2);
    return [{ ...passage, score: frequencyScore(all, terms, length) + proximityScore(hits, terms) }];
  }

  const fragments: Scored[] = [];
  const width = nearnessFor(terms) * 2;
  const textStart = belowHeadings(parsed, passage);
  const sourceOf = (offset: number): number => passage.start + folded.sourceOffset(offset);
  while (fragments.length < CLUSTERS_PER_PASSAGE && hits.some(tells)) {
    const { first, last, weight } = bestCluster(hits, width)!;
    const cluster = hits.slice(first, last + 1);
    const [from, to] = [hits[first]!.offset, hits[last]!.offset];
    // A heading alone says too little, so it takes the sentence below it along.
    const span = wholeSentences(
      parsed.text,
      { start: sourceOf(from), end: Math.max(sourceOf(to), textStart) + 1 },
      passage,
    );
    const isNew = fragments.every(({ start, end }) => span.end <= start || span.start >= end);
    const score = weight * (1 - (to - from) / width / 3) + pairWeight(cluster, terms) / 2;
    if (isNew && cluster.some(tells)) fragments.push({ ...span, score });
    hits = hits.filter(
      (hit, at) =>
        (at < first || at > last) && (sourceOf(hit.offset) < span.start || sourceOf(hit.offset) >= span.end),
    );
  }
  return fragments;
}

function frequencyScore(hits: readonly Hit[], terms: readonly Term[], length: number): number {
  const mentions = terms.map(() => 0);
  for (const { term, weight } of hits) mentions[term]! += weight / (terms[term]!.weight || 1);
  return terms.reduce((sum, { weight }, term) => sum + weight * saturate(mentions[term]! / length), 0);
}

/** The `count` passages that between them say most of what a note keeps returning to. */
export async function mostInformative(
  text: string,
  passages: readonly Span[],
  count: number,
): Promise<Scored[]> {
  const probes = new Probes();
  const wordsOf = ({ start, end }: Span): Set<Probe> => new Set(probes.within(fold(text.slice(start, end))));
  const holders = new Map<Probe, number>();
  await forEachInSlices(passages, (passage) => {
    for (const word of wordsOf(passage)) addCount(holders, word, 1);
  });
  // A word of one passage is incidental, and one of every passage tells none apart.
  const weights = new Map<Probe, number>();
  for (const [word, held] of holders)
    weights.set(word, word.share * Math.log(0.2 + held) * rarity(held, passages.length));
  const scoreOf = (passage: Span, words: Set<Probe>): number => {
    let sum = 0;
    for (const word of words) sum += weights.get(word)!;
    // The opening usually says what the note is.
    return (
      (sum / Math.sqrt(passage.end - passage.start + SIZES.adaptive[0])) * (passage === passages[0] ? 2 : 1)
    );
  };

  const scores = new Map<Span, number>();
  await forEachInSlices(passages, (passage) => scores.set(passage, scoreOf(passage, wordsOf(passage))));
  const byScore = (a: Span, b: Span): number => scores.get(b)! - scores.get(a)! || a.start - b.start;
  const shortlist = passages.toSorted(byScore).slice(0, SHORTLIST);
  const words = new Map(shortlist.map((passage) => [passage, wordsOf(passage)]));
  const chosen: Scored[] = [];
  while (chosen.length < count && shortlist.length > 0) {
    // Scores only fall, so a passage that still leads after its own is brought up to date is the best.
    const leader = shortlist[0]!;
    scores.set(leader, scoreOf(leader, words.get(leader)!));
    if (shortlist.sort(byScore)[0] !== leader) continue;
    chosen.push({ ...shortlist.shift()!, score: scores.get(leader)! });
    for (const word of words.get(leader)!) weights.set(word, weights.get(word)! / 4);
  }
  return chosen;
}
