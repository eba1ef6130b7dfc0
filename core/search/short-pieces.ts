import { withRoom } from "./byte-lists.ts";

const SIGNS = 37;
const WORDS_PER_DOCUMENT = Math.ceil((SIGNS * SIGNS) / 32);

/**
 * Which ASCII letters, digits and pairs of them each document holds, as bits. Half the vocabulary
 * holds "a" or "in", so going through the postings for those would be slow.
 */
export class ShortPieces {
  #bits = new Int32Array(WORDS_PER_DOCUMENT);

  static covers(word: string): boolean {
    return /^[a-z\d]{1,2}$/.test(word);
  }

  add(id: number, folded: string): void {
    const base = id * WORDS_PER_DOCUMENT;
    const bits = (this.#bits = withRoom(this.#bits, base + WORDS_PER_DOCUMENT));
    for (let at = 0, previous = 0; at < folded.length; at++) {
      const sign = signOf(folded.charCodeAt(at));
      const pair = previous * SIGNS + sign;
      bits[base + (sign >> 5)]! |= 1 << sign;
      bits[base + (pair >> 5)]! |= 1 << pair;
      previous = sign;
    }
  }

  /** Among the first `count` documents. */
  forEachHolder(word: string, count: number, visit: (id: number) => void): void {
    const last = signOf(word.charCodeAt(word.length - 1));
    const piece = word.length === 1 ? last : signOf(word.charCodeAt(0)) * SIGNS + last;
    const bits = this.#bits;
    for (let id = 0, at = piece >> 5; id < count; id++, at += WORDS_PER_DOCUMENT) {
      if (bits[at]! & (1 << piece)) visit(id);
    }
  }
}

/** 1 to 36 for a letter or digit, else 0. */
function signOf(unit: number): number {
  if (unit >= 0x61 && unit <= 0x7a) return unit - 0x60;
  return unit >= 0x30 && unit <= 0x39 ? unit - 0x15 : 0;
}
