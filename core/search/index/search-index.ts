import { inSlices } from "../../base/slices.ts";
import type { VaultFile, VaultIndex } from "../../vault/types.ts";
import type { VaultFiles } from "../../vault/vault.ts";
import { Document } from "../document.ts";
import { fold } from "../fold.ts";
import { AttachmentBacklog } from "./attachments.ts";
import { withRoom } from "./byte-lists.ts";
import { type Mentions, scanDocument } from "./mentions.ts";
import { Postings } from "./postings.ts";
import type { Probe } from "./probes.ts";
import type { Vocabulary } from "./vocabulary.ts";

const CHARS_PER_STEP = 10_000;
/** Old versions of notes stay in the postings until they outweigh the current ones by this many bytes. */
const WASTE_ALLOWED = 4_000_000;
const BYTES_PER_ENTRY = 100;
/** How many notes make a word common, and how many mentions of such words are kept, at 14 bytes each. */
const COMMON = { holders: 500, room: 300_000 };

export const [ABSENT, NAME_ONLY, WITH_TEXT] = [0, 1, 2];

/** What is learnt of each document by reading it, and so known once any probe has been looked up. */
interface Measures {
  /** Of the folded text and title. */
  readonly lengths: Int32Array;
  readonly titleLengths: Int32Array;
  /** 1 where the text has a backslash, with which YAML can spell a name that the text does not hold. */
  readonly escapes: Uint8Array;
  /** 1 for the text of a picture. */
  readonly pictures: Uint8Array;
}

/** The vault at one moment, by document id. */
export interface Corpus extends Measures {
  readonly documents: readonly (Document | undefined)[];
  /** ABSENT, NAME_ONLY or WITH_TEXT. */
  readonly states: Uint8Array;
  readonly hasExcluded: boolean;
  readonly mentions: ReadonlyMap<Probe, Mentions>;
  /** Zeroes the marks of some of the documents that do not hold a folded phrase. */
  ruleOut(phrase: string, marks: Uint8Array): void;
}

/** Finds where words occur. Documents not yet indexed are scanned, which gives the very same answer. */
export class SearchIndex implements VaultIndex {
  /** Whether any word has been looked up yet. */
  isInUse = false;
  readonly attachments = new AttachmentBacklog((document) => this.#replace(document));
  #ids = new Map<string, number>();
  #documents: (Document | undefined)[] = [];
  #states = new Uint8Array(64);
  #measures: Measures = {
    lengths: new Int32Array(64),
    titleLengths: new Int32Array(64),
    escapes: new Uint8Array(64),
    pictures: new Uint8Array(64),
  };
  #postings = new Postings();
  /** Ids below this are in the postings. */
  #indexed = 0;
  /** The document that is being added, when it takes more than one step. */
  #adding: Iterator<void> | undefined;
  #liveBytes = 0;
  #wastedBytes = 0;
  /** A copy for searches, which pause and so must not see changes halfway. */
  #frozen: Omit<Corpus, "mentions"> | undefined;
  /** The mentions of common words in that copy, the latest used last. */
  readonly #common = new Map<string, Mentions>();

  /** A step of each scan that a search is waiting for. Indexing gives its turns to them. */
  readonly #scans = new Set<() => boolean>();

  /** Also holds words of notes that have since changed or gone. */
  get vocabulary(): Vocabulary {
    return this.#postings.vocabulary;
  }

  set(file: VaultFile): void {
    this.#replace(new Document(file));
    if (file.kind === "attachment") this.attachments.add(file);
    else this.attachments.delete(file.path);
  }

  delete(path: string): void {
    this.attachments.delete(path);
    this.#remove(path);
  }

