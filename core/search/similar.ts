import { addCount, getOrAdd } from "../base/collections.ts";
import { withoutWebAddresses } from "../markdown/link-syntax.ts";
import type { VaultFile } from "../vault/types.ts";
import type { VaultFiles } from "../vault/vault.ts";
import { Document } from "./document.ts";
import { fold } from "./fold.ts";
import type { Mentions } from "./index/mentions.ts";
import { FULL, type Probe, Probes } from "./index/probes.ts";
import { type Corpus, SearchIndex, WITH_TEXT } from "./index/search-index.ts";
import { lengthFactor, rarity, saturate } from "./rank/score.ts";

/** The start of a long note tells its subject well enough. */
const CHARS_READ = 20_000;
/** The note's commonest words are looked up, and the most distinctive of those are compared. */
const WORDS = { lookedUp: 200, compared: 40 };
/** A word of more notes than both of these, such as one of a template, tells no subject. */
const COMMON = { share: 0.25, notes: 50 };
/** A word in a title counts as this many mentions in the text. */
const TITLE_MENTIONS = 3;
/** What it adds that the note's words make up the other's title. */
const TITLE_COVER = 4;

export interface Similar {
  readonly file: VaultFile;
  score: number;
  /** The words in common, the most distinctive first. */
  readonly words: string[];
}

/** The files with text that share distinctive words with one, in no set order. */
export async function similarByWords(vault: VaultFiles, file: VaultFile): Promise<Similar[]> {
  const counts = commonestWords(new Document(file));
  const index = await vault.index(SearchIndex);
  await index.attachments.catchUp(vault);
  const corpus = await (await vault.index(SearchIndex)).lookUp(counts.keys());
  const { documents, states, lengths, titleLengths } = corpus;
  const withText = lengths.filter((_, id) => states[id] === WITH_TEXT);
  const average = withText.reduce((sum, length) => sum + length, 0) / withText.length || 1;
  const terms = [...counts]
    .flatMap(([probe, count]) => {
      const mentions = corpus.mentions.get(probe)!;
      const holders = holdersOf(mentions, corpus);
      const weight = probe.share * (1 + Math.log(count)) * rarity(holders.length, withText.length);
      const isDistinctive = holders.length <= Math.max(withText.length * COMMON.share, COMMON.notes);
      return holders.length > 1 && isDistinctive ? { word: probe.word, mentions, holders, weight } : [];
    })
    .sort((a, b) => b.weight - a.weight)
    .slice(0, WORDS.compared);

  const found = new Map<number, Similar>();
  for (const { word, mentions, holders, weight } of terms) {
    for (const at of holders) {
      const id = mentions.ids[at]!;
      const similar = getOrAdd(found, id, () => ({ file: documents[id]!.file, score: 0, words: [] }));
      const inTitle = mentions.title[at]! / FULL;
      const inText =
        (mentions.worth[at]! / lengthFactor(lengths[id]!, average) + mentions.emphasis[at]!) / FULL;
      const cover = inTitle * Math.min((word.length + 1) / (titleLengths[id]! + 1), 1);
      similar.score += weight * (saturate(inText + inTitle * TITLE_MENTIONS) + cover * TITLE_COVER);
      similar.words.push(word);
    }
  }
  return [...found.values()].filter((similar) => similar.file.path !== file.path);
}

function commonestWords({ file, text, parsed }: Document): Map<Probe, number> {
  const probes = new Probes();
  const counts = new Map<Probe, number>();
  const count = (part: string, mentions: number): void => {
    for (const probe of probes.around(fold(part))) {
      const isWord = (probe.kind === "word" || probe.kind === "part") && /\D./.test(probe.word);
      if (isWord) addCount(counts, probe, mentions);
    }
  };
  count([file.title, ...parsed.aliases].join("\n"), TITLE_MENTIONS);
  count(withoutWebAddresses(text.slice(parsed.bodyStart, parsed.bodyStart + CHARS_READ)), 1);
  return new Map([...counts].sort(([, a], [, b]) => b - a).slice(0, WORDS.lookedUp));
}

/** The places in `mentions` of the current documents that have the word or a close form of it. */
function holdersOf({ size, ids, worth, title }: Mentions, { states }: Corpus): number[] {
  const holders = [];
  for (let at = 0; at < size; at++)
    if (states[ids[at]!] === WITH_TEXT && worth[at]! + title[at]! > FULL / 2) holders.push(at);
  return holders;
}
