import { MynoteError } from "../base/errors.ts";
import { extensionOf, isWithin, nameKey, rebased, tidyPath } from "../base/paths.ts";
import type { Gate } from "../vault/gate.ts";
import type { View } from "../vault/view.ts";
import { destinationOf } from "./destination.ts";
import { changeAcrossFiles } from "./plan.ts";
import { relink, relocationOf } from "./relink.ts";
import { type FileText, staleAfter } from "./stale.ts";
import { endsWithSlash, findFile, findFolder, folderAt, type Subject } from "./subject.ts";
import type { DryRun } from "../vault/types.ts";
import type { Moved, Stale } from "./types.ts";

const MAX_TWINS = 20;

export function move(gate: Gate, request: string, destination: string, options: DryRun): Promise<Moved> {
  return changeAcrossFiles(gate, options, async (whole, edits) => {
    const subject = await findSubject(gate, whole, request);
    const { path: from, leftInPlace } = subject;
    const to = destinationOf(gate, subject, request, destination);
    const moved = (path: string): string => to + path.slice(from.length);
    const moves = new Map(subject.files.map((path) => [path, moved(path)]));
    for (const path of [...moves.keys(), ...subject.parts]) {
      gate.policy.assertWritable(path);
      gate.policy.assertWritable(moved(path));
    }

    const files = whole.files();
    const shifts = [{ from, to, isFolder: subject.isFolder }];
    const relocation = await relocationOf(
      gate,
      files.map(({ path }) => path),
      moves,
    );
    const drafts = await relink(gate, files, edits, relocation, shifts);
    const stale = await staleAfter(gate, (await gate.view()).files(), drafts, relocation, shifts);
    for (const path of subject.parts) edits.add({ kind: "move", path, to: moved(path) });
    if (subject.parts.length === 0) edits.add({ kind: "mkdir", path: to });

    return {
      from,
      to,
      files: subject.isFolder ? moves.size : undefined,
      ...edits.tally,
      ...stale,
      leftInPlace,
    };
  });
}

/** Works out afresh what a move that has been made leaves to be mended, by picturing the vault before it. */
export async function leftByMove(gate: Gate, oldPath: string, newPath: string): Promise<Stale> {
  const now = (await gate.view()).files();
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
  const moves = new Map<string, string>();
  const files = now.map((file): FileText => {
    if (!isWithin(file.path, to)) return file;
    const path = rebased(file.path, to, from);
    moves.set(path, file.path);
    return file.kind === "attachment"
      ? { kind: file.kind, path }
      : { kind: file.kind, path, text: file.text };
  });
  const relocation = await relocationOf(
    gate,
    files.map(({ path }) => path),
    moves,
  );
  return staleAfter(gate, files, new Map(), relocation, [{ from, to, isFolder }]);
}

async function findSubject(gate: Gate, whole: View, request: string): Promise<Subject> {
  if (endsWithSlash(request)) return findFolder(gate, whole, request);
  const path = folderAt(gate, request);
  if (path === undefined) return findFile(gate, request);
  const ending = nameKey(`/${path}.md`);
  const twins = (await gate.view())
    .files()
    .map((file) => file.path)
    .filter((file) => nameKey(`/${file}`).endsWith(ending));
  if (twins.length === 0) return findFolder(gate, whole, request);
  const message = `"${request}" is both a note and a folder. Give one of the candidates.`;
  throw new MynoteError("AMBIGUOUS", message, {
    candidates: [...twins.sort().slice(0, MAX_TWINS), `${path}/`],
  });
}
