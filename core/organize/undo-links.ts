import { contentHash } from "../base/hash.ts";
import { MAX_NOTE_BYTES } from "../base/limits.ts";
import { isWithin, rebased } from "../base/paths.ts";
import { forEachInSlices } from "../base/slices.ts";
import { mayLinkTo } from "../links/may-link.ts";
import { linksIn } from "../links/references.ts";
import { rewriteLinks, UnwritableLink } from "../links/rewrite.ts";
import type { Step } from "../store/types.ts";
import { kindOf } from "../vault/files.ts";
import type { Gate } from "../vault/gate.ts";
import { FileEdits } from "./file-edits.ts";
import type { Fate, PastStep } from "./past-steps.ts";
import { shownOf } from "./naming.ts";
import { relink, relocationOf, type Shift } from "./relink.ts";
import { staleAfter } from "./stale.ts";
import type { Relinked } from "./types.ts";
import { refuseUnread } from "./unread.ts";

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
export async function planMoveBack(
  gate: Gate,
  chosen: readonly PastStep[],
  fates: ReadonlyMap<PastStep, Fate>,
): Promise<MoveBack | undefined> {
  const moved = chosen.filter(({ step }) => step.kind === "move");
  if (moved.length === 0) return undefined;
  const shifts = moved.toReversed().map(({ step, record }): Shift => {
    const { operation } = record();
    const isFolder = operation.kind === "move" && operation.fingerprint === "folder";
    return { from: step.to!, to: step.path, isFolder };
  });
  const { timeMs } = moved[0]!.change;
  const whole = await gate.wholeView();
  const paths = whole.files().map(({ path }) => path);
  const pathBefore = (path: string): string =>
    shifts.reduce((now, { from, to }) => (isWithin(now, from) ? rebased(now, from, to) : now), path);
  const moves = new Map(paths.map((path) => [path, pathBefore(path)] as const).filter(([a, b]) => a !== b));
  const relocation = await relocationOf(gate, moves);
  const mayLink = mayLinkTo(relocation.stems);
  await refuseUnread(gate, whole, mayLink, timeMs);
  const files = whole.files();

  // The journal puts back the files that the change itself wrote or moved, but not links written in them since.
  const journalled = new Set(
    chosen.flatMap((each) => [each.step.to ?? each.step.path, fates.get(each)!.path]),
  );
  const isJournalled = (path: string): boolean =>
    journalled.has(path) || journalled.has(relocation.newPath(path));
  const left = new Set(
    chosen
      .map(({ record }) => record())
      .map(({ operation }) =>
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
  const movers = new Set(moved.map(({ change }) => change));
  const repaired = new Set([...movers].flatMap(({ steps }) => steps.map(({ path }) => path)));
  const newer = new Set(
    others
      .filter(({ path, mtimeMs }) => mtimeMs >= timeMs || edited.has(path) || repaired.has(path))
      .map(({ path }) => path),
  );
  const edits = new FileEdits(gate);
  const drafts = await relink(gate, files, edits, relocation, shifts, (path) => newer.has(path));

  // Clocks and sync tools can make a new file look old, so those links are named all the same.
  const shown = shownOf(gate, others);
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
