import { Backlog, countWhile, MultiMap } from "../../base/collections.ts";
import { compareText } from "../../base/text.ts";
import { LinkResolver, stemKey } from "../../links/resolver.ts";
import { tagKey } from "../../markdown/tag-names.ts";
import type { Note, VaultFile, VaultIndex } from "../../vault/types.ts";
import { type Neighbours, Page } from "./page.ts";

const NOTES_PER_STEP = 4;
const FEW_LINKERS = 32;

function zoneNow(): string {
  return [0, 6].map((month) => new Date(2026, month).getTimezoneOffset()).join();
}

function byPath(a: Page, b: Page): number {
  return compareText(a.note.path, b.note.path);
}

/** The vault's notes as Dataview's pages. Every list that it gives is in the order of their paths. */
export class Pages implements VaultIndex, Neighbours {
  generation = 0;
  /** The bookmarked paths, which each query brings up to date. */
  starred: ReadonlySet<string> = new Set();
  #zone = zoneNow();
  readonly #resolver = new LinkResolver();
  readonly #paths = new Set<string>();
  readonly #unread = new Backlog<Note>();
  readonly #pages = new Map<string, Page>();
  /** By a tag's key with `#` before it, and by the stem of a link's target with `>`. */
  readonly #byMention = new MultiMap<string, Page>();
  /** Lists that hold until the next change. */
  readonly #lists = new Map<string, readonly Page[]>();
  /** Likewise, for a stem that many link to: those pages by target, so that no namesake goes through them all. */
  readonly #linkers = new Map<string, MultiMap<string, Page>>();

  get size(): number {
    return this.#paths.size;
  }

  set(file: VaultFile): void {
    if (!this.#paths.has(file.path)) {
      this.#paths.add(file.path);
      this.#resolver.add(file.path);
      this.generation++;
      this.#forget();
    }
    // The old page stands until the new one is read, so that a running query misses no note.
    if (file.kind === "note") this.#unread.add(file);
    else this.#drop(file.path);
  }

  delete(path: string): void {
    if (!this.#paths.delete(path)) return;
    this.#resolver.delete(path);
    this.generation++;
    this.#drop(path);
  }

  work(): boolean {
    const hasMore = this.#unread.take(NOTES_PER_STEP, (note) => {
      this.#drop(note.path);
      const page = new Page(note, this);
      this.#pages.set(note.path, page);
      for (const key of mentionsOf(page)) this.#byMention.add(key, page);
    });
    if (hasMore || this.#zone === zoneNow()) return hasMore;
    // The dates that pages keep belong to the old time zone.
    this.#zone = zoneNow();
    for (const { note } of this.#pages.values()) this.#unread.add(note);
    return true;
  }

  pathOf(target: string, from: string): string | undefined {
    return this.#resolver.pathOf(target, from);
  }

  has(path: string): boolean {
    return this.#paths.has(path);
  }

  page(path: string | undefined): Page | undefined {
    return path === undefined ? undefined : this.#pages.get(path);
  }

  inFolder(folder: string): readonly Page[] {
    const all = this.#list("", () => [...this.#pages.values()]);
    const before = (bound: string): number => countWhile(all, ({ note }) => note.path < bound);
    // "0" is the character after "/".
    return folder === "" ? all : all.slice(before(`${folder}/`), before(`${folder}0`));
  }

  tagged(tag: string): readonly Page[] {
    const key = `#${tagKey(tag)}`;
    return this.#list(key, () => [...this.#byMention.get(key)]);
  }

  /** `target` is a file's path or, where there is no such file, what the links say. */
  linkingTo(target: string): readonly Page[] {
    return this.#list(`>${target}`, () => {
      const stem = stemKey(target);
      let byTarget = this.#linkers.get(stem);
      if (!byTarget) {
        const candidates = [...this.#byMention.get(`>${stem}`)];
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

  #forget(): void {
    if (this.#lists.size > 0) this.#lists.clear();
    if (this.#linkers.size > 0) this.#linkers.clear();
  }

  #list(key: string, find: () => Page[]): readonly Page[] {
    const list = this.#lists.get(key) ?? find().sort(byPath);
    // Queries can ask for any number of names that nothing has.
    if (list.length > 0) this.#lists.set(key, list);
    return list;
  }

  #drop(path: string): void {
    const page = this.#pages.get(path);
    if (page) for (const key of mentionsOf(page)) this.#byMention.delete(key, page);
    this.#pages.delete(path);
    this.#unread.delete(path);
    this.#forget();
  }
}

function mentionsOf({ tags, outlinks, note }: Page): Set<string> {
  const stems = outlinks.map(({ parts }) => `>${stemKey(parts.target || note.path)}`);
  return new Set([...tags.map((tag) => `#${tagKey(tag)}`), ...stems]);
}
