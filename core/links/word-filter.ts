import { decodeString } from "micromark-util-decode-string";
import { sharedEnds } from "../base/text.ts";
import { lineEnd, lineStart } from "../markdown/lines.ts";
import { withoutWebAddresses } from "../markdown/link-syntax.ts";
import { decodePath } from "../markdown/loose-links.ts";
import { keyOf } from "./resolver.ts";

/** An escape of YAML or JSON, perhaps within another: a character's code, a line's continuation or white space. */
const ESCAPE =
  /\\+(?:x([\da-fA-F]{2})|u([\da-fA-F]{4})|U(00(?:0[\da-fA-F]|10)[\da-fA-F]{4})|(\r?\n[ \t]*)|[nrt])/g;

/** Each undoes one way in which a link can hide a letter, in the order that readers of links do. */
const DECODERS: readonly [mark: string, decode: (text: string) => string][] = [
  [
    "\\",
    (text) =>
      text.replace(ESCAPE, (_, x?: string, u?: string, long?: string, continued?: string) => {
        const code = x ?? u ?? long;
        return code ? String.fromCodePoint(parseInt(code, 16)) : continued ? "" : " ";
      }),
  ],
  ["&", decodeString],
  ["%", decodePath],
];

/** Longer than a file's name with every character escaped. */
const CHUNK = 2048;

/**
 * The words of a text, as a Bloom filter: it may claim a word that the text lacks, but never denies one that it has.
 * A word is a run of ASCII letters and digits, or any one character beyond ASCII.
 */
export class WordFilter {
  readonly #bits: Int32Array;

  constructor(text: string) {
    // One or two bits for each character make a false claim of a whole name rare.
    this.#bits = new Int32Array(2 ** Math.max(32 - Math.clz32(text.length) - 5, 1));
    this.#addSpellings(text);
  }

  /** A filter for the next version of this one's text. Of a long text, only the lines around the edit are read. */
  edited(before: string, after: string): WordFilter {
    if (after.length < 4 * CHUNK || after.length > this.#bits.length * 64) return new WordFilter(after);
    const [head, tail] = sharedEnds(before, after);
    const start = lineStart(after, Math.max(head - CHUNK, 0));
    this.#addSpellings(after.slice(start, lineEnd(after, after.length - Math.max(tail - CHUNK, 0))));
    return this;
  }

  /** A name's words, for `hasAll`. Its signs are left out, since a link can spell them in many ways. */
  static wordsOf(name: string): number[] {
    const hashes: number[] = [];
    // After a `%`, the text may have been decoded further than the link is.
    forEachWord(keyOf(name.split("%")[0]!).replace(/[^\p{L}\p{N}]/gu, " "), (hash) => hashes.push(hash));
    return hashes;
  }

  hasAll(words: readonly number[]): boolean {
    const bits = this.#bits;
    const last = bits.length - 1;
    for (const hash of words) {
      const mask = maskOf(hash);
      if ((bits[(hash >>> 10) & last]! & mask) !== mask) return false;
    }
    return true;
  }

  #addSpellings(whole: string): void {
    let text = withoutWebAddresses(whole);
    this.#add(text);
    for (const [mark, decode] of DECODERS) {
      const decoded = text.includes(mark) ? decode(text) : text;
      if (decoded !== text) this.#add((text = decoded));
    }
  }

  #add(text: string): void {
    const bits = this.#bits;
    const last = bits.length - 1;
    forEachWord(keyOf(text), (hash) => (bits[(hash >>> 10) & last]! |= maskOf(hash)));
  }
}

function maskOf(hash: number): number {
  return (1 << hash) | (1 << (hash >>> 5)) | (1 << (Math.imul(hash, 0x2c1b3c6d) >>> 27));
}

/** Hashes each word of a text in lower case, and each two in a row, since a long note has nearly every word. */
function forEachWord(text: string, visit: (hash: number) => void): void {
  const mixed = (hash: number): number => Math.imul(hash ^ (hash >>> 15), 0x2c1b3c6d) >> 1;
  let hash = 0;
  let previous = 0;
  for (let at = 0; at <= text.length; at++) {
    const code = at < text.length ? text.charCodeAt(at) : 0;
    if ((code >= 0x61 && code <= 0x7a) || (code >= 0x30 && code <= 0x39)) {
      hash = Math.imul(hash + code, 0x01000193);
      continue;
    }
    if (hash !== 0) {
      visit(mixed(hash));
      if (previous !== 0) visit(mixed(Math.imul(previous, 31) + hash));
      previous = hash;
    }
    if (code > 0x7f) visit(mixed(code));
    hash = 0;
  }
}
