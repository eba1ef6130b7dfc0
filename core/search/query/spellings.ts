import { distance } from "fastest-levenshtein";
import { addItem } from "../../base/collections.ts";
import { awaitEachInSlices } from "../../base/slices.ts";
import { escapeRegExp } from "../../base/text.ts";
import type { VaultFiles } from "../../vault/vault.ts";
import type { Document } from "../document.ts";
import { Probes } from "../index/probes.ts";
import { SearchIndex } from "../index/search-index.ts";
import { KATAKANA, runsOf, WORD } from "../index/tokens.ts";
import { fileTest, type SearchFilters } from "./filters.ts";
import type { Matches } from "./find.ts";
import { textQuery, type TextQuery } from "./parse.ts";
import { probesFor, select } from "./select.ts";
import { isTelling, isUnspaced, wordsIn } from "./words.ts";

/** A word that this many notes hold is spelt as the vault spells it. */
const COMMON = 3;
/** How many notes are read to learn how common a word is. */
const SAMPLE = 30;
/** Only so many words of a query are looked into, and only so many guesses at each. */
const MAX = { words: 32, guesses: 12, wordLength: 40 };
/** The lengths from which a word may have one slip, and two. Shorter words are too like each other. */
const TYPO_LENGTHS = [5, 9];
const HIRAGANA_RUN = /[\u3041-\u3096ー]{3,40}/g;
const KANA_DISTANCE = "ア".charCodeAt(0) - "あ".charCodeAt(0);

type Options = SearchFilters & { readonly signal?: AbortSignal };

