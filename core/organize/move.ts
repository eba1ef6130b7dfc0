import { MynoteError } from "../base/errors.ts";
import {
  extensionOf,
  folderOf,
  isWithin,
  joinPath,
  nameKey,
  nameOf,
  rebased,
  tidyPath,
} from "../base/paths.ts";
import { forEachInSlices } from "../base/slices.ts";
import { mayLinkTo } from "../links/may-link.ts";
import { changedNames } from "../links/resolver.ts";
import { linkBreakerIn } from "../markdown/link-text.ts";
import { MAY_LINK } from "../markdown/quick-tests.ts";
import { folderNoteMove } from "../obsidian/folder-notes.ts";
import { assertPortable } from "../store/disk/names.ts";
import { kindOf } from "../vault/files.ts";
import type { Gate } from "../vault/gate.ts";
import type { DryRun, VaultFile } from "../vault/types.ts";
import { vaultOf } from "../vault/vault.ts";
import type { View } from "../vault/view.ts";
import { changeAcrossFiles } from "./file-edits.ts";
import { namesakesIn, shownOf } from "./naming.ts";
import { filesAffected, relink, relocationOf, type Shift } from "./relink.ts";
import { type FileText, staleAfter } from "./stale.ts";
import { endsWithSlash, findFile, findFolder, folderAt, type Subject } from "./subject.ts";
import type { Moved, Stale } from "./types.ts";
import { refuseUnread } from "./unread.ts";

const MAX_TWINS = 20;

export function move(gate: Gate, request: string, destination: string, options: DryRun): Promise<Moved> {
  return changeAcrossFiles(gate, options, async (whole, edits) => {
    const subject = await findSubject(gate, whole, request, destination);
    const { path: from, leftInPlace } = subject;
    const to = destinationOf(gate, subject, request, destination);
    const moved = (path: string): string => to + path.slice(from.length);
    const moves = new Map(subject.files.map((path) => [path, moved(path)]));
    const folderNote = subject.isFolder ? await folderNoteMove(vaultOf(gate), from, to) : undefined;
    await forEachInSlices([...moves.keys(), ...subject.parts], (path) => {
      gate.policy.assertWritable(path);
      gate.policy.assertWritable(moved(path));
    });

    const files = subject.isFolder ? moves.size : undefined;
    const shifts = [{ from, to, isFolder: subject.isFolder }];
    if (folderNote) {
      assertFolderNoteMoves(gate, folderNote, shifts[0]!);
      moves.set(folderNote.from, folderNote.to);
      shifts.unshift({ ...folderNote, isFolder: false });
    }
    const relocation = await relocationOf(gate, moves);
    const mayLink = mayLinkTo(relocation.stems);
    await refuseUnread(
      gate,
      whole,
      (text, path) => mayLink(text) || (moves.has(path) && MAY_LINK.test(text)),
    );
    const affected = await filesAffected(gate, relocation, shifts, (path) => moves.has(path));
    const drafts = await relink(gate, affected, edits, relocation, shifts);
    const stale = await staleAfter(gate, shownOf(gate, affected), drafts, relocation, shifts);
    const partOf = { kind: "move", path: from, to } as const;
    for (const path of subject.parts) edits.add({ kind: "move", path, to: moved(path), partOf });
    if (subject.parts.length === 0) edits.add({ kind: "mkdir", path: to, partOf });
    if (folderNote) {
      const path = isWithin(folderNote.from, from) ? moved(folderNote.from) : folderNote.from;
      edits.add({ kind: "move", path, to: folderNote.to });
    }

    return {
      from,
      to,
      files,
      folderNote,
      ...edits.tally,
      ...stale,
      leftInPlace,
    };
  });
}

function assertFolderNoteMoves(gate: Gate, note: Omit<Shift, "isFolder">, folder: Shift): void {
  // What has that name inside the folder now would have it after the move too.
  const wanted = isWithin(note.to, folder.to) ? rebased(note.to, folder.to, folder.from) : note.to;
  for (const path of [note.from, note.to]) gate.policy.assertWritable(path);
  const { path, kind } = gate.locateForWrite(wanted);
  if (kind === "missing" || path === note.from) return;
  const message = `The folder's note ${note.from} must take the folder's name, but ${path} already exists.`;
  throw new MynoteError("ALREADY_EXISTS", message, { path });
}

/** Finds what still gives the old path after a move, by resolving links as they were before it. */
export async function leftByMove(
  gate: Gate,
  oldPath: string,
  newPath: string,
  among?: readonly VaultFile[],
): Promise<Stale> {
  if (!among) await gate.view();
  const { path: to, kind } = gate.locate(newPath);
  const from = tidyPath(oldPath).normalize("NFC");
  const isFolder = kind === "folder";
  if (
    kind === "missing" ||
    to === "" ||
    from === "" ||
    (!isFolder && extensionOf(to) && !extensionOf(from))
  ) {
    const message = "To list what a move left, give `from` and `to` exactly as its reply gave them.";
    throw new MynoteError("INVALID_ARGUMENT", message);
  }
  const moved = isFolder
    ? (await gate.view()).files().flatMap(({ path }) => (isWithin(path, to) ? path : []))
    : [to];
  const moves = new Map(moved.map((path) => [rebased(path, to, from), path]));
  const all = namesakesIn(gate);
  const shown = (name: string): string[] => all(name).filter((path) => !gate.policy.isHidden(path));
  const relocation = await relocationOf(gate, moves, { named: changedNames(shown, moved, moves.keys()) });
  const shifts = [{ from, to, isFolder }];
  const affected = among ?? (await filesAffected(gate, relocation, shifts, (path) => isWithin(path, to)));
  const files = shownOf(gate, affected).map((file): FileText => {
    if (file.kind === "attachment" || !isWithin(file.path, to)) return file;
    return { kind: file.kind, path: rebased(file.path, to, from), text: file.text };
  });
  return staleAfter(gate, files, new Map(), relocation, shifts);
}

