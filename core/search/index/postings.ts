import { ByteLists, withRoom } from "./byte-lists.ts";
import { Emphasis, Mentions } from "./mentions.ts";
import { EXACT, type Probe } from "./probes.ts";
import { forEachToken } from "./tokens.ts";
import { Seams, Vocabulary } from "./vocabulary.ts";

const SIGNS = 37;
const WORDS_PER_DOCUMENT = Math.ceil((SIGNS * SIGNS) / 32);

/**
 * Which ASCII letters, digits and pairs of them each document holds, as bits. Half the vocabulary
 * holds "a" or "in", so going through the postings for those would be slow.
 */
class ShortPieces {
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

const HAS_COUNT = 1;
const HAS_EMPHASIS = 2;
/** The lowest bit of a stored emphasis. */
const IN_TITLE = 1;
/** A longer text is added in pieces of about this size, each of whole lines. */
const PIECE_CHARS = 50_000;

/** For each token, the documents that hold it and how often. Documents are added in order of id. */
export class Postings {
  readonly seams = new Seams();
  readonly vocabulary = new Vocabulary();
  readonly #lists = new ByteLists();
  readonly #shortPieces = new ShortPieces();
  #documents = 0;
  /** For `add`: each token's count and emphasis, zero between documents, and the tokens that have any. */
  #tallies = new Int32Array(1 << 10);
  #tallied = new Int32Array(1 << 10);
  #distinct = 0;
  /** For `find`: four totals for each document, zero between calls, and the documents that have any. */
  #totals = new Int32Array(1 << 10);
  #touched = new Int32Array(1 << 10);

  /** Pauses between the pieces of a long text. `find` knows nothing of the document until the end. */
  *add(id: number, title: string, text: string): Generator<void, void> {
    this.seams.reserve(id, title.length + text.length);
    this.#addPiece(id, title, (token) => this.#tally(token, 0, IN_TITLE));
    const marks = new Emphasis(text);
    for (let start = 0, end; start < text.length; start = end) {
      if (start > 0) yield;
      end = text.indexOf("\n", start + PIECE_CHARS) + 1 || text.length;
      this.#addPiece(id, text.slice(start, end), (token, at) =>
        this.#tally(token, 1, marks.at(start + at) * 2),
      );
    }
    this.#post(id);
  }

  #addPiece(id: number, piece: string, visit: (token: number, offset: number) => void): void {
    this.#shortPieces.add(id, piece);
    this.seams.add(id, piece);
    const { vocabulary } = this;
    forEachToken(piece, (start, end) => visit(vocabulary.intern(piece, start, end), start));
  }

  #tally(token: number, count: number, emphasis: number): void {
    const at = token * 2;
    if (at + 2 > this.#tallies.length) this.#tallies = withRoom(this.#tallies, at + 2);
    const tallies = this.#tallies;
    if (tallies[at] === 0 && tallies[at + 1] === 0) {
      if (this.#distinct === this.#tallied.length)
        this.#tallied = withRoom(this.#tallied, this.#distinct + 1);
      this.#tallied[this.#distinct++] = token;
    }
    tallies[at]! += count;
    tallies[at + 1] = emphasis === IN_TITLE ? IN_TITLE : tallies[at + 1]! + emphasis;
  }

  #post(id: number): void {
    const [lists, tallies] = [this.#lists, this.#tallies];
    for (let index = 0; index < this.#distinct; index++) {
      const token = this.#tallied[index]!;
      const count = tallies[token * 2]!;
      const emphasis = tallies[token * 2 + 1]!;
      tallies[token * 2] = tallies[token * 2 + 1] = 0;
      const flags = (count === 1 ? 0 : HAS_COUNT) | (emphasis === 0 ? 0 : HAS_EMPHASIS);
      lists.push(token, lists.advance(token, id) * 4 + flags);
      if (count !== 1) lists.push(token, count);
      if (emphasis !== 0) lists.push(token, emphasis);
    }
    this.#distinct = 0;
    this.#documents = id + 1;
  }

  find(probe: Probe): Mentions {
    this.#totals = withRoom(this.#totals, this.#documents * 4);
    this.#touched = withRoom(this.#touched, this.#documents);
    return this.#drain(
      ShortPieces.covers(probe.word) ? this.#gatherShort(probe.word) : this.#gatherAll(probe),
    );
  }

  #gatherAll(probe: Probe): number {
    let size = 0;
    let current = 0;
    const spell = (): string => this.vocabulary.spell(current);
    this.vocabulary.forEachHolding(probe.needle, (token, length, at) => {
      current = token;
      const verdict = probe.judge(length, at, spell);
      if (verdict > 0) size = this.#gather(token, verdict, size);
    });
    return size;
  }

  /** So short a word is worth nothing inside another, so it is enough to know that it is there. */
  #gatherShort(word: string): number {
    const token = this.vocabulary.numberOf(word);
    let size = token < 0 ? 0 : this.#gather(token, EXACT, 0);
    const [totals, touched] = [this.#totals, this.#touched];
    this.#shortPieces.forEachHolder(word, this.#documents, (id) => {
      if (totals[id * 4 + 2] === 0) touched[size++] = id;
      totals[id * 4 + 2]! |= 1;
    });
    return size;
  }

  #drain(size: number): Mentions {
    const totals = this.#totals;
    const touched = this.#touched;
    const mentions = new Mentions(size);
    for (let index = 0; index < size; index++) {
      const at = touched[index]! * 4;
      mentions.add(touched[index]!, totals[at]!, totals[at + 1]!, totals[at + 3]!, totals[at + 2]! & 1);
      totals[at] = totals[at + 1] = totals[at + 2] = totals[at + 3] = 0;
    }
    return mentions;
  }

  #gather(token: number, verdict: number, size: number): number {
    const count = this.#lists.read(token);
    const values = this.#lists.values;
    const totals = this.#totals;
    const touched = this.#touched;
    const worth = verdict >> 1;
    for (let index = 0, id = -1; index < count;) {
      const head = values[index++]!;
      id += head >> 2;
      const at = id * 4;
      if (totals[at + 2] === 0) touched[size++] = id;
      totals[at]! += head & HAS_COUNT ? values[index++]! * worth : worth;
      totals[at + 2]! |= verdict;
      if (!(head & HAS_EMPHASIS)) continue;
      const emphasis = values[index++]!;
      totals[at + 1]! += (emphasis >> 1) * worth;
      if (emphasis & IN_TITLE) totals[at + 3] = Math.max(totals[at + 3]!, worth);
    }
    return size;
  }
}
