import { isWithin, rebased } from "../base/paths.ts";
import { forEachInSlices } from "../base/slices.ts";
import { mayLinkTo } from "../links/may-link.ts";
import { linksIn } from "../links/references.ts";
import type { Change, Step } from "../store/types.ts";
import type { Gate } from "../vault/gate.ts";
import { FileEdits } from "./plan.ts";
import { relink, relocationOf, type Shift } from "./relink.ts";
import { staleAfter } from "./stale.ts";
import type { Relinked } from "./types.ts";

/**
 * Plans what undoing a change's moves takes beyond the journal: the links written since must follow the files back.
 * Undefined for a change that moved nothing.
 */
export async function planMoveBack(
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
