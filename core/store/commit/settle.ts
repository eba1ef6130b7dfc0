import fs from "node:fs";
import { awaitEachInSlices } from "../../base/slices.ts";
import { concurrently, patiently } from "../disk/pacing.ts";
import { probe, stampOf } from "../disk/probe.ts";
import { bytesAt } from "../disk/read.ts";
import { flushFile, removeIfPresent, withFile } from "../disk/write.ts";
import { commonHead } from "../journal/delta.ts";
import type { Intent, Site } from "./intent.ts";
import type { Planned } from "./planner.ts";
import type { Entry } from "./tree.ts";

const { O_APPEND, O_DSYNC, O_NOFOLLOW, O_WRONLY } = fs.constants;

interface Displaced {
  readonly aside: string;
  readonly before: Buffer;
  readonly entry: Entry;
}

/**
 * Disposes of the files that a final commit displaced. Node can set neither extended attributes, such as Finder's
 * tags, nor a creation time on Linux. So a note's original file gets the new content and takes its place again.
 */
export async function settle(site: Site, plan: readonly Planned[], intent: Intent): Promise<void> {
  const removed = new Set(
    plan.flatMap(({ operation, entry }) => (operation.kind === "remove" ? [entry] : [])),
  );
  const returning = new Set<Displaced>();

  async function attempt(file: Displaced, step: () => Promise<void> | void): Promise<void> {
    try {
      await step();
    } catch {
      // The note is saved. Only its creation time and attributes are lost.
      returning.delete(file);
      removeIfPresent(file.aside);
    }
  }

  await awaitEachInSlices(plan, async ({ before, entry }, index) => {
    if (!before) return;
    const file = { aside: intent.aside(index), before, entry };
    if (removed.has(entry) || !canReturn(file)) return patiently(() => drop(site, file, before));
    returning.add(file);
    await attempt(file, () => rewrite(file));
  });
  // On macOS they were written through, and one fsync empties the drive's cache for all.
  if (process.platform === "darwin" && returning.size > 0) await intent.flush();
  else await concurrently(returning, (file) => attempt(file, () => flushFile(file.aside)));
  await awaitEachInSlices([...returning], (file) => attempt(file, () => swapBack(site, file)));
  site.latecomers.inspect(new Set(plan.map(({ entry }) => entry.diskPath)));
}

function canReturn({ aside, before, entry }: Displaced): boolean {
  const original = entry.origin?.stats;
  if (process.platform === "win32" || !original?.birthtimeMs) return false;
  const kept = probe(aside);
  return kept?.ino === original.ino && kept.nlink === 1 && bytesAt(aside).equals(before);
}

/** Appends rather than overwrites, so that it cannot erase what another program appends at this moment. */
function rewrite({ aside, before, entry }: Displaced): Promise<void> {
  const flags = O_WRONLY | O_APPEND | O_NOFOLLOW | (process.platform === "darwin" ? O_DSYNC : 0);
  return withFile(aside, flags, undefined, (descriptor) => {
    const common = commonHead(before, entry.bytes!);
    if (common < before.length) fs.ftruncateSync(descriptor, common);
    fs.writeFileSync(descriptor, entry.bytes!.subarray(common));
  });
}

function swapBack(site: Site, file: Displaced): void {
  const { diskPath } = file.entry;
  const after = file.entry.bytes!;
  const place = site.containment.placeOf(diskPath);
  const stats = probe(place);
  const isAsSaved = stats?.size === after.length && bytesAt(place).equals(after);
  const isUntouched = isAsSaved && stampOf(fs.lstatSync(place)) === stampOf(stats);
  if (isUntouched && site.latecomers.replace(diskPath, stats, after, file.aside)) return;
  if (probe(file.aside)) drop(site, file, after);
}

function drop({ latecomers }: Site, { aside, entry }: Displaced, expected: Buffer): void {
  latecomers.remove(aside, expected, entry.diskPath);
}
