import { setTimeout as sleep } from "node:timers/promises";
import { hasCode } from "../../base/errors.ts";
import { awaitEachInSlices, forEachInSlices } from "../../base/slices.ts";
import type { Extract } from "../../media/extractors.ts";
import type { Attachment } from "../../vault/types.ts";
import type { VaultFiles } from "../../vault/vault.ts";
import { Document } from "../document.ts";

/** Leaves the first moments to start-up, and lets a file that is being copied in arrive. */
const DELAY_MS = 3000;
/** A search waits a little for a few files, such as one that was just saved, and never for a library. */
const WAIT = { files: 3, ms: 2000 };
const MAX_VAULT_CHARS = 100_000_000;

/** How many files a search could not look into. */
export interface NotSearched {
  /** They are still being read in the background. */
  waiting?: number;
  /** Damaged, locked, too large, not downloaded, or withheld by secret mode. */
  unreadable?: number;
}

/** `fresh` files have not been looked for in the cache yet. */
const STATES = ["fresh", "waiting", "unreadable", "searched", "otherKind"] as const;
type State = (typeof STATES)[number];

interface Entry {
  readonly file: Attachment;
  state: State;
  /** The length of its text in the index. */
  chars: number;
}

/** An attachment's text as search sees it. */
export async function documentOf(file: Attachment, extract: Extract): Promise<Document> {
  if (extract.format !== "pages") return new Document(file, extract);
  const { unwrap } = await import("../../media/pdf-text.ts");
  const texts: string[] = [];
  await forEachInSlices(extract.texts, (page) => texts.push(unwrap(page)));
  return new Document(file, { ...extract, texts });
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

  constructor(admit: (document: Document) => void) {
    this.#admit = admit;
  }

  get waiting(): number {
    return this.#in.fresh.size + this.#in.waiting.size;
  }

  notSearched(): NotSearched | undefined {
    const counts = { waiting: this.waiting || undefined, unreadable: this.#in.unreadable.size || undefined };
    return Object.values(counts).some(Boolean) ? counts : undefined;
  }

  add(file: Attachment): void {
    this.delete(file.path);
    const entry: Entry = { file, state: "fresh", chars: 0 };
    this.#entries.set(file.path, entry);
    this.#in.fresh.add(entry);
    if (this.#vault) this.startSoon(this.#vault);
  }

  delete(path: string): void {
    const entry = this.#entries.get(path);
    if (!entry) return;
    this.#entries.delete(path);
    this.#in[entry.state].delete(entry);
    this.#chars -= entry.chars;
  }

  startSoon(vault: VaultFiles): void {
    this.#vault = vault;
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => void this.catchUp(vault), DELAY_MS).unref();
  }

  /** Resolves once all that is cached has been admitted. The other files follow in the background. */
  async catchUp(vault: VaultFiles): Promise<void> {
    this.#vault ??= vault;
    if (this.#entries.size === 0) return;
    const revision = vault.attachments.background.revision();
    if (revision !== (this.#revision ??= revision)) this.#startOver(revision);
    if (this.#in.fresh.size > 0 || this.#loading)
      await (this.#loading ??= this.#loadCached(vault).finally(() => (this.#loading = undefined)));
    const { size } = this.#in.waiting;
    if (size === 0) return;
    const { done, waitUntil } = (this.#extracting ??= {
      done: this.#extractAll(vault).finally(() => (this.#extracting = undefined)),
      waitUntil: size <= WAIT.files ? performance.now() + WAIT.ms : 0,
    });
    const wait = waitUntil - performance.now();
    if (wait > 0) await Promise.race([done, sleep(wait, undefined, { ref: false })]);
  }

  #startOver(revision: string): void {
    this.#revision = revision;
    for (const { file, chars } of [...this.#entries.values()]) {
      if (chars > 0) this.#admit(new Document(file));
      this.add(file);
    }
  }

  async #loadCached({ attachments }: VaultFiles): Promise<void> {
    await awaitEachInSlices([...this.#in.fresh], (entry) =>
      attachments.hasExtractor(entry.file.path)
        ? this.#settle(entry, (path) => attachments.background.saved(path))
        : this.#move(entry, "otherKind"),
    );
  }

  async #extractAll({ attachments }: VaultFiles): Promise<void> {
    for (const entry of this.#in.waiting) {
      if (this.#chars >= MAX_VAULT_CHARS) this.#move(entry, "unreadable");
      else await this.#settle(entry, (path) => attachments.background.text(path));
    }
  }

  async #settle(entry: Entry, get: (path: string) => Promise<Extract | undefined>): Promise<void> {
    try {
      const extract = await get(entry.file.path);
      if (!extract) return this.#move(entry, "waiting");
      const document = await documentOf(entry.file, extract);
      if (!this.#isCurrent(entry)) return;
      const { length } = document.text;
      const isBlank = extract.format === "pages" && !/[\p{L}\p{N}]/u.test(document.text);
      if (isBlank || this.#chars + length > MAX_VAULT_CHARS) return this.#move(entry, "unreadable");
      this.#chars += length - entry.chars;
      entry.chars = length;
      this.#admit(document);
      this.#move(entry, "searched");
    } catch (error) {
      // The vault was closed, so the rest is given up too.
      if (hasCode(error, "CANCELLED")) this.#in.waiting.clear();
      this.#move(entry, "unreadable");
    }
  }

  /** False once the file has changed or gone. */
  #isCurrent(entry: Entry): boolean {
    return this.#entries.get(entry.file.path) === entry;
  }

  #move(entry: Entry, state: State): void {
    if (!this.#isCurrent(entry)) return;
    this.#in[entry.state].delete(entry);
    this.#in[(entry.state = state)].add(entry);
  }
}
