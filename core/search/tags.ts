import { tagKey } from "../markdown/tag-names.ts";
import { forEachInSlices } from "../slices.ts";
import type { Note, VaultFile, VaultIndex } from "../vault/types.ts";
import type { Vault } from "../vault/vault.ts";

const NOTES_PER_STEP = 8;

export interface TagCount {
  readonly tag: string;
  /** How many notes have it. */
  readonly count: number;
}

/** The tags of the vault or of one folder, most used first. */
export async function listTags(vault: Vault, folder?: string): Promise<readonly TagCount[]> {
  const path = await vault.folder(folder);
  if (path === "") return (await vault.index(TagIndex)).counts();
  const tally = new TagTally();
  await forEachInSlices(await vault.notes({ folder: path }), (note) => tally.add(note.tags, 1));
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
      const count = (spellings.get(tag) ?? 0) + change;
      if (count > 0) spellings.set(tag, count);
      else spellings.delete(tag);
      if (spellings.size > 0) this.#spellings.set(key, spellings);
      else this.#spellings.delete(key);
      this.#sorted = undefined;
    }
  }

  /** Each tag goes by its commonest spelling. */
  counts(): readonly TagCount[] {
    return (this.#sorted ??= Array.from(this.#spellings.values(), (spellings) => {
      const forms = Array.from(spellings, ([tag, count]) => ({ tag, count })).sort(byCount);
      return { tag: forms[0]!.tag, count: forms.reduce((sum, form) => sum + form.count, 0) };
    }).sort(byCount));
  }
}

function byCount(a: TagCount, b: TagCount): number {
  return b.count - a.count || (a.tag < b.tag ? -1 : 1);
}

class TagIndex extends TagTally implements VaultIndex {
  readonly #counted = new Map<string, readonly string[]>();
  readonly #pending = new Map<string, Note>();
  #queue: Iterator<Note> | undefined;

  set(file: VaultFile): void {
    this.delete(file.path);
    if (file.kind === "note" && !file.excluded) this.#pending.set(file.path, file);
  }

  delete(path: string): void {
    this.add(this.#counted.get(path) ?? [], -1);
    this.#counted.delete(path);
    this.#pending.delete(path);
  }

  work(): boolean {
    for (let step = 0; step < NOTES_PER_STEP && this.#pending.size > 0; step++) {
      // One iterator throughout: a new one would first walk past every entry deleted so far.
      const note = (this.#queue ??= this.#pending.values()).next().value as Note;
      this.#pending.delete(note.path);
      if (note.tags.length > 0) this.#counted.set(note.path, note.tags);
      this.add(note.tags, 1);
    }
    if (this.#pending.size === 0) this.#queue = undefined;
    return this.#pending.size > 0;
  }
}
