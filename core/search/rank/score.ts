import { getOrAdd } from "../../base/collections.ts";
import type { Mentions } from "../index/mentions.ts";
import { FULL, type Probe } from "../index/probes.ts";
import { type Corpus, WITH_TEXT } from "../index/search-index.ts";

const K1 = 1.4;
const B = 0.75;
/** A word in the title counts as this many mentions in the text. */
const TITLE_MENTIONS = 3;
/** The shares of a typical word's notes that repeat it, and that have it in a title, heading or alias. */
const TYPICAL = { repeated: 0.4, marked: 0.15 };
/** A word with few notes is judged as if it also had this many typical ones. */
const TYPICAL_NOTES = 2;
const TOPIC_EFFECT = 1.2;
/** A date in the query counts as this many words that only the notes of that time hold. */
const DATE_WEIGHT = 3;
/** A picture's text is short and may be misread, so a word in it counts like one in a long note. */
const PICTURE_FACTOR = 5;

/** A probe of the query with what a match of it is worth in this vault. */
export interface Term {
  readonly probe: Probe;
  readonly weight: number;
}

export interface Scores {
  readonly terms: readonly Term[];
  /** By document id. */
  readonly scores: Float64Array;
  /** The part of each score that the note owes to a date in the query. */
  readonly dateScores?: Float32Array;
}

/** Only remembers what `importance` returns. Mentions are used again only while the vault stays the same. */
const importances = new WeakMap<Mentions, number>();

/** How many documents have text, and how long they are. */
interface Size {
  readonly total: number;
  readonly average: number;
}

/** Only remembers what `sizeOf` returns. */
const sizes = new WeakMap<Uint8Array, Size>();

export function rarity(holders: number, total: number): number {
  return Math.log(1 + (total - holders + 0.5) / (holders + 0.5));
}

/** BM25's curve: 1 for one mention, and never above `K1 + 1`. */
export function saturate(mentions: number): number {
  return (mentions * (K1 + 1)) / (mentions + K1);
}

export function lengthFactor(length: number, average: number): number {
  return 1 - B + (B * length) / average;
}

/** BM25F over the text, its emphasised lines and the title, plus how much of the title the query covers. */
export function scoreDocuments(
  corpus: Corpus,
  ids: readonly number[],
  probes: readonly Probe[],
  timeliness?: Float32Array,
): Scores {
  const scores = new Float64Array(corpus.states.length);
  if (probes.length === 0) return { terms: [], scores };
  const { total, average } = getOrAdd(sizes, corpus.states, () => sizeOf(corpus));
  const factors = lengthFactors(corpus, ids, average);
  const terms = [...new Set(probes)].map((probe) => {
    const mentions = corpus.mentions.get(probe)!;
    const weight = getOrAdd(importances, mentions, () => importance(mentions, corpus.states, total));
    const term = { probe, weight: probe.share * weight };
    addScores(scores, term, mentions, factors, corpus.titleLengths);
    return term;
  });
  if (!timeliness) return { terms, scores };
  const weight =
    DATE_WEIGHT *
    rarity(
      timeliness.reduce((sum, fit) => sum + fit, 0),
      total,
    );
  const dateScores = timeliness.map((fit) => fit * weight);
  return { terms, scores: scores.map((score, id) => score + dateScores[id]!), dateScores };
}

function sizeOf({ states, lengths }: Corpus): Size {
  let total = 0;
  let chars = 0;
  for (let id = 0; id < states.length; id++) {
    if (states[id] !== WITH_TEXT) continue;
    total++;
    chars += lengths[id]!;
  }
  return { total, average: chars / total || 1 };
}

/** The factors are 0 for documents that are not to be scored. */
function lengthFactors({ lengths, pictures }: Corpus, ids: readonly number[], average: number): Float32Array {
  const factors = new Float32Array(lengths.length);
  for (let index = 0; index < ids.length; index++) {
    const id = ids[index]!;
    factors[id] = lengthFactor(lengths[id]!, average) + pictures[id]! * PICTURE_FACTOR;
  }
  return factors;
}

/**
 * Rarity alone overrates a word such as "mistake", which few notes hold and none is about. A word that
 * names a subject is repeated where it occurs, and is found in titles and headings.
 */
function importance(
  { size, ids, worth, emphasis, title }: Mentions,
  states: Uint8Array,
  total: number,
): number {
  let held = 0;
  let repeated = 0;
  let marked = 0;
  for (let index = 0; index < size; index++) {
    if (states[ids[index]!] !== WITH_TEXT) continue;
    // A document with only a weak form of the word counts as part of a holder.
    const share = Math.min(worth[index]! + title[index]!, FULL);
    held += share;
    repeated += Math.min(Math.max(worth[index]! - FULL, 0), FULL);
    if (title[index]! + emphasis[index]! >= FULL / 2) marked += share;
  }
  const excess =
    (repeated + marked - held * (TYPICAL.repeated + TYPICAL.marked)) / (held + TYPICAL_NOTES * FULL);
  return rarity(held / FULL, total) * (1 + TOPIC_EFFECT * excess);
}

function addScores(
  scores: Float64Array,
  { probe, weight }: Term,
  mentions: Mentions,
  factors: Float32Array,
  titleLengths: Int32Array,
): void {
  const { size, ids, worth, emphasis, title } = mentions;
  // With the space after it, in the title as in the word.
  const reach = probe.word.length + 1;
  for (let index = 0; index < size; index++) {
    const id = ids[index]!;
    const factor = factors[id]!;
    if (factor === 0) continue;
    const inTitle = title[index]! / FULL;
    const inText = (worth[index]! / factor + emphasis[index]!) / FULL;
    const cover = inTitle === 0 ? 0 : inTitle * Math.min(reach / (titleLengths[id]! + 1), 1);
    scores[id]! += weight * (saturate(inText + inTitle * TITLE_MENTIONS) + cover);
  }
}