  #remove(path: string): void {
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
    for (const step of this.#scans) if (step()) return true;
    if (this.#wastedBytes > this.#liveBytes + WASTE_ALLOWED) this.#startOver();
    for (let chars = 0; chars < CHARS_PER_STEP; chars += BYTES_PER_ENTRY) {
      if (this.#indexed === this.#documents.length) return false;
      const id = this.#indexed;
      const document = this.#documents[id];
      if (!this.#adding && document?.hasText) {
        const [title, text] = read(id, document, this.#measures);
        this.#adding = this.#postings.add(id, title, text);
        this.#frozen = undefined;
        chars += text.length;
      }
      if (this.#adding && !this.#adding.next().done) return true;
      this.#adding = undefined;
      this.#indexed++;
    }
    return true;
  }

  async lookUp(probes: Iterable<Probe>, signal?: AbortSignal): Promise<Corpus> {
    const count = this.#documents.length;
    if (!this.#frozen) this.#common.clear();
    const frozen = (this.#frozen ??= {
      documents: this.#documents.slice(),
      states: this.#states.slice(0, count),
      hasExcluded: this.#documents.some((document) => document?.file.excluded),
      ...mapMeasures(this.#measures, (items) => items.slice(0, count) as typeof items),
      ruleOut: this.#postings.seams.ruleOut.bind(this.#postings.seams, this.#indexed),
    });
    const mentions = new Map<Probe, Mentions>();
    for (const probe of probes) if (!mentions.has(probe)) mentions.set(probe, this.#find(probe));
    if (mentions.size === 0) return { ...frozen, mentions };
    this.isInUse = true;
    await this.#scan(frozen.documents, this.#indexed, signal, (id, document) => {
      const [title, text] = read(id, document, frozen);
      scanDocument(id, title, text, mentions);
    });
    return { ...frozen, mentions };
  }

  /** False if no folded title or text matches. It looks only while that is quicker than finishing the index. */
  async mayHold(pattern: RegExp, signal?: AbortSignal): Promise<boolean> {
    let mayHold = this.#indexed * 2 >= this.#documents.length;
    if (mayHold) return true;
    await this.#scan(this.#documents.slice(), 0, signal, (_, { file, text }) => {
      mayHold ||= pattern.test(fold(file.title)) || pattern.test(fold(text));
    });
    return mayHold;
  }

  /** Visits the documents with text, from the id `next` on. */
  async #scan(
    documents: Corpus["documents"],
    next: number,
    signal: AbortSignal | undefined,
    visit: (id: number, document: Document) => void,
  ): Promise<void> {
    if (next >= documents.length) return;
    const step = (): boolean => {
      for (let bytes = 0; bytes < CHARS_PER_STEP && next < documents.length; next++) {
        const document = documents[next];
        if (document?.hasText) visit(next, document);
        bytes += document ? weightOf(document) : 1;
      }
      return next < documents.length;
    };
    this.#scans.add(step);
    await inSlices(() => !signal?.aborted && step()).finally(() => this.#scans.delete(step));
    signal?.throwIfAborted();
  }

  /** A common word takes long to gather, and is soon asked for again. */
  #find(probe: Probe): Mentions {
    // Until all is indexed, a scan adds to what is found.
    if (this.#indexed < this.#documents.length) return this.#postings.find(probe);
    const common = this.#common;
    const found = common.get(probe.word) ?? this.#postings.find(probe);
    if (found.size < COMMON.holders) return found;
    common.delete(probe.word);
    common.set(probe.word, found);
    if (common.size * this.#indexed > COMMON.room) common.delete(common.keys().next().value!);
    return found;
  }

  #replace(document: Document): void {
    this.#remove(document.file.path);
    this.#add(document);
  }

  #add(document: Document): void {
    const id = this.#documents.push(document) - 1;
    this.#ids.set(document.file.path, id);
    this.#states = withRoom(this.#states, id + 1);
    this.#measures = mapMeasures(this.#measures, (items) => withRoom(items, id + 1));
    this.#states[id] = document.hasText ? WITH_TEXT : NAME_ONLY;
    this.#liveBytes += weightOf(document);
    this.#frozen = undefined;
  }

  #startOver(): void {
    const documents = this.#documents;
    this.#documents = [];
    this.#postings = new Postings();
    this.#frozen = this.#adding = undefined;
    this.#indexed = this.#liveBytes = this.#wastedBytes = 0;
    for (const document of documents) if (document) this.#add(document);
  }
}

/** Starts to build the index in the background, so that it is ready for the first question. */
export async function prepareSearch(vault: VaultFiles): Promise<void> {
  (await vault.index(SearchIndex, { wait: false })).attachments.startSoon(vault);
  if (vault.embeddings)
    (await vault.index((await import("../meaning.ts")).MeaningIndex)).embedSoon(vault.embeddings);
}

/** The folded title and text of a document, which is measured on the way. */
function read(id: number, document: Document, measures: Measures): [title: string, text: string] {
  const [title, text] = [fold(document.file.title), fold(document.text)];
  measures.lengths[id] = text.length;
  measures.titleLengths[id] = title.length;
  measures.escapes[id] = Number(text.includes("\\"));
  measures.pictures[id] = Number(document.format === "picture");
  return [title, text];
}

function mapMeasures(
  { lengths, titleLengths, escapes, pictures }: Measures,
  change: <Items extends Int32Array | Uint8Array>(items: Items) => Items,
): Measures {
  return {
    lengths: change(lengths),
    titleLengths: change(titleLengths),
    escapes: change(escapes),
    pictures: change(pictures),
  };
}

function weightOf(document: Document): number {
  return (
    BYTES_PER_ENTRY + (document.format ? document.text.length : document.hasText ? document.file.size : 0)
  );
}
