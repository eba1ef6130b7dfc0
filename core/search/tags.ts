import { addCount, Backlog } from "../base/collections.ts";
import { forEachInSlices } from "../base/slices.ts";
import { compareText } from "../base/text.ts";
import { tagKey } from "../markdown/tag-names.ts";
import type { Note, VaultFile, VaultIndex } from "../vault/types.ts";
import type { VaultFiles } from "../vault/vault.ts";

const NOTES_PER_STEP = 8;

export interface TagCount {
  readonly tag: string;
  /** How many notes have it. */
  readonly count: number;
}

/** The tags of the vault or of one folder, most used first. */
export async function listTags(
  vault: VaultFiles,
  folder?: string,
  withExcluded = false,
): Promise<TagCount[]> {
  const path = await vault.folder(folder);
  if (path === "") return (await vault.index(withExcluded ? WholeTagIndex : TagIndex)).counts();
  const tally = new TagTally();
  await forEachInSlices(await vault.notes({ folder: path, withExcluded }), (note) => tally.add(note.tags, 1));
  return tally.counts();
}

class TagTally {
  /** For each tag, how many notes spell it each way. */
  readonly #spellings = new Map<string, Map<string, number>>();
  #sorted: TagCount[] | undefined;

  add(tags: readonly string[], change: 1 | -1): void {
    for (const tag of tags) {
      const key = tagKey(tag);
      const spellings = this.#spellings.get(key) ?? new Map<string, number>();
      addCount(spellings, tag, change);
      if (spellings.size > 0) this.#spellings.set(key, spellings);
      else this.#spellings.delete(key);
      this.#sorted = undefined;
    }
  }

  /** Each tag goes by its commonest spelling. The list is the caller's own; its entries are shared. */
  counts(): TagCount[] {
    return (this.#sorted ??= Array.from(this.#spellings.values(), (spellings) => {
      const forms = Array.from(spellings, ([tag, count]) => ({ tag, count })).sort(byCount);
      return Object.freeze({ tag: forms[0]!.tag, count: forms.reduce((sum, form) => sum + form.count, 0) });
    }).sort(byCount)).slice();
  }
}

function byCount(a: TagCount, b: TagCount): number {
  return b.count - a.count || compareText(a.tag, b.tag);
}

class TagIndex extends TagTally implements VaultIndex {
  protected readonly withExcluded: boolean = false;
  readonly #counted = new Map<string, readonly string[]>();
  readonly #unread = new Backlog<Note>();

  set(file: VaultFile): void {
    this.delete(file.path);
    if (file.kind === "note" && (this.withExcluded || !file.excluded)) this.#unread.add(file);
  }

  delete(path: string): void {
    this.add(this.#counted.get(path) ?? [], -1);
    this.#counted.delete(path);
    this.#unread.delete(path);
  }

  work(): boolean {
    return this.#unread.take(NOTES_PER_STEP, ({ path, tags }) => {
      if (tags.length > 0) this.#counted.set(path, tags);
      this.add(tags, 1);
    });
  }
}

class WholeTagIndex extends TagIndex {
  protected override readonly withExcluded = true;
}
