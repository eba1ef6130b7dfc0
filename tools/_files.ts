import {
  clip,
  compareText,
  folderOf,
  sortInSlices,
  type Vault,
  type VaultFile,
  type VaultIndex,
} from "mynote-mcp";
import { addCount, countWhile, type Descriptions } from "mynote-mcp/unstable";

export const FILE_SORTS = ["modified", "created", "path", "size"] as const;
type Sort = (typeof FILE_SORTS)[number];

type Compare = (a: VaultFile, b: VaultFile) => number;

const byPath: Compare = (a, b) => compareText(a.path, b.path);
export const COMPARE: Record<Sort, Compare> = {
  modified: (a, b) => b.mtimeMs - a.mtimeMs || byPath(a, b),
  created: (a, b) => createdMs(b) - createdMs(a) || byPath(a, b),
  path: byPath,
  size: (a, b) => b.size - a.size || byPath(a, b),
};

/** Past this many changes between two listings, sorting afresh is cheaper than moving entries. */
const MAX_MOVES = 500;

/** Some file systems record no creation time. */
export function createdMs(file: VaultFile): number {
  return file.birthtimeMs || file.mtimeMs;
}

/** Keeps the vault's files sorted, in each order that has been asked for, and counts the notes per folder. */
export class FileOrder implements VaultIndex {
  readonly #files = new Map<string, VaultFile>();
  readonly #orders = new Map<Sort, VaultFile[]>();
  readonly #noteCounts = new Map<string, number>();
  #changes = 0;
  #changesWhenListed = 0;

  set(file: VaultFile): void {
    this.delete(file.path);
    this.#files.set(file.path, file);
    this.#count(file, 1);
    for (const [sort, files] of this.#orders) files.splice(positionOf(files, file, COMPARE[sort]), 0, file);
  }

  delete(path: string): void {
    if (++this.#changes - this.#changesWhenListed > MAX_MOVES && this.#orders.size > 0) this.#orders.clear();
    const file = this.#files.get(path);
    if (!file) return;
    this.#files.delete(path);
    this.#count(file, -1);
    for (const [sort, files] of this.#orders) files.splice(positionOf(files, file, COMPARE[sort]), 1);
  }

  /** Spares `sorted` a long sort in one go, unless a file changes meanwhile. */
  async prepare(sort: Sort): Promise<void> {
    if (this.#orders.has(sort)) return;
    const changes = this.#changes;
    const files = await sortInSlices([...this.#files.values()], COMPARE[sort]);
    if (changes === this.#changes) this.#orders.set(sort, files);
  }

  /** Every file, excluded ones too. The list is live: use it before the next `await`. */
  sorted(sort: Sort): readonly VaultFile[] {
    this.#changesWhenListed = this.#changes;
    let files = this.#orders.get(sort);
    if (!files) this.#orders.set(sort, (files = [...this.#files.values()].sort(COMPARE[sort])));
    return files;
  }

  /** The notes in a folder and below it, without excluded ones. */
  noteCount(folder: string): number {
    return this.#noteCounts.get(folder) ?? 0;
  }

  #count(file: VaultFile, step: number): void {
    if (file.kind !== "note" || file.excluded) return;
    let folder = file.path;
    do {
      folder = folderOf(folder);
      addCount(this.#noteCounts, folder, step);
    } while (folder !== "");
  }
}

function positionOf(files: readonly VaultFile[], file: VaultFile, compare: Compare): number {
  return countWhile(files, (other) => compare(other, file) < 0);
}

export interface FolderSummary {
  /** Ends in `/`. */
  readonly path: string;
  readonly notes: number;
  readonly description?: string;
}

/** The folders directly inside `parent`, the fullest first. Descriptions are cut to `descriptionLength`. */
export async function subfolders(
  vault: Vault,
  parent: string,
  descriptions: Descriptions,
  descriptionLength: number,
): Promise<FolderSummary[]> {
  const order = await vault.index(FileOrder);
  return (await vault.folders())
    .filter((folder) => folderOf(folder) === parent)
    .map((folder) => {
      const description = clip(descriptions(folder) ?? "", descriptionLength) || undefined;
      return { path: `${folder}/`, notes: order.noteCount(folder), description };
    })
    .sort((a, b) => b.notes - a.notes || compareText(a.path, b.path));
}
