import { isUtf8 } from "node:buffer";
import { unlessEmpty } from "../base/collections.ts";
import { localDateTime } from "../base/dates.ts";
import { MynoteError } from "../base/errors.ts";
import { contentHash } from "../base/hash.ts";
import { MAX_NOTE_BYTES } from "../base/limits.ts";
import { isWithin, rebased } from "../base/paths.ts";
import { forEachInSlices } from "../base/slices.ts";
import { mergeTexts } from "../edit/three-way.ts";
import { mayLinkTo } from "../links/may-link.ts";
import { linksIn } from "../links/references.ts";
import { rewriteLinks, type TextKind, UnwritableLink } from "../links/rewrite.ts";
import { parseCanvas } from "../markdown/canvas.ts";
import { aroundLinkPaths } from "../markdown/loose-links.ts";
import { parseNote } from "../markdown/parse.ts";
import { maskSecrets } from "../markdown/secrets.ts";
import type { Journalled, Recorded } from "../store/journal/journal.ts";
import { pathsOf } from "../store/journal/operations.ts";
import type { Change, Step, UndoOptions } from "../store/types.ts";
import { diffsOf } from "../vault/diffs.ts";
import { kindOf } from "../vault/files.ts";
import type { Gate } from "../vault/gate.ts";
import { Instructions } from "../vault/policy.ts";
import type { DryRun } from "../vault/types.ts";
import { FileEdits } from "./file-edits.ts";
import { takesTextOut } from "./history.ts";
import { relink, relocationOf, type Shift } from "./relink.ts";
import { staleAfter } from "./stale.ts";
import type { ChangeSummary, Relinked, Undone } from "./types.ts";
import { refuseUnread } from "./unread.ts";

export function changes(gate: Gate): ChangeSummary[] {
  return [...gate.store.changes()].flatMap((change) => {
    const paths = shownPaths(gate, change);
    if (paths.length === 0) return [];
    const { id, tool, client, timeMs, undone } = change;
    return [{ change: id, tool, client, time: localDateTime(timeMs), undone: undone || undefined, paths }];
  });
}

export async function undo(gate: Gate, id: string | undefined, { dryRun }: DryRun): Promise<Undone> {
  const merged = new Set<string>();
  const done = await gate.runner.undo(async () => {
    const { change, recorded } = id === undefined ? latestChange(gate) : changeWithId(gate, id);
    await assertMayUndo(gate, change);
    await assertBringsNothingBack(gate, { change, recorded });
    // A secret that this session's own change brought in is one that it wrote itself.
    const { history, stateless } = gate.visit;
    const isGuarded = gate.shared.config.hideSecrets && (stateless || !history.includes(change.id));
    const back = await planMoveBack(gate, change, recorded);
    const merge: UndoOptions["merge"] = (path, texts) => {
      // The old text may hold, unmasked, what has been made a secret since.
      if (isGuarded) assertKeepsSecrets(path, texts.current, texts.before);
      const after = back?.relinked(path, texts.after) ?? texts.after;
      merged.add(path);
      return withoutChange(gate, path, { ...texts, after });
    };
    const check = isGuarded ? assertKeepsSecrets : undefined;
    const options = {
      dryRun,
      check,
      first: back?.steps,
      merge: isDisplaced(gate, change) ? undefined : merge,
    };
    return { change, relinked: back?.report, options };
  });
  const { change, relinked, steps } = done;
  const paths = shownPaths(gate, change);
  const outcome = dryRun ? { dryRun, ...diffsOf(gate, steps) } : { change: done.id };
  const kept = unlessEmpty(paths.filter((path) => merged.has(path)));
  return { undid: change.id, tool: change.tool, paths, merged: kept, relinked, ...outcome };
}

/** The file as it is now, less one change. Undefined where later edits overlap it, or the mix would be broken. */
function withoutChange(
  gate: Gate,
  path: string,
  { before, after, current }: { before: Buffer; after: Buffer; current: Buffer },
): { bytes: Buffer; secrets: readonly string[] } | undefined {
  const kind = kindOf(path);
  if (kind === "attachment" || ![before, after, current].every((bytes) => isUtf8(bytes))) return undefined;
  const now = current.toString();
  const text = mergeTexts(now, after.toString(), before.toString());
  const isBroken = (each: string): boolean =>
    kind === "canvas" ? !!parseCanvas(each).problem : !!parseNote(asNote(kind, each)).yamlProblem;
  if (text === undefined || (isBroken(text) && !isBroken(now) && !isBroken(before.toString())))
    return undefined;
  const bytes = Buffer.from(text);
  if (!gate.shared.config.hideSecrets) return { bytes, secrets: [] };
  // Even this session's own change may have had a person's secret written next to it since.
  assertKeepsSecrets(path, current, bytes);
  return {
    bytes,
    secrets: maskSecrets(now, kind).secrets.flatMap((each) => [each, ...aroundLinkPaths(each)]),
  };
}

