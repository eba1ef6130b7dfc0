import { setImmediate as nextTurn } from "node:timers/promises";
import type { VaultFile, VaultIndex } from "../vault/types.ts";
import { withRoom } from "./byte-lists.ts";
import { Document } from "./document.ts";
import { fold } from "./fold.ts";
import { type Mentions, scanDocument } from "./mentions.ts";
import { Postings } from "./postings.ts";
import type { Probe } from "./probes.ts";

const CHARS_PER_STEP = 10_000;
/** Several slices long, since each pause hands a slice to the background indexing. */
const SCAN_TURN_MS = 30;
/** Old versions of notes stay in the postings until they outweigh the current ones by this many bytes. */
const WASTE_ALLOWED = 4_000_000;
const BYTES_PER_ENTRY = 100;

export const [ABSENT, NAME_ONLY, WITH_TEXT] = [0, 1, 2];

/** The vault at one moment, by document id. */
export interface Corpus {
  readonly documents: readonly (Document | undefined)[];
  /** ABSENT, NAME_ONLY or WITH_TEXT. */
  readonly states: Uint8Array;
  /** Of the folded text and title; known once any probe has been looked up. */
  readonly lengths: Int32Array;
  readonly titleLengths: Int32Array;
  readonly mentions: ReadonlyMap<Probe, Mentions>;
}

/** Finds where words occur. Documents not yet indexed are scanned, which gives the very same answer. */
export class SearchIndex implements VaultIndex {
  /** Whether any word has been looked up yet. */
  isInUse = false;
  #ids = new Map<string, number>();
  #documents: (Document | undefined)[] = [];
  #states = new Uint8Array(64);
  #lengths = new Int32Array(64);
  #titleLengths = new Int32Array(64);
  #postings = new Postings();
  /** Ids below this are in the postings. */
  #indexed = 0;
  #liveBytes = 0;
  #wastedBytes = 0;
  /** A copy for searches, which pause and so must not see changes halfway. */
  #frozen: Omit<Corpus, "mentions"> | undefined;

  set(file: VaultFile): void {
    this.delete(file.path);
    if (!file.excluded) this.#add(new Document(file));
  }

  delete(path: string): void {
    const id = this.#ids.get(path);
    if (id === undefined) return;
    const bytes = weightOf(this.#documents[id]!);
    this.#liveBytes -= bytes;
    this.#wastedBytes += bytes;
    this.#ids.delete(path);
    this.#documents[id] = this.#frozen = undefined;
    this.#states[id] = ABSENT;
  }

  work(): boolean {
    if (this.#wastedBytes > this.#liveBytes + WASTE_ALLOWED) this.#startOver();
    for (let chars = 0; chars < CHARS_PER_STEP; chars += BYTES_PER_ENTRY) {
      if (this.#indexed === this.#documents.length) return false;
      const id = this.#indexed++;
      const document = this.#documents[id];
      if (!document?.hasText) continue;
      const [title, text] = [fold(document.file.title), fold(document.text)];
      this.#postings.add(id, title, text);
      this.#lengths[id] = text.length;
      this.#titleLengths[id] = title.length;
      this.#frozen = undefined;
      chars += text.length;
    }
    return true;
  }

  async lookUp(probes: Iterable<Probe>, signal?: AbortSignal): Promise<Corpus> {
    const count = this.#documents.length;
    const frozen = (this.#frozen ??= {
      documents: this.#documents.slice(),
      states: this.#states.slice(0, count),
      lengths: this.#lengths.slice(0, count),
      titleLengths: this.#titleLengths.slice(0, count),
    });
    const mentions = new Map<Probe, Mentions>();
    for (const probe of probes) if (!mentions.has(probe)) mentions.set(probe, this.#postings.find(probe));
    if (mentions.size === 0) return { ...frozen, mentions };
    this.isInUse = true;
    for (let id = this.#indexed, turnStart = performance.now(); id < count; id++) {
      const document = frozen.documents[id];
      if (!document?.hasText) continue;
      const [title, text] = [fold(document.file.title), fold(document.text)];
      scanDocument(id, title, text, mentions);
      frozen.lengths[id] = text.length;
      frozen.titleLengths[id] = title.length;
      if (performance.now() - turnStart < SCAN_TURN_MS) continue;
      await nextTurn();
      turnStart = performance.now();
      signal?.throwIfAborted();
    }
    return { ...frozen, mentions };
  }

  #add(document: Document): void {
    const id = this.#documents.push(document) - 1;
    this.#ids.set(document.file.path, id);
    this.#states = withRoom(this.#states, id + 1);
    this.#lengths = withRoom(this.#lengths, id + 1);
    this.#titleLengths = withRoom(this.#titleLengths, id + 1);
    this.#states[id] = document.hasText ? WITH_TEXT : NAME_ONLY;
    this.#liveBytes += weightOf(document);
    this.#frozen = undefined;
  }

  #startOver(): void {
    const documents = this.#documents;
    this.#documents = [];
    this.#postings = new Postings();
    this.#frozen = undefined;
    this.#indexed = this.#liveBytes = this.#wastedBytes = 0;
    for (const document of documents) if (document) this.#add(document);
  }
}

function weightOf(document: Document): number {
  return BYTES_PER_ENTRY + (document.hasText ? document.file.size : 0);
}
