import { stem } from "porter2";
import { getOrAdd } from "../../base/collections.ts";
import { DENSE, KATAKANA, runEnd, runsOf, runStart, type Script } from "./tokens.ts";

/** How much of a word each kind of piece of a query counts for in a score. */
export const SHARES = {
  /** A word, or two ideographs of one word. */
  word: 1,
  /** A word of a katakana compound, or an ideograph that stands alone. */
  part: 0.6,
  /** Two characters on either side of a word boundary. */
  joint: 0.6,
  /** One ideograph, or three katakana, out of a longer word. */
  ideograph: 0.4,
  katakana: 0.25,
  /** A word that people ask with, whatever the subject. */
  light: 0.3,
  /** An ideograph with the hiragana beside it. */
  inflected: 0.25,
  /** Stop words, question words and hiragana alone. */
  grammar: 0.2,
};
export type Kind = keyof typeof SHARES;

const STOP_WORD =
  /^(?:an?|the|and|or|of|to|in|on|at|by|for|from|with|as|into|about|am|is|are|was|were|be|been|being|do|does|did|can|could|should|would|will|has|have|had|i|me|my|we|our|you|your|it|its|this|that|there|what|which|who|whom|whose|when|where|why|how|many|much|if|so|s|t|ー)$/;
const LIGHT_WORD =
  /^(?:gets?|got|makes?|made|put|take|let|see|want|need|ways?|use|using|find|keep|go|know|like|one|two|some|any|all|other|another|someone|something|anything|everything|else|own|same|out|up|off|back|without|only|just|also|very|not|no|don|doesn|didn|isn|but|than|then|them|they|their|he|she|his|her|him|these|those|after|before|between|while|over|inside|each|every|such|more|most|possible|things?|kinds?|please|vs|may|might|must|us|here|again|too|still|even|through)$/;
/** Question words and the first person, folded, in German, French, Spanish, Portuguese and Russian. */
const ASKING_WORD =
  /^(?:wie|wo|warum|welche[mnrs]?|ich|mein(?:e[mnrs]?)?|kann|gibt|je|mes|puis|pourquoi|quel(?:le)?s?|como|donde|cual|que|puedo|mis|onde|qual|posso|meus?|minhas?|как|что|где|почему|можно|ли|есть|я|мне|мо[йяие])$/;
const QUESTION_GRAM = /[何誰谁哪什怎么麼吗嗎呢떻]|多少|[나까]요/;
const HIRAGANA = /[\u3041-\u309f]/g;

function spacedKind(word: string): Kind {
  if (STOP_WORD.test(word)) return "grammar";
  return LIGHT_WORD.test(word) || ASKING_WORD.test(word) ? "light" : "word";
}

/** Hiragana mostly spells grammar, so it counts for less than the ideographs beside it. */
function denseKind(gram: string): Kind {
  const hiragana = gram.match(HIRAGANA)?.length ?? 0;
  if (hiragana === gram.length || QUESTION_GRAM.test(gram)) return "grammar";
  if (hiragana > 0) return "inflected";
  return gram.length === 1 ? "part" : "word";
}

/** Made on first use, which is slow. It keeps nothing between calls. */
let segmenter: Intl.Segmenter | undefined;

/** The words of a run with no spaces, by the runtime's dictionaries. Too slow for anything but a query. */
export function wordsOfRun(run: string): Intl.SegmentData[] {
  return [...(segmenter ??= new Intl.Segmenter("ja", { granularity: "word" })).segment(run)];
}

/** What a mention of the very word is worth. Worths are whole numbers, so that sums are exact in any order. */
export const FULL = 8;
/** The verdict on the very word. */
export const EXACT = FULL * 2 + 1;
const SAME_STEM = 7;
const NEAR_FORM = 4;
const AS_PREFIX = 3;
const INSIDE = 1;
const IN_COMPOUND = 6;
/** A token that is longer than the word by more than this is not a form of it. */
const LONGEST_ENDING = 8;

const LONGEST_KEPT = 40;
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
  readonly #known = new Map<string, Probe>();
  /** Each step of a search asks about the same few words. */
  readonly #byWord = new Map<string, Probe[]>();

  /** Probes that all hold wherever folded `text` occurs. */
  within(text: string): Probe[] {
    const probes = this.#byWord.get(text) ?? this.#within(text);
    if (text.length <= LONGEST_KEPT) this.#byWord.set(text, probes);
    return probes;
  }

  #within(text: string): Probe[] {
    return runsOf(text).flatMap(({ text: run, script }) =>
      script === DENSE
        ? gramsOf(run).map((gram) => this.#get(gram, DENSE, denseKind(gram)))
        : this.#get(run, script, spacedKind(run)),
    );
  }

  /** The same pieces weighed by word boundaries, and smaller ones that find the subject in other words. */
  around(text: string): Probe[] {
    return runsOf(text).flatMap(({ text: run, script }) => {
      if (script === DENSE) return [...this.#grams(run), ...this.#ideographs(run)];
      return [...this.within(run), ...(script === KATAKANA && run.length > 4 ? this.#compound(run) : [])];
    });
  }

  #grams(run: string): Probe[] {
    const wordStarts = new Set(run.length > 2 ? wordsOfRun(run).map((word) => word.index) : []);
    return gramsOf(run).map((gram, at) => {
      const kind = denseKind(gram);
      return this.#get(gram, DENSE, kind === "word" && wordStarts.has(at + 1) ? "joint" : kind);
    });
  }

  #ideographs(run: string): Probe[] {
    return (run.match(IDEOGRAPHS) ?? []).flatMap((ideographs) =>
      Array.from(ideographs, (unit) => {
        const kind = denseKind(unit);
        return this.#get(unit, DENSE, kind === "part" && ideographs.length > 1 ? "ideograph" : kind);
      }),
    );
  }

  #compound(run: string): Probe[] {
    const parts = wordsOfRun(run).flatMap(({ segment }) =>
      segment.length > 1 && segment !== run ? segment : [],
    );
    const scraps = slices(run, 3).filter((piece) => !parts.includes(piece));
    return [
      ...parts.map((part) => this.#get(part, KATAKANA, "part")),
      ...scraps.map((piece) => this.#get(piece, KATAKANA, "katakana")),
    ];
  }

  #get(word: string, script: Script, kind: Kind): Probe {
    return getOrAdd(this.#known, `${kind} ${word}`, () => new Probe(word, script, kind));
  }
}

function gramsOf(run: string): string[] {
  return slices(run, Math.min(run.length, 2));
}

function slices(run: string, length: number): string[] {
  return Array.from({ length: run.length - length + 1 }, (_, at) => run.slice(at, at + length));
}

/** The probes of which a match must have one: not the grammar, nor with `wholeWords` the scraps of words. */
export function telling(probes: readonly Probe[], wholeWords = false): Set<Probe> {
  const isScrap = (kind: Kind): boolean => kind === "ideograph" || kind === "katakana";
  const kept = probes.filter(({ kind }) => kind !== "grammar" && !(wholeWords && isScrap(kind)));
  return new Set(kept.length > 0 ? kept : probes);
}
