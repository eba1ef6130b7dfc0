import fs from "node:fs";
import { hasCode } from "../../base/errors.ts";
import { folderOf, joinPath, nameOf } from "../../base/paths.ts";
import { isAbsent } from "../errors.ts";
import type { Containment } from "./containment.ts";
import { behindPlaceholder } from "./names.ts";
import { identityOf } from "./probe.ts";
import type { Spellings } from "./spellings.ts";

const BATCH_MS = 20;
const HEARTBEAT_MS = 2000;
/** The system drops events once its queue is full (16,384 on Linux), and Node does not say so. */
const FLOOD_EVENTS = 4096;

export interface WatchOptions {
  readonly warn: (message: string) => void;
  readonly onChange: (paths: string[]) => void;
  readonly onHeartbeat: () => void;
}

export class Watcher {
  /** These systems watch a tree with one handle; on Windows, a handle on a subfolder would block renames. */
  readonly #watchesTrees = process.platform === "darwin" || process.platform === "win32";
  readonly #vault: Containment;
  readonly #spellings: Spellings;
  readonly #options: WatchOptions;
  readonly #folders = new Map<string, { handle: fs.FSWatcher; identity: string | undefined }>();
  readonly #heartbeat: NodeJS.Timeout;
  readonly #pending = new Set<string>();
  #eventCount = 0;
  #batch: NodeJS.Timeout | undefined;
  #rootIdentity: string | undefined;
  #hasGaps = false;
  #hasWarned = false;
  #isClosed = false;

  constructor(vault: Containment, spellings: Spellings, options: WatchOptions) {
    this.#vault = vault;
    this.#spellings = spellings;
    this.#options = options;
    this.#rootIdentity = this.#identityAt("");
    // There is no event for a disk that is unplugged, or for a vault that comes back.
    this.#heartbeat = setInterval(() => this.#check(), HEARTBEAT_MS).unref();
  }

  /** True while every change is expected to be reported. */
  get isComplete(): boolean {
    return !this.#hasGaps && this.#folders.has("") && this.#vault.drive.kind === "local";
  }

  /** Watches a folder anew, since an earlier handle may belong to a deleted folder of the same name. */
  add(diskPath: string): void {
    if (this.#isClosed) return;
    if (this.#watchesTrees && (diskPath !== "" || this.#folders.has(""))) return;
    if (diskPath === "") this.#hasGaps = false;
    const earlier = this.#folders.get(diskPath);
    this.#folders.delete(diskPath);
    try {
      const options = { persistent: false, recursive: this.#watchesTrees };
      const handle = fs.watch(this.#vault.placeOf(diskPath), options, (type, name) =>
        this.#onEvent(diskPath, type, name),
      );
      handle.on("error", (error) => {
        handle.close();
        this.#folders.delete(diskPath);
        this.#fallBack(error);
      });
      this.#folders.set(diskPath, { handle, identity: this.#identityAt(diskPath) });
    } catch (error) {
      if (!isAbsent(error) && !hasCode(error, "EACCES")) this.#fallBack(error);
    }
    earlier?.handle.close();
  }

  close(): void {
    this.#isClosed = true;
    clearInterval(this.#heartbeat);
    clearTimeout(this.#batch);
    this.#drop(new Set([""]));
  }

  #onEvent(diskFolder: string, type: fs.WatchEventType, name: string | null): void {
    if (this.#isClosed) return;
    this.#eventCount++;
    this.#batch ??= setTimeout(() => this.#flush(), BATCH_MS).unref();
    if (!name) return void this.#pending.add("");
    const diskPath = joinPath(diskFolder, this.#watchesTrees ? name.replaceAll("\\", "/") : name);
    const folder = folderOf(diskPath);
    const visible = joinPath(folder, behindPlaceholder(nameOf(diskPath)) ?? nameOf(diskPath));
    if (/(?:^|\/)\.|\\/.test(visible)) return;
    // Windows reports a folder as changed along with each name that comes or goes in it.
    if (process.platform === "win32" && type === "change" && this.#identityAt(diskPath)) return;
    this.#spellings.notice(this.#vault.placeOf(folder), nameOf(diskPath));
    this.#pending.add(visible);
  }

  #flush(): void {
    const isFlood = this.#eventCount >= FLOOD_EVENTS || this.#pending.has("");
    const changed = [...this.#pending];
    this.#pending.clear();
    this.#eventCount = 0;
    this.#batch = undefined;

    const gone = new Set<string>();
    for (const diskPath of isFlood ? [...this.#folders.keys()] : changed) {
      const watched = this.#folders.get(diskPath);
      if (!watched) continue;
      if (watched.identity !== this.#identityAt(diskPath)) gone.add(diskPath);
      // A folder that is deleted and made again often gets its old inode number back.
      else if (!isFlood) this.add(diskPath);
    }
    this.#drop(gone);
    if (this.#rootChanged() || isFlood) return this.#options.onChange([""]);
    // Events from inside a folder that has moved away carry its old paths.
    const paths = changed.filter((diskPath) => !liesIn(gone, folderOf(diskPath)));
    if (paths.length > 0) this.#options.onChange([...new Set(paths.map((path) => path.normalize("NFC")))]);
  }

  #check(): void {
    this.#options.onHeartbeat();
    if (this.#rootChanged()) this.#options.onChange([""]);
  }

  #rootChanged(): boolean {
    const identity = this.#identityAt("");
    if (identity === this.#rootIdentity) return false;
    this.#rootIdentity = identity;
    this.#drop(new Set([""]));
    return true;
  }

  #drop(gone: Set<string>): void {
    if (gone.size === 0) return;
    for (const [diskPath, { handle }] of this.#folders) {
      if (!liesIn(gone, diskPath)) continue;
      handle.close();
      this.#folders.delete(diskPath);
      this.#spellings.forget(this.#vault.placeOf(diskPath));
    }
  }

  #fallBack(error: unknown): void {
    this.#hasGaps = true;
    if (this.#hasWarned) return;
    this.#hasWarned = true;
    const advice = hasCode(error, "ENOSPC") ? " Raising fs.inotify.max_user_watches restores watching." : "";
    const code = (error as NodeJS.ErrnoException).code;
    this.#options.warn(`Cannot watch the whole vault (${code}), so it is rescanned at intervals.${advice}`);
  }

  #identityAt(diskPath: string): string | undefined {
    try {
      const stats = fs.lstatSync(this.#vault.placeOf(diskPath), { bigint: true });
      if (!stats.isDirectory()) return undefined;
      // The root has no parent to report that it was made again, perhaps under its old inode number.
      return diskPath === "" ? `${identityOf(stats)}:${stats.birthtimeMs}` : identityOf(stats);
    } catch {
      return undefined;
    }
  }
}

function liesIn(folders: Set<string>, path: string): boolean {
  return folders.has(path) || (path !== "" && liesIn(folders, folderOf(path)));
}
