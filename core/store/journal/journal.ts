import fs from "node:fs";
import nodePath from "node:path";
import { z } from "zod";
import { addItem, getOrAdd } from "../../base/collections.ts";
import { DAY_MS } from "../../base/dates.ts";
import { MynoteError, orNothing } from "../../base/errors.ts";
import { contentHash } from "../../base/hash.ts";
import { MEGABYTE } from "../../base/limits.ts";
import { extensionOf } from "../../base/paths.ts";
import { readBytes } from "../disk/read.ts";
import { flush, removeIfPresent, withFile } from "../disk/write.ts";
import { isAbsent, reasonOf } from "../errors.ts";
import type { Change, ChangeOrigin, ChangePart } from "../types.ts";
import { applyDelta, literalLength } from "./delta.ts";
import { type Copy, matches, type Operation, operationSchema, stepOf } from "./operations.ts";
import { type EntryKey, TEXT_EXTENSIONS, Texts } from "./texts.ts";

const JOURNAL_LIMITS = { ageMs: 30 * DAY_MS, bytes: 256 * MEGABYTE, entries: 5000 };

/** For this long, a change to a note does not give way to a removed attachment or to a new removal. */
const RECENT_DAYS = 7;

/** Pruning lists the folder, so it waits until this share of a limit has been added. */
const PRUNE_AFTER_SHARE = 0.02;
const PRUNE_AFTER_MS = 60 * 60 * 1000;
const HEADER_CHUNK_BYTES = 16 * 1024;
/** Time in microseconds, size, and the hash of the change's id. The extension is the format's version. */
const ENTRY_NAME = /^(\d{16})-(\d+)-([0-9a-f]{16})\.v1$/;

export interface Origin extends ChangeOrigin {
  readonly undoes?: string;
  /** All that an undo took back, unless that is just the whole of `undoes`. */
  readonly parts?: readonly ChangePart[];
}

/** An operation with the bytes that its undoing needs. */
export interface Recorded {
  readonly operation: Operation;
  readonly literals: Buffer;
  /** The file's bytes on either side of the operation, as far as they are known. `current` is the file as it is now. */
  versions(current: Buffer | undefined): { before?: Buffer; after?: Buffer };
  /** The bytes of one of a move's `copies`, if they are still kept. */
  copy(copy: Copy, current?: Buffer): Buffer | undefined;
}

/** A change, and a way to read its operations, oldest first. */
export interface Journalled {
  readonly change: Change;
  readonly recorded: () => Recorded[];
}

interface Header extends Origin {
  readonly timeMs: number;
  readonly operations: Operation[];
}

interface EntryFile extends EntryKey {
  readonly place: string;
  readonly timeMs: number;
  readonly size: number;
}

/** One file for each commit. An entry never changes once it has its name, so readers need no lock. */
export class Journal {
  readonly folder: string;
  readonly #limits: typeof JOURNAL_LIMITS;
  readonly #texts: Texts;
  #schema: z.ZodType<Header> | undefined;
  #lastMicroseconds = 0;
  #sincePrune = { atMs: 0, bytes: 0, entries: 0 };

  constructor(stateDir: string, root: string, limits = JOURNAL_LIMITS, hidesSecrets = false) {
    this.folder = nodePath.resolve(stateDir, "journal", contentHash(root));
    this.#limits = limits;
    this.#texts = new Texts(`${this.folder}.texts`, hidesSecrets);
  }

  prepare(): void {
    try {
      fs.mkdirSync(this.folder, { recursive: true, mode: 0o700 });
    } catch (error) {
      throw journalUnwritable(error);
    }
  }

