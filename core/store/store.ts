import { Latecomers } from "./commit/latecomers.ts";
import { Writing } from "./commit/writing.ts";
import { Containment } from "./disk/containment.ts";
import { readFile, readSetting, statFile } from "./disk/read.ts";
import { Spellings } from "./disk/spellings.ts";
import { walk } from "./disk/walk.ts";
import { Watcher } from "./disk/watch.ts";
import { Journal } from "./journal/journal.ts";
import type { Store, StoreOptions } from "./types.ts";

/** Opens a vault's folder. Nothing is read, watched or written until it is asked for. */
export function openStore(options: StoreOptions): Store {
  const { warn } = options;
  let watcher: Watcher | undefined;
  let recovering: Promise<void> | undefined;
  const spellings = new Spellings(() => watcher?.isComplete ?? false);
  const vault = new Containment(options.root, spellings);
  const journal = new Journal(options.stateDir, vault.root);
  const writing = new Writing({ vault, spellings, journal, latecomers: new Latecomers(vault, warn), warn });

  function onFolder(diskPath: string): void {
    watcher?.add(diskPath);
    spellings.forget(vault.placeOf(diskPath));
  }

  /** A killed process's change is not left half done until someone writes. A write reports any failure. */
  function onHeartbeat(): void {
    recovering ??= writing
      .recover()
      .catch(() => {})
      .finally(() => (recovering = undefined));
  }

  return {
    root: vault.root,
    locate: (path) => vault.locate(path),
    isLink: (path) => vault.isLink(path),
    stat: (path) => statFile(vault, path),
    read: (path, maxBytes) => readFile(vault, path, maxBytes),
    readSetting: (name) => readSetting(vault, name),
    async walk(folder) {
      const listing = await walk(vault, folder, onFolder);
      if (watcher && folder === "") watcher.fileCount = listing.files.length;
      return listing;
    },
    watch(onChange) {
      watcher?.close();
      watcher = new Watcher(vault, spellings, { warn, onChange, onHeartbeat });
    },
    exclusive: (work) => writing.exclusive(work),
    recover: () => writing.recover(),
    changes: () => journal.changes(),
    async close() {
      watcher?.close();
      await writing.close();
    },
  };
}
