import { setTimeout as sleep } from "node:timers/promises";
import pLimit from "p-limit";
import { unlessEmpty } from "../../base/collections.ts";
import { hasCode, messageOf } from "../../base/errors.ts";
import { forEachInSlices } from "../../base/slices.ts";
import { LinkGraph } from "../../links/graph.ts";
import type { Extract } from "../../media/extractors.ts";
import { kindOf } from "../../vault/files.ts";
import type { Attachment } from "../../vault/types.ts";
import type { VaultFiles } from "../../vault/vault.ts";
import { Document } from "../document.ts";

/** Leaves the first moments to start-up, and lets a file that is being copied in arrive. */
const DELAY_MS = 3000;
/** A search waits a little for a few files, such as one that was just saved, and never for a library. */
const WAIT = { files: 3, ms: 2000 };
const CACHE_READS_AT_ONCE = 8;
const MAX_VAULT_CHARS = 100_000_000;
const FULL = `The attachments have over ${MAX_VAULT_CHARS / 1e6} million characters in all.`;

/** How many files a search could not look into. */
export interface NotSearched {
  /** They are still being read in the background. */
  waiting?: number;
  /** Damaged or garbled, locked, too large, not downloaded, or withheld by secret mode. */
  unreadable?: number;
  /** Pictures, and PDFs with scanned pages. This and the next are given only when little was found. */
  pictures?: number;
  /** Such as recordings and archives. */
  otherKinds?: number;
  advice?: string;
}

const ADVICE = {
  on: "The pictures are still being read.",
  off: "To search the text in pictures, the user can run `mynote-mcp index` once.",
};
const MAX_EMBEDDERS = 5;

/** `fresh` files have not been looked for in the cache yet. */
const STATES = ["fresh", "waiting", "picture", "unreadable", "searched", "otherKind"] as const;
type State = (typeof STATES)[number];

interface Entry {
  readonly file: Attachment;
  state: State;
  /** The length of its text in the index. */
  chars: number;
  /** While it has pictures to read. */
  extract?: Extract;
  /** Why it is unreadable. */
  problem?: string;
  /** Of a picture in secret mode: whether text that is not secret links to it. */
  isLinked?: boolean;
}

/** An attachment's text as search sees it. */
export async function documentOf(file: Attachment, extract: Extract): Promise<Document> {
  if (extract.format !== "pages") return new Document(file, extract);
  const { unwrap } = await import("../../media/pdf-text.ts");
  const texts: string[] = [];
  await forEachInSlices(extract.texts, (page) => texts.push(unwrap(page)));
  return new Document(file, { ...extract, texts });
}

/** Gives the notes that show a picture. The links are gathered only if one of `documents` is a picture. */
export async function embedders(
  vault: VaultFiles,
  documents: readonly Document[],
): Promise<(document: Document) => string[] | undefined> {
  const graph = documents.some(({ format }) => format === "picture")
    ? await vault.index(LinkGraph)
    : undefined;
  return ({ format, file }) =>
    format === "picture" ? unlessEmpty(graph!.linksTo(file.path).slice(0, MAX_EMBEDDERS)) : undefined;
}

/** Gets the text of an index's attachments in the background, and hands each to `admit`. */
export class AttachmentBacklog {
  readonly #admit: (document: Document) => void;
  readonly #entries = new Map<string, Entry>();
  readonly #in = Object.fromEntries(STATES.map((state) => [state, new Set()])) as Record<State, Set<Entry>>;
  #chars = 0;
  #revision: string | undefined;
  /** Any handle of this index's clients will do, as they all see the same files. */
  #vault: VaultFiles | undefined;
  #timer: NodeJS.Timeout | undefined;
  #loading: Promise<void> | undefined;
  #extracting: { done: Promise<void>; waitUntil: number } | undefined;
  #recognising: Promise<void> | undefined;
  #readsPictures = false;
  /** A file has changed, so secret mode has to check again which pictures are linked. */
  #linksChanged = false;

