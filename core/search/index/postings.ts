import { unitsOf } from "../fold.ts";
import { ByteLists, withRoom } from "./byte-lists.ts";
import { Emphasis, Mentions } from "./mentions.ts";
import { EXACT, type Probe } from "./probes.ts";
import { findTokens } from "./tokens.ts";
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

  reserve(id: number): void {
    this.#bits = withRoom(this.#bits, (id + 1) * WORDS_PER_DOCUMENT);
  }

  /** Takes one token of the document, as no pair reaches across two. */
  add(id: number, units: Uint16Array, start: number, end: number): void {
    const base = id * WORDS_PER_DOCUMENT;
    const bits = this.#bits;
    for (let at = start, previous = 0; at < end; at++) {
      const sign = signOf(units[at]!);
      const pair = previous * SIGNS + sign;
      previous = sign;
      if (sign === 0) continue;
      bits[base + (sign >> 5)]! |= 1 << sign;
      bits[base + (pair >> 5)]! |= 1 << pair;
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
  #bounds = new Int32Array(PIECE_CHARS * 2);
  /** For `find`: four totals for each document, zero between calls, and the documents that have any. */
  #totals = new Int32Array(1 << 10);
  #touched = new Int32Array(1 << 10);

  /** Pauses between the pieces of a long text. `find` knows nothing of the document until the end. */
  *add(id: number, title: string, text: string): Generator<void, void> {
    this.seams.reserve(id, title.length + text.length);
    this.#shortPieces.reserve(id);
    this.#addPiece(id, title, 0, undefined);
    const marks = new Emphasis(text);
    for (let start = 0, end; start < text.length; start = end) {
      if (start > 0) yield;
      end = text.indexOf("\n", start + PIECE_CHARS) + 1 || text.length;
      this.#addPiece(id, text.slice(start, end), start, marks);
    }
    this.#post(id);
  }

  /** A piece with no marks is the title. */
  #addPiece(id: number, piece: string, offset: number, marks: Emphasis | undefined): void {
    const { vocabulary } = this;
    const units = unitsOf(piece);
    this.seams.add(id, units);
    const bounds = units.length * 2 > this.#bounds.length ? new Int32Array(units.length * 2) : this.#bounds;
    const count = findTokens(units, bounds);
    const tallies = (this.#tallies = withRoom(this.#tallies, vocabulary.size * 2 + count));
    const tallied = (this.#tallied = withRoom(this.#tallied, this.#distinct + (count >> 1)));
    for (let index = 0; index < count; index += 2) {
      const start = bounds[index]!;
      const end = bounds[index + 1]!;
      const token = vocabulary.intern(units, start, end);
      const at = token * 2;
      if (tallies[at] === 0 && tallies[at + 1] === 0) {
        tallied[this.#distinct++] = token;
        this.#shortPieces.add(id, units, start, end);
      }
      if (marks) {
        tallies[at]!++;
        tallies[at + 1]! += marks.at(offset + start) * 2;
      } else tallies[at + 1] = IN_TITLE;
    }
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