/** For each word that few notes hold, by its text, a spelling that more of the searched notes hold. */
export async function otherSpellings(
  vault: VaultFiles,
  words: readonly TextQuery[],
  matches: Matches,
  options: Options,
): Promise<Map<string, string>> {
  const speller = new Speller(vault, matches, options, await fileTest(vault, options));
  const spellings = new Map<string, string>();
  await awaitEachInSlices(words, async ({ text, folded }) => {
    const word = folded.replace(/^[("']+|[,.;:!?)"'。、]+$/g, "");
    let spelling = await speller.better(word);
    const parts = spelling === word && isUnspaced(word) ? partsOf(word, await vault.index(SearchIndex)) : [];
    if (parts.length > 1) {
      spelling = "";
      for (const part of parts) spelling += await speller.better(part);
    }
    if (spelling !== word) spellings.set(text, spelling);
  });
  return spellings;
}

class Speller {
  readonly #vault: VaultFiles;
  readonly #options: Options;
  readonly #test: ((document: Document) => boolean) | undefined;
  /** How many notes hold some form of each word that the search looked up. */
  readonly #known: Map<string, number>;
  #wordsLeft = MAX.words;

  constructor(
    vault: VaultFiles,
    { corpus }: Matches,
    options: Options,
    test?: (document: Document) => boolean,
  ) {
    this.#vault = vault;
    this.#options = options;
    this.#test = test;
    this.#known = new Map(Array.from(corpus.mentions, ([{ word }, { size }]) => [word, size]));
  }

  /** The word itself, unless it is rare and another spelling is less so. */
  async better(word: string): Promise<string> {
    const isKana = /^[\u3041-\u3096ー]{3,}$/.test(word);
    if (word.length > MAX.wordLength || !(isKana || isTelling(word)) || this.#wordsLeft-- <= 0) return word;
    const held = this.#known.get(word) ?? (await this.#holders(word));
    if (held >= COMMON) return word;
    // A first search for a word that is rare, but right, need not wait for the vocabulary.
    if (held > 0 && !isUnspaced(word)) {
      const unfinished = await this.#vault.index(SearchIndex, { wait: false });
      if (!(await unfinished.mayHold(anyHyphenation(word), this.#options.signal))) return word;
    }
    const index = await this.#vault.index(SearchIndex);
    const variants = isUnspaced(word) ? await unspacedVariants(word) : hyphenations(word, index);
    const variant = await this.#commonest(variants, held);
    if (variant || held > 0) return variant ?? word;
    for (const guesses of nearestWords(word, index)) {
      const meant = await this.#commonest(guesses, 0);
      if (meant) return meant;
    }
    return word;
  }

  async #commonest(guesses: readonly string[], toBeat: number): Promise<string | undefined> {
    const { includeExcluded } = this.#options;
    const isSearched = (document: Document): boolean =>
      (includeExcluded || !document.file.excluded) && (this.#test?.(document) ?? true);
    let best: string | undefined;
    for (const guess of [...new Set(guesses)].slice(0, MAX.guesses)) {
      const held = await this.#holders(guess, isSearched);
      if (held > toBeat) [best, toBeat] = [guess, held];
    }
    return best;
  }

  async #holders(text: string, accepts?: (document: Document) => boolean): Promise<number> {
    const { signal } = this.#options;
    const [query, probes] = [textQuery(text), new Probes()];
    const corpus = await (await this.#vault.index(SearchIndex)).lookUp(probesFor(query, probes), signal);
    let room = probesFor(query, probes).length > 1 ? SAMPLE : Infinity;
    const sampled = (document: Document): boolean => room > 0 && (accepts?.(document) ?? true) && room-- > 0;
    return (await select(query, corpus, probes, { accepts: sampled, signal })).length;
  }
}

/** The words of unspaced text. A dictionary shreds a katakana word typed in hiragana, so the vault's are tried first. */
function partsOf(text: string, index: SearchIndex): string[] {
  for (const { 0: run, index: runStart } of text.matchAll(HIRAGANA_RUN)) {
    const katakana = inKatakana(run);
    for (let start = 0; start < run.length; start++) {
      for (let end = run.length; end >= start + 3; end--) {
        if (index.vocabulary.numberOf(katakana.slice(start, end)) < 0) continue;
        const [before, after] = [text.slice(0, runStart + start), text.slice(runStart + end)];
        return [...wordsIn(before), run.slice(start, end), ...partsOf(after, index)];
      }
    }
  }
  return wordsIn(text);
}

function inKatakana(text: string): string {
  return text.replace(/[\u3041-\u3096]/g, (letter) =>
    String.fromCharCode(letter.charCodeAt(0) + KANA_DISTANCE),
  );
}

/** `e-mail` for `email`, and the reverse. */
function hyphenations(word: string, { vocabulary }: SearchIndex): string[] {
  if (/^\p{L}+(?:-[\p{L}\d]+)+$/u.test(word)) return [word.replaceAll("-", ""), word.replaceAll("-", " ")];
  if (word.length < 4 || runsOf(word)[0]?.text !== word) return [];
  return cutsOf(word)
    .filter((halves) => halves.every((half) => vocabulary.numberOf(half) >= 0))
    .flatMap((halves) =>
      (halves.every((half) => half.length > 2) ? ["-", " "] : ["-"]).map((sign) => halves.join(sign)),
    );
}

/** Matches all that `hyphenations` may give, and not the word itself. */
function anyHyphenation(word: string): RegExp {
  const units = word.replaceAll("-", "").split("").map(escapeRegExp);
  return new RegExp(`${units.join("[- ]?")}(?<!${escapeRegExp(word)})`);
}

function cutsOf(word: string): [string, string][] {
  return Array.from({ length: word.length - 1 }, (_, at) => [word.slice(0, at + 1), word.slice(at + 1)]);
}

/** The other kana, a long-vowel mark more or less, or Traditional for Simplified characters and the reverse. */
async function unspacedVariants(word: string): Promise<string[]> {
  if (/^\p{sc=Han}+$/u.test(word)) return otherHanForms(word);
  const katakana = inKatakana(word);
  const hiragana = word.replace(/[\u30a1-\u30f6]/g, (letter) =>
    String.fromCharCode(letter.charCodeAt(0) - KANA_DISTANCE),
  );
  const variants = [katakana, hiragana];
  if (/^[\u30a1-\u30f6ー]{4,}$/.test(katakana)) {
    const cuts = cutsOf(katakana);
    variants.push(
      ...cuts.flatMap(([head, tail]) => (tail.startsWith("ー") ? head + tail.slice(1) : [])),
      katakana.replace(
        /([エケセテネヘメレゲゼデベペェ])([イー])/g,
        (_, kana, long) => kana + (long === "ー" ? "イ" : "ー"),
      ),
      ...cuts.flatMap(([head, tail]) =>
        /[ーッン]$/.test(head) || /^[ーッァィゥェォャュョ]/.test(tail) ? [] : `${head}ー${tail}`,
      ),
    );
  }
  return variants.filter((variant) => variant !== word);
}

/** Each character's other forms. Made on first use. */
let hanForms: Map<string, string[]> | undefined;

async function otherHanForms(word: string): Promise<string[]> {
  if (!hanForms) {
    const { default: table } = await import("opencc-js/dict/TSCharacters");
    hanForms = new Map();
    for (const [traditional, simplified] of table
      .split("|")
      .map((entry) => entry.split(" ") as [string, string])) {
      if (traditional === simplified) continue;
      hanForms.set(traditional, [simplified, ...(hanForms.get(traditional) ?? [])]);
      addItem(hanForms, simplified, traditional);
    }
  }
  let forms = [""];
  for (const character of word) {
    // A character may also be right as it stands, as 面 is in 頁面.
    const choices = [...(hanForms.get(character) ?? []), character];
    forms = choices.flatMap((choice) => forms.map((form) => form + choice)).slice(0, MAX.guesses);
  }
  return forms.filter((form) => form !== word);
}

/** The vault's words that are one slip away, and then two. Two letters swapped are one slip. */
function nearestWords(word: string, { vocabulary }: SearchIndex): string[][] {
  const [run] = runsOf(word);
  const allowed = TYPO_LENGTHS.filter((length) => word.length >= length).length;
  if (
    run?.text !== word ||
    (run.script !== WORD && run.script !== KATAKANA) ||
    /\d/.test(word) ||
    allowed === 0
  )
    return [];
  const swaps = cutsOf(word).map(([head, tail]) => head.slice(0, -1) + tail[0] + head.at(-1) + tail.slice(1));
  // The first letter is seldom the wrong one, and many real words differ only there.
  const near = vocabulary
    .resembling(word, allowed)
    .filter((token) => token !== word && (token[0] === word[0] || token === swaps[0]))
    .map((token) => ({ token, slips: swaps.includes(token) ? 1 : distance(word, token) }));
  return [1, 2]
    .slice(0, allowed)
    .map((count) => near.flatMap(({ token, slips }) => (slips === count ? token : [])).sort());
}
