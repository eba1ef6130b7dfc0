import { addItem } from "../base/collections.ts";
import { hasCode, messageOf, orNothing } from "../base/errors.ts";
import { MAX_NOTE_BYTES } from "../base/limits.ts";
import { folderOf, nameOf } from "../base/paths.ts";
import { evictedPlace } from "../store/disk/evicted.ts";
import type { Store } from "../store/store.ts";
import type { FileStat, Snapshot } from "../store/types.ts";
import { AttachmentFile, decode, type Decoded, isUnchanged, kindOf, storedNote } from "./files.ts";
import { TextStore } from "./stored-text.ts";
import type { VaultFile } from "./types.ts";

export type ChangeListener = (
  path: string,
  file: VaultFile | undefined,
  before: VaultFile | undefined,
) => void;

/** Where files are looked up one by one: the catalogue, or a change under way, which has its own writes as well. */
export type FileSource = Pick<Catalogue, "named" | "open" | "read" | "current" | "known">;

/** File times are coarse: a file this fresh can change again and keep its version. */
const SETTLED_MS = 2500;

const NO_STAT = { size: 0, mtimeMs: 0, birthtimeMs: 0 };

/** Every file of a vault, in memory and masked. The Scanner decides when to look at the disk. */
export class Catalogue {
  readonly files = new Map<string, VaultFile>();
  readonly folders = new Set<string>();
  /** Why a file or folder could not be read. */
  readonly problems = new Map<string, string>();
  isExcluded: (path: string) => boolean = () => false;

  readonly #store: Store;
  readonly #hideSecrets: boolean;
  readonly #versions = new Map<string, FileStat["version"]>();
  /** Paths by lower-case name. It is filled from the listing, before any file has been read. */
  readonly #namesakes = new Map<string, string[]>();
  /** Those of them that are not in `files` yet. */
  readonly #unread = new Set<string>();
  readonly #texts = new TextStore();
  readonly #listeners = new Set<ChangeListener>();

  constructor(store: Store, hideSecrets: boolean) {
    this.#store = store;
    this.#hideSecrets = hideSecrets;
  }

  subscribe(listener: ChangeListener): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  named(nameKey: string): readonly string[] {
    return this.#namesakes.get(nameKey) ?? [];
  }

