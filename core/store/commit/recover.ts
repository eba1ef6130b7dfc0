import fs from "node:fs";
import os from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { MynoteError } from "../../base/errors.ts";
import { folderOf, nameKey } from "../../base/paths.ts";
import { awaitEachInSlices } from "../../base/slices.ts";
import { withDownloads } from "../disk/evicted.ts";
import { patiently } from "../disk/pacing.ts";
import { probe } from "../disk/probe.ts";
import { bytesAt } from "../disk/read.ts";
import {
  announceWrite,
  detourOf,
  flushFolders,
  isListed,
  isSameFile,
  moveToFreeName,
  removeIfPresent,
} from "../disk/write.ts";
import { isAbsent, reasonOf } from "../errors.ts";
import { type Content, contentOf, matches, type Operation, pathsOf } from "../journal/operations.ts";
import { Intent, reusingNames, type Site } from "./intent.ts";
import { LOCK_TIMEOUT_MS, lockScope, vaultBusy } from "./lock.ts";
import { Unrestored } from "./unrestored.ts";

/** How long an intent must lie untouched before a writer whose lock we cannot see counts as dead. */
const UNSEEN_WRITER_MS = 20_000;
const UNWRITTEN_INTENT_MS = 500;
const POLL_MS = 5;

export function hasUnfinished({ containment, journal }: Site): boolean {
  return Intent.places(containment, journal.folder).some((place) => probe(place));
}

/** Finishes or rolls back what a killed process left. Needs the vault's lock. */
export async function recover(site: Site): Promise<void> {
  try {
    for (const place of Intent.places(site.containment, site.journal.folder))
      await withDownloads(() => recoverAt(site, place));
  } catch (error) {
    if (error instanceof MynoteError) throw error;
    const message = `An interrupted change must be rolled back before the next, but ${reasonOf(error)}.`;
    throw new MynoteError("IO_ERROR", message);
  }
}

async function recoverAt(site: Site, place: string): Promise<void> {
  const deadline = performance.now() + LOCK_TIMEOUT_MS;
  for (let stats = probe(place); stats; stats = probe(place)) {
    let intent: Intent | undefined;
    try {
      intent = stats.isFile() ? Intent.read(site.containment, place) : undefined;
    } catch (error) {
      if (isAbsent(error)) continue;
      throw error;
    }
    if (Math.abs(Date.now() - stats.mtimeMs) >= graceMs(site, intent)) {
      return intent ? resolve(site, intent, stats) : removeIfPresent(place);
    }
    if (performance.now() > deadline) throw vaultBusy();
    await sleep(POLL_MS);
  }
}

function graceMs({ containment }: Site, intent: Intent | undefined): number {
  if (!intent) return UNWRITTEN_INTENT_MS;
  return intent.header.scope === lockScope(containment.root) || !intent.isFromThisVault
    ? 0
    : UNSEEN_WRITER_MS;
}

async function resolve(site: Site, found: Intent, stats: fs.Stats): Promise<void> {
  // A copy's files may have arrived in any order, so its intent says nothing about them.
  if (!found.isFromThisVault) return clear(site, found);
  const intent = await found.inRenamedFolder();
  const { operations, token } = intent.header;
  if (intent.isCommitted || isLoneAndDone(site, intent)) {
    site.journal.publish(token);
    return clear(site, intent);
  }
  // After a power cut, more may have been started than the intent got to record.
  const isFromEarlierBoot = stats.mtimeMs < Date.now() - os.uptime() * 1000;
  if (isFromEarlierBoot && intent.started > 0)
    intent.started =
      [...reusingNames(operations)].find((index) => index >= intent.started) ?? operations.length;
  const isPartial = await rollBack(site, intent);
  if (!isPartial && operations.length > 1) site.warn("An interrupted change was rolled back.");
}

/** A commit of one operation counts as done once it is on disk, because its caller may have been told so. */
function isLoneAndDone({ containment }: Site, intent: Intent): boolean {
  const [operation, ...others] = intent.header.operations;
  if (!operation || others.length > 0 || intent.started === 0) return false;
  const place = containment.placeOf(operation.path);
  switch (operation.kind) {
    case "create":
    case "replace":
      // A link leaves the staged name on the new file, and an exchange on the displaced one.
      return (
        !probe(intent.staged(0)) ||
        [place, intent.aside(0)].some((other) => isSameFile(intent.staged(0), other))
      );
    case "mkdir":
      return probe(place) !== undefined;
    case "move":
      return nameKey(operation.path) === nameKey(operation.to)
        ? isListed(containment.placeOf(operation.to))
        : !probe(place);
    default:
      return !probe(place) || probe(intent.aside(0)) !== undefined;
  }
}

/**
 * Takes back the started operations of a commit, last first. It may run days after a kill, so it never drops
 * what someone has written since; and it may be killed itself, so every step can be repeated.
 * Gives true if something could not be put back.
 */
