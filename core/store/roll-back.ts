import fs from "node:fs";
import { folderOf, nameKey } from "../base/paths.ts";
import { flushFolders, isListed, isSameFile, moveToFreeName, removeIfPresent } from "./disk.ts";
import type { Intent } from "./intent.ts";
import { type Content, matches, type Operation, pathsOf } from "./operations.ts";
import { inTurns, patiently } from "./pacing.ts";
import { probe } from "./probe.ts";
import { bytesAt } from "./read.ts";
import type { Site } from "./site.ts";

/**
 * Takes back the started operations of a commit, last first. It may run days after a kill, so it never drops
 * what someone has written since; and it may be killed itself, so every step can be repeated.
 */
export async function rollBack(site: Site, intent: Intent): Promise<void> {
  const { vault } = site;
  const started = intent.header.operations.slice(0, intent.started);
  if (intent.isCommitted) intent.markReverted(started.length);
  await inTurns([...started.entries()].reverse(), async ([index, operation]) => {
    vault.assertAvailable();
    const folders = [intent.header.folder, ...pathsOf(operation).map(folderOf)];
    if (folders.every((folder) => vault.isRealFolder(folder))) {
      await patiently(() => revert(site, operation, intent.staged(index), intent.aside(index)));
    }
    intent.markReverted(index);
  });
  await flushFolders(new Set(started.flatMap(pathsOf).map((path) => vault.placeOf(folderOf(path)))));
  site.journal.discard(intent.header.token);
  await clear(site, intent);
}

/** Removes a commit's temporary files, and last of all its intent. */
export async function clear({ vault, latecomers }: Site, intent: Intent): Promise<void> {
  vault.assertAvailable();
  if (vault.isRealFolder(intent.header.folder)) {
    await inTurns(intent.header.operations, async (operation, index) => {
      if ("after" in operation) await patiently(() => removeIfPresent(intent.staged(index)));
      if ("before" in operation) await patiently(() => removeIfPresent(intent.aside(index)));
    });
  }
  latecomers.sweep();
  await intent.end();
}

function revert(
  { vault, latecomers, warn }: Site,
  operation: Operation,
  staged: string,
  aside: string,
): void {
  const { path } = operation;
  const place = vault.placeOf(path);
  switch (operation.kind) {
    case "create": {
      const isOurs = probe(staged) ? isSameFile(staged, place) : true;
      const written = isOurs ? headOf(place, operation.after) : undefined;
      if (written && probe(place)?.size === written.length) fs.unlinkSync(place);
      return;
    }
    case "replace": {
      // An exchange that was cut short leaves the displaced file under the name of the one that took its place.
      if (!probe(aside)?.isFile() || holds(staged, operation.after)) return;
      if (probe(staged)?.isFile() && !isSameFile(staged, aside)) fs.renameSync(staged, aside);
      removeIfPresent(staged);
      if (holds(aside, operation.after)) return removeIfPresent(aside);
      const [seen, earlier] = [probe(place), bytesAt(aside)];
      const written = headOf(place, operation.after);
      if (!seen || !written || !latecomers.replace(path, seen, written, aside))
        latecomers.keepCopy(path, earlier);
      return removeIfPresent(aside);
    }
    case "remove":
      if (!probe(aside)?.isFile()) return;
      if (!probe(place)) return moveToFreeName(aside, place);
      if (!isSameFile(aside, place)) latecomers.keepCopy(path, bytesAt(aside));
      return removeIfPresent(aside);
    case "move": {
      const to = vault.placeOf(operation.to);
      const exists = nameKey(place) === nameKey(to) ? isListed : probe;
      if (!exists(to)) return;
      if (!exists(place)) return moveToFreeName(to, place);
      if (isSameFile(place, to)) return fs.unlinkSync(to);
      return warn(
        `Both "${path}" and "${operation.to}" exist after an interrupted move, and both were kept.`,
      );
    }
    case "mkdir":
      if (probe(place)?.isDirectory() && fs.readdirSync(place).length === 0) fs.rmdirSync(place);
      return;
    case "rmdir":
      if (!probe(place)) fs.mkdirSync(place, operation.mode);
  }
}

function holds(place: string, content: Content): boolean {
  return probe(place)?.size === content.size && headOf(place, content) !== undefined;
}

/** The content that a commit wrote, if the file still begins with it. */
function headOf(place: string, content: Content): Buffer | undefined {
  const head = probe(place)?.isFile() ? bytesAt(place).subarray(0, content.size) : undefined;
  return head && matches(head, content) ? head : undefined;
}
