import { setImmediate as nextTurn } from "node:timers/promises";
import { MynoteError, orNothing } from "../base/errors.ts";
import { MAX_ATTACHMENT_BYTES, MAX_NOTE_BYTES, MEGABYTE } from "../base/limits.ts";
import { extensionOf, numberedPath, withNoteExtension } from "../base/paths.ts";
import type { Location } from "../store/types.ts";
import { decode, isDataFile, kindOf, missingFile, notUtf8, refuseUnparsable, staleHash } from "./files.ts";
import { find } from "./find.ts";
import type { Gate } from "./gate.ts";
import { type Committed, ifNotSaved } from "./runner.ts";
import type { Transaction } from "./transaction.ts";
import type { Changed, DataFile, DryRun, Note, Saved, VaultWriter } from "./types.ts";

/** How often an edit starts over because another program saved the note meanwhile. */
export const RETRY = { retries: 7 };

type Transform<File = Note> = (file: File | undefined) => string;

/** A text file's new content, staged. It has no `bytes` if the text was already as asked. */
interface Staged<File> {
  readonly path: string;
  readonly before: File | undefined;
  readonly text: string;
  readonly bytes?: Buffer;
}

function assertFits(path: string, bytes: Uint8Array, limit: number): void {
  if (bytes.length <= limit) return;
  const message = `${path} would be ${bytes.length} bytes; the limit is ${limit / MEGABYTE} MB.`;
  throw new MynoteError("TOO_LARGE", message, { path });
}

function checkedText(text: unknown): string {
  if (typeof text !== "string") {
    throw new MynoteError(
      "INVALID_ARGUMENT",
      "A transform must return the note's whole text, synchronously.",
    );
  }
  if (!text.isWellFormed()) {
    throw new MynoteError(
      "INVALID_ARGUMENT",
      "The text holds half of a surrogate pair, which cannot be saved.",
    );
  }
  return text;
}

/** An edit is a function of the text alone, so its errors do not know which note they are about. */
function withPathInErrors(path: string, edit: () => string): string {
  try {
    return edit();
  } catch (error) {
    if (error instanceof MynoteError) error.details.path ??= path;
    throw error;
  }
}

/** Reads a file that may be written, transforms its masked text, restores the secrets and stages the result. */
function stageText<File extends Note | DataFile>(
  gate: Gate,
  tx: Transaction,
  { path, kind }: Location,
  transform: Transform<File>,
): Staged<File> {
  gate.asked.add(path);
  if (kind === "file") tx.instructions.assertNotLinked(path);
  const opened = kind === "missing" ? undefined : gate.policy.opened(gate.catalogue.open(path));
  const before = opened?.file as File | undefined;
  if (opened && !opened.isUtf8) throw notUtf8(path);
  const text = checkedText(withPathInErrors(path, () => transform(before)));
  if (text === before?.text) return { path, before, text };

  refuseUnparsable(path, text);
  const bytes = Buffer.from(opened?.masked?.restore(text) ?? text);
  assertFits(path, bytes, MAX_NOTE_BYTES);
  tx.stage([
    opened
      ? { kind: "replace", path, before: opened.bytes, bytes, secrets: opened.masked?.secrets }
      : { kind: "create", path, bytes },
  ]);
  return { path, before, text, bytes };
}

export function stageNote(
  gate: Gate,
  tx: Transaction,
  request: string,
  transform: Transform,
  expectedHash?: string,
): Staged<Note> {
  const location = gate.locateForWrite(request);
  const { path, kind } = location;
  if (kindOf(path) !== "note" || kind === "folder") {
    throw new MynoteError("INVALID_PATH", `${request} does not lead to a .md note.`);
  }
  return stageText<Note>(gate, tx, location, (note) => {
    if (expectedHash === undefined || expectedHash === note?.hash) return transform(note);
    throw staleHash(path);
  });
}

/** The note as this call wrote it. Its hash must not cover an outside edit that came just after. */
function asSaved(
  gate: Gate,
  { result: { path, before, text, bytes }, change }: Committed<Staged<Note>>,
): Saved {
  if (!bytes) return { note: before!, before };
  let note = gate.catalogue.known(path);
  if (note?.kind !== "note" || note.text !== text) {
    const { mtimeMs = Date.now(), birthtimeMs = mtimeMs, excluded = false } = note ?? {};
    const snapshot = { bytes, size: bytes.length, mtimeMs, birthtimeMs, version: 0 };
    note = decode(path, "note", snapshot, { hideSecrets: gate.shared.config.hideSecrets, excluded })
      .file as Note;
  }
  return { note: gate.policy.shown(note), before, change };
}