export async function rollBack(site: Site, intent: Intent): Promise<boolean> {
  const { containment } = site;
  const started = intent.header.operations.slice(0, intent.started);
  if (intent.isCommitted) intent.markReverted(started.length);
  const reusing = reusingNames(started);
  const touched = new Set<string>();
  const unrestored = new Unrestored(site.journal.folder, intent.header.token);
  await awaitEachInSlices([...started.entries()].reverse(), async ([index, operation]) => {
    containment.assertAvailable();
    const [staged, aside] = [intent.staged(index), intent.aside(index)];
    const folders = [intent.header.folder, ...pathsOf(operation).map(folderOf)];
    const report = (problem: string): void => {
      const hasCopy = containment.isRealFolder(intent.header.folder) && probe(aside)?.isFile();
      touched.add(unrestored.add(operation.path, problem, hasCopy ? bytesAt(aside) : undefined));
    };
    if (folders.every((folder) => containment.isRealFolder(folder)))
      await patiently(() => revert(site, operation, staged, aside, report));
    else if (mayHaveRun(operation, staged, aside))
      report(
        `It may still be ${"to" in operation ? `at "${operation.to}"` : "changed"}, since its folder was renamed or deleted.`,
      );
    for (const path of pathsOf(operation)) touched.add(containment.placeOf(folderOf(path)));
    if (reusing.has(index)) await flushFolders(touched);
    intent.markReverted(index);
    if (reusing.has(index)) await intent.flush();
  });
  await flushFolders(touched);
  site.journal.discard(intent.header.token);
  await clear(site, intent);
  if (!unrestored.exists) return false;
  site.warn(`An interrupted change could not be rolled back in full. See ${unrestored.report}`);
  return true;
}

/** Removes a commit's temporary files, and last of all its intent. */
export async function clear({ containment, latecomers }: Site, intent: Intent): Promise<void> {
  containment.assertAvailable();
  if (containment.isRealFolder(intent.header.folder)) {
    await awaitEachInSlices(intent.header.operations, async (operation, index) => {
      if ("after" in operation) await patiently(() => removeIfPresent(intent.staged(index)));
      if ("before" in operation) await patiently(() => removeIfPresent(intent.aside(index)));
    });
  }
  latecomers.sweep();
  await intent.end();
}

const EDITED_SINCE = "Another program has changed it since.";
const COPY_DELETED = "It is still changed, since another program deleted the earlier version.";

/** `report` gets what cannot be put back, while the earlier version is still `aside`. */
function revert(
  site: Site,
  operation: Operation,
  staged: string,
  aside: string,
  report: (problem: string) => void,
): void {
  const { containment, latecomers } = site;
  const { path } = operation;
  const place = containment.placeOf(path);
  switch (operation.kind) {
    case "create": {
      if (!probe(place) || (probe(staged) && !isSameFile(staged, place))) return;
      if (!holds(place, operation.after)) return report(`It was made, and stays. ${EDITED_SINCE}`);
      return fs.unlinkSync(place);
    }
    case "replace": {
      if (holds(staged, operation.after)) return;
      if (!probe(aside)?.isFile()) return holds(place, operation.after) ? report(COPY_DELETED) : undefined;
      // An exchange that was cut short leaves the displaced file under the name of the one that took its place.
      if (probe(staged)?.isFile() && !isSameFile(staged, aside)) fs.renameSync(staged, aside);
      removeIfPresent(staged);
      if (holds(aside, operation.after)) return removeIfPresent(aside);
      const [seen, earlier] = [probe(place), bytesAt(aside)];
      const written = headOf(place, operation.after);
      if (seen && written && latecomers.replace(path, seen, written, aside)) return;
      if (matches(earlier, operation.before))
        return holds(place, operation.before) ? undefined : report(EDITED_SINCE);
      // Another program's save, which its owner will look for in the vault.
      latecomers.keepCopy(path, earlier);
      return removeIfPresent(aside);
    }
    case "remove":
      if (!probe(aside)?.isFile()) return;
      if (probe(place)) return holds(place, contentOf(bytesAt(aside))) ? undefined : report(EDITED_SINCE);
      moveToFreeName(aside, place);
      return announceWrite(place);
    case "move": {
      const to = containment.placeOf(operation.to);
      const exists = nameKey(place) === nameKey(to) ? isListed : probe;
      if (exists === isListed && !probe(place) && !probe(to) && probe(detourOf(place)))
        return moveToFreeName(detourOf(place), place);
      if (!exists(to)) return exists(place) ? undefined : report(`It has since left "${operation.to}".`);
      if (!exists(place)) return moveToFreeName(to, place);
      if (isSameFile(place, to)) return fs.unlinkSync(to);
      return report(`It was moved to "${operation.to}". Both names exist now, and both were kept.`);
    }
    case "mkdir":
      if (probe(place)?.isDirectory() && fs.readdirSync(place).length === 0) fs.rmdirSync(place);
      return;
    case "rmdir":
      if (!probe(place)) fs.mkdirSync(place, operation.mode);
  }
}

/** Judges by the temporary files alone. A folder that was made or removed needs no report. */
function mayHaveRun(operation: Operation, staged: string, aside: string): boolean {
  if ("after" in operation) return !holds(staged, operation.after);
  return operation.kind === "move" || probe(aside) !== undefined;
}

function holds(place: string, content: Content): boolean {
  return probe(place)?.size === content.size && headOf(place, content) !== undefined;
}

/** The content that a commit wrote, if the file still begins with it. */
function headOf(place: string, content: Content): Buffer | undefined {
  const head = probe(place)?.isFile() ? bytesAt(place).subarray(0, content.size) : undefined;
  return head && matches(head, content) ? head : undefined;
}
