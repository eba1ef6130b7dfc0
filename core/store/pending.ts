// The changes that wait for the owner, one file each. docs/dev/storage.md has the format.
import fs from "node:fs";
import nodePath from "node:path";
import { z } from "zod";
import { DAY_MS } from "../base/dates.ts";
import { MynoteError } from "../base/errors.ts";
import { contentHash } from "../base/hash.ts";
import { MEGABYTE } from "../base/limits.ts";
import { isStorable } from "./disk/names.ts";
import { probe, stampOf } from "./disk/probe.ts";
import { replaceFile } from "./disk/replace-file.ts";
import { removeIfPresent } from "./disk/write.ts";
import { isAbsent, reasonOf } from "./errors.ts";

const LIMITS = { ageMs: 30 * DAY_MS, changes: 200, bytes: 128 * MEGABYTE, decided: 1000 };
/** The change's id, and a hash of who made it. The extension is the format's version. */
const FILE_NAME = /^[\da-f]{12}-([\da-f]{16})\.v1$/;

// oxlint-disable-next-line explicit-function-return-type -- The types below are made from it.
function headerSchema() {
  const [text, count, flag] = [z.string(), z.int().nonnegative(), z.literal(true).optional()];
  const path = text.refine(isStorable);
  const step = z.object({
    kind: z.enum(["create", "replace", "move", "trash", "remove", "mkdir", "rmdir"]),
    path,
    to: path.optional(),
    silent: flag,
    ifEmpty: flag,
    /** A hash of what the step expects to find: the text that it edits, or the files that it takes. */
    seen: text.optional(),
    /** The new text, as pieces of the old one and of `data`. */
    pieces: z.array(z.union([count, z.tuple([count, count])])).optional(),
    /** The secrets of `base` are masked. */
    masked: flag,
    baseSize: count.optional(),
    dataSize: count.optional(),
  });
  const part = z.object({
    revision: text,
    /** Equal for the parts that one call made. */
    call: text,
    tool: text,
    timeMs: z.number(),
    reasons: z.array(z.enum(["approvePaths", "approveOver", "script"])),
    /** For each file that gains code, the plugin that would run it. */
    scripts: z.record(text, text),
    /** Its steps depend on each other. */
    isWhole: flag,
    /** It may mend links that its client cannot see. */
    mendsLinks: flag,
    /** What it takes back, if it is an undo. */
    tookBack: z
      .array(z.object({ id: text, steps: z.array(count).readonly().optional() }))
      .readonly()
      .optional(),
    steps: z.array(step),
  });
  const decision = z.object({
    verdict: z.enum(["approved", "rejected", "withdrawn", "joined"]),
    timeMs: z.number(),
    paths: z.array(text),
    /** The change that saved it, or the pending change that it joined. */
    change: text.optional(),
    reason: text.optional(),
  });
  return z.object({
    id: text,
    author: text,
    client: text.optional(),
    agent: text.optional(),
    concealed: z.array(text).readonly().optional(),
    parts: z.array(part),
    decisions: z.array(decision),
    shown: text.optional(),
    /** An approval under way, which has happened if the journal has its change. */
    approving: z.object({ revision: text, paths: z.array(text).optional(), change: text }).optional(),
  });
}

type Header = z.output<ReturnType<typeof headerSchema>>;
type HeaderPart = Header["parts"][number];

export type Decision = Header["decisions"][number];
export type Reason = HeaderPart["reasons"][number];

/** A step as it is kept. `base` is the text that it edits, and `data` is what it brings. */
export type KeptStep = HeaderPart["steps"][number] & { readonly base?: Buffer; readonly data?: Buffer };

/** One plan. Each part builds on those before it. */
export interface Part extends Omit<HeaderPart, "steps"> {
  readonly steps: readonly KeptStep[];
}

/** With no parts left, it has been decided. */
export interface Pending extends Omit<Header, "parts"> {
  readonly parts: readonly Part[];
}

/** A file is replaced in one step, so readers need no lock. Writers hold the vault's. */
export class PendingFiles {
  /** Its time changes whenever a change is kept or decided. */
  readonly folder: string;
  readonly #decidedFolder: string;
  readonly #warn: (message: string) => void;
  #schema: ReturnType<typeof headerSchema> | undefined;
  /** By place, for as long as memory allows. */
  readonly #read = new Map<string, { version: string; pending: WeakRef<Pending> | undefined }>();

  constructor(stateDir: string, root: string, warn: (message: string) => void) {
    this.folder = nodePath.resolve(stateDir, "pending", contentHash(root));
    this.#decidedFolder = `${this.folder}/decided`;
    this.#warn = warn;
  }

