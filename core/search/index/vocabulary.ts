import { MARKUP_SIGNS } from "../../markdown/quick-tests.ts";
import { unitsOf } from "../fold.ts";
import { ByteLists, withRoom } from "./byte-lists.ts";
import { DENSE, scriptAt, scriptOf } from "./tokens.ts";

const BUCKETS = 1 << 14;

/** Every distinct token, numbered from 0, and a way to find the tokens that hold a substring. */
export class Vocabulary {
  size = 0;
  /** All tokens, end to end. As strings they would take twice the memory, and keep their notes alive. */
  #units = new Uint16Array(1 << 12);
  #starts = new Int32Array(1 << 10);
  /** An open-addressed table of each token's number plus one. */
  #slots = new Int32Array(1 << 10);
  /** Tokens by each unit and each pair of units that they hold; dense tokens by their first unit. */
  readonly #buckets = new ByteLists();
  readonly #bucketSizes = new Int32Array(BUCKETS);

  /** The number of the token between `start` and `end`, which is added if new. */
  intern(text: Uint16Array, start: number, end: number): number {
    const slot = this.#slotOf(text, start, end);
    return this.#slots[slot] === 0 ? this.#add(text, start, end, slot) : this.#slots[slot]! - 1;
  }

  /** A token's number, or -1. */
  numberOf(token: string): number {
    return this.#slots[this.#slotOf(unitsOf(token), 0, token.length)]! - 1;
  }

