import { hasCode, MynoteError } from "../base/errors.ts";
import { MAX_ATTACHMENT_BYTES, MAX_NOTE_BYTES, MEGABYTE } from "../base/limits.ts";
import { extensionOf, numberedPath, withNoteExtension } from "../base/paths.ts";
import type { Step } from "../store/types.ts";
import { decode, kindOf, notUtf8, refuseUnparsable } from "./files.ts";
import { find } from "./find.ts";
import type { Commit, Gate } from "./gate.ts";
import { Instructions } from "./instructions.ts";
import { missingFile } from "./reader.ts";
import type { Note, Saved, VaultWriter } from "./types.ts";

/** How often an edit starts over because another program saved the note meanwhile. */
const MAX_ATTEMPTS = 8;

type Transform = (note: Note | undefined) => string;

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

/** Reads, checks the hash, transforms, restores the secrets and saves, under a lock that is already held. */
export async function save(
  gate: Gate,
  commit: Commit,
  request: string,
  transform: Transform,
  expectedHash?: string,
): Promise<Saved> {
  for (let attempt = 1; ; attempt++) {
    const { path, kind } = gate.locateForWrite(request);
    if (kindOf(path) !== "note" || kind === "folder") {
      throw new MynoteError("INVALID_PATH", `${request} does not lead to a .md note.`);
    }
    if (kind === "file") new Instructions(gate.store.root).assertNotLinked(path);
    const opened = kind === "missing" ? undefined : gate.policy.opened(gate.catalogue.open(path));
    const before = opened?.file as Note | undefined;
    if (opened && !opened.isUtf8) throw notUtf8(path);
    if (expectedHash !== undefined && expectedHash !== before?.hash) {
      const message = `${path} has changed since that hash was read. Read it again, then repeat the edit.`;
      throw new MynoteError("CONFLICT", message, { path });
    }
    const text = checkedText(withPathInErrors(path, () => transform(before)));
    if (before && text === before.text) return { note: before, before };

    refuseUnparsable(path, text);
    const bytes = Buffer.from(opened?.masked?.restore(text) ?? text);
    assertFits(path, bytes, MAX_NOTE_BYTES);
    const step: Step = opened
      ? { kind: "replace", path, before: opened.bytes, bytes, secrets: opened.masked?.secrets }
      : { kind: "create", path, bytes };
    try {
      const change = await commit.apply([step]);
      return { note: gate.policy.shown(asSaved(gate, path, bytes, text)), before, change };
    } catch (error) {
      const wasRaced = hasCode(error, opened ? "CONFLICT" : "ALREADY_EXISTS");
      if (!wasRaced || attempt === MAX_ATTEMPTS) throw error;
    }
  }
}

/** The note as this call wrote it. Its hash must not vouch for an outside edit that came just after. */
function asSaved(gate: Gate, path: string, bytes: Buffer, text: string): Note {
  const known = gate.catalogue.files.get(path);
  if (known?.kind === "note" && known.text === text) return known;
  const { mtimeMs = Date.now(), birthtimeMs = mtimeMs, excluded = false } = known ?? {};
  const snapshot = { bytes, size: bytes.length, mtimeMs, birthtimeMs, version: 0 };
  return decode(path, "note", snapshot, { hideSecrets: gate.vault.config.hideSecrets, excluded })
    .file as Note;
}

export function writer(gate: Gate): VaultWriter {
  /** Calls `create` with the first free path of `name`, `name-2`, `name-3` and so on. */
  async function atFreePath<Result>(
    request: string,
    create: (path: string) => Promise<Result>,
  ): Promise<Result> {
    for (let number = 1, races = 0; ; number++) {
      const { path, kind } = gate.locateForWrite(numberedPath(request, number));
      if (kind !== "missing") continue;
      try {
        return await create(path);
      } catch (error) {
        if (!hasCode(error, "ALREADY_EXISTS") || ++races === MAX_ATTEMPTS) throw error;
      }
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
    canWrite(path) {
      try {
        gate.locateForWrite(path);
        return true;
      } catch {
        return false;
      }
    },
    async update(note, transform, options) {
      gate.policy.assertNotReadOnly();
      const { path } = await find(gate, note, { forWrite: true });
      const existing: Transform = (current) => {
        if (!current) throw missingFile(path);
        return transform(current);
      };
      return gate.exclusive((commit) => save(gate, commit, path, existing, options?.expectedHash));
    },
    write: async (path, transform, options) =>
      gate.exclusive(async (commit) => {
        const request = typeof path === "string" ? path : await gate.untilOver(path());
        return save(gate, commit, notePath(request), transform, options?.expectedHash);
      }),
    create: async (request, text, options) =>
      gate.exclusive((commit) => {
        const create = (path: string): Promise<Saved> => save(gate, commit, path, onlyNew(text));
        const path = notePath(request);
        return options?.numbered ? atFreePath(path, create) : create(path);
      }),
    async attach(request, bytes) {
      assertFits(request, bytes, MAX_ATTACHMENT_BYTES);
      return gate.exclusive((commit) =>
        atFreePath(request, async (path) => {
          if (kindOf(path) === "note") {
            throw new MynoteError("INVALID_PATH", `${path} would be a note. Create it as one, from text.`);
          }
          if (kindOf(path) !== "attachment") {
            const message = `${path} would be a ${kindOf(path)}, and only notes and attachments can be written.`;
            throw new MynoteError("INVALID_PATH", message);
          }
          return { path, change: await commit.apply([{ kind: "create", path, bytes }]) };
        }),
      );
    },
  };
}