  /** Every file that is known by name, read or not. */
  paths(): string[] {
    return [...this.#namesakes.values()].flat();
  }

  /** The file as it was last seen. */
  known(path: string): VaultFile | undefined {
    return this.files.get(path);
  }

  read(path: string, maxBytes: number): Snapshot {
    return this.#store.read(path, maxBytes);
  }

  /** Makes a path known by name. */
  announce(path: string): void {
    if (this.files.has(path) || this.#unread.has(path)) return;
    this.#unread.add(path);
    addItem(this.#namesakes, nameOf(path).toLowerCase(), path);
  }

  addFolder(path: string): void {
    for (let folder = path; folder && !this.folders.has(folder); folder = folderOf(folder)) {
      this.folders.add(folder);
    }
  }

  /** Reads a note, canvas or base afresh and records it. */
  open(path: string): Decoded {
    const kind = kindOf(path);
    if (kind === "attachment") throw new TypeError(`${path} is not a text file`);
    const snapshot = this.#store.read(path, MAX_NOTE_BYTES);
    const known = this.files.get(path);
    const checked = known?.kind === "note" ? known.text : undefined;
    const options = { hideSecrets: this.#hideSecrets, excluded: this.isExcluded(path), checked };
    const decoded = decode(path, kind, snapshot, options);
    const file = this.#record(decoded.file, snapshot);
    return file === decoded.file ? decoded : { ...decoded, file };
  }

  /** The file as it is on disk now. Throws if it is there and cannot be read. */
  current(path: string): VaultFile | undefined {
    const version = this.#versions.get(path);
    const isText = kindOf(path) !== "attachment";
    try {
      if (version === undefined && isText) return this.open(path).file;
      const stat = this.#store.stat(path);
      if (!stat) return this.remove(path);
      const known = this.files.get(path);
      const isAsKnown = stat.version === version && known?.excluded === this.isExcluded(path);
      if (isAsKnown && !(isText && known.kind === "attachment")) return known;
      if (isText) return this.open(path).file;
      return this.#record(new AttachmentFile(path, stat, this.isExcluded(path)), stat);
    } catch (error) {
      if (hasCode(error, "FILE_NOT_FOUND")) return this.remove(path);
      const stat = evictedPlace(error) === undefined ? undefined : this.#store.stat(path);
      if (stat) return this.#evicted(path, stat, error);
      this.markUnreadable(path, messageOf(error));
      throw error;
    }
  }

  /** Whether the file is on disk just as it was recorded. */
  isCurrent(path: string): boolean {
    const version = this.#versions.get(path);
    return version !== undefined && orNothing(() => this.#store.stat(path))?.version === version;
  }

  /** `refresh`, for the first reading of a large vault. Later versions come and go, and would leave holes in `#texts`. */
  load(path: string): void {
    if (kindOf(path) !== "note" || this.files.has(path)) return this.refresh(path);
    try {
      const snapshot = this.#store.read(path, MAX_NOTE_BYTES, this.#texts.room);
      const options = { hideSecrets: this.#hideSecrets, excluded: this.isExcluded(path) };
      this.#record(storedNote(path, snapshot, options, this.#texts), snapshot);
    } catch {
      this.refresh(path);
    }
  }

  /** Like `current`, for scans: one unreadable file is counted and stops nothing. */
  refresh(path: string): void {
    try {
      this.current(path);
    } catch {
      // Recorded in `problems`.
    }
  }

  /** The file stays listed, so that links to it resolve. */
  markUnreadable(path: string, reason: string): void {
    this.#record(new AttachmentFile(path, NO_STAT, this.isExcluded(path)), undefined);
    this.problems.set(path, reason);
  }

  remove(path: string): undefined {
    const key = nameOf(path).toLowerCase();
    const others = this.named(key).filter((other) => other !== path);
    if (others.length > 0) this.#namesakes.set(key, others);
    else this.#namesakes.delete(key);
    this.#unread.delete(path);
    this.#versions.delete(path);
    this.problems.delete(path);
    const before = this.files.get(path);
    if (!this.files.delete(path)) return;
    for (const listener of this.#listeners) listener(path, undefined, before);
  }

  /** Text that was read before its file was evicted stays in use. Without that, `error` is thrown. */
  #evicted(path: string, stat: FileStat, error: unknown): VaultFile {
    const known = this.files.get(path);
    const excluded = this.isExcluded(path);
    const isAsRead = known?.mtimeMs === stat.mtimeMs && (this.#hideSecrets || known.size === stat.size);
    if (isAsRead && known.kind !== "attachment" && known.excluded === excluded)
      return this.#record(known, stat);
    // The real size would give away a secret's length.
    this.#record(new AttachmentFile(path, this.#hideSecrets ? { ...stat, size: 0 } : stat, excluded), stat);
    this.problems.set(path, "it is in the cloud and not downloaded");
    throw error;
  }

  /** Keeps the old object when nothing changed, and with it all that was parsed and indexed. */
  #record<File extends VaultFile>(file: File, stat: FileStat | undefined): File {
    const { path } = file;
    if (stat && Math.abs(Date.now() - stat.mtimeMs) > SETTLED_MS) this.#versions.set(path, stat.version);
    else this.#versions.delete(path);
    // Such a note can be read in part, but a search may miss its words and a move its links.
    if (file.kind === "note" && !file.isUtf8) this.problems.set(path, "it is not UTF-8 text");
    else this.problems.delete(path);
    const before = this.files.get(path);
    if (before && isUnchanged(before, file)) return before as File;
    if (!before) {
      if (!this.#unread.delete(path)) addItem(this.#namesakes, nameOf(path).toLowerCase(), path);
      this.addFolder(folderOf(path));
    }
    this.files.set(path, file);
    for (const listener of this.#listeners) listener(path, file, before);
    return file;
  }
}