  /** Visits each token that holds `needle`, a piece of one script, with its length and where the needle is. */
  forEachHolding(needle: string, visit: (token: number, length: number, at: number) => void): void {
    const isDense = scriptAt(needle, 0) === DENSE;
    if (isDense && needle.length === 2) {
      const token = this.numberOf(needle);
      if (token >= 0) visit(token, 2, 0);
      return;
    }
    let rarest = bucketOf(needle.charCodeAt(0), 0);
    for (let at = 1; at < needle.length; at++) {
      const bucket = bucketOf(needle.charCodeAt(at - 1), needle.charCodeAt(at));
      if (this.#bucketSizes[bucket]! < this.#bucketSizes[rarest]!) rarest = bucket;
    }
    const count = this.#buckets.read(rarest);
    const distances = this.#buckets.values;
    // A copy, since `visit` may fold something.
    const sought = unitsOf(needle).slice();
    for (let index = 0, token = -1; index < count; index++) {
      token += distances[index]!;
      const start = this.#starts[token]!;
      const length = this.#starts[token + 1]! - start;
      const last = isDense ? 0 : length - needle.length;
      let at = 0;
      while (at <= last && !this.#holdsAt(start + at, sought, 0, needle.length)) at++;
      if (at <= last) visit(token, length, at);
    }
  }

  /** Tokens that may be within `edits` of `word`, judged only by their length and the letters that they use. */
  resembling(word: string, edits: number): string[] {
    const [units, starts] = [this.#units, this.#starts];
    let letters = 0;
    for (let at = 0; at < word.length; at++) letters |= 1 << word.charCodeAt(at);
    const found: string[] = [];
    for (let token = 0; token < this.size; token++) {
      const start = starts[token]!;
      const end = starts[token + 1]!;
      if (Math.abs(end - start - word.length) > edits) continue;
      let unused = letters;
      let strangers = 0;
      for (let at = start; at < end && strangers <= edits; at++) {
        if (letters & (1 << units[at]!)) unused &= ~(1 << units[at]!);
        else strangers++;
      }
      for (let edit = 0; edit < edits; edit++) unused &= unused - 1;
      if (strangers <= edits && unused === 0) found.push(this.spell(token));
    }
    return found;
  }

  spell(token: number): string {
    let text = "";
    for (let at = this.#starts[token]!; at < this.#starts[token + 1]!; at++) {
      text += String.fromCharCode(this.#units[at]!);
    }
    return text;
  }

  #holdsAt(at: number, text: Uint16Array, start: number, end: number): boolean {
    const units = this.#units;
    while (start < end && units[at++] === text[start]) start++;
    return start === end;
  }

  #slotOf(text: Uint16Array, start: number, end: number): number {
    let hash = 0;
    for (let at = start; at < end; at++) hash = mix(hash, text[at]!);
    const mask = this.#slots.length - 1;
    for (let slot = hash & mask; ; slot = (slot + 1) & mask) {
      const entry = this.#slots[slot]!;
      if (entry === 0) return slot;
      const at = this.#starts[entry - 1]!;
      if (this.#starts[entry]! - at === end - start && this.#holdsAt(at, text, start, end)) return slot;
    }
  }

  #add(text: Uint16Array, start: number, end: number, slot: number): number {
    const token = this.size++;
    this.#slots[slot] = token + 1;
    this.#starts = withRoom(this.#starts, token + 2);
    let written = this.#starts[token]!;
    this.#units = withRoom(this.#units, written + end - start);
    const isDense = scriptOf(text[start]!) === DENSE;
    for (let at = start; at < end; at++) {
      const unit = text[at]!;
      this.#units[written++] = unit;
      if (isDense && at > start) continue;
      this.#file(token, bucketOf(unit, 0));
      if (at > start) this.#file(token, bucketOf(text[at - 1]!, unit));
    }
    this.#starts[token + 1] = written;
    if (this.size * 2 > this.#slots.length) this.#rehash();
    return token;
  }

  #file(token: number, bucket: number): void {
    const distance = this.#buckets.advance(bucket, token);
    if (distance === 0) return;
    this.#buckets.push(bucket, distance);
    this.#bucketSizes[bucket]!++;
  }

  #rehash(): void {
    const slots = new Int32Array(this.#slots.length * 2);
    const mask = slots.length - 1;
    for (let token = 0; token < this.size; token++) {
      let hash = 0;
      for (let at = this.#starts[token]!; at < this.#starts[token + 1]!; at++)
        hash = mix(hash, this.#units[at]!);
      let slot = hash & mask;
      while (slots[slot] !== 0) slot = (slot + 1) & mask;
      slots[slot] = token + 1;
    }
    this.#slots = slots;
  }
}

/** One step of a hash over units. */
function mix(hash: number, unit: number): number {
  const product = Math.imul(hash + unit, 0x9e3779b1);
  return product ^ (product >>> 15);
}

function bucketOf(first: number, second: number): number {
  return mix(mix(0, first), second) & (BUCKETS - 1);
}

const [NEWLINE, SPACE] = [0x0a, 0x20];
const IS_MARKUP = new Uint8Array(0x80).map((_, unit) =>
  Number(MARKUP_SIGNS.includes(String.fromCharCode(unit))),
);
/** Flags for the sides of a seam that count as anything, since markup hides what a reader sees there. */
const [ANY_BEFORE, ANY_AFTER] = [1, 2];

/**
 * A Bloom filter for each document of the two units on either side of each space. The postings have no
 * positions, so without it a phrase of common words would be looked for in most of the vault.
 */
export class Seams {
  #bits = new Int32Array(1 << 10);
  #used = 0;
  /** Where each document's filter starts in `#bits`, and how many items it takes. */
  #places = new Int32Array(1 << 10);

  /** Makes room for a document, at a bit for each unit of its text. */
  reserve(id: number, length: number): void {
    const size = (length >> 5) + 1;
    this.#places = withRoom(this.#places, id * 2 + 2);
    this.#places.set([this.#used, size], id * 2);
    this.#bits = withRoom(this.#bits, (this.#used += size));
  }

  /** Takes whole lines of the document. */
  add(id: number, folded: Uint16Array): void {
    for (let at = 2; at < folded.length - 2; at++) {
      if (!isSeam(folded, at)) continue;
      const hidden =
        (hasMarkup(folded, at - 2) ? ANY_BEFORE : 0) | (hasMarkup(folded, at + 1) ? ANY_AFTER : 0);
      const seam = seamAt(folded, at, hidden);
      this.#bits[this.#itemOf(id, seam)]! |= 1 << seam;
    }
  }

  /** Zeroes the marks of those of the first `count` documents that cannot hold `folded`. */
  ruleOut(count: number, folded: string, marks: Uint8Array): void {
    const units = unitsOf(folded);
    for (let at = 2; at < units.length - 2; at++) {
      if (!isSeam(units, at)) continue;
      const seams = [0, ANY_BEFORE, ANY_AFTER, ANY_BEFORE | ANY_AFTER].map((hidden) =>
        seamAt(units, at, hidden),
      );
      for (let id = 0; id < count; id++) if (marks[id] !== 0 && !this.#hasAny(id, seams)) marks[id] = 0;
    }
  }

  #hasAny(id: number, seams: readonly number[]): boolean {
    for (const seam of seams) if (this.#bits[this.#itemOf(id, seam)]! & (1 << seam)) return true;
    return false;
  }

  #itemOf(id: number, seam: number): number {
    return this.#places[id * 2]! + ((seam >> 5) % this.#places[id * 2 + 1]!);
  }
}

/** Whether a space stands there, and the units around it lie within one line. */
function isSeam(units: Uint16Array, at: number): boolean {
  return (
    units[at] === SPACE && units[at - 2] !== NEWLINE && units[at - 1] !== NEWLINE && units[at + 1] !== NEWLINE
  );
}

function hasMarkup(units: Uint16Array, at: number): boolean {
  const [first, second] = [units[at]!, units[at + 1]!];
  return (first < 0x80 && IS_MARKUP[first] === 1) || (second < 0x80 && IS_MARKUP[second] === 1);
}

function seamAt(units: Uint16Array, at: number, hidden: number): number {
  const before = hidden & ANY_BEFORE ? 0 : (units[at - 2]! << 16) | units[at - 1]!;
  const after = hidden & ANY_AFTER ? 0 : (units[at + 1]! << 16) | units[at + 2]!;
  return mix(mix(0, before), after) >>> 2;
}
