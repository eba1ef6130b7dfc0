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

export function spacedKind(word: string): Kind {
  if (STOP_WORD.test(word)) return "grammar";
  return LIGHT_WORD.test(word) || ASKING_WORD.test(word) ? "light" : "word";
}

/** Hiragana mostly spells grammar, so it counts for less than the ideographs beside it. */
export function denseKind(gram: string): Kind {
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
