import { FULL, type Probe } from "./probes.ts";
import { type Corpus, WITH_TEXT } from "./search-index.ts";

export const T = {
  k1: 1.2,
  b: 0.75,
  emphasis: 1,
  titleTf: 2,
  titleCover: 1,
  window: 0.4,
  pair: 0.3,
  folder: 0.3,
  span: 160,
  denseSpan: 50,
  depth: 20,
};

/** A probe of the query with what a match of it is worth in this vault. */
export interface Term {
  readonly probe: Probe;
  readonly weight: number;
}

export interface Scores {
  readonly terms: readonly Term[];
  /** By document id. */
  readonly scores: Float64Array;
  /** How many telling probes each document has. */
  readonly telling: Uint16Array;
}

export function rarity(holders: number, total: number): number {
  return Math.log(1 + (total - holders + 0.5) / (holders + 0.5));
}

/** BM25's curve: 1 for one mention, and never above `k1 + 1`. */
export function saturate(mentions: number): number {
  return (mentions * (T.k1 + 1)) / (mentions + T.k1);
}

export function lengthFactor(length: number, average: number): number {
  return 1 - T.b + (T.b * length) / average;
}

/** BM25F over the text, its emphasised lines and the title, plus how much of the title the query covers. */
export function scoreDocuments(corpus: Corpus, probes: readonly Probe[]): Scores {
  const { states, lengths, titleLengths } = corpus;
  const scores = new Float64Array(states.length);
  const telling = new Uint16Array(states.length);
  let total = 0;
  let chars = 0;
  for (let id = 0; id < states.length; id++) {
    if (states[id] !== WITH_TEXT) continue;
    total++;
    chars += lengths[id]!;
  }
  const average = chars / total || 1;
  const terms = [...new Set(probes)].map((probe) => {
    const { size, ids, worth, emphasis, title } = corpus.mentions.get(probe)!;
    let held = 0;
    for (let index = 0; index < size; index++) {
      if (states[ids[index]!] === WITH_TEXT) held += Math.min(worth[index]! + title[index]!, FULL);
    }
    const weight = probe.share * rarity(held / FULL, total);
    const isTelling = Number(probe.isTelling);
    const { reach } = probe;
    for (let index = 0; index < size; index++) {
      const id = ids[index]!;
      const inTitle = title[index]! / FULL;
      const inText = worth[index]! / lengthFactor(lengths[id]!, average) + emphasis[index]! * T.emphasis;
      const cover = inTitle === 0 ? 0 : inTitle * Math.min(reach / (titleLengths[id]! + 1), 1);
      scores[id]! += weight * saturate(inText / FULL + inTitle * T.titleTf) + weight * cover * T.titleCover;
      if (worth[index]! + title[index]! > 0) telling[id]! += isTelling;
    }
    return { probe, weight };
  });
  return { terms, scores, telling };
}
