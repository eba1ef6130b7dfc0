import { addCount } from "../base/collections.ts";
import { forEachInSlices } from "../base/slices.ts";
import { compareText } from "../base/text.ts";
import { tagKey } from "../markdown/tag-names.ts";
import { KeyIndex } from "../vault/key-index.ts";
import type { Note } from "../vault/types.ts";
import type { VaultFiles } from "../vault/vault.ts";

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
  if (path === "") return (await vault.index(withExcluded ? WholeTagIndex : TagIndex)).listed();
  const counts = new Map<string, number>();
  await forEachInSlices(await vault.notes({ folder: path, withExcluded }), ({ tags }) => {
    for (const tag of tags) addCount(counts, tag, 1);
  });
  return joinSpellings(counts);
}

/** How many notes have each property, the most used first. */
export async function propertyCounts(vault: VaultFiles): Promise<[name: string, count: number][]> {
  return (await vault.index(PropertyIndex)).counts().sort(byCount);
}

/** Each tag goes by its commonest spelling. */
function joinSpellings(counts: Iterable<[string, number]>): TagCount[] {
  const tags = new Map<string, [string, number]>();
  for (const [tag, count] of [...counts].sort(byCount)) {
    const [commonest = tag, sum = 0] = tags.get(tagKey(tag)) ?? [];
    tags.set(tagKey(tag), [commonest, sum + count]);
  }
  return [...tags.values()].sort(byCount).map(([tag, count]) => Object.freeze({ tag, count }));
}

function byCount([a, aCount]: [string, number], [b, bCount]: [string, number]): number {
  return bCount - aCount || compareText(a, b);
}

class WholeTagIndex extends KeyIndex {
  #listed = { revision: 0, tags: [] as TagCount[] };

  protected keysOf(note: Note): readonly string[] {
    return note.tags;
  }

  /** The list is the caller's own; its entries are shared. */
  listed(): TagCount[] {
    const { revision } = this;
    if (this.#listed.revision !== revision) this.#listed = { revision, tags: joinSpellings(this.counts()) };
    return this.#listed.tags.slice();
  }
}

class TagIndex extends WholeTagIndex {
  protected override keysOf(note: Note): readonly string[] {
    return note.excluded ? [] : note.tags;
  }
}

class PropertyIndex extends KeyIndex {
  protected keysOf(note: Note): string[] {
    return note.excluded ? [] : Object.keys(note.properties);
  }
}
