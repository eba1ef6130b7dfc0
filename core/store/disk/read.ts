import fs from "node:fs";
import { hasCode, MynoteError } from "../../base/errors.ts";
import { MEGABYTE } from "../../base/limits.ts";
import { folderOf, joinPath, nameOf } from "../../base/paths.ts";
import { explain, invalidPath, isAbsent, notDownloaded, notFound } from "../errors.ts";
import type { FileStat, Snapshot } from "../types.ts";
import type { Containment } from "./containment.ts";
import { realPath } from "./drive.ts";
import { isEvicted, refuseEvicted } from "./evicted.ts";
import { placeholderFor } from "./names.ts";
import { isFresh, probe, stampOf } from "./probe.ts";

/** Never follows a link, and never waits on a pipe or a device. */
export const READ_FLAGS = fs.constants.O_RDONLY | fs.constants.O_NOFOLLOW | fs.constants.O_NONBLOCK;

const MAX_SETTING_BYTES = 4 * MEGABYTE;
const SETTINGS = [
  "app.json",
  "bookmarks.json",
  "community-plugins.json",
  "core-plugins.json",
  "daily-notes.json",
  "plugins/periodic-notes/data.json",
  "templates.json",
  "types.json",
];

export function statFile(vault: Containment, path: string): FileStat | undefined {
  try {
    let place = vault.placeOf(path);
    let stats = probe(place);
    if (!stats) {
      const diskPath = vault.spell(path);
      if (diskPath === undefined) vault.assertAvailable();
      else stats = probe((place = vault.placeOf(diskPath)));
    }
    if (!stats?.isFile()) return undefined;
    const { size, mtimeMs, birthtimeMs } = stats;
    const version = versionOf(stats);
    // A download may change none of the file's times.
    if (isEvicted(place, stats))
      return { size, mtimeMs, birthtimeMs, version: `${version}:evicted`, evicted: true };
    return { size, mtimeMs, birthtimeMs, version };
  } catch (error) {
    throw explain(error, "read", path);
  }
}

/** A file that fits in `room` is read into it. */
export function readFile(vault: Containment, path: string, maxBytes: number, room?: Buffer): Snapshot {
  try {
    try {
      return snapshotAt(vault.placeOf(path), path, maxBytes, room);
    } catch (error) {
      if (!isAbsent(error)) throw error;
    }
    const diskPath = vault.spell(path);
    if (diskPath !== undefined) return snapshotAt(vault.placeOf(diskPath), path, maxBytes);
    vault.assertAvailable();
    const placeholder = vault.spell(joinPath(folderOf(path), placeholderFor(nameOf(path))));
    throw placeholder === undefined ? notFound(path) : notDownloaded(path);
  } catch (error) {
    throw hasCode(error, "ELOOP") ? invalidPath(path, "it is a link") : explain(error, "read", path);
  }
}

export function readSetting(vault: Containment, name: string): string | undefined {
  if (SETTINGS.includes(name)) return settingsText(vault, name);
  throw invalidPath(`.obsidian/${name}`, `the readable settings are ${SETTINGS.join(", ")}`);
}

/** Apart from `readSetting`, because these files can hold keys: no name from a caller should lead here by accident. */
export function readPluginSettings(vault: Containment, id: string): string | undefined {
  if (/^\w[\w.-]{0,99}$/.test(id)) return settingsText(vault, `plugins/${id}/data.json`);
  throw invalidPath(id, "a plugin's id is the name of its folder in .obsidian/plugins, such as dataview");
}

function settingsText(vault: Containment, name: string): string | undefined {
  const path = `.obsidian/${name}`;
  try {
    // Every write looks for some that are mostly absent, and a thrown error costs more than the look.
    if (!probe(vault.placeOf(path))) return undefined;
    const place = realPath(vault.placeOf(path));
    // A link may lead to another settings folder of this vault, but not to some other file.
    if (!vault.diskPathOf(place)?.endsWith(`/${name}`)) return undefined;
    return new TextDecoder().decode(snapshotAt(place, path, MAX_SETTING_BYTES).bytes);
  } catch (error) {
    if (isAbsent(error)) return undefined;
    throw explain(error, "read", path);
  }
}

/** A whole file that is known to be of a bearable size. */
export function bytesAt(place: string): Buffer {
  const descriptor = fs.openSync(place, READ_FLAGS);
  try {
    return contentOf(place, descriptor, fs.fstatSync(descriptor));
  } finally {
    fs.closeSync(descriptor);
  }
}

function snapshotAt(place: string, path: string, maxBytes: number, room?: Buffer): Snapshot {
  const descriptor = fs.openSync(place, READ_FLAGS);
  try {
    const stats = fs.fstatSync(descriptor);
    if (!stats.isFile()) throw invalidPath(path, "it is not a regular file");
    if (stats.size > maxBytes) {
      const message = `"${path}" is ${stats.size} bytes long; the limit is ${maxBytes}.`;
      throw new MynoteError("TOO_LARGE", message, { path });
    }
    const version = versionOf(stats);
    const bytes = contentOf(place, descriptor, stats, room);
    return { bytes, size: bytes.length, mtimeMs: stats.mtimeMs, birthtimeMs: stats.birthtimeMs, version };
  } finally {
    fs.closeSync(descriptor);
  }
}

/** A network drive may give a size that is out of date, so one byte more is asked for. */
function contentOf(place: string, descriptor: number, stats: fs.Stats, room?: Buffer): Buffer {
  refuseEvicted(place, stats);
  const bytes = room && room.length > stats.size ? room : Buffer.allocUnsafe(stats.size + 1);
  const count = fs.readSync(descriptor, bytes, 0, stats.size + 1, 0);
  if (count === stats.size) return bytes.subarray(0, count);
  return readBytes(descriptor, Math.max(count, fs.fstatSync(descriptor).size));
}

/** The first `size` bytes of an open file, or all of a shorter one. */
export function readBytes(descriptor: number, size: number): Buffer {
  const bytes = Buffer.allocUnsafe(size);
  for (let filled = 0; filled < size;) {
    const count = fs.readSync(descriptor, bytes, filled, size - filled, filled);
    if (count === 0) return bytes.subarray(0, filled);
    filled += count;
  }
  return bytes;
}

function versionOf(stats: fs.Stats): string {
  return isFresh(stats) ? `fresh:${process.hrtime.bigint()}` : stampOf(stats);
}
