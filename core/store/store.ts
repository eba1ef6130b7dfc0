import pLimit from "p-limit";
import { MynoteError } from "../base/errors.ts";
import type { Site } from "./commit/intent.ts";
import { Latecomers } from "./commit/latecomers.ts";
import { VaultLock } from "./commit/lock.ts";
import { hasUnfinished } from "./commit/recover.ts";
import { Unrestored } from "./commit/unrestored.ts";
import { withWriter } from "./commit/writer.ts";
import { Containment } from "./disk/containment.ts";
import { lastingIdAt } from "./disk/probe.ts";
import { readFile, readPluginSettings, readSetting, statFile } from "./disk/read.ts";
import { Spellings } from "./disk/spellings.ts";
import { peek, walk } from "./disk/walk.ts";
import { Watcher } from "./disk/watch.ts";
import { Journal, type Journalled } from "./journal/journal.ts";
import type { Change, FileStat, Listing, Location, Snapshot, Writer } from "./types.ts";

interface StoreOptions {
  readonly root: string;
  readonly stateDir: string;
  readonly warn: Site["warn"];
  /** Keeps secrets out of the texts that the journal copies. */
  readonly hideSecrets?: boolean;
}

/** A vault's folder. Nothing is read, watched or written until it is asked for. */
export class Store {
  /** The vault's real, absolute path. */
  readonly root: string;
  readonly #site: Site;
  readonly #lock: VaultLock;
  readonly #inTurn = pLimit(1);
  #isClosed = false;
  #watcher: Watcher | undefined;

  /** The journal lives below `stateDir`, the user's state folder for this product. */
  constructor({ root, stateDir, warn, hideSecrets }: StoreOptions) {
    const spellings = new Spellings(() => this.isWatched);
    const containment = new Containment(root, spellings);
    const journal = new Journal(stateDir, containment.root, undefined, hideSecrets);
    this.root = containment.root;
    this.#site = { containment, spellings, journal, latecomers: new Latecomers(containment, warn), warn };
    this.#lock = new VaultLock(containment.root);
  }

  /** True while `watch` is expected to report every change. */
  get isWatched(): boolean {
    return this.#watcher?.isComplete ?? false;
  }

  /**
   * Where a caller's path leads, whether or not it exists. Throws INVALID_PATH for `..`, dot-names and links
   * that leave the vault, and AMBIGUOUS when only letter case tells two files apart and neither is exact.
   */
  locate(path: string): Location {
    return this.#site.containment.locate(path);
  }

  /** True if the last name of a path that `locate` accepts is a symbolic link. */
  isLink(path: string): boolean {
    return this.#site.containment.isLink(path);
  }

  /** This and the next two take paths that `locate`, `walk` or `watch` gave. */
  stat(path: string): FileStat | undefined {
    return statFile(this.#site.containment, path);
  }

  /** To compare with the ids in the journal. */
  idOf(path: string): string | undefined {
    const { containment } = this.#site;
    return lastingIdAt(containment.placeOf(containment.spell(path) ?? path));
  }

  /** Throws, without reading, beyond `maxBytes` and for an evicted file, which `withDownloads` would fetch. */
  read(path: string, maxBytes: number, room?: Buffer): Snapshot {
    return readFile(this.#site.containment, path, maxBytes, room);
  }

  /** Everything below a folder. Throws VAULT_UNAVAILABLE when the root is gone. */
  async walk(folder: string): Promise<Listing> {
    const { containment, spellings } = this.#site;
    return walk(containment, folder, (diskPath) => {
      this.#watcher?.add(diskPath);
      spellings.forget(containment.placeOf(diskPath));
    });
  }

  /** At most `limit` of the plain files and folders in one folder that pass `wanted`. Starts no watch. */
  peek(folder: string, limit: number, wanted: (path: string, isFolder: boolean) => boolean): Listing {
    return peek(this.#site.containment, folder, limit, wanted);
  }

  /** The text of one of the few settings files under `.obsidian/` that the product uses. */
  readSetting(name: string): string | undefined {
    return readSetting(this.#site.containment, name);
  }

  /** The text of a community plugin's `data.json`. */
  readPluginSettings(id: string): string | undefined {
    return readPluginSettings(this.#site.containment, id);
  }

  /**
   * Reports the files and folders that may have changed, batched; `""` asks for a look at everything. A folder
   * is watched from the moment that a later `walk` finds it, so that no change falls between the two.
   */
  watch(onChange: (paths: string[]) => void): void {
    const { containment, spellings, warn } = this.#site;
    for (const { folder } of this.unrestored())
      warn(`An interrupted change was not rolled back in full. Look through ${folder}, and then delete it.`);
    let recovering: Promise<void> | undefined;
    // A killed process's change is not left half done until someone writes. A write reports any failure.
    const onHeartbeat = (): void => {
      recovering ??= this.recover()
        .catch(() => {})
        .finally(() => (recovering = undefined));
    };
    this.#watcher?.close();
    this.#watcher = new Watcher(containment, spellings, { warn, onChange, onHeartbeat });
  }

  /** Runs `work` while no other caller, in any process, writes to this vault. */
  exclusive<T>(work: (writer: Writer) => Promise<T>): Promise<T> {
    if (this.#isClosed) return Promise.reject(new MynoteError("CANCELLED", "The server is shutting down."));
    return this.#inTurn(() => withWriter(this.#site, this.#lock, work));
  }

  /** Rolls back and clears whatever a killed process left. Cheap when there is nothing. */
  async recover(): Promise<void> {
    if (hasUnfinished(this.#site)) await this.exclusive(() => Promise.resolve());
  }

  /** What rollbacks could not put back, and where the earlier versions are kept. */
  unrestored(): { folder: string; lines: string[] }[] {
    return Unrestored.all(this.#site.journal.folder);
  }

  get journalFolder(): string {
    return this.#site.journal.folder;
  }

  /** The journal, newest first. */
  changes(): Iterable<Change> {
    return this.#site.journal.changes();
  }

  /** Like `changes`, with what each did to the text of its files. */
  journalled(): Iterable<Journalled> {
    return this.#site.journal.entries();
  }

  /** Waits for pending writes, then lets go of every handle. */
  async close(): Promise<void> {
    this.#watcher?.close();
    while (this.#inTurn.activeCount > 0) await this.#inTurn(() => {});
    this.#isClosed = true;
    this.#site.latecomers.close();
  }
}