async function findSubject(gate: Gate, whole: View, request: string, to: string): Promise<Subject> {
  if (endsWithSlash(request)) return findFolder(gate, whole, request);
  const path = folderAt(gate, request);
  if (path === undefined) return findFile(gate, request);
  const ending = nameKey(`/${path}.md`);
  const twins = (await gate.view())
    .files()
    .map((file) => file.path)
    .filter((file) => nameKey(`/${file}`).endsWith(ending));
  // A folder and its own note are renamed together, whichever is meant.
  const isRename = !endsWithSlash(to) && folderOf(to) === folderOf(path) && folderAt(gate, to) === undefined;
  const own = isRename ? await folderNoteMove(vaultOf(gate), path, to) : undefined;
  if (twins.every((twin) => twin === own?.from)) return findFolder(gate, whole, request);
  const message = `"${request}" is both a note and a folder. Give one of the candidates.`;
  throw new MynoteError("AMBIGUOUS", message, {
    candidates: [...twins.sort().slice(0, MAX_TWINS), `${path}/`],
  });
}

/** Where a move leads: into a folder that exists or that alone of the two ends with `/`, else to that path. */
export function destinationOf(gate: Gate, subject: Subject, from: string, to: string): string {
  if (to.trim() === "")
    throw new MynoteError("INVALID_ARGUMENT", 'Give the new path, or "/" for the top of the vault.');
  const place = gate.locate(to);
  const isInto =
    place.kind === "folder" ? place.path !== subject.path : endsWithSlash(to) && !endsWithSlash(from);
  // Two bare names are a rename, which keeps the folder.
  const folder = /[/\\]/.test(from + to) ? "" : folderOf(subject.path);
  const wanted = isInto
    ? `${to}/${nameOf(subject.path)}`.replace(/^\/+/, "")
    : joinPath(folder, withExtension(subject, to));

  const { path: located, kind } = gate.locateForWrite(wanted);
  // Looking a path up ignores letter case, so a rename that changes only that finds the subject itself.
  const typed = nameOf(wanted.replaceAll("\\", "/").replace(/\/+$/, "")).normalize("NFC");
  const isRespelled = located === subject.path && nameKey(typed) === nameKey(nameOf(located));
  const path = isRespelled ? joinPath(folderOf(located), typed) : located;
  if (path === subject.path) throw new MynoteError("INVALID_ARGUMENT", `${path} is already there.`, { path });
  if (kind !== "missing" && !isRespelled) {
    throw new MynoteError("ALREADY_EXISTS", `${path} already exists, and a move never replaces anything.`, {
      path,
    });
  }
  if (isWithin(path, subject.path)) {
    throw new MynoteError("INVALID_PATH", `${subject.path} cannot be moved into itself.`, { path });
  }
  if (isRespelled && subject.parts[0] !== subject.path) {
    throw new MynoteError("FORBIDDEN", `${subject.path} cannot be renamed as a whole by this client.`, {
      path,
    });
  }
  assertGoodNames(gate, path, isRespelled, nameOf(subject.path));
  return path;
}

/** Notes, canvases and bases keep their type, since each type has its own rules for writing and masking. */
function withExtension({ path, isFolder }: Subject, to: string): string {
  if (isFolder) {
    if (endsWithSlash(to) || kindOf(to) !== "note") return to;
    throw new MynoteError("INVALID_PATH", `${path} is a folder, but ${to} is a note's name.`, { path });
  }
  const extension = extensionOf(path);
  // The end of `v1.2` or `Dr. No` is not an extension.
  const hasExtension = extensionOf(to) === extension || /^\d?[a-z][a-z\d]{0,7}$/.test(extensionOf(to));
  if (!hasExtension) return extension ? to + path.slice(path.lastIndexOf(".")) : to;
  if (kindOf(to) === kindOf(path)) return to;
  throw new MynoteError(
    "INVALID_PATH",
    `A move cannot turn ${path} into a .${extensionOf(to)} file. If that is part of the name, end it with .${extension}.`,
    { path },
  );
}

/** Checks the names that the move brings into being. Those in use already may stay as they are. */
export function assertGoodNames(gate: Gate, path: string, isRespelled: boolean, oldName: string): void {
  const names = nameOf(path) === oldName ? [] : [nameOf(path)];
  let parent = folderOf(path);
  for (; !isRespelled && parent && gate.locateAny(parent).kind === "missing"; parent = folderOf(parent)) {
    names.push(nameOf(parent));
  }
  if (gate.locateAny(parent).kind !== "folder") {
    throw new MynoteError("INVALID_PATH", `${parent} is a file, so nothing can be moved into it.`, { path });
  }
  for (const name of names) {
    const breaking = linkBreakerIn(name);
    if (breaking !== undefined) {
      const what = breaking.trim() || "a no-break space, or a space at either end,";
      throw new MynoteError("INVALID_PATH", `A name with ${what} would break links to it. Choose another.`, {
        path,
      });
    }
    assertPortable(name, path);
  }
}