  /** Oldest first; everyone's for no author. */
  waiting(author?: string): Pending[] {
    return this.#load(this.folder, author).sort((a, b) => a.parts[0]!.timeMs - b.parts[0]!.timeMs);
  }

  decided(author?: string): Pending[] {
    return this.#load(this.#decidedFolder, author);
  }

  /** Throws unless there is room for a change of this size, in the place of any earlier version of it. */
  assertRoomFor(pending: Pending): void {
    const others = this.#files(this.folder).filter(({ place }) => !place.endsWith(nameOf(pending)));
    const own = rawBytesOf(pending).reduce((sum, { length }) => sum + length, 0);
    const bytes = others.reduce((sum, { stats }) => sum + stats.size, own);
    if (others.length < LIMITS.changes && bytes <= LIMITS.bytes) return;
    const limit = `${LIMITS.changes} changes or ${LIMITS.bytes / MEGABYTE} MB`;
    const message = `Nothing was saved. This needs the owner's approval, but at most ${limit} can wait. Ask the owner to decide some first.`;
    throw new MynoteError("TOO_LARGE", message);
  }

  save(pending: Pending): void {
    const parts = pending.parts.map((part) => ({
      ...part,
      steps: part.steps.map(({ base, data, ...step }) => ({
        ...step,
        baseSize: base?.length,
        dataSize: data?.length,
      })),
    }));
    const bytes = Buffer.concat([
      Buffer.from(`${JSON.stringify({ ...pending, parts })}\n`),
      ...rawBytesOf(pending),
    ]);
    const folder = parts.length > 0 ? this.folder : this.#decidedFolder;
    try {
      replaceFile(`${folder}/${nameOf(pending)}`, bytes, { temporary: `${folder}/.draft` });
      if (parts.length > 0) return this.#remember(`${folder}/${nameOf(pending)}`, pending);
      removeIfPresent(`${this.folder}/${nameOf(pending)}`);
      const surplus = this.#files(this.#decidedFolder).sort((a, b) => b.stats.mtimeMs - a.stats.mtimeMs);
      for (const { place } of surplus.slice(LIMITS.decided)) removeIfPresent(place);
    } catch (error) {
      throw new MynoteError(
        "IO_ERROR",
        `Cannot keep a pending change in the state folder: ${reasonOf(error)}.`,
      );
    }
  }

  /** Deletes those that have expired. */
  #files(folder: string, author?: string): { place: string; stats: fs.Stats }[] {
    const names = fs.existsSync(folder) ? fs.readdirSync(folder) : [];
    return names.flatMap((name) => {
      const by = FILE_NAME.exec(name)?.[1];
      const place = `${folder}/${name}`;
      const stats = by !== undefined && (author ?? by) === by ? probe(place) : undefined;
      if (stats && Date.now() - stats.mtimeMs <= LIMITS.ageMs) return { place, stats };
      if (stats) removeIfPresent(place);
      return [];
    });
  }

  #load(folder: string, author: string | undefined): Pending[] {
    return this.#files(folder, author).flatMap(({ place, stats }) => {
      const known = this.#read.get(place)?.version === stampOf(stats) ? this.#read.get(place) : undefined;
      if (known && !known.pending) return [];
      const pending = known?.pending?.deref() ?? this.#parse(place);
      this.#remember(place, pending, stats);
      return pending ?? [];
    });
  }

  #remember(place: string, pending: Pending | undefined, stats = fs.statSync(place)): void {
    if (this.#read.size > LIMITS.changes + LIMITS.decided) this.#read.clear();
    this.#read.set(place, { version: stampOf(stats), pending: pending && new WeakRef(pending) });
  }

  #parse(place: string): Pending | undefined {
    try {
      const bytes = fs.readFileSync(place);
      let offset = bytes.indexOf("\n") + 1;
      const header = (this.#schema ??= headerSchema()).parse(JSON.parse(bytes.toString("utf8", 0, offset)));
      const take = (size: number | undefined): Buffer | undefined =>
        size === undefined ? undefined : bytes.subarray(offset, (offset += size));
      const parts = header.parts.map((part) => ({
        ...part,
        steps: part.steps.map((step) => ({ ...step, base: take(step.baseSize), data: take(step.dataSize) })),
      }));
      if (offset !== bytes.length) throw new Error("Wrong size");
      return { ...header, parts };
    } catch (error) {
      if (!isAbsent(error)) this.#warn(`The pending change ${place} is damaged, and is left out.`);
      return undefined;
    }
  }
}

function nameOf({ id, author }: Pending): string {
  return `${id}-${author}.v1`;
}

function rawBytesOf({ parts }: Pending): Buffer[] {
  return parts.flatMap(({ steps }) =>
    steps.flatMap(({ base, data }) => [base, data].filter((each) => !!each)),
  );
}
