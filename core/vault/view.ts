import { messageOf, MynoteError } from "../base/errors.ts";
import { forEachInSlices, runSlice, takingTurns } from "../base/slices.ts";
import type { Catalogue } from "./catalogue.ts";
import type { PathPolicy } from "./policy.ts";
import type { VaultFile, VaultIndex } from "./types.ts";

/** A plugin that declares its index anew for each call would otherwise add one for ever. */
const MAX_INDEXES = 32;
/** An index that works this long without finishing is broken. */
const BUSY_MS = { base: 60_000, perFile: 5 };

/** What a view needs of a policy. With no `shown`, each file is shown whole. */
export type Visibility = Pick<PathPolicy, "viewKey" | "isHidden"> &
  Partial<Pick<PathPolicy, "shown" | "hiddenPaths">>;

type Contents = Pick<Catalogue, "files" | "folders" | "problems">;

interface Slot {
  readonly index: VaultIndex;
  /** Resolves once the index has been given every file. */
  readonly fed: Promise<void>;
  /** The time spent in `work` since it last had nothing to do. */
  busyMs: number;
}

/**
 * The files that one policy can see, and the indexes built on them. Policies that hide different paths get
 * different indexes, so no count, score or link can depend on a hidden file.
 */
export class View {
  readonly #catalogue: Contents;
  readonly #isHidden: (path: string) => boolean;
  readonly #shown: (file: VaultFile) => VaultFile;
  readonly #warn: (message: string) => void;
  readonly #slots = new Map<new () => VaultIndex, Slot>();
  readonly #behind = new Set<new () => VaultIndex>();
  #background: NodeJS.Immediate | undefined;
  #waiting = 0;
  #drops = 0;
  #isClosed = false;
  readonly #worksAhead: boolean;

  /** A view that will soon be dropped does no more work than its callers wait for. */
  constructor(
    catalogue: Contents,
    visibility: Visibility,
    warn: (message: string) => void,
    { isBrief = false } = {},
  ) {
    this.#worksAhead = !isBrief;
    this.#shown = (file) => visibility.shown?.(file) ?? file;
    this.#catalogue = catalogue;
    this.#isHidden = visibility.isHidden;
    this.#warn = warn;
  }

  /** Its owner tells it of each file that has come, changed or gone. */
  notice(path: string, file: VaultFile | undefined): void {
    if (this.#slots.size === 0 || this.#isHidden(path)) return;
    for (const type of this.#slots.keys()) {
      this.#guard(type, ({ index }) => (file ? index.set(this.#shown(file)) : index.delete(path)));
      this.#behind.add(type);
    }
    this.#workInBackground();
  }

  files(): VaultFile[] {
    const files = [];
    for (const file of this.#catalogue.files.values())
      if (!this.#isHidden(file.path)) files.push(this.#shown(file));
    return files;
  }

  folders(): string[] {
    return [...this.#catalogue.folders].filter((folder) => !this.#isHidden(folder));
  }

  problems(): [path: string, reason: string][] {
    return [...this.#catalogue.problems].filter(([path]) => !this.#isHidden(path));
  }

  /** Whether an index has been asked for, and so is being kept up. */
  has(type: new () => VaultIndex): boolean {
    return this.#slots.has(type);
  }

  async index<T extends VaultIndex>(type: new () => T, wait = true): Promise<T> {
    const drops = this.#drops;
    const slot = this.#slots.get(type) ?? this.#build(type);
    // The map is in order of last use.
    this.#slots.delete(type);
    this.#slots.set(type, slot);
    if (this.#slots.size > MAX_INDEXES) this.#slots.delete(this.#slots.keys().next().value!);
    this.#waiting++;
    try {
      await slot.fed;
      await takingTurns(() => {
        if (!wait || !this.#work(slot)) return false;
        if (this.#isClosed) throw new MynoteError("CANCELLED", "The vault was closed.");
        return true;
      });
    } catch (error) {
      this.#slots.delete(type);
      throw error;
    } finally {
      this.#waiting--;
      this.#workInBackground();
    }
    return drops === this.#drops ? (slot.index as T) : this.index(type, wait);
  }

  /** For when a file that they may hold has become hidden. Each is built anew when next asked for. */
  dropIndexes(): void {
    this.#slots.clear();
    this.#drops++;
  }

  close(): void {
    this.#isClosed = true;
    clearImmediate(this.#background);
  }

  #build(type: new () => VaultIndex): Slot {
    const index = new type();
    const fed = forEachInSlices(this.#catalogue.files.values(), (file) => {
      if (!this.#isHidden(file.path)) index.set(this.#shown(file));
    });
    this.#behind.add(type);
    return { index, fed, busyMs: 0 };
  }

  /** Runs one slice of an index's work, and returns whether more is left. */
  #work(slot: Slot): boolean {
    const start = performance.now();
    const hasMore = runSlice(() => slot.index.work?.() ?? false);
    slot.busyMs = hasMore ? slot.busyMs + performance.now() - start : 0;
    if (slot.busyMs <= BUSY_MS.base + BUSY_MS.perFile * this.#catalogue.files.size) return hasMore;
    throw new MynoteError("TIMEOUT", "An index's work() never returned false, so the index was dropped.");
  }

  /** Stands back while a caller waits for an index, so that one gets all the time. */
  #workInBackground(): void {
    if (!this.#worksAhead) return;
    if (this.#background || this.#isClosed || this.#waiting > 0 || this.#behind.size === 0) return;
    this.#background = setImmediate(() => {
      this.#background = undefined;
      const [type] = this.#behind;
      if (type && !this.#guard(type, (slot) => this.#work(slot))) {
        this.#behind.delete(type);
      }
      this.#workInBackground();
    });
  }

  /** An index that throws is dropped, and built anew when next asked for. */
  #guard<Result>(type: new () => VaultIndex, use: (slot: Slot) => Result): Result | undefined {
    const slot = this.#slots.get(type);
    try {
      return slot && use(slot);
    } catch (error) {
      this.#slots.delete(type);
      this.#warn(`The ${type.name} index failed and will be rebuilt: ${messageOf(error)}`);
      return undefined;
    }
  }
}

export const NOTHING_HIDDEN: Visibility = { viewKey: "", isHidden: () => false };
