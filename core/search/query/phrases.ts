import { escapeRegExp } from "../../base/text.ts";
import { UNSEEN_MARKUP } from "../../markdown/quick-tests.ts";
import type { TextQuery } from "./parse.ts";
import { wordsIn } from "./words.ts";

/** A longer phrase is looked for only as it is written. */
const MAX_PIECES = 200;

interface Phrase {
  /** Its words, and the spaces and signs between them. */
  readonly pieces: readonly string[];
  /** Finds it in folded text, with emphasis or a link around any of its words. */
  readonly pattern: RegExp;
}

const phrases = new WeakMap<TextQuery, Phrase | undefined>();

/** Undefined unless the text is a quoted phrase of several words, with no markup of its own. */
export function phraseOf(query: TextQuery): Phrase | undefined {
  if (!query.quoted || query.matchCase) return undefined;
  if (phrases.has(query)) return phrases.get(query);
  const pieces = query.folded.match(/[\p{L}\p{M}\p{N}]+|./gsu)?.flatMap(wordsIn) ?? [];
  const isPlain = pieces.length > 1 && pieces.length <= MAX_PIECES && !/[*_`=~[\]|]/.test(query.folded);
  const phrase = isPlain
    ? { pieces, pattern: new RegExp(pieces.map(escapeRegExp).join(UNSEEN_MARKUP.source)) }
    : undefined;
  phrases.set(query, phrase);
  return phrase;
}
