import { withRoom } from "./byte-lists.ts";
import { mix } from "./vocabulary.ts";

const [NEWLINE, SPACE] = [0x0a, 0x20];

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
  add(id: number, folded: string): void {
    forEachSeam(folded, (seam) => (this.#bits[this.#itemOf(id, seam)]! |= 1 << seam));
  }

  /** Zeroes the marks of those of the first `count` documents that cannot hold `folded`. */
  ruleOut(count: number, folded: string, marks: Uint8Array): void {
    forEachSeam(folded, (seam) => {
      for (let id = 0; id < count; id++) {
        if (marks[id] !== 0 && !(this.#bits[this.#itemOf(id, seam)]! & (1 << seam))) marks[id] = 0;
      }
    });
  }

  #itemOf(id: number, seam: number): number {
    return this.#places[id * 2]! + ((seam >> 5) % this.#places[id * 2 + 1]!);
  }
}

/** Visits the hash of each seam that lies within one line. */
function forEachSeam(text: string, visit: (seam: number) => void): void {
  for (let at = 2; at < text.length - 2; at++) {
    if (text.charCodeAt(at) !== SPACE) continue;
    const [a, b, c] = [text.charCodeAt(at - 2), text.charCodeAt(at - 1), text.charCodeAt(at + 1)];
    if (a === NEWLINE || b === NEWLINE || c === NEWLINE) continue;
    visit(mix(mix(mix(mix(0, a), b), c), text.charCodeAt(at + 2)) >>> 2);
  }
}
