import fs from "node:fs";
import nodePath from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { hasCode, messageOf, MynoteError } from "../../base/errors.ts";
import { folderOf, nameOf } from "../../base/paths.ts";
import { awaitEachInSlices } from "../../base/slices.ts";
import { allEnded, concurrently, patiently } from "../disk/pacing.ts";
import { lastingIdAt, probe, stampOf } from "../disk/probe.ts";
import { bytesAt } from "../disk/read.ts";
import {
  announceWrite,
  flushFile,
  flushFolders,
  isSameFile,
  moveToFreeName,
  removeIfPresent,
  takePlace,
  tryLink,
  withFile,
} from "../disk/write.ts";
import { alreadyExists, changedMeanwhile, reasonOf } from "../errors.ts";
import { startsWith } from "../journal/delta.ts";
import type { Origin } from "../journal/journal.ts";
import { blame, type Operation, pathsOf, stepOf } from "../journal/operations.ts";
import { Intent, newToken, reusingNames, type Site } from "./intent.ts";
import type { Planned } from "./planner.ts";
import { rollBack } from "./recover.ts";
import { settle } from "./settle.ts";
import type { Entry } from "./tree.ts";

/** Carries out a plan, all or none. Needs the vault's lock. */
export async function commit(site: Site, plan: readonly Planned[], origin: Origin): Promise<void> {
  const [first] = plan;
  if (!first) return recordIdleUndo(site, origin);
  const { containment, journal, spellings } = site;
  const operations = plan.map(({ operation }) => operation);
  journal.prepare();
  await awaitSavesInPlace(plan);

  await spellings.keepCurrent(new Set([containment.root, ...foldersOf(site, plan)]), async () => {
    const intent = await blaming(first, () => Intent.begin(containment, journal.folder, operations));
    try {
      await blaming(first, () => carryOut(site, plan, origin, intent));
    } catch (error) {
      const isPartial = await rollBack(site, intent).catch((fault: unknown) => {
        site.warn(`A failed change will be rolled back before the next one: ${reasonOf(fault)}.`);
      });
      if (!isPartial) throw error;
      throw new MynoteError(
        "IO_ERROR",
        "The change failed, and not all of it could be taken back, because another program changed the same files. " +
          `Tell the owner to run \`mynote-mcp doctor\`, which lists them. The first fault: ${messageOf(error)}`,
      );
    }
    try {
      const key = await patiently(() => journal.publish(intent.header.token, origin.id));
      await allEnded([flushFolders([journal.folder]), settle(site, plan, intent)]);
      await intent.end();
      await journal.keepTexts(key!, plan);
      journal.pruneIfDue();
    } catch (fault) {
      site.warn(`A change was saved, but tidying up after it failed: ${reasonOf(fault)}.`);
    }
  });
}

/** An undo that finds nothing left to do must still mark its change as undone. */
async function recordIdleUndo({ journal }: Site, origin: Origin): Promise<void> {
  if (origin.undoes === undefined) return;
  const token = newToken();
  await journal.draft(token, origin, [], []);
  journal.publish(token);
}

async function carryOut(site: Site, plan: readonly Planned[], origin: Origin, intent: Intent): Promise<void> {
  const { token, folder, operations } = intent.header;
  // A lone operation is atomic by itself, so its intent only has to lead to the temporary files.
  const isCompound = plan.length > 1;
  // On macOS every fsync empties the drive's cache, which the flush of the intent does for all the files.
  const writesThrough = isCompound && process.platform === "darwin";
  const writes = writesThrough ? [] : [...plan.entries()].filter(([, planned]) => planned.after);
  const journalled = await stageAll(plan, intent, writesThrough);
  await allEnded([
    concurrently(writes, ([index, planned]) => blaming(planned, () => flushFile(intent.staged(index)))),
    site.journal.draft(
      token,
      origin,
      journalled,
      plan.flatMap(({ literals }) => literals ?? []),
    ),
  ]);

  const reusing = reusingNames(operations);
  let flushed = 0;
  await awaitEachInSlices(plan, async (planned, index) => {
    if (reusing.has(index)) await flushFolders(foldersOf(site, plan.slice(flushed, (flushed = index))));
    intent.markStarted();
    if (reusing.has(index)) await intent.flush();
    if (isCompound && index === 0) {
      const folders = new Set([nodePath.dirname(intent.place), site.containment.placeOf(folder)]);
      await allEnded([intent.flush(), flushFolders(folders)]);
    }
    await blaming(planned, async () => {
      try {
        await patiently(() => apply(site, planned, index, intent));
      } catch (error) {
        // Whatever is at its path is not ours, so the rollback must leave that alone.
        intent.started = index;
        throw error;
      }
      // An exchange leaves the displaced file under this name too.
      if (planned.operation.kind === "replace") removeIfPresent(intent.staged(index));
      await patiently(() => assertNothingSlippedIn(planned, intent.aside(index)));
    });
  });
  await flushFolders(foldersOf(site, plan));
  if (!isCompound) return;
  intent.markCommitted();
  await intent.flush();
}

/** Writes the new files, and gives the operations with their files' ids. */
async function stageAll(
  plan: readonly Planned[],
  intent: Intent,
  writesThrough: boolean,
): Promise<Operation[]> {
  const ids = new Map<Entry, string | undefined>();
  const operations: Operation[] = [];
  await awaitEachInSlices(plan, async (planned, index) => {
    const { operation, entry, after } = planned;
    if (after) await blaming(planned, () => stage(intent.staged(index), planned, writesThrough));
    if (after) ids.set(entry, lastingIdAt(intent.staged(index)));
    const found = entry.origin && lastingIdAt(entry.origin.place);
    operations.push(entry.kind === "file" ? { ...operation, found, written: ids.get(entry) } : operation);
  });
  return operations;
}

