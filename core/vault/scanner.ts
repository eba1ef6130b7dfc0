import pLimit from "p-limit";
import { hasCode, messageOf } from "../base/errors.ts";
import { extensionOf, isWithin } from "../base/paths.ts";
import { forEachInSlices } from "../base/slices.ts";
import { withDownloads } from "../store/disk/evicted.ts";
import type { Store } from "../store/store.ts";
import type { Listing, Location } from "../store/types.ts";
import type { Catalogue } from "./catalogue.ts";
import { Rescans } from "./rescans.ts";
import { exclusionTest, parseSetting } from "./settings.ts";
import { LEAST_FILES_TO_STORE } from "./stored-text.ts";

/** `.obsidian/` is not watched, so its one setting that affects every file is polled when used. */
const SETTINGS_POLL_MS = 200;

/** Keeps a catalogue in step with the disk. */
export class Scanner {
  /** How many files the first listing found. */
  total = 0;
  isLoaded = false;

  readonly #store: Store;
  readonly #catalogue: Catalogue;
  readonly #warn: (message: string) => void;
  readonly #rescans: Rescans;
  #listed: Promise<Listing> | undefined;
  #loaded: Promise<void> | undefined;
  /** Updates run one after another; a query waits for the last, so it never sees half of one. */
  readonly #inTurn = pLimit(1);
  #walkMs = 0;
  #needsRescan = false;
  #isWatching = false;
  #isClosed = false;
  #appSettings: string | undefined;
  #settingsReadAt = -Infinity;