  constructor(admit: (document: Document) => void) {
    this.#admit = admit;
  }

  get waiting(): number {
    return this.#in.fresh.size + this.#in.waiting.size;
  }

  /** Each scanned page counts as one. */
  get picturesLeft(): number {
    return [...this.#in.picture].reduce((sum, { extract }) => sum + (extract?.unread?.length ?? 1), 0);
  }

  get searched(): number {
    return this.#in.searched.size;
  }

  get problems(): [path: string, cause: string][] {
    return [...this.#in.unreadable].map(({ file, problem }) => [file.path, problem!]);
  }

  notSearched(foundLittle: boolean): NotSearched | undefined {
    const pictures = (foundLittle && this.#in.picture.size) || undefined;
    const counts = {
      waiting: this.waiting || undefined,
      unreadable: this.#in.unreadable.size || undefined,
      pictures,
      otherKinds: (foundLittle && this.#in.otherKind.size) || undefined,
      advice: pictures ? ADVICE[this.#readsPictures ? "on" : "off"] : undefined,
    };
    return Object.values(counts).some(Boolean) ? counts : undefined;
  }

  add(file: Attachment): void {
    this.delete(file.path);
    // A note that could not be read is counted as skipped.
    if (kindOf(file.path) !== "attachment") return;
    const entry: Entry = { file, state: "fresh", chars: 0 };
    this.#entries.set(file.path, entry);
    this.#in.fresh.add(entry);
    if (this.#vault) this.startSoon(this.#vault);
  }

  /** Also called for each note that changes. */
  delete(path: string): void {
    this.#linksChanged = true;
    const entry = this.#entries.get(path);
    if (!entry) return;
    this.#entries.delete(path);
    this.#in[entry.state].delete(entry);
    this.#chars -= entry.chars;
  }

  startSoon(vault: VaultFiles): void {
    this.#vault = vault;
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => void this.readAll(vault).catch(() => {}), DELAY_MS).unref();
  }

  /** Resolves once no file is waiting. */
  async readDocuments(vault: VaultFiles): Promise<void> {
    await this.catchUp(vault);
    await this.#extracting?.done;
  }

  /** Resolves once the pictures have been read too, if the owner has asked for them. */
  async readAll(vault: VaultFiles): Promise<void> {
    await this.readDocuments(vault);
    if (this.#readsPictures)
      await (this.#recognising ??= this.#recogniseAll(vault).finally(() => (this.#recognising = undefined)));
  }

  /** Resolves once all that is cached has been admitted. The other files follow in the background. */
  async catchUp(vault: VaultFiles): Promise<void> {
    this.#vault ??= vault;
    if (this.#entries.size === 0) return;
    const { background } = vault.attachments;
    const revision = background.revision();
    if (revision !== this.#revision) {
      if (this.#revision !== undefined)
        for (const entry of [...this.#entries.values()]) this.#startOver(entry);
      this.#revision = revision;
      this.#readsPictures = background.readsPictures();
    }
    const checksLinks = vault.options.hideSecrets && this.#readsPictures;
    while (this.#loading || this.#in.fresh.size > 0 || (checksLinks && this.#linksChanged))
      await (this.#loading ??= this.#loadCached(vault, checksLinks).finally(
        () => (this.#loading = undefined),
      ));
    const { size } = this.#in.waiting;
    if (size === 0) return;
    const { done, waitUntil } = (this.#extracting ??= {
      done: this.#extractAll(vault).finally(() => (this.#extracting = undefined)),
      waitUntil: size <= WAIT.files ? performance.now() + WAIT.ms : 0,
    });
    const wait = waitUntil - performance.now();
    if (wait > 0) await Promise.race([done, sleep(wait, undefined, { ref: false })]);
  }

  #startOver({ file, chars }: Entry): void {
    if (chars > 0) this.#admit(new Document(file));
    this.add(file);
  }

  async #loadCached(vault: VaultFiles, checksLinks: boolean): Promise<void> {
    const { attachments } = vault;
    // The graph has only masked text, so a picture inside a secret is like one that nothing links to.
    const graph = checksLinks ? await vault.index(LinkGraph) : undefined;
    this.#linksChanged = false;
    const isLinked = (path: string): boolean => graph!.backlinks(path).length > 0;
    await forEachInSlices(graph ? [...this.#entries.values()] : [], (entry) => {
      if (entry.isLinked === !isLinked(entry.file.path) && this.#isCurrent(entry)) this.#startOver(entry);
    });
    const readable: Entry[] = [];
    await forEachInSlices([...this.#in.fresh], (entry) => {
      const { path } = entry.file;
      if (!attachments.hasExtractor(path)) return this.#move(entry, "otherKind");
      if (attachments.background.isPicture(path)) {
        if (!this.#readsPictures) return this.#move(entry, "picture");
        if (vault.options.hideSecrets) entry.isLinked = graph !== undefined && isLinked(path);
        if (entry.isLinked === false)
          return this.#giveUp(entry, "Secret mode reads only the pictures that a note shows.");
      }
      readable.push(entry);
    });
    await pLimit(CACHE_READS_AT_ONCE).map(readable, (entry) =>
      this.#settle(entry, () => attachments.background.saved(entry.file.path)),
    );
  }

  async #extractAll({ attachments }: VaultFiles): Promise<void> {
    for (const entry of this.#in.waiting) {
      if (this.#chars >= MAX_VAULT_CHARS) this.#giveUp(entry, FULL);
      else await this.#settle(entry, () => attachments.background.text(entry.file.path));
    }
  }

  async #recogniseAll(vault: VaultFiles): Promise<void> {
    const { background } = vault.attachments;
    const mayGoOn = (entry: Entry): boolean =>
      this.#isCurrent(entry) && background.revision() === this.#revision;
    for (const entry of this.#in.picture) {
      if (!entry.extract || !mayGoOn(entry)) continue;
      await this.#settle(entry, async () => {
        while (entry.extract!.unread!.length > 0 && mayGoOn(entry))
          entry.extract = await background.recognise(entry.file.path, entry.extract!);
        return entry.extract;
      });
    }
  }

  async #settle(entry: Entry, get: () => Promise<Extract | undefined>): Promise<void> {
    try {
      const extract = await get();
      if (!extract) return this.#move(entry, "waiting");
      const document = await documentOf(entry.file, extract);
      if (!this.#isCurrent(entry)) return;
      const hasWords = /[\p{L}\p{N}]/u.test(document.text);
      const length = hasWords ? document.text.length : 0;
      if (this.#chars - entry.chars + length > MAX_VAULT_CHARS) return this.#giveUp(entry, FULL);
      this.#chars += length - entry.chars;
      entry.chars = length;
      if (hasWords) this.#admit(document);
      entry.extract = extract.unread?.length ? extract : undefined;
      // What could be read of a PDF with a warning is searched, but a miss is not certain.
      const problem = hasWords ? extract.warning : "It has no text.";
      if (problem && !entry.extract && extract.format === "pages") return this.#giveUp(entry, problem);
      this.#move(entry, entry.extract ? "picture" : "searched");
      if (entry.extract && this.#readsPictures) this.startSoon(this.#vault!);
    } catch (error) {
      // The vault was closed, so the rest is given up too.
      if (hasCode(error, "CANCELLED")) for (const left of [this.#in.waiting, this.#in.picture]) left.clear();
      this.#giveUp(entry, messageOf(error));
    }
  }

  #giveUp(entry: Entry, problem: string): void {
    entry.problem = problem;
    this.#move(entry, "unreadable");
  }

  /** False once the file has changed or gone. */
  #isCurrent(entry: Entry): boolean {
    return this.#entries.get(entry.file.path) === entry;
  }

  #move(entry: Entry, state: State): void {
    if (!this.#isCurrent(entry) || entry.state === state) return;
    this.#in[entry.state].delete(entry);
    this.#in[(entry.state = state)].add(entry);
  }
}
