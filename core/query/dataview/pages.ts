import { countWhile, MultiMap } from "../../base/collections.ts";
import { inSlices } from "../../base/slices.ts";
import { compareText } from "../../base/text.ts";
import { LinkResolver, stemKey } from "../../links/resolver.ts";
import { parseNote } from "../../markdown/parse.ts";
import { tagKey } from "../../markdown/tag-names.ts";
import { KeyIndex } from "../../vault/key-index.ts";
import type { Note, VaultFile, VaultIndex } from "../../vault/types.ts";
import { type Neighbours, Page } from "./page.ts";

const FEW_LINKERS = 32;

function zoneNow(): string {
  return [0, 6].map((month) => new Date(2026, month).getTimezoneOffset()).join();
}

function byPath(a: Page, b: Page): number {
  return compareText(a.note.path, b.note.path);
}

/** Finds pages by their tags, or by the stems of their links' targets. It is filled when a query first needs it. */
class Mentions extends KeyIndex {
  protected readonly keysOf: (note: Note) => string[];
  isInUse = false;
  isFilled = false;

  constructor(keysOf: (note: Note) => string[]) {
    super();
    this.keysOf = (note) => [...new Set(keysOf(note))];
  }
}

/** Breaks off an expression, which cannot wait, when it needs something that takes long to get. */
class NotReady extends Error {
  readonly prepare: () => Promise<void>;

  constructor(prepare: () => Promise<void>) {
    super("The pages are not indexed yet.");
    this.prepare = prepare;
  }
}

/** Runs work on pages, and again after filling each index that it turns out to need. */
export async function withIndexes<Result>(work: () => Result | Promise<Result>): Promise<Result> {
  for (;;) {
    try {
      return await work();
    } catch (error) {
      if (!(error instanceof NotReady)) throw error;
      await error.prepare();
    }
  }
}

/** The vault's notes as Dataview's pages. Every list that it gives is in the order of their paths. */
export class Pages implements VaultIndex, Neighbours {
  generation = 0;
  /** The bookmarked paths, which each query brings up to date. */
  starred: ReadonlySet<string> = new Set();
  #zone = zoneNow();
  readonly #resolver = new LinkResolver();
  /** Undefined for a file that is not a note. */
  readonly #pages = new Map<string, Page | undefined>();
  readonly #byTag = new Mentions((note) => this.page(note.path)!.tags.map(tagKey));
  readonly #byStem = new Mentions((note) =>
    parseNote(note).links.map(({ target }) => stemKey(target || note.path)),
  );
  /** Lists that hold until the next change. */
  readonly #lists = new Map<string, readonly Page[]>();
  /** Likewise, for a stem that many link to: those pages by target, so that no namesake goes through them all. */
  readonly #linkers = new Map<string, MultiMap<string, Page>>();

  get size(): number {
    return this.#pages.size;
  }

  set(file: VaultFile): void {
    if (!this.#pages.has(file.path)) {
      this.#resolver.add(file.path);
      this.generation++;
    }
    this.#pages.set(file.path, file.kind === "note" ? new Page(file, this) : undefined);
    for (const index of this.#changed()) index.set(file);
  }

  delete(path: string): void {
    if (!this.#pages.delete(path)) return;
    this.#resolver.delete(path);
    this.generation++;
    for (const index of this.#changed()) index.delete(path);
  }

  work(): boolean {
    if (this.#zone !== zoneNow()) {
      // The dates that pages keep belong to the old time zone.
      this.#zone = zoneNow();
      for (const page of this.#pages.values()) if (page) this.set(page.note);
    }
    return [this.#byTag, this.#byStem].some((index) => {
      const { revision } = index;
      const hasMore = index.isFilled && index.work();
      if (index.revision !== revision) this.#changed();
      return hasMore;
    });
  }

  pathOf(target: string, from: string): string | undefined {
    return this.#resolver.pathOf(target, from);
  }

  has(path: string): boolean {
    return this.#pages.has(path);
  }

  page(path: string | undefined): Page | undefined {
    return path === undefined ? undefined : this.#pages.get(path);
  }

  inFolder(folder: string): readonly Page[] {
    const all = this.#list("", () => [...this.#pages.values()].filter((page) => page !== undefined));
    const before = (bound: string): number => countWhile(all, ({ note }) => note.path < bound);
    // "0" is the character after "/".
    return folder === "" ? all : all.slice(before(`${folder}/`), before(`${folder}0`));
  }

  tagged(tag: string): readonly Page[] {
    return this.#list(`#${tagKey(tag)}`, () => this.#mentioning(this.#byTag, tagKey(tag)));
  }

  /** `target` is a file's path or, where there is no such file, what the links say. */
  linkingTo(target: string): readonly Page[] {
    return this.#list(`>${target}`, () => {
      const stem = stemKey(target);
      let byTarget = this.#linkers.get(stem);
      if (!byTarget) {
        const candidates = this.#mentioning(this.#byStem, stem);
        if (candidates.length <= FEW_LINKERS)
          return candidates.filter(({ outlinks }) => outlinks.some(({ path }) => path === target));
        byTarget = new MultiMap();
        for (const page of candidates) {
          for (const path of new Set(page.outlinks.map((link) => link.path)))
            if (stemKey(path) === stem) byTarget.add(path, page);
        }
        this.#linkers.set(stem, byTarget);
      }
      return [...byTarget.get(target)];
    });
  }

  /** Drops the cached results, and gives the indexes that must be updated. */
  #changed(): Mentions[] {
    if (this.#lists.size > 0) this.#lists.clear();
    if (this.#linkers.size > 0) this.#linkers.clear();
    return [this.#byTag, this.#byStem].filter(({ isInUse }) => isInUse);
  }

  #mentioning(index: Mentions, key: string): Page[] {
    if (!index.isFilled) throw new NotReady(() => this.#fill(index));
    return index.pathsWith(key).map((path) => this.page(path)!);
  }

  async #fill(index: Mentions): Promise<void> {
    if (!index.isInUse) for (const page of this.#pages.values()) if (page) index.set(page.note);
    index.isInUse = true;
    await inSlices(() => index.work());
    index.isFilled = true;
  }

  #list(key: string, find: () => Page[]): readonly Page[] {
    const list = this.#lists.get(key) ?? find().sort(byPath);
    // Queries can ask for any number of names that nothing has.
    if (list.length > 0) this.#lists.set(key, list);
    return list;
  }
}