  constructor(store: Store, catalogue: Catalogue, warn: (message: string) => void) {
    this.#store = store;
    this.#catalogue = catalogue;
    this.#warn = warn;
    this.#rescans = new Rescans(
      // What the watcher has already reported must not count as missed.
      () => this.#inTurn(() => {}).then(() => this.#takeInChanges()),
      () => store.isWatched,
    );
  }

  /** Resolves when every file is known by name. */
  listed(): Promise<Listing> {
    return (this.#listed ??= this.#list().catch((error: unknown) => {
      this.#listed = undefined;
      throw error;
    }));
  }

  /** Resolves when the catalogue is complete, and holds every change noticed so far. */
  async ready(): Promise<void> {
    if (!this.isLoaded) {
      await (this.#loaded ??= this.#load().finally(() => (this.#loaded = undefined)));
    }
    await this.#rescans.beforeQuery();
    if (this.#inTurn.activeCount > 0) await this.#inTurn(() => {});
    if (performance.now() - this.#settingsReadAt >= SETTINGS_POLL_MS) await this.#readExclusions();
    if (this.#needsRescan) await this.update([""]);
  }

  /** Looks again at these files and folders. */
  update(paths: Iterable<string>): Promise<void> {
    return this.#inTurn(() =>
      this.#reconcile(new Set(paths)).catch((error: unknown) => {
        this.#needsRescan = true;
        throw error;
      }),
    );
  }

  /** Checks every file against the disk. Queries wait only while what differs is taken in. */
  async verify(): Promise<void> {
    await this.#takeInChanges();
  }

  /** Returns the files that had come, gone or been written. */
  async #takeInChanges(): Promise<string[]> {
    const { files, folders, problems } = this.#catalogue;
    const listing = await this.#store.walk("");
    const present = new Set([...listing.folders, ...listing.skipped.map(({ path }) => path)]);
    const changed = listing.folders.filter((path) => !folders.has(path));
    await forEachInSlices(listing.files, (path) => {
      present.add(path);
      if (!this.#catalogue.isCurrent(path)) changed.push(path);
    });
    await forEachInSlices([...files.keys(), ...folders], (path) => {
      if (!present.has(path)) changed.push(path);
    });
    // Only a walk tells why something is skipped, so a change in that takes a whole update.
    const skipped = new Set(listing.skipped.map(({ path }) => path));
    const skipsAlike =
      listing.skipped.every(({ path, reason }) => problems.get(path) === reason) &&
      [...problems.keys()].every((path) => files.has(path) || skipped.has(path));
    const before = changed.map((path) => files.get(path)?.mtimeMs);
    await this.update(skipsAlike ? changed : [""]);
    return changed.filter((path, index) => files.get(path)?.mtimeMs !== before[index]);
  }

  /** Learns the names of files that the watcher has not reported yet. */
  async relist(): Promise<void> {
    const { files } = await this.#store.walk("");
    await forEachInSlices(files, (path) => {
      if (this.#catalogue.files.has(path)) return;
      if (this.isLoaded) this.#refresh(path);
      else this.#catalogue.announce(path);
    });
  }

  close(): void {
    this.#isClosed = true;
    this.#rescans.close();
  }

  async #list(): Promise<Listing> {
    if (!this.#isWatching) {
      this.#isWatching = true;
      this.#store.watch((paths) => {
        this.#rescans.notice(paths);
        // A failed update is tried again, and reported, by the next query.
        this.update(paths).catch(() => {});
      });
    }
    await this.#store.recover().catch((error: unknown) => this.#warn(messageOf(error)));
    await this.#readExclusions();
    const startedAt = performance.now();
    const listing = await this.#store.walk("");
    this.#walkMs = performance.now() - startedAt;
    this.total = listing.files.length;
    await forEachInSlices(listing.files, (path) => this.#catalogue.announce(path));
    return listing;
  }

  async #load(): Promise<void> {
    await this.#absorb(await this.listed());
    this.isLoaded = true;
    this.#rescans.start(this.#walkMs);
    // The listing itself is no longer needed.
    this.#listed = Promise.resolve({ files: [], folders: [], skipped: [] });
  }

  async #absorb({ files, folders, skipped }: Listing): Promise<void> {
    for (const folder of folders) this.#catalogue.addFolder(folder);
    await forEachInSlices(files, (path) => this.#refresh(path));
    for (const { path, reason, isFolder } of skipped) {
      if (this.#catalogue.files.has(path) && this.#locate(path) === "file") continue;
      if (!isFolder && extensionOf(path) && !this.#catalogue.folders.has(path))
        this.#catalogue.markUnreadable(path, reason);
      else this.#catalogue.problems.set(path, reason);
    }
  }

  async #reconcile(paths: ReadonlySet<string>): Promise<void> {
    if (paths.has("")) {
      await this.#reconcileFolder("", true);
      this.#needsRescan = false;
      return;
    }
    const folders = new Map<string, boolean>();
    await forEachInSlices(paths, (path) => {
      const isFolder = this.#reconcileFile(path) === "folder";
      if (isFolder || this.#catalogue.folders.has(path)) folders.set(path, isFolder);
    });
    const done: string[] = [];
    for (const folder of [...folders.keys()].sort()) {
      if (done.some((parent) => isWithin(folder, parent))) continue;
      await this.#reconcileFolder(folder, folders.get(folder)!);
      done.push(folder);
    }
  }

  #reconcileFile(path: string): Location["kind"] {
    const kind = this.#locate(path);
    if (kind === "file") this.#refresh(path);
    else if (kind === "placeholder") this.#catalogue.markUnreadable(path, "iCloud has not downloaded it");
    else this.#catalogue.remove(path);
    return kind;
  }

  async #reconcileFolder(folder: string, exists: boolean): Promise<void> {
    const { files, folders, problems } = this.#catalogue;
    const listing = exists ? await this.#store.walk(folder) : { files: [], folders: [], skipped: [] };
    const present = new Set([
      ...listing.files,
      ...listing.folders,
      ...listing.skipped.map(({ path }) => path),
    ]);
    if (exists) present.add(folder);
    const isGone = (path: string): boolean => isWithin(path, folder) && !present.has(path);
    // Each is checked once more, as it may have been made since the walk passed.
    await forEachInSlices(files.keys(), (path) => {
      if (isGone(path)) this.#reconcileFile(path);
    });
    for (const path of folders) if (isGone(path) && this.#locate(path) !== "folder") folders.delete(path);
    for (const path of problems.keys()) if (isWithin(path, folder) && !files.has(path)) problems.delete(path);
    if (exists) this.#catalogue.addFolder(folder);
    await this.#absorb(listing);
  }

  /** A path that now leads elsewhere, as a link or in another letter case, is missing. */
  #locate(path: string): Location["kind"] {
    try {
      const location = this.#store.locate(path);
      return location.path === path ? location.kind : "missing";
    } catch (error) {
      if (hasCode(error, "VAULT_UNAVAILABLE")) throw error;
      return "missing";
    }
  }

  #refresh(path: string): void {
    if (this.#isClosed) return;
    if (this.isLoaded || this.total < LEAST_FILES_TO_STORE) this.#catalogue.refresh(path);
    else this.#catalogue.load(path);
  }

  async #readExclusions(): Promise<void> {
    this.#settingsReadAt = performance.now();
    try {
      const text = await withDownloads(() => this.#store.readSetting("app.json"));
      if (text === this.#appSettings) return;
      this.#appSettings = text;
      this.#catalogue.isExcluded = exclusionTest(parseSetting("app.json", text));
      this.#needsRescan ||= this.isLoaded;
    } catch (error) {
      this.#warn(messageOf(error));
    }
  }
}
