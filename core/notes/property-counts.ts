import type { Note, VaultFile, VaultIndex } from "../vault/types.ts";

const NOTES_PER_STEP = 32;

/** How many notes have each property. */
export class PropertyCounts implements VaultIndex {
  readonly #unread = new Map<string, Note>();
  /** One iterator, never run to its end: a new one would walk past every deleted entry again. */
  readonly #cursor = this.#unread.values();
  readonly #counted = new Map<string, Note>();
  readonly #counts = new Map<string, number>();

  set(file: VaultFile): void {
    this.delete(file.path);
    if (file.kind === "note" && !file.excluded) this.#unread.set(file.path, file);
  }

  delete(path: string): void {
    this.#unread.delete(path);
    this.#count(this.#counted.get(path), -1);
    this.#counted.delete(path);
  }

  work(): boolean {
    for (let step = 0; step < NOTES_PER_STEP && this.#unread.size > 0; step++) {
      const note: Note = this.#cursor.next().value!;
      this.#unread.delete(note.path);
      this.#counted.set(note.path, note);
      this.#count(note, 1);
    }
    return this.#unread.size > 0;
  }

  /** The most used first. */
  sorted(): [name: string, count: number][] {
    return [...this.#counts].sort(([a, aCount], [b, bCount]) => bCount - aCount || (a < b ? -1 : 1));
  }

  #count(note: Note | undefined, step: number): void {
    for (const name of Object.keys(note?.properties ?? {})) {
      const count = (this.#counts.get(name) ?? 0) + step;
      if (count > 0) this.#counts.set(name, count);
      else this.#counts.delete(name);
    }
  }
}