/** Refuses an undo that would unmask, alter or delete a secret of a file. */
function assertKeepsSecrets(path: string, current: Buffer, restored: Buffer | undefined): void {
  const kind = kindOf(path);
  if (kind === "attachment") return;
  const secretsIn = (bytes: Buffer | undefined): string[] =>
    maskSecrets(bytes?.toString() ?? "", kind).secrets.map((secret) => aroundLinkPaths(secret).join("\0"));
  const before = secretsIn(current);
  const after = secretsIn(restored);
  const kept = new Set(after);
  if (after.length < before.length || before.some((secret) => !kept.has(secret))) {
    throw new MynoteError(
      "SECRET_CHANGED",
      "Undoing that change would reveal or remove a secret, so it stands.",
    );
  }
}

/** A base is YAML, as a note's frontmatter is. */
function asNote(kind: TextKind, text: string): string {
  return kind === "base" ? `---\n${text}\n---\n` : text;
}

/** Whether a later change has put another file in the place of one of this change's, which no merge may touch. */
function isDisplaced(gate: Gate, { id, steps }: Change): boolean {
  const places = new Set(steps.map(({ path, to }) => to ?? path));
  for (const later of gate.store.changes()) {
    if (later.id === id) break;
    if (later.undone || later.undoes !== undefined) continue;
    if (later.steps.some(({ kind, path, to }) => kind !== "replace" && places.has(to ?? path))) return true;
  }
  return false;
}

function shownPaths(gate: Gate, { steps }: Change): string[] {
  const paths = steps.filter((step) => !gate.isUnseen(step)).flatMap(pathsOf);
  return [...new Set(paths)].filter((path) => !gate.policy.isHidden(path)).sort();
}

function latestChange(gate: Gate): Journalled {
  const { history, stateless } = gate.visit;
  if (stateless) {
    const message = "Without a session there is no latest change. Give the `change` id; `list` shows them.";
    throw new MynoteError("INVALID_ARGUMENT", message);
  }
  const unseen = new Set(history);
  for (const entry of unseen.size > 0 ? gate.store.journalled() : []) {
    const { change } = entry;
    if (!unseen.delete(change.id) || change.undone || change.undoes !== undefined) continue;
    // If the record of a later change is lost, this one is not the change that the caller means.
    const lost = history.slice(history.indexOf(change.id)).findLast((id) => unseen.has(id));
    if (lost !== undefined) throw notInJournal(lost);
    return entry;
  }
  throw new MynoteError(
    "INVALID_ARGUMENT",
    "This session has no change left to undo. For an earlier one, give its `change` id; `list` shows them.",
  );
}

function changeWithId(gate: Gate, id: string): Journalled {
  for (const entry of gate.store.journalled()) {
    const { change } = entry;
    if (change.id !== id || shownPaths(gate, change).length === 0) continue;
    if (change.undone) throw new MynoteError("CONFLICT", `The change ${id} has been undone already.`);
    return entry;
  }
  throw notInJournal(id);
}

function notInJournal(id: string): MynoteError {
  const message = `The journal has no change "${id}", or its record is damaged. \`list\` shows those it keeps.`;
  return new MynoteError("INVALID_ARGUMENT", message);
}

/** Silent steps only repair links, so whoever may undo the rest of a change may undo them. */
async function assertMayUndo(gate: Gate, change: Change): Promise<void> {
  const steps = change.steps.filter((step) => !step.silent);
  const paths = steps.flatMap(pathsOf);
  for (const { kind, path, to = path } of steps) {
    if ((kind !== "move" && kind !== "create") || gate.store.locate(to).kind !== "folder") continue;
    // A folder goes back, or to the trash, with whatever it holds now.
    const { files, folders } = await gate.store.walk(to);
    for (const inner of [...files, ...folders]) paths.push(inner, path + inner.slice(to.length));
  }
  if (paths.some((path) => gate.policy.isHidden(path))) {
    throw new MynoteError("FORBIDDEN", `The change ${change.id} reaches beyond what this client may write.`);
  }
  const instructions = new Instructions(gate.store.root);
  for (const path of paths) {
    gate.policy.assertWritable(path);
    instructions.assertNotLinked(path);
  }
}

