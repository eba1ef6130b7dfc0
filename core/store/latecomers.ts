import fs from "node:fs";
import { folderOf, joinPath, nameOf } from "../paths.ts";
import type { Containment } from "./containment.ts";
import { startsWith } from "./delta.ts";
import { reasonOf } from "./errors.ts";
import { withSuffix } from "./names.ts";
import { probe } from "./probe.ts";
import { READ_FLAGS, readBytes } from "./read.ts";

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

  /** Runs `displace`, which takes its name from the file at `place`: a version of the note at `diskPath`. */
  guard(place: string, expected: Buffer, diskPath: string, displace: () => void): void {
    // Windows refuses to replace a file that anyone has open.
    if (process.platform === "win32") return displace();
    const descriptor = fs.openSync(place, READ_FLAGS);
    try {
      displace();
    } catch (error) {
      fs.closeSync(descriptor);
      throw error;
    }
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
      if (bytes.equals(held.expected)) return;
      if (
        startsWith(bytes, held.expected) &&
        this.#append(held.diskPath, bytes.subarray(held.expected.length))
      ) {
        held.expected = bytes;
      } else if (isLastLook) this.keepCopy(held.diskPath, bytes);
    } catch (error) {
      if (isLastLook) this.#warn(`Cannot check for a late write to "${held.diskPath}": ${reasonOf(error)}.`);
    } finally {
      if (isLastLook && this.#held.delete(held)) fs.closeSync(held.descriptor);
    }
  }

  #append(diskPath: string, bytes: Buffer): boolean {
    const place = this.#vault.placeOf(diskPath);
    if (!this.#vault.isRealFolder(folderOf(diskPath)) || !probe(place)?.isFile()) return false;
    fs.appendFileSync(place, bytes);
    return true;
  }
}
