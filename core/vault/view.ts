import { messageOf } from "../errors.ts";
import { forEachInSlices, inSlices, runSlice } from "../slices.ts";
import type { Catalogue } from "./catalogue.ts";
import type { VaultFile, VaultIndex } from "./types.ts";

interface Slot {
  readonly index: VaultIndex;
  /** Resolves once the index has been given every file. */
  readonly fed: Promise<void>;
}

/**
 * The files that one policy can see, and the indexes built on them. Policies that hide different paths get
 * different indexes, so no count, score or link can depend on a hidden file.
 */
export class View {
  readonly #catalogue: Catalogue;
  readonly #isHidden: (path: string) => boolean;
  readonly #warn: (message: string) => void;
  readonly #slots = new Map<new () => VaultIndex, Slot>();
  readonly #behind = new Set<new () => VaultIndex>();
  #background: NodeJS.Immediate | undefined;
  #waiting = 0;
  #isClosed = false;

  constructor(catalogue: Catalogue, isHidden: (path: string) => boolean, warn: (message: string) => void) {
    this.#catalogue = catalogue;
    this.#isHidden = isHidden;
    this.#warn = warn;
    catalogue.subscribe((path, file) => {
      if (this.#slots.size === 0 || isHidden(path)) return;
      for (const type of this.#slots.keys()) {
        this.#guard(type, (index) => (file ? index.set(file) : index.delete(path)));
        this.#behind.add(type);
      }
      this.#workInBackground();
    });
  }

  files(): VaultFile[] {
    const files = [];
    for (const file of this.#catalogue.files.values()) if (!this.#isHidden(file.path)) files.push(file);
    return files;
  }

  folders(): string[] {
    return [...this.#catalogue.folders].filter((folder) => !this.#isHidden(folder));
  }

  problems(): [path: string, reason: string][] {
    return [...this.#catalogue.problems].filter(([path]) => !this.#isHidden(path));
  }

  async index<T extends VaultIndex>(type: new () => T, wait = true): Promise<T> {
    const slot = this.#slots.get(type) ?? this.#build(type);
    const index = slot.index as T;
    this.#waiting++;
    try {
      await slot.fed;
      // Checked again after each pause, so that no change slips in between the last step and the answer.
      while (wait && index.work?.()) await inSlices(() => !this.#isClosed && index.work!());
    } catch (error) {
      this.#slots.delete(type);
      throw error;
    } finally {
      this.#waiting--;
      this.#workInBackground();
    }
    return index;
  }

  close(): void {
    this.#isClosed = true;
    clearImmediate(this.#background);
  }

  #build(type: new () => VaultIndex): Slot {
    const index = new type();
    const fed = forEachInSlices(this.#catalogue.files.values(), (file) => {
      if (!this.#isHidden(file.path)) index.set(file);
    });
    const slot = { index, fed };
    this.#slots.set(type, slot);
    this.#behind.add(type);
    return slot;
  }

  /** Stands back while a caller waits for an index, so that one gets all the time. */
  #workInBackground(): void {
    if (this.#background || this.#isClosed || this.#waiting > 0 || this.#behind.size === 0) return;
    this.#background = setImmediate(() => {
      this.#background = undefined;
      const [type] = this.#behind;
      if (type && !this.#guard(type, (index) => runSlice(() => index.work?.() ?? false))) {
        this.#behind.delete(type);
      }
      this.#workInBackground();
    });
  }

  /** An index that throws is dropped, and built anew when next asked for. */
  #guard<Result>(type: new () => VaultIndex, use: (index: VaultIndex) => Result): Result | undefined {
    const slot = this.#slots.get(type);
    try {
      return slot && use(slot.index);
    } catch (error) {
      this.#slots.delete(type);
      this.#warn(`The ${type.name} index failed and will be rebuilt: ${messageOf(error)}`);
      return undefined;
    }
  }
}
