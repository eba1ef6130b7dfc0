import { Backlog, MultiMap } from "../base/collections.ts";
import type { Note, VaultFile, VaultIndex } from "./types.ts";

const NOTES_PER_STEP = 8;

/** Finds notes by keys that are read from each, such as its aliases or tags. */
export abstract class KeyIndex implements VaultIndex {
  /** Goes up whenever an answer may have changed. */
  revision = 0;
  readonly #unread = new Backlog<Note>();
  readonly #keys = new Map<string, readonly string[]>();
  readonly #paths = new MultiMap<string, string>();

  /** Each key once. */
  protected abstract keysOf(note: Note): readonly string[];

  /** A note's old keys stand until it has been read again, so that a running query does not miss it. */
  set(file: VaultFile): void {
    if (file.kind === "note") this.#unread.add(file);
    else this.delete(file.path);
  }

  delete(path: string): void {
    for (const key of this.#keys.get(path) ?? []) this.#paths.delete(key, path);
    if (this.#keys.delete(path)) this.revision++;
    this.#unread.delete(path);
  }

  work(): boolean {
    return this.#unread.take(NOTES_PER_STEP, (note) => {
      this.delete(note.path);
      const keys = this.keysOf(note);
      if (keys.length === 0) return;
      this.#keys.set(note.path, keys);
      for (const key of keys) this.#paths.add(key, note.path);
      this.revision++;
    });
  }

  pathsWith(key: string): string[] {
    return [...this.#paths.get(key)];
  }

  /** How many notes have each key. */
  counts(): [key: string, count: number][] {
    return this.#paths.sizes();
  }
}
