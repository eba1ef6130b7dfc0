import { stem } from "porter2";
import { DENSE, KATAKANA, type Script, runEnd, runStart, runsOf } from "./tokens.ts";

/** What a mention of the very word is worth. Worths are whole numbers, so that sums are exact in any order. */
export const FULL = 8;
/** The verdict on the very word. */
export const EXACT = FULL * 2 + 1;
const SAME_STEM = 7;
const NEAR_FORM = 4;
const AS_PREFIX = 3;
const INSIDE = 1;
const IN_COMPOUND = 6;
/** A token that is longer than the word by more than this is no form of it. */
const LONGEST_ENDING = 8;

/** How much of a word each kind of piece counts for in a score. */
const SHARES = {
  /** A word, or two ideographs together. */
  word: 1,
  /** An ideograph with the hiragana beside it. */
  inflected: 0.4,
  /** One ideograph, or three katakana, out of a longer word. */
  ideograph: 0.5,
  katakana: 0.25,
  /** Stop words, question words and hiragana alone. */
  grammar: 0.25,
};
type Kind = keyof typeof SHARES;

const STOP_WORD =
  /^(?:an?|the|and|or|of|to|in|on|at|by|for|from|with|as|into|about|is|are|was|were|be|been|do|does|did|can|could|should|would|will|has|have|had|i|me|my|we|our|you|your|it|its|this|that|there|what|which|who|whom|whose|when|where|why|how|many|much|if|so|s|t)$/;
const QUESTION_GRAM = /[何誰谁哪什么吗呢]|多少/;
const HIRAGANA = /[\u3041-\u309f]/g;
const IDEOGRAPHS = /[\u3400-\u9fff]+/g;

/** A piece of a query that can be counted alike from the index and from a note's text. */
export class Probe {
  /** What every token of interest holds. */
  readonly needle: string;
  readonly word: string;
  readonly script: Script;
  readonly kind: Kind;
  readonly #stem: string | undefined;
  #verdicts: Map<string, number> | undefined;

  constructor(word: string, script: Script, kind: Kind) {
    this.word = word;
    this.script = script;
    this.kind = kind;
    this.#stem = /^[a-z]{3,}$/.test(word) ? stem(word) : undefined;
    this.needle = word.slice(0, this.#stableLength());
  }

  get share(): number {
    return SHARES[this.kind];
  }

  /**
   * Judges a token whose first `needle` is `at` units in: twice its worth, plus 1 if it holds the whole
   * word. `spell` gives the token's text, which most verdicts do without.
   */
  judge(length: number, at: number, spell: () => string): number {
    if (this.script === DENSE) return EXACT;
    if (this.needle === this.word) {
      if (length === this.word.length) return EXACT;
      if (at > 0 || this.word.length < 3) return this.#worthInside() * 2 + 1;
    }
    const token = spell();
    let verdict = (this.#verdicts ??= new Map<string, number>()).get(token);
    if (verdict === undefined) {
      verdict = this.#worthOf(token) * 2 + Number(token.includes(this.word));
      this.#verdicts.set(token, verdict);
    }
    return verdict;
  }

  /** Visits the tokens of folded text that hold the needle, with the verdict on each. */
  scan(text: string, visit: (offset: number, verdict: number) => void): void {
    const { needle, script } = this;
    let start = 0;
    let end = 0;
    const spell = (): string => text.slice(start, end);
    for (let at = text.indexOf(needle); at >= 0; at = text.indexOf(needle, end)) {
      start = script === DENSE ? at : runStart(text, at, script);
      end = script === DENSE ? at + 1 : runEnd(text, at + needle.length, script);
      const verdict = this.judge(end - start, at - start, spell);
      if (verdict > 0) visit(at, verdict);
    }
  }

  /** How much of the word its other forms share. */
  #stableLength(): number {
    const { word } = this;
    if (this.script === KATAKANA)
      return word.length > 3 && word.endsWith("ー") ? word.length - 1 : word.length;
    if (this.#stem === undefined) return this.#isInflected() ? Math.max(4, word.length - 2) : word.length;
    // A stem may end in a letter that some forms lack: "studi" for study, "hope" for hoping.
    const root = this.#stem.replace(/(?<=...)[ei]$/, "");
    let length = 0;
    while (length < root.length && root[length] === word[length]) length++;
    return Math.max(length, 3);
  }

  /** A word of a language with no stemmer here, long enough to have an ending. */
  #isInflected(): boolean {
    return this.word.length > 4 && this.#stem === undefined && !/\d/.test(this.word);
  }

  #worthOf(token: string): number {
    const { word } = this;
    if (token === word) return FULL;
    if (this.script === KATAKANA) return token === this.needle ? FULL : IN_COMPOUND;
    if (token.startsWith(this.needle) && token.length <= word.length + LONGEST_ENDING) {
      if (this.#stem !== undefined && stem(token) === this.#stem) return SAME_STEM;
      if (this.#isInflected() && token.length <= word.length + 3) return NEAR_FORM;
    }
    if (token.startsWith(word) && word.length > 3) return AS_PREFIX;
    return token.includes(word) ? this.#worthInside() : 0;
  }

  #worthInside(): number {
    if (this.script === KATAKANA) return IN_COMPOUND;
    return this.word.length > 3 ? INSIDE : 0;
  }
}

/** The probes of one query; each piece has one, however often it is asked for. */
export class Probes {
  readonly #byWord = new Map<string, Probe>();

  /** Probes that all hold wherever folded `text` occurs. */
  within(text: string): Probe[] {
    return runsOf(text).flatMap(({ text: run, script }) => {
      if (script !== DENSE) return this.#get(run, script, STOP_WORD.test(run) ? "grammar" : "word");
      return slices(run, Math.min(run.length, 2)).map((gram) => this.#get(gram, DENSE, denseKind(gram)));
    });
  }

  /** Those, and smaller pieces that find the same subject in other words. */
  around(text: string): Probe[] {
    const probes = this.within(text);
    for (const { text: run, script } of runsOf(text)) {
      if (script === DENSE) {
        for (const ideographs of run.match(IDEOGRAPHS) ?? []) {
          for (const unit of ideographs) {
            const kind = denseKind(unit);
            probes.push(
              this.#get(unit, DENSE, kind === "word" && ideographs.length > 1 ? "ideograph" : kind),
            );
          }
        }
      } else if (script === KATAKANA && run.length > 4) {
        probes.push(...slices(run, 3).map((piece) => this.#get(piece, KATAKANA, "katakana")));
      }
    }
    return probes;
  }

  #get(word: string, script: Script, kind: Kind): Probe {
    if (!this.#byWord.has(word)) this.#byWord.set(word, new Probe(word, script, kind));
    return this.#byWord.get(word)!;
  }
}

function slices(run: string, length: number): string[] {
  return Array.from({ length: run.length - length + 1 }, (_, at) => run.slice(at, at + length));
}

/** Hiragana mostly spells grammar, so it counts for less than the ideographs beside it. */
function denseKind(gram: string): Kind {
  const hiragana = gram.match(HIRAGANA)?.length ?? 0;
  if (hiragana === gram.length || QUESTION_GRAM.test(gram)) return "grammar";
  return hiragana > 0 ? "inflected" : "word";
}

/** The probes of which a match must have one: not the grammar, nor with `wholeWords` the scraps of words. */
export function telling(probes: readonly Probe[], wholeWords = false): Set<Probe> {
  const kept = probes.filter(({ kind }) =>
    wholeWords ? kind === "word" || kind === "inflected" : kind !== "grammar",
  );
  return new Set(kept.length > 0 ? kept : probes);
}
