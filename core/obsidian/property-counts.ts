import { addCount, Backlog } from "../base/collections.ts";
import { compareText } from "../base/text.ts";
import type { Note, VaultFile, VaultIndex } from "../vault/types.ts";

const NOTES_PER_STEP = 32;

/** How many notes have each property. */
export class PropertyCounts implements VaultIndex {
  readonly #unread = new Backlog<Note>();
  readonly #counted = new Map<string, Note>();
  readonly #counts = new Map<string, number>();

  set(file: VaultFile): void {
    this.delete(file.path);
    if (file.kind === "note" && !file.excluded) this.#unread.add(file);
  }

  delete(path: string): void {
    this.#unread.delete(path);
    this.#count(this.#counted.get(path), -1);
    this.#counted.delete(path);
  }

  work(): boolean {
    return this.#unread.take(NOTES_PER_STEP, (note) => {
      this.#counted.set(note.path, note);
      this.#count(note, 1);
    });
  }

  /** The most used first. */
  sorted(): [name: string, count: number][] {
    return [...this.#counts].sort(([a, aCount], [b, bCount]) => bCount - aCount || compareText(a, b));
  }

  #count(note: Note | undefined, step: number): void {
    for (const name of Object.keys(note?.properties ?? {})) addCount(this.#counts, name, step);
  }
}