/** A client that saw more may have taken text out in order to conceal it. The first release did not record this. */
async function assertBringsNothingBack(gate: Gate, entry: Journalled): Promise<void> {
  const { change } = entry;
  if (!change.blindTo || gate.sawNoMore(change) || !(await takesTextOut(gate, entry))) return;
  throw new MynoteError(
    gate.shared.config.hideSecrets ? "SECRET_CHANGED" : "FORBIDDEN",
    `The change ${change.id} was made with less hidden than now, and the text that it removed may have gone to a ` +
      "hidden place or into a secret. Undo it with the settings under which it was made.",
  );
}

interface MoveBack {
  readonly steps: Step[];
  readonly report: Relinked;
  /** Does to the text that the change left in a file what the steps do to that file, so that the two still compare. */
  relinked(path: string, after: Buffer): Buffer;
}

/**
 * Plans what undoing a change's moves takes beyond the journal: the links written since must follow the files back.
 * Undefined for a change that moved nothing.
 */
async function planMoveBack(
  gate: Gate,
  { steps, timeMs }: Change,
  recorded: () => Recorded[],
): Promise<MoveBack | undefined> {
  const shifts = steps.toReversed().flatMap(({ kind, path, to }): Shift[] => {
    if (kind !== "move" || to === undefined) return [];
    return [{ from: to, to: path, isFolder: gate.store.locate(to).kind === "folder" }];
  });
  if (shifts.length === 0) return undefined;
  const whole = await gate.wholeView();
  const paths = whole.files().map(({ path }) => path);
  const pathBefore = (path: string): string =>
    shifts.reduce((now, { from, to }) => (isWithin(now, from) ? rebased(now, from, to) : now), path);
  const moves = new Map(paths.map((path) => [path, pathBefore(path)] as const).filter(([a, b]) => a !== b));
  const relocation = await relocationOf(gate, paths, moves);
  const mayLink = mayLinkTo(relocation.stems);
  await refuseUnread(gate, whole, mayLink, timeMs);
  const files = whole.files();

  // The journal puts back the files that the change itself wrote or moved, but not links written in them since.
  const journalled = new Set(steps.map(({ path, to }) => to ?? path));
  const isJournalled = (path: string): boolean =>
    journalled.has(path) || journalled.has(relocation.newPath(path));
  const left = new Set(
    recorded().map(({ operation }) =>
      operation.kind === "move" ? operation.fingerprint : "after" in operation && operation.after.hash,
    ),
  );
  const edited = new Set<string>();
  await forEachInSlices(files, ({ kind, path }) => {
    if (kind === "attachment" || !isJournalled(path)) return;
    if (!left.has(contentHash(gate.store.read(path, MAX_NOTE_BYTES).bytes))) edited.add(path);
  });
  const others = files.filter(({ path }) => !isJournalled(path) || edited.has(path));
  // A link in an older file meant something else, or nothing, before the move, and does so again.
  const newer = new Set(
    others.filter(({ path, mtimeMs }) => mtimeMs >= timeMs || edited.has(path)).map(({ path }) => path),
  );
  const edits = new FileEdits(gate);
  const drafts = await relink(gate, files, edits, relocation, shifts, (path) => newer.has(path));

  // Clocks and sync tools can make a new file look old, so those links are named all the same.
  const shown = others
    .filter(({ path }) => !gate.policy.isHidden(path))
    .map((file) => gate.policy.shown(file));
  await forEachInSlices(shown, (file) => {
    const { path } = file;
    if (file.kind === "attachment" || newer.has(path) || !(moves.has(path) || mayLink(file.text))) return;
    const lost = linksIn(file.kind, file.text).filter(({ target }) => {
      const next = relocation.retarget(target, path);
      return next && !gate.policy.isHidden(next.leadsTo);
    });
    edits.leave(relocation.newPath(path), lost.length);
  });
  const stale = await staleAfter(gate, shown, drafts, relocation, shifts);
  const movedBack = new Map([...edited].map((path) => [relocation.newPath(path), path]));
  const relinked: MoveBack["relinked"] = (path, after) => {
    const [from, kind] = [movedBack.get(path) ?? path, kindOf(path)];
    // The first merge into a file takes the links back for any that follow.
    if (!edited.delete(from) || kind === "attachment") return after;
    try {
      return Buffer.from(
        rewriteLinks(kind, after.toString(), ({ target, isUrl }) => relocation.retarget(target, from, isUrl)),
      );
    } catch (error) {
      if (error instanceof UnwritableLink) return after;
      throw error;
    }
  };
  return { steps: edits.checkedSteps(), report: { ...edits.tally, ...stale }, relinked };
}
