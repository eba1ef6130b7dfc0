import { type FSWatcher, watch } from "node:fs";
import { join } from "node:path";
import { messageOf } from "../base/errors.ts";
import { nearestExisting } from "../config/folders.ts";
import type { Logger } from "./tool.ts";

const SETTLE_MS = 100;

/**
 * Calls `reload`, one call at a time, once changes in some folders have settled. Folders rather than files,
 * as editors save by renaming; for a folder yet to be made, its nearest parent. Returns a way to stop.
 */
export function watchFolders(
  folders: readonly string[],
  log: Logger,
  reload: () => Promise<void>,
): () => void {
  let watchers: FSWatcher[] = [];
  let timer: NodeJS.Timeout | undefined;
  let reloading = Promise.resolve();
  let isStopped = false;

  function schedule(): void {
    clearTimeout(timer);
    timer = setTimeout(() => {
      reloading = reloading.then(settle).catch((error: unknown) => log.error(messageOf(error)));
    }, SETTLE_MS).unref();
  }

  async function settle(): Promise<void> {
    if (isStopped) return;
    for (const watcher of watchers) watcher.close();
    watchers = folders.flatMap(watchFolder);
    await reload();
  }

  function watchFolder(target: string): FSWatcher[] {
    const folder = nearestExisting(target);
    try {
      const watcher = watch(folder, { persistent: false }, (_, name) => {
        if (folder === target || target.startsWith(join(folder, name ?? ""))) schedule();
      });
      return [watcher.on("error", schedule)];
    } catch (error) {
      log.warn(`Plugins in ${target} will not reload: ${messageOf(error)}`);
      return [];
    }
  }

  watchers = folders.flatMap(watchFolder);
  return () => {
    isStopped = true;
    clearTimeout(timer);
    for (const watcher of watchers) watcher.close();
  };
}
