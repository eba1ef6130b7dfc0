import fs from "node:fs";
import { folderOf, joinPath, nameOf } from "../../base/paths.ts";
import type { Containment } from "../disk/containment.ts";
import { withSuffix } from "../disk/names.ts";
import { probe } from "../disk/probe.ts";
import { bytesAt, READ_FLAGS, readBytes } from "../disk/read.ts";
import { removeIfPresent, takePlace } from "../disk/write.ts";
import { reasonOf } from "../errors.ts";
import { startsWith } from "../journal/delta.ts";

const HOLD_MS = 1000;
const SWEEP_MS = 25;
const MAX_HELD = 64;

interface Held {
  readonly descriptor: number;
  readonly diskPath: string;
  readonly untilMs: number;
  expected: Buffer;
}

/**
 * A program that opened a note just before a save goes on to write to the file that the save displaced. So
 * displaced files stay open for a moment, and whatever still arrives in them is brought back into the vault.
 */
export class Latecomers {
  readonly #vault: Containment;
  readonly #warn: (message: string) => void;
  readonly #held = new Set<Held>();
  #timer: NodeJS.Timeout | undefined;

  constructor(vault: Containment, warn: (message: string) => void) {
    this.#vault = vault;
    this.#warn = warn;
  }

  /** Removes the file at `place`: a version of the note at `diskPath`. */
  remove(place: string, expected: Buffer, diskPath: string): void {
    this.#guard(place, expected, diskPath, () => {
      fs.unlinkSync(place);
      return true;
    });
  }

  /** Puts `source` in the place of the note that was `seen`. False if another program's save came first. */
  replace(diskPath: string, seen: fs.Stats, expected: Buffer, source: string): boolean {
    const place = this.#vault.placeOf(diskPath);
    let isReplaced = false;
    this.#guard(place, expected, diskPath, () => {
      isReplaced = takePlace(source, place, seen, (bytes) => this.keepCopy(diskPath, bytes));
      if (isReplaced) removeIfPresent(source);
      return isReplaced;
    });
    return isReplaced;
  }

  /** `displace` takes its name from the file at `place`, and says whether it did. */
  #guard(place: string, expected: Buffer, diskPath: string, displace: () => boolean): void {
    if (!this.#canHold()) {
      const bytes = bytesAt(place);
      if (displace() && !this.#carryOver(diskPath, expected, bytes)) this.keepCopy(diskPath, bytes);
      return;
    }
    const descriptor = fs.openSync(place, READ_FLAGS);
    let isDisplaced = false;
    try {
      isDisplaced = displace();
    } finally {
      if (!isDisplaced) fs.closeSync(descriptor);
    }
    if (!isDisplaced) return;
    this.#held.add({ descriptor, diskPath, expected, untilMs: performance.now() + HOLD_MS });
    if (this.#held.size > MAX_HELD) this.#inspect(this.#held.values().next().value!, true);
    this.#timer ??= setInterval(() => this.sweep(), SWEEP_MS).unref();
  }

  sweep(nowMs = performance.now()): void {
    for (const held of this.#held) this.#inspect(held, nowMs >= held.untilMs);
    if (this.#held.size > 0) return;
    clearInterval(this.#timer);
    this.#timer = undefined;
  }

  /** Brings back at once what has arrived for some notes. The others wait for the next sweep. */
  inspect(diskPaths: ReadonlySet<string>): void {
    for (const held of this.#held) if (diskPaths.has(held.diskPath)) this.#inspect(held, false);
  }

  close(): void {
    this.sweep(Infinity);
  }

  /** Keeps a version that can neither take the note's place nor be dropped. */
  keepCopy(diskPath: string, bytes: Buffer): void {
    const folder = this.#vault.isRealFolder(folderOf(diskPath)) ? folderOf(diskPath) : "";
    for (let number = 1; ; number++) {
      const copy = joinPath(folder, withSuffix(nameOf(diskPath), ` (conflict ${number})`));
      if (probe(this.#vault.placeOf(copy))) continue;
      const mode = probe(this.#vault.placeOf(diskPath))?.mode ?? 0o600;
      fs.writeFileSync(this.#vault.placeOf(copy), bytes, { flag: "wx", mode: mode & 0o666 });
      return this.#warn(
        `Two programs changed "${diskPath}" at once. The other version is kept as "${copy}".`,
      );
    }
  }

  #inspect(held: Held, isLastLook: boolean): void {
    try {
      const { size, nlink } = fs.fstatSync(held.descriptor);
      if (nlink > 0 || (size === held.expected.length && !isLastLook)) return;
      const bytes = readBytes(held.descriptor, size);
      if (this.#carryOver(held.diskPath, held.expected, bytes)) held.expected = bytes;
      else if (isLastLook) this.keepCopy(held.diskPath, bytes);
    } catch (error) {
      if (isLastLook) this.#warn(`Cannot check for a late write to "${held.diskPath}": ${reasonOf(error)}.`);
    } finally {
      // Closing frees the file's blocks, which takes as long as a flush. Nothing was written, so it cannot lose data.
      if (isLastLook && this.#held.delete(held)) fs.close(held.descriptor, () => {});
    }
  }

  /** Appends to the note what was appended to its displaced version. False for any other difference. */
  #carryOver(diskPath: string, expected: Buffer, bytes: Buffer): boolean {
    if (!startsWith(bytes, expected)) return false;
    if (bytes.length === expected.length) return true;
    const place = this.#vault.placeOf(diskPath);
    if (!this.#vault.isRealFolder(folderOf(diskPath)) || !probe(place)?.isFile()) return false;
    fs.appendFileSync(place, bytes.subarray(expected.length));
    return true;
  }

  /** Windows refuses to replace an open file, and remote drives keep a deleted one under a hidden name. */
  #canHold(): boolean {
    const { kind } = this.#vault.drive;
    return process.platform !== "win32" && kind !== "network" && kind !== "virtual";
  }
}
