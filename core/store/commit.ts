import fs from "node:fs";
import nodePath from "node:path";
import { hasCode } from "../base/errors.ts";
import { folderOf, nameOf } from "../base/paths.ts";
import { startsWith } from "./delta.ts";
import { flushFile, flushFolders, moveToFreeName, removeIfPresent } from "./disk.ts";
import { alreadyExists, changedMeanwhile, reasonOf } from "./errors.ts";
import { Intent, newToken } from "./intent.ts";
import type { Origin } from "./journal.ts";
import { blame, pathsOf, stepOf } from "./operations.ts";
import { allEnded, concurrently, inTurns, patiently } from "./pacing.ts";
import type { Task } from "./plan.ts";
import { bytesAt } from "./read.ts";
import { rollBack } from "./roll-back.ts";
import { awaitSavesInPlace, stage, swapIn } from "./save.ts";
import { settle } from "./settle.ts";
import type { Site } from "./site.ts";

/** Carries out planned tasks, all or none. Needs the vault's lock. */
export async function commit(site: Site, tasks: readonly Task[], origin: Origin): Promise<void> {
  const [first] = tasks;
  if (!first) return recordIdleUndo(site, origin);
  const { vault, journal, spellings } = site;
  const operations = tasks.map(({ operation }) => operation);
  journal.prepare();
  await awaitSavesInPlace(tasks);

  await spellings.keepCurrent(new Set([vault.root, ...foldersOf(site, tasks)]), async () => {
    const intent = await blaming(first, () => Intent.begin(vault, journal.folder, operations));
    try {
      await blaming(first, () => carryOut(site, tasks, origin, intent));
    } catch (error) {
      await rollBack(site, intent).catch((fault: unknown) => {
        site.warn(`A failed change will be rolled back before the next one: ${reasonOf(fault)}.`);
      });
      throw error;
    }
    try {
      await patiently(() => journal.publish(intent.header.token, origin.id));
      await allEnded([flushFolders([journal.folder]), settle(site, tasks, intent)]);
      await intent.end();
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

async function carryOut(site: Site, tasks: readonly Task[], origin: Origin, intent: Intent): Promise<void> {
  const { token, folder, operations } = intent.header;
  // A lone operation is atomic by itself, so its intent only has to lead to the temporary files.
  const isCompound = tasks.length > 1;
  await allEnded([
    stageAll(tasks, intent),
    site.journal.draft(
      token,
      origin,
      operations,
      tasks.flatMap(({ literals }) => literals ?? []),
    ),
  ]);

  await inTurns(tasks, async (task, index) => {
    intent.markStarted();
    if (isCompound && index === 0) {
      const folders = new Set([nodePath.dirname(intent.place), site.vault.placeOf(folder)]);
      await allEnded([intent.flush(), flushFolders(folders)]);
    }
    await blaming(task, async () => {
      try {
        await patiently(() => apply(site, task, index, intent));
      } catch (error) {
        // Whatever is at its path is not ours, so the rollback must leave that alone.
        intent.started = index;
        throw error;
      }
      // An exchange leaves the displaced file under this name too.
      if (task.operation.kind === "replace") removeIfPresent(intent.staged(index));
      await patiently(() => assertNothingSlippedIn(task, intent.aside(index)));
    });
  });
  await flushFolders(foldersOf(site, tasks));
  if (!isCompound) return;
  intent.markCommitted();
  await intent.flush();
}

async function stageAll(tasks: readonly Task[], intent: Intent): Promise<void> {
  const writes = [...tasks.entries()].filter(([, task]) => task.after);
  // On macOS every fsync empties the drive's cache, which the flush of the intent does for all the files.
  const writesThrough = tasks.length > 1 && process.platform === "darwin";
  await inTurns(writes, ([index, task]) =>
    blaming(task, () => stage(intent.staged(index), task, writesThrough)),
  );
  if (writesThrough) return;
  await concurrently(writes, ([index, task]) => blaming(task, () => flushFile(intent.staged(index))));
}

function apply(site: Site, { operation, before }: Task, index: number, intent: Intent): void {
  const { vault, spellings } = site;
  const place = vault.placeOf(operation.path);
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
        break;
      case "move":
        moveToFreeName(place, vault.placeOf(operation.to));
    }
  } catch (error) {
    // A note that another program replaces just as we link to it is reported as missing.
    const wasReplaced = operation.kind === "replace" && hasCode(error, "ENOENT");
    if (wasReplaced || hasCode(error, "ENOTEMPTY")) throw changedMeanwhile(path);
    throw hasCode(error, "EEXIST") ? alreadyExists(path) : error;
  }
  spellings.notice(vault.placeOf(folderOf(target)), nameOf(target));
}

/** A write can land between the last look and the rename. One that only appends is carried over later. */
function assertNothingSlippedIn({ operation, before, after }: Task, aside: string): void {
  if (!before) return;
  const displaced = bytesAt(aside);
  const isHarmless = after ? startsWith(displaced, before) : displaced.equals(before);
  if (!isHarmless) throw changedMeanwhile(operation.path.normalize("NFC"));
}

/** The folders whose entries change, by their names during the commit and after it. */
function foldersOf({ vault }: Site, tasks: readonly Task[]): Set<string> {
  const paths = tasks.flatMap(({ operation, entry }) => [...pathsOf(operation), entry.diskPath]);
  return new Set(paths.map((path) => vault.placeOf(folderOf(path))));
}

async function blaming<T>({ operation }: Task, work: () => T | Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    throw blame(error, stepOf(operation) ?? operation);
  }
}
