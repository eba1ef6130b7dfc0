import { getOrAdd } from "../../base/collections.ts";
import type { Span } from "../../markdown/types.ts";
import type { Document } from "../document.ts";
import { type Folded, foldWithOffsets } from "../fold.ts";
import type { Corpus } from "../index/search-index.ts";
import { type Hit, hitsIn } from "./proximity.ts";
import type { Term } from "./score.ts";

/** A text up to this long is read whole, and once in a search. */
export const SHORT_CHARS = 8000;
/** A note this long holds most words, so search after search reads it. Its parts stay folded, up to `room`. */
const LONG = { chars: 30_000, room: 1_000_000 };

/** Some text as one search has read it. */
export class Reading {
  readonly folded: Folded;
  readonly #terms: readonly Term[];
  #hits: Hit[] | undefined;

  constructor(folded: Folded, terms: readonly Term[]) {
    this.folded = folded;
    this.#terms = terms;
  }

  get hits(): Hit[] {
    return (this.#hits ??= hitsIn(this.folded.text, this.#terms));
  }
}

interface Part extends Span {
  readonly document: Document;
  readonly folded: Folded;
}

/** Only remembers what `foldWithOffsets` returns, oldest first, for as long as the vault stays the same. */
const longParts = new WeakMap<object, Part[]>();

/** Ranking and snippets look at the same notes, so one search has one reader. */
export class Reader {
  readonly #terms: readonly Term[];
  readonly #longParts: Part[];
  readonly #short = new Map<string, Reading>();

  constructor(terms: readonly Term[], { documents }: Corpus) {
    this.#terms = terms;
    this.#longParts = getOrAdd(longParts, documents, () => []);
  }

  text(text: string): Reading {
    const reading = this.#short.get(text) ?? new Reading(foldWithOffsets(text), this.#terms);
    if (text.length <= SHORT_CHARS) this.#short.set(text, reading);
    return reading;
  }

  part(document: Document, start: number, end: number): Reading {
    const { text } = document;
    if (text.length <= SHORT_CHARS) return this.text(text.slice(start, end));
    const parts = this.#longParts;
    const known = parts.find(
      (part) => part.document === document && part.start === start && part.end === end,
    );
    const folded = known?.folded ?? foldWithOffsets(text.slice(start, end));
    if (!known && text.length > LONG.chars) {
      parts.push({ document, start, end, folded });
      const size = (): number =>
        parts.reduce((sum, part) => sum + Math.max(part.end - part.start, SHORT_CHARS), 0);
      while (size() > LONG.room) parts.shift();
    }
    return new Reading(folded, this.#terms);
  }
}