  /** Writes an entry that is not listed until `publish`. */
  async draft(token: string, origin: Origin, operations: Operation[], literals: Buffer[]): Promise<void> {
    // `blindTo` is the stored format's name for it.
    const { id, tool, client, agent, concealed: blindTo, undoes, parts } = origin;
    const header = { id, tool, client, agent, blindTo, undoes, parts, timeMs: Date.now(), operations };
    const bytes = Buffer.concat([Buffer.from(`${JSON.stringify(header)}\n`), ...literals]);
    try {
      await withFile(this.#draftPlace(token), "wx", 0o600, (descriptor) => {
        fs.writeFileSync(descriptor, bytes);
        return flush(descriptor);
      });
    } catch (error) {
      throw journalUnwritable(error);
    }
  }

  /** Does nothing for a draft that is published already, or that lies in another state folder. */
  publish(token: string, id = this.#readHeader(this.#draftPlace(token))?.id): EntryKey | undefined {
    if (id === undefined) return undefined;
    const { size } = fs.statSync(this.#draftPlace(token));
    this.#lastMicroseconds = Math.max(Date.now() * 1000, this.#lastMicroseconds + 1);
    const key = { microseconds: String(this.#lastMicroseconds).padStart(16, "0"), change: contentHash(id) };
    const name = `${key.microseconds}-${size}-${key.change}.v1`;
    fs.renameSync(this.#draftPlace(token), `${this.folder}/${name}`);
    this.#sincePrune.bytes += size;
    this.#sincePrune.entries++;
    return key;
  }

  async keepTexts(...args: Parameters<Texts["keep"]>): Promise<void> {
    const size = await this.#texts.keep(...args);
    this.#sincePrune.bytes += size;
  }

  discard(token: string): void {
    removeIfPresent(this.#draftPlace(token));
  }

  *changes(): Generator<Change> {
    for (const { change } of this.entries()) yield change;
  }

  /** Newest first. */
  *entries(): Generator<Journalled> {
    /** For each change, the undos that stand, with the steps that they took back. */
    const undos = new Map<string, ChangePart[]>();
    for (const files of this.#filesByChange().values()) {
      if (this.#isExpired(files)) continue;
      const headers = files.map(({ place }) => this.#readHeader(place));
      if (!headers.every((header) => header !== undefined)) continue;
      const { operations: _, undoes: __, parts: ___, ...latest } = headers.at(-1)!;
      const steps = headers.flatMap(({ operations }) =>
        operations.flatMap((operation) => stepOf(operation) ?? []),
      );
      // An undo is newer than what it undoes, so whether it still stands is known by now.
      const own = undos.get(latest.id) ?? [];
      const undoneBy = new Map(
        own.flatMap(({ id, steps: taken = [...steps.keys()] }) => taken.map((step) => [step, id] as const)),
      );
      const undone = own.length > 0 && undoneBy.size === steps.length;
      const tookBack = headers.flatMap(({ parts, undoes }) => parts ?? (undoes ? [{ id: undoes }] : []));
      if (!undone) for (const part of tookBack) addItem(undos, part.id, { ...part, id: latest.id });
      const undoes = headers.findLast((header) => header.undoes)?.undoes;
      yield {
        change: { ...latest, steps, undone, undoneBy, tookBack, ...(undoes && { undoes }) },
        recorded: () => files.flatMap((file, index) => this.#recordsOf(file, headers[index]!)),
      };
    }
  }

  /** Every operation of each of some changes that can still be undone, oldest first. */
  recorded(ids: readonly string[]): Map<string, Recorded[]> {
    const found = new Map<string, Recorded[]>();
    const missing = new Set(ids);
    for (const { change, recorded } of this.entries()) {
      if (!missing.delete(change.id)) continue;
      if (change.undone)
        throw new MynoteError("CONFLICT", `Change "${change.id}" is undone already.`, { paths: [] });
      found.set(change.id, recorded());
      if (missing.size === 0) return found;
    }
    const [id = ""] = missing;
    const files = this.#filesByChange().get(contentHash(id));
    if (files && !this.#isExpired(files)) throw damagedChange(id);
    throw new MynoteError(
      "INVALID_ARGUMENT",
      `The journal has no change "${id}". List the changes to find one.`,
    );
  }

  /** Refuses to remove files for good if keeping them would cost a recent change to a note its undo. */
  assertRoomFor(operations: readonly Operation[]): void {
    const removed = operations.filter(({ kind }) => kind === "remove");
    if (removed.length === 0) return;
    const room = this.#limits.bytes - removed.reduce((sum, each) => sum + literalLengthOf(each), 0);
    const recent = [...this.#filesByChange().values()].filter(isRecent);
    if (sizeOf(recent.flat()) <= room) return;
    if (sizeOf(recent.filter((files) => !this.#removesOnlyAttachments(files)).flat()) <= room) return;
    const message = `Deleting this permanently would push changes to notes from the last ${RECENT_DAYS} days out of the undo journal. Use the trash.`;
    throw new MynoteError("TOO_LARGE", message);
  }

  /** Drops changes, each as a whole, but never the newest. Needs the vault's lock. */
  pruneIfDue(): void {
    const limits = this.#limits;
    const since = this.#sincePrune;
    const share = Math.max(since.bytes / limits.bytes, since.entries / limits.entries);
    if (share < PRUNE_AFTER_SHARE && Date.now() - since.atMs < PRUNE_AFTER_MS) return;
    this.#sincePrune = { atMs: Date.now(), bytes: 0, entries: 0 };

    const names = this.#names();
    const changes = [...this.#filesByChange(names).values()];
    let bytes = sizeOf(changes.flat());
    let entries = changes.flat().length;
    const left = new Set(changes.slice(1).reverse());
    const dropOldest = (isDue: (files: EntryFile[]) => boolean): void => {
      for (const files of left) {
        if (!isDue(files)) continue;
        for (const { place } of files) removeIfPresent(place);
        left.delete(files);
        bytes -= sizeOf(files);
        entries -= files.length;
      }
    };
    dropOldest((files) => entries > limits.entries || this.#isExpired(files));
    dropOldest((files) => bytes > limits.bytes && (!isRecent(files) || this.#removesOnlyAttachments(files)));
    dropOldest(() => bytes > limits.bytes);
    this.#texts.prune([changes[0] ?? [], ...left].flat(), limits.bytes);
    // These are from commits that a process with another state folder rolled back.
    for (const name of names) if (name.endsWith(".v1-draft")) removeIfPresent(`${this.folder}/${name}`);
  }

  #recordsOf(file: EntryFile, { operations }: Header): Recorded[] {
    const textAfter = this.#texts.reader(file, operations);
    let rest: Buffer | undefined;
    const literalsAt = (start: number, end: number): Buffer => {
      if (!rest) {
        const bytes = fs.readFileSync(file.place);
        rest = bytes.subarray(bytes.indexOf("\n") + 1);
      }
      return rest.subarray(start, end);
    };
    let offset = 0;
    return operations.map((operation) => {
      const [start, end] = [offset, (offset += literalLengthOf(operation))];
      return {
        operation,
        get literals(): Buffer {
          return literalsAt(start, end);
        },
        copy: textAfter,
        versions(current) {
          const after = "after" in operation ? textAfter(operation.after, current) : undefined;
          if (!("before" in operation)) return { after };
          const before =
            operation.kind === "remove"
              ? literalsAt(start, end)
              : after && applyDelta(after, operation.restore, literalsAt(start, end));
          return { before: before && matches(before, operation.before) ? before : undefined, after };
        },
      };
    });
  }

  #draftPlace(token: string): string {
    return `${this.folder}/${token}.v1-draft`;
  }

  #names(): string[] {
    try {
      return fs.readdirSync(this.folder);
    } catch (error) {
      if (isAbsent(error)) return [];
      throw new MynoteError("IO_ERROR", `Cannot read the undo journal: ${reasonOf(error)}.`);
    }
  }

  /** The newest change comes first; within a change, the oldest file does. */
  #filesByChange(names = this.#names()): Map<string, EntryFile[]> {
    const byChange = new Map<string, EntryFile[]>();
    for (const name of names.toSorted().reverse()) {
      const [, microseconds, size, change] = ENTRY_NAME.exec(name) ?? [];
      if (change === undefined) continue;
      getOrAdd(byChange, change, () => []).unshift({
        microseconds: microseconds!,
        change,
        place: `${this.folder}/${name}`,
        timeMs: Number(microseconds) / 1000,
        size: Number(size),
      });
    }
    return byChange;
  }

  #removesOnlyAttachments(files: EntryFile[]): boolean {
    const operations = files.flatMap(({ place }) => this.#readHeader(place)?.operations ?? []);
    const kept = operations.filter(({ kind }) => kind !== "rmdir");
    return (
      kept.length > 0 &&
      kept.every(({ kind, path }) => kind === "remove" && !TEXT_EXTENSIONS.includes(extensionOf(path)))
    );
  }

  #isExpired(files: EntryFile[]): boolean {
    return Date.now() - files.at(-1)!.timeMs > this.#limits.ageMs;
  }

  /** Undefined for an entry that is damaged, or was pruned a moment ago. */
  #readHeader(place: string): Header | undefined {
    this.#schema ??= z
      .object({
        id: z.string(),
        tool: z.string(),
        client: z.string().optional(),
        agent: z.string().optional(),
        blindTo: z.array(z.string()).optional(),
        undoes: z.string().optional(),
        parts: z.array(z.object({ id: z.string(), steps: z.array(z.int()).optional() })).optional(),
        timeMs: z.number(),
        operations: z.array(operationSchema()),
      })
      .transform(({ blindTo, ...header }) => ({ ...header, concealed: blindTo }));
    return orNothing(() => this.#schema!.parse(JSON.parse(firstLine(place))));
  }
}

export function damagedChange(id: string): MynoteError {
  return new MynoteError(
    "IO_ERROR",
    `The journal's record of change "${id}" is damaged, so it cannot be undone.`,
  );
}

function journalUnwritable(error: unknown): MynoteError {
  const message = `Nothing was changed, because the undo journal in the state folder cannot be written: ${reasonOf(error)}.`;
  return new MynoteError("IO_ERROR", message);
}

function sizeOf(files: EntryFile[]): number {
  return files.reduce((sum, { size }) => sum + size, 0);
}

function isRecent(files: EntryFile[]): boolean {
  return Date.now() - files.at(-1)!.timeMs < RECENT_DAYS * DAY_MS;
}

function literalLengthOf(operation: Operation): number {
  if (operation.kind === "replace") return literalLength(operation.restore);
  return operation.kind === "remove" ? operation.before.size : 0;
}

/** A whole removed attachment may follow the header, and a listing has no use for it. */
function firstLine(place: string): string {
  const descriptor = fs.openSync(place, "r");
  try {
    for (let size = HEADER_CHUNK_BYTES; ; size *= 4) {
      const bytes = readBytes(descriptor, size);
      const end = bytes.indexOf("\n");
      if (end >= 0 || bytes.length < size) return bytes.toString("utf8", 0, end);
    }
  } finally {
    fs.closeSync(descriptor);
  }
}
