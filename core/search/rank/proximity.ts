import { FULL } from "../index/probes.ts";
import { WORD } from "../index/tokens.ts";
import { saturate, type Term } from "./score.ts";

/** One occurrence of a query's term in folded text. */
export interface Hit {
  readonly offset: number;
  /** Its place among the terms. */
  readonly term: number;
  /** The term's weight, less for another form of the word. */
  readonly weight: number;
}

export interface Cluster {
  /** The hits from `first` through `last` lie close together. */
  readonly first: number;
  readonly last: number;
  /** The weights of the distinct terms among them. */
  readonly weight: number;
}

/** Hits of one term beyond this many in a text are left out. */
const MAX_HITS = 2000;
const SENTENCE = { spaced: 160, dense: 50 };
const PROXIMITY_SHARE = 0.5;

export function hitsIn(folded: string, terms: readonly Term[]): Hit[] {
  let hits: Hit[] = [];
  terms.forEach(({ probe, weight }, term) => {
    const found: Hit[] = [];
    probe.scan(folded, (offset, verdict) => {
      if (verdict > 1 && found.length < MAX_HITS)
        found.push({ offset, term, weight: (weight * (verdict >> 1)) / FULL });
    });
    hits = merged(hits, found);
  });
  return hits;
}

/** Two lists that are each in order of offset, as one. */
export function merged(left: Hit[], right: Hit[]): Hit[] {
  if (left.length === 0 || right.length === 0) return left.length === 0 ? right : left;
  const hits: Hit[] = [];
  for (let l = 0, r = 0; l < left.length || r < right.length;) {
    const isLeft = r === right.length || (l < left.length && left[l]!.offset <= right[r]!.offset);
    hits.push(isLeft ? left[l++]! : right[r++]!);
  }
  return hits;
}

/** About a sentence, in the query's script. */
export function nearnessFor(terms: readonly Term[]): number {
  return terms.every(({ probe }) => probe.script === WORD) ? SENTENCE.spaced : SENTENCE.dense;
}

/** The first of the stretches of `width` units whose distinct terms weigh the most. */
export function bestCluster(hits: readonly Hit[], width: number): Cluster | undefined {
  let best: Cluster | undefined;
  const latest: (number | undefined)[] = [];
  let weight = 0;
  for (let first = 0, last = 0; last < hits.length; last++) {
    const hit = hits[last]!;
    const previous = latest[hit.term] ?? -1;
    weight += hit.weight - (previous >= first ? hits[previous]!.weight : 0);
    latest[hit.term] = last;
    // A hit at the start is of no use once it is too far back or its term has come again.
    for (; hit.offset - hits[first]!.offset > width || latest[hits[first]!.term] !== first; first++) {
      if (latest[hits[first]!.term] === first) weight -= hits[first]!.weight;
    }
    if (!best || weight > best.weight + 1e-9) best = { first, last, weight };
  }
  return best;
}

/** The BM25 score of the best stretch of `width` units, as if it were a note by itself. */
export function bestPassage(hits: readonly Hit[], terms: readonly Term[], width: number): number {
  const mentions = new Float64Array(terms.length);
  let score = 0;
  let best = 0;
  const count = ({ term, weight }: Hit, sign: number): void => {
    const full = terms[term]!.weight;
    score -= full * saturate(mentions[term]!);
    score += full * saturate((mentions[term]! += (sign * weight) / full));
  };
  let first = 0;
  for (const hit of hits) {
    count(hit, 1);
    while (hit.offset - hits[first]!.offset > width) count(hits[first++]!, -1);
    best = Math.max(best, score);
  }
  return best;
}

/** The weight of the query's neighbouring terms that are neighbours in the text too. */
export function pairWeight(hits: readonly Hit[], terms: readonly Term[]): number {
  const latest: (Hit | undefined)[] = [];
  const pairs = terms.map(() => 0);
  for (let at = 0; at < hits.length; at++) {
    const hit = hits[at]!;
    latest[hit.term] = hit;
    const before = hit.term > 0 ? latest[hit.term - 1] : undefined;
    if (!before) continue;
    const { word, script } = terms[before.term]!.probe;
    // Between two words there may be an ending and a space.
    if (hit.offset - before.offset <= word.length + (script === WORD ? 4 : 0)) {
      pairs[hit.term] = Math.max(pairs[hit.term]!, Math.min(hit.weight, before.weight));
    }
  }
  return pairs.reduce((sum, weight) => sum + weight, 0);
}

/** How well one passage of the text answers the query by itself. */
export function proximityScore(hits: readonly Hit[], terms: readonly Term[]): number {
  return PROXIMITY_SHARE * ((bestCluster(hits, nearnessFor(terms))?.weight ?? 0) + pairWeight(hits, terms));
}
