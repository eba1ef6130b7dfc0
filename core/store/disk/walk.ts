import fs from "node:fs";
import { setImmediate as nextTurn } from "node:timers/promises";
import type { FileSystemAdapter } from "fast-glob";
import { addItem } from "../../base/collections.ts";
import { joinPath } from "../../base/paths.ts";
import { forEachInSlices } from "../../base/slices.ts";
import { isAbsent, reasonOf, vaultUnavailable } from "../errors.ts";
import type { Listing } from "../types.ts";
import { type Containment, preferredForm } from "./containment.ts";
import { realPath } from "./drive.ts";
import { behindPlaceholder } from "./names.ts";
import { probe } from "./probe.ts";

const ENTRIES_PER_TURN = 4096;

type Entry = Pick<fs.Dirent, "name" | "isFile" | "isDirectory" | "isSymbolicLink">;

/** A plain `**` misses every path that holds a line break. */
const ANY_PATH = "**/+([^/]|/)";

/** `onFolder` gets each folder's disk path just before the folder is listed. */
export async function walk(
  vault: Containment,
  start: string,
  onFolder: (diskPath: string) => void,
): Promise<Listing> {
  const { default: glob } = await import("fast-glob");
  const listing: Listing = { files: [], folders: [], skipped: [] };
  vault.assertAvailable();
  const diskStart = vault.spell(start);
  if (diskStart === undefined || !probe(vault.placeOf(diskStart))?.isDirectory()) return listing;

  async function list(place: string): Promise<Entry[]> {
    const diskPath = vault.diskPathOf(place)!;
    onFolder(diskPath);
    try {
      const entries = await entriesOf(place);
      return await sortInto(vault, listing, place, diskPath.normalize("NFC"), entries);
    } catch (error) {
      if (diskPath === "") throw vaultUnavailable();
      if (!isAbsent(error))
        listing.skipped.push({ path: diskPath.normalize("NFC"), reason: reasonOf(error) });
      return [];
    }
  }

  // fast-glob finds the folders. It hides unreadable ones, and matching each file would double a walk's work,
  // so it is handed only the subfolders, and the files are sorted here, in slices.
  const readdir = (place: string, _: unknown, done: (error: unknown, entries?: Entry[]) => void): void =>
    void list(place).then((subfolders) => done(null, subfolders), done);
  const folders = await glob(ANY_PATH, {
    onlyDirectories: true,
    cwd: vault.placeOf(diskStart),
    followSymbolicLinks: false,
    concurrency: 8,
    fs: { readdir: readdir as FileSystemAdapter["readdir"] },
  });
  vault.assertAvailable();
  const base = diskStart.normalize("NFC");
  return { ...listing, folders: folders.map((folder) => joinPath(base, folder.normalize("NFC"))) };
}

export function peek(
  vault: Containment,
  folder: string,
  limit: number,
  wanted: (path: string, isFolder: boolean) => boolean,
): Listing {
  const listing: Listing = { files: [], folders: [], skipped: [] };
  const diskPath = vault.spell(folder);
  if (diskPath === undefined) return listing;
  const place = vault.placeOf(diskPath);
  const entries = fs.opendirSync(place);
  try {
    for (
      let count = 0;
      count < ENTRIES_PER_TURN && listing.files.length + listing.folders.length < limit;
      count++
    ) {
      const entry = entries.readSync();
      if (!entry) break;
      const kind = entry.isSymbolicLink() ? probe(`${place}/${entry.name}`) : entry;
      const path = joinPath(folder, entry.name.normalize("NFC"));
      if (entry.name.startsWith(".") || !(kind?.isFile() || kind?.isDirectory())) continue;
      if (wanted(path, kind.isDirectory())) listing[kind.isDirectory() ? "folders" : "files"].push(path);
    }
  } finally {
    entries.closeSync();
  }
  return { ...listing, files: listing.files.sort(), folders: listing.folders.sort() };
}

/** Windows lists every reparse point as a link, and all that OneDrive holds is one. Only lstat tells them apart. */
async function entriesOf(place: string): Promise<Entry[]> {
  const entries: Entry[] = await fs.promises.readdir(place, { withFileTypes: true });
  if (!entries.some((entry) => entry.isSymbolicLink())) return entries;
  await forEachInSlices(entries.entries(), ([index, entry]) => {
    const stats = entry.isSymbolicLink() && probe(`${place}/${entry.name}`);
    if (stats) entries[index] = Object.assign(stats, { name: entry.name });
  });
  return entries;
}

/** Obsidian shows a linked folder's notes and we do not, so such a folder is reported. */
function leadsToFolderOutside(vault: Containment, link: string): boolean {
  try {
    const real = realPath(link);
    return vault.diskPathOf(real) === undefined && fs.statSync(real).isDirectory();
  } catch {
    return false;
  }
}

/** Adds one folder's files and skipped names to the listing, and returns its subfolders. */
async function sortInto(
  vault: Containment,
  listing: Listing,
  place: string,
  folder: string,
  entries: Entry[],
): Promise<Entry[]> {
  const subfolders: Entry[] = [];
  const skip = (name: string, reason: string): void => {
    listing.skipped.push({ path: joinPath(folder, name), reason });
  };
  const add = (entry: Entry, name: string): void => {
    if (entry.isDirectory()) subfolders.push(entry);
    else listing.files.push(joinPath(folder, name));
  };
  const unnormalised = new Map<string, Entry[]>();
  const placeholders: string[] = [];

  for (const [index, entry] of entries.entries()) {
    if (index % ENTRIES_PER_TURN === ENTRIES_PER_TURN - 1) await nextTurn();
    const name = entry.name.normalize("NFC");
    if (name.startsWith(".")) {
      const original = behindPlaceholder(name);
      if (original) placeholders.push(original);
    } else if (entry.isSymbolicLink() && leadsToFolderOutside(vault, `${place}/${entry.name}`)) {
      const reason = "it is a link to a folder outside the vault";
      listing.skipped.push({ path: joinPath(folder, name), reason, isFolder: true });
    } else if (!entry.isFile() && !entry.isDirectory()) continue;
    else if (name.includes("\\")) skip(name, "its name holds a backslash");
    else if (name.includes("\uFFFD") && !probe(`${place}/${entry.name}`)) skip(name, "its name is not UTF-8");
    else if (name === entry.name) add(entry, name);
    else addItem(unnormalised, name, entry);
  }
  if (unnormalised.size === 0 && placeholders.length === 0) return subfolders;

  const present = new Set(entries.map((entry) => entry.name));
  let count = 0;
  for (const [name, twins] of unnormalised) {
    if (++count % ENTRIES_PER_TURN === 0) await nextTurn();
    const chosen = present.has(name)
      ? name
      : preferredForm(
          twins.map((twin) => twin.name),
          name,
        );
    for (const twin of twins) {
      if (twin.name === chosen) add(twin, name);
      else skip(twin.name, "another name in its folder differs only in Unicode form");
    }
  }
  for (const name of placeholders) {
    if (!present.has(name) && !unnormalised.has(name)) skip(name, "it is in iCloud and not downloaded");
  }
  return subfolders;
}