/** Makes all that a tool's own `work` writes one change. */
export async function changeBy<Result>(
  gate: Gate,
  work: () => Result | Promise<Result>,
  { dryRun }: DryRun = {},
): Promise<Changed<Result>> {
  let reverts: Transaction["reverts"] = [];
  const run = (tx: Transaction): Promise<Result> => {
    ({ reverts } = tx);
    return gate.runner.within(tx, work);
  };
  try {
    const { result, steps, change } = await gate.runner.change(run, { dryRun, runsOnce: true });
    if (dryRun) return { result, dryRun, ...(await import("./diffs.ts")).diffsOf(gate, steps) };
    // A change around this one may still fail.
    for (const revert of reverts.splice(0)) ifNotSaved(revert);
    return { result, change };
  } finally {
    for (const revert of reverts.toReversed()) revert();
  }
}

export function writer(gate: Gate): VaultWriter {
  const save = async (stage: (tx: Transaction) => Promise<Staged<Note>>): Promise<Saved> => {
    // For a note of many megabytes, editing it, reading it back and reporting on it are each long enough.
    const rest = ({ text }: Staged<Note>): unknown => text.length > MEGABYTE && nextTurn();
    const committed = await gate.runner.change(async (tx) => {
      const staged = await stage(tx);
      await rest(staged);
      return staged;
    }, RETRY);
    const saved = asSaved(gate, committed);
    await rest(committed.result);
    return saved;
  };

  /** The first free path of `name`, `name-2`, `name-3` and so on. */
  function freePath(request: string): string {
    for (let number = 1; ; number++) {
      const { path, kind } = gate.locateForWrite(numberedPath(request, number));
      if (kind === "missing") return path;
    }
  }

  const onlyNew =
    (text: string): Transform =>
    (note) => {
      if (!note) return text;
      throw new MynoteError("ALREADY_EXISTS", `${note.path} already exists.`, { path: note.path });
    };

  /** `a.txt` may be meant as a text file or as a note's name, so a new note must say which. */
  function notePath(request: string): string {
    const path = withNoteExtension(request);
    const mayBeOtherType = path !== request && /^[a-z][a-z\d]{0,9}$/.test(extensionOf(request));
    if (!mayBeOtherType || gate.locateForWrite(path).kind !== "missing") return path;
    throw new MynoteError(
      "INVALID_PATH",
      `Only .md notes can be written. For a note named ${request}, give ${path}.`,
    );
  }

  return {
    canWrite: (path) => orNothing(() => gate.locateForWrite(path)) !== undefined,
    async update(note, transform, options) {
      gate.policy.assertNotReadOnly();
      const { path } = await find(gate, note, { forWrite: true });
      const existing: Transform = (current) => {
        if (!current) throw missingFile(path);
        return transform(current);
      };
      return save(async (tx) => stageNote(gate, tx, path, existing, options?.expectedHash));
    },
    write: (path, transform, options) =>
      save(async (tx) => {
        const request = typeof path === "string" ? path : await gate.untilOver(path());
        return stageNote(gate, tx, notePath(request), transform, options?.expectedHash);
      }),
    create: (request, text, options) =>
      save(async (tx) => {
        const path = notePath(request);
        return stageNote(gate, tx, options?.numbered ? freePath(path) : path, onlyNew(text));
      }),
    async writeData(request, transform) {
      const { refuseUnopenable } = await import("./data-files.ts");
      const { result, change } = await gate.runner.change(async (tx) => {
        const location = gate.locateForWrite(request);
        if (!isDataFile(location.path) || location.kind === "folder") {
          throw new MynoteError("INVALID_PATH", `${request} does not lead to a .canvas or .base file.`);
        }
        return stageText<DataFile>(gate, tx, location, (file) => {
          const text = checkedText(transform(file));
          refuseUnopenable(location.path, text, file?.text);
          return text;
        });
      }, RETRY);
      return { path: result.path, change };
    },
    async attach(request, bytes) {
      assertFits(request, bytes, MAX_ATTACHMENT_BYTES);
      const { result, change } = await gate.runner.change(async (tx) => {
        const path = freePath(request);
        if (kindOf(path) === "note") {
          throw new MynoteError("INVALID_PATH", `${path} would be a note. Create it as one, from text.`);
        }
        if (kindOf(path) !== "attachment") {
          const message = `${path} would be a ${kindOf(path)}, and only notes and attachments can be written.`;
          throw new MynoteError("INVALID_PATH", message);
        }
        tx.stage([{ kind: "create", path, bytes }]);
        return path;
      }, RETRY);
      return { path: result, change };
    },
  };
}
