import { ByteLists, withRoom } from "./byte-lists.ts";
import { Emphasis } from "./emphasis.ts";
import { Mentions } from "./mentions.ts";
import { EXACT, type Probe } from "./probes.ts";
import { ShortPieces } from "./short-pieces.ts";
import { forEachToken } from "./tokens.ts";
import { Vocabulary } from "./vocabulary.ts";

const HAS_COUNT = 1;
const HAS_EMPHASIS = 2;
/** The lowest bit of a stored emphasis. */
const IN_TITLE = 1;

/** For each token, the documents that hold it and how often. Documents are added in order of id. */
export class Postings {
  readonly #vocabulary = new Vocabulary();
  readonly #lists = new ByteLists();
  readonly #shortPieces = new ShortPieces();
  #documents = 0;
  /** Running totals, all zero between calls: two for each token in `add`, four for each document in `find`. */
  #totals = new Int32Array(1 << 10);
  #touched = new Int32Array(1 << 10);

  add(id: number, title: string, text: string): void {
    this.#documents = id + 1;
    this.#shortPieces.add(id, title);
    this.#shortPieces.add(id, text);
    let distinct = 0;
    const tally = (token: number, count: number, emphasis: number): void => {
      const at = token * 2;
      if (at + 2 > this.#totals.length) this.#totals = withRoom(this.#totals, at + 2);
      const totals = this.#totals;
      if (totals[at] === 0 && totals[at + 1] === 0) {
        if (distinct === this.#touched.length) this.#touched = withRoom(this.#touched, distinct + 1);
        this.#touched[distinct++] = token;
      }
      totals[at]! += count;
      totals[at + 1] = emphasis === IN_TITLE ? IN_TITLE : totals[at + 1]! + emphasis;
    };
    const vocabulary = this.#vocabulary;
    const marks = new Emphasis(text);
    forEachToken(title, (start, end) => tally(vocabulary.intern(title, start, end), 0, IN_TITLE));
    forEachToken(text, (start, end) => tally(vocabulary.intern(text, start, end), 1, marks.at(start) * 2));

    const [lists, totals] = [this.#lists, this.#totals];
    for (let index = 0; index < distinct; index++) {
      const token = this.#touched[index]!;
      const count = totals[token * 2]!;
      const emphasis = totals[token * 2 + 1]!;
      totals[token * 2] = totals[token * 2 + 1] = 0;
      const flags = (count === 1 ? 0 : HAS_COUNT) | (emphasis === 0 ? 0 : HAS_EMPHASIS);
      lists.push(token, lists.advance(token, id) * 4 + flags);
      if (count !== 1) lists.push(token, count);
      if (emphasis !== 0) lists.push(token, emphasis);
    }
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
    const spell = (): string => this.#vocabulary.spell(current);
    this.#vocabulary.forEachHolding(probe.needle, (token, length, at) => {
      current = token;
      const verdict = probe.judge(length, at, spell);
      if (verdict > 0) size = this.#gather(token, verdict, size);
    });
    return size;
  }

  /** So short a word is worth nothing inside another, so it is enough to know that it is there. */
  #gatherShort(word: string): number {
    const token = this.#vocabulary.numberOf(word);
    let size = token < 0 ? 0 : this.#gather(token, EXACT, 0);
    const [totals, touched] = [this.#totals, this.#touched];
    this.#shortPieces.forEachHolder(word, (id) => {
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
