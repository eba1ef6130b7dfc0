import { localDateTime } from "../base/dates.ts";
import { MynoteError } from "../base/errors.ts";
import { isWithin, rebased } from "../base/paths.ts";
import { forEachInSlices } from "../base/slices.ts";
import { mayLinkTo } from "../links/may-link.ts";
import { linksIn } from "../links/references.ts";
import type { Change, Step } from "../store/types.ts";
import { type Gate, pathsOf } from "../vault/gate.ts";
import { Instructions } from "../vault/policy.ts";
import type { DryRun } from "../vault/types.ts";
import { assertKeepsSecrets, FileEdits } from "./file-edits.ts";
import { relink, relocationOf, type Shift } from "./relink.ts";
import { staleAfter } from "./stale.ts";
import type { ChangeSummary, Relinked, Undone } from "./types.ts";

export function changes(gate: Gate): ChangeSummary[] {
  return [...gate.store.changes()].flatMap((change) => {
    const paths = shownPaths(gate, change);
    if (paths.length === 0) return [];
    const { id, tool, client, timeMs, undone } = change;
    return [
      { change: id, tool, client, time: localDateTime(new Date(timeMs)), undone: undone || undefined, paths },
    ];
  });
}

export async function undo(gate: Gate, id: string | undefined, { dryRun }: DryRun): Promise<Undone> {
  const {
    change,
    relinked,
    id: made,
  } = await gate.undo(async () => {
    const chosen = id === undefined ? latestChange(gate) : changeWithId(gate, id);
    await assertMayUndo(gate, chosen);
    // A secret that this session's own change brought in is one that it wrote itself.
    const isGuarded = gate.vault.config.hideSecrets && !gate.visit.history?.includes(chosen.id);
    const { steps: first, report } = (await planMoveBack(gate, chosen)) ?? {};
    const check = isGuarded ? assertKeepsSecrets : undefined;
    return { change: chosen, relinked: report, options: { dryRun, check, first } };
  });
  const outcome = dryRun ? { dryRun } : { change: made };
  return { undid: change.id, tool: change.tool, paths: shownPaths(gate, change), relinked, ...outcome };
}

function shownPaths(gate: Gate, { steps }: Change): string[] {
  const { hideSecrets } = gate.vault.config;
  const paths = steps.filter((step) => !(step.silent && hideSecrets)).flatMap(pathsOf);
  return [...new Set(paths)].filter((path) => !gate.policy.isHidden(path)).sort();
}

function latestChange(gate: Gate): Change {
  const { history } = gate.visit;
  if (!history) {
    const message = "Without a session there is no latest change. Give the `change` id; `list` shows them.";
    throw new MynoteError("INVALID_ARGUMENT", message);
  }
  const unseen = new Set(history);
  for (const change of unseen.size > 0 ? gate.store.changes() : []) {
    if (!unseen.delete(change.id) || change.undone || change.undoes !== undefined) continue;
    // If the record of a later change is lost, this one is not the change that the caller means.
    const lost = history.slice(history.indexOf(change.id)).findLast((id) => unseen.has(id));
    if (lost !== undefined) throw notInJournal(lost);
    return change;
  }
  throw new MynoteError(
    "INVALID_ARGUMENT",
    "This session has no change left to undo. For an earlier one, give its `change` id; `list` shows them.",
  );
}

function changeWithId(gate: Gate, id: string): Change {
  for (const change of gate.store.changes()) {
    if (change.id !== id || shownPaths(gate, change).length === 0) continue;
    if (change.undone) throw new MynoteError("CONFLICT", `The change ${id} has been undone already.`);
    return change;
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

/**
 * Plans what undoing a change's moves takes beyond the journal: the links written since must follow the files back.
 * Undefined for a change that moved nothing.
 */
async function planMoveBack(
  gate: Gate,
  { steps, timeMs }: Change,
): Promise<{ steps: Step[]; report: Relinked } | undefined> {
  const shifts = steps.toReversed().flatMap(({ kind, path, to }): Shift[] => {
    if (kind !== "move" || to === undefined) return [];
    return [{ from: to, to: path, isFolder: gate.store.locate(to).kind === "folder" }];
  });
  if (shifts.length === 0) return undefined;
  const files = (await gate.wholeView()).files();
  const paths = files.map(({ path }) => path);
  const pathBefore = (path: string): string =>
    shifts.reduce((now, { from, to }) => (isWithin(now, from) ? rebased(now, from, to) : now), path);
  const moves = new Map(paths.map((path) => [path, pathBefore(path)] as const).filter(([a, b]) => a !== b));
  const relocation = await relocationOf(gate, paths, moves);

  // The journal puts back the files that the change itself wrote or moved, and refuses if they differ.
  const journalled = new Set(steps.map(({ path, to }) => to ?? path));
  const others = files.filter(
    ({ path }) => !journalled.has(path) && !journalled.has(relocation.newPath(path)),
  );
  // A link in an older file meant something else, or nothing, before the move, and does so again.
  const newer = new Set(others.filter(({ mtimeMs }) => mtimeMs >= timeMs).map(({ path }) => path));
  const edits = new FileEdits(gate);
  const drafts = await relink(gate, files, edits, relocation, shifts, (path) => newer.has(path));

  // Clocks and sync tools can make a new file look old, so those links are named all the same.
  const shown = others.filter(({ path }) => !gate.policy.isHidden(path));
  const mayLink = mayLinkTo(relocation.stems);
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
  return { steps: edits.checkedSteps(), report: { ...edits.tally, ...stale } };
}
