// iCloud, OneDrive and their like free space by evicting a file's content. The file keeps its name and size, and
// reading it blocks until it has been downloaded, which may be never.
import fs from "node:fs";
import { finished } from "node:stream/promises";
import pLimit from "p-limit";
import { hasCode } from "../../base/errors.ts";
import { driveOf } from "./drive.ts";
import { windows } from "./native.ts";

/** FILE_ATTRIBUTE_OFFLINE, RECALL_ON_OPEN and RECALL_ON_DATA_ACCESS. */
const IN_THE_CLOUD = 0x1000 | 0x40000 | 0x400000;
/** NTFS keeps a small file in its table of files, and one below this size then counts no block either. */
const BLOCK_BYTES = 512;
const DOWNLOAD_TIMEOUT_MS = 20_000;
/** A read cannot be cancelled, and all of a process's file work shares four threads. So the limit is for the whole process. */
const inTurn = pLimit(2);

/** Files that had no blocks even after they were read, such as compressed ones. */
const blockless = new Set<string>();
const downloads = new Map<string, Promise<boolean>>();

/** The one test for a file whose content is not on this device. */
export function isEvicted(place: string, stats: fs.Stats): boolean {
  if (stats.blocks !== 0 || stats.size === 0 || !stats.isFile() || blockless.has(keyOf(stats))) return false;
  if (process.platform === "win32") {
    const attributes = windows.attributesOf(place);
    return attributes === undefined ? stats.size >= BLOCK_BYTES : (attributes & IN_THE_CLOUD) !== 0;
  }
  // Some of Linux's FUSE and network drives count no blocks for any file.
  return process.platform === "darwin" || driveOf(place).kind === "local";
}

/** Comes before every read on the main thread. The error has the form of a system call's. */
export function refuseEvicted(place: string, stats: fs.Stats): void {
  if (isEvicted(place, stats)) throw Object.assign(new Error("Not downloaded"), { code: "EVICTED", place });
}

/** Runs `work`, and again after downloading each evicted file that stops it. For what a caller has asked for. */
export async function withDownloads<Result>(work: () => Result | Promise<Result>): Promise<Result> {
  for (const tried: string[] = []; ;) {
    try {
      return await work();
    } catch (error) {
      const place = evictedPlace(error);
      if (place === undefined || tried.includes(place) || !(await download(place))) throw error;
      tried.push(place);
    }
  }
}

/** The file that an error, or its cause, is about, if that is one which `withDownloads` can fetch. */
export function evictedPlace(error: unknown): string | undefined {
  if (hasCode(error, "EVICTED")) return (error as { place: string }).place;
  return error instanceof Error ? evictedPlace(error.cause) : undefined;
}

/** Whether the file arrived in time. While a late one is still awaited, asking again fails at once. */
function download(place: string): Promise<boolean> {
  let result = downloads.get(place);
  if (result) return result;
  result = new Promise((resolve) => {
    const timer = setTimeout(resolve, DOWNLOAD_TIMEOUT_MS, false);
    void readThrough(place)
      .then(
        () => true,
        () => false,
      )
      .then((hasArrived) => {
        clearTimeout(timer);
        downloads.delete(place);
        resolve(hasArrived);
      });
  });
  downloads.set(place, result);
  return result;
}

async function readThrough(place: string): Promise<void> {
  // To its end, since Windows may fetch only the part that is read.
  await inTurn(() => finished(fs.createReadStream(place).resume()));
  const stats = fs.lstatSync(place);
  if (isEvicted(place, stats)) blockless.add(keyOf(stats));
}

function keyOf({ dev, ino, size, mtimeMs }: fs.Stats): string {
  return [dev, ino, size, mtimeMs].join(":");
}