function apply(site: Site, { operation, before }: Planned, index: number, intent: Intent): void {
  const { containment, spellings } = site;
  const place = containment.placeOf(operation.path);
  const target = pathsOf(operation).at(-1)!;
  const path = target.normalize("NFC");
  try {
    switch (operation.kind) {
      case "replace":
        return swapIn(site, operation.path, intent.staged(index), intent.aside(index), before!);
      case "remove":
        return fs.renameSync(place, intent.aside(index));
      case "rmdir":
        return fs.rmdirSync(place);
      case "mkdir":
        fs.mkdirSync(place, operation.mode);
        break;
      case "create":
        moveToFreeName(intent.staged(index), place);
        announceWrite(place);
        break;
      case "move":
        moveToFreeName(place, containment.placeOf(operation.to));
    }
  } catch (error) {
    // A note that another program replaces just as we link to it is reported as missing.
    const wasReplaced = operation.kind === "replace" && hasCode(error, "ENOENT");
    if (wasReplaced || hasCode(error, "ENOTEMPTY")) throw changedMeanwhile(path);
    throw hasCode(error, "EEXIST") ? alreadyExists(path) : error;
  }
  spellings.notice(containment.placeOf(folderOf(target)), nameOf(target));
}

/** A write can land between the last look and the rename. One that only appends is carried over later. */
function assertNothingSlippedIn({ operation, before, after }: Planned, aside: string): void {
  if (!before) return;
  const displaced = bytesAt(aside);
  const isHarmless = after ? startsWith(displaced, before) : displaced.equals(before);
  if (!isHarmless) throw changedMeanwhile(operation.path.normalize("NFC"));
}

/** The folders whose entries change, by their names during the commit and after it. */
function foldersOf({ containment }: Site, plan: readonly Planned[]): Set<string> {
  const paths = plan.flatMap(({ operation, entry }) => [...pathsOf(operation), entry.diskPath]);
  return new Set(paths.map((path) => containment.placeOf(folderOf(path))));
}

async function blaming<T>({ operation }: Planned, work: () => T | Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    throw blame(error, stepOf(operation) ?? operation);
  }
}

const { O_CREAT, O_DSYNC, O_EXCL, O_WRONLY } = fs.constants;

const SAVE_IN_PLACE_MS = 500;

/**
 * A program that saves in place empties the file first, and would write over what we add to it meanwhile.
 * So a file that became empty just now is given time to fill, which the commit then sees as a conflict.
 */
async function awaitSavesInPlace(plan: readonly Planned[]): Promise<void> {
  for (const { before, entry } of plan) {
    if (before?.length !== 0 || !entry.origin) continue;
    const { place, stats } = entry.origin;
    const isFresh = (): boolean => Math.abs(Date.now() - stats.mtimeMs) < SAVE_IN_PLACE_MS;
    while (isFresh() && probe(place)?.size === 0) await sleep(5);
  }
}

/** Writes a file's next content under a temporary name, with the attributes that it is to have. */
export function stage(
  place: string,
  { after, entry, attributes }: Planned,
  writesThrough: boolean,
): Promise<void> {
  const original = entry.origin?.stats;
  const flags = O_WRONLY | O_CREAT | O_EXCL | (writesThrough ? O_DSYNC : 0);
  const mode = (original ?? attributes)?.mode;
  return withFile(place, flags, mode === undefined ? 0o666 : 0o600, (descriptor) => {
    fs.writeFileSync(descriptor, after!);
    if (original) wherePossible(() => fs.fchownSync(descriptor, original.uid, original.gid));
    if (mode !== undefined) wherePossible(() => fs.fchmodSync(descriptor, mode & 0o7777));
    const setTime = (ms: number): void =>
      wherePossible(() => fs.futimesSync(descriptor, new Date(), ms / 1000));
    if (attributes) setTime(attributes.mtimeMs);
    if (original && process.platform === "darwin") {
      // A modification time before the creation time pulls that back, and it stays there.
      setTime(original.birthtimeMs);
      setTime(Date.now());
    }
  });
}

/** Puts `staged` in the place of a file that still holds `before`, and keeps that file as `aside`. */
function swapIn(
  { containment, latecomers }: Site,
  diskPath: string,
  staged: string,
  aside: string,
  before: Buffer,
): void {
  const [place, path] = [containment.placeOf(diskPath), diskPath.normalize("NFC")];
  if (probe(aside)) fs.unlinkSync(aside);
  if (!probe(place)?.isFile()) throw changedMeanwhile(path);
  const isLinked = tryLink(place, aside);
  if (!isLinked) fs.copyFileSync(place, aside, fs.constants.COPYFILE_EXCL);
  const stats = fs.lstatSync(place);
  const isAsRead = stats.size === before.length && bytesAt(aside).equals(before);
  const isAsKept = isLinked ? isSameFile(place, aside) : bytesAt(place).equals(before);
  if (!isAsRead || !isAsKept || stampOf(fs.lstatSync(place)) !== stampOf(stats)) throw changedMeanwhile(path);
  // File systems without hard links have no steady inode numbers to tell files apart by.
  if (!isLinked) return fs.renameSync(staged, place);
  if (!takePlace(staged, place, stats, (bytes) => latecomers.keepCopy(diskPath, bytes)))
    throw changedMeanwhile(path);
}

/** Other users' files, and file systems such as FAT, refuse some attributes. */
function wherePossible(setAttribute: () => void): void {
  try {
    setAttribute();
  } catch {
    // The content matters more.
  }
}
