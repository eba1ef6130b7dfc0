import { isUtf8 } from "node:buffer";
import { getOrAdd, unlessEmpty } from "../base/collections.ts";
import { localDateTime } from "../base/dates.ts";
import { hasCode, MynoteError } from "../base/errors.ts";
import { mergeTexts } from "../edit/three-way.ts";
import { partsOfSecrets, withoutLinkPaths } from "../markdown/loose-links.ts";
import { maskSecrets } from "../markdown/secrets.ts";
import type { Journalled } from "../store/journal/journal.ts";
import { pathsOf } from "../store/journal/operations.ts";
import type { Change, ChangePart, Step, UndoOptions } from "../store/types.ts";
import { diffsOf } from "../vault/diffs.ts";
import { kindOf } from "../vault/files.ts";
import type { Gate } from "../vault/gate.ts";
import { Instructions } from "../vault/policy.ts";
import { differsOnlyInLinks, takesTextOut } from "./history.ts";
import { type Fate, follow, newcomersAmong, type PastStep, stepsOf } from "./past-steps.ts";
import type { ChangeSummary, Relinked, UndoConflict, UndoRequest, Undone } from "./types.ts";
import { chooseChanges, narrowed, withoutFiles } from "./undo-choice.ts";
import { type Blocked, conflictOf, refusal } from "./undo-conflicts.ts";
import { planMoveBack } from "./undo-links.ts";

export function changes(gate: Gate): ChangeSummary[] {
  return [...gate.store.changes()].flatMap((change) => {
    const paths = shownPaths(gate, change);
    if (paths.length === 0) return [];
    const { id, tool, client, timeMs, undone } = change;
    return [{ change: id, tool, client, time: localDateTime(timeMs), undone: undone || undefined, paths }];
  });
}

function shownPaths(gate: Gate, { steps }: Change): string[] {
  const paths = steps.filter((step) => !gate.isUnseen(step)).flatMap(pathsOf);
  return [...new Set(paths)].filter((path) => !gate.policy.isHidden(path)).sort();
}

interface UndoPlan {
  /** The newest of the changes. */
  readonly change: Change;
  readonly options: UndoOptions;
  /** The steps that the client may know of, each with the path that its file has now. */
  readonly files: ReadonlyMap<PastStep, string>;
  readonly paths: readonly string[];
  readonly relinked: Relinked | undefined;
  /** These two fill up as the store goes through the steps. */
  readonly merged: ReadonlySet<string>;
  readonly blocked: readonly Blocked[];
}

export async function undo(
  gate: Gate,
  ids: string | readonly string[] | undefined,
  request: UndoRequest,
): Promise<Undone> {
  const skipped = new Map<string, UndoConflict>();
  for (;;) {
    let plan: UndoPlan | undefined;
    try {
      const done = await gate.runner.undo(async () => (plan = await planUndo(gate, ids, request, skipped)));
      const outcome = request.dryRun
        ? { dryRun: true as const, ...diffsOf(gate, done.steps) }
        : { change: done.id };
      return { ...reportOf(done, done.steps), conflicts: unlessEmpty([...skipped.values()]), ...outcome };
    } catch (error) {
      if (!hasCode(error, "CONFLICT") || !plan?.blocked.length) throw error;
      const { files, blocked } = plan;
      const named = blocked.filter(({ step }) => files.has(step)).reverse();
      for (const each of named) skipped.set(each.fate.path, conflictOf(gate, each, request));
      const left = withoutFiles([...files.keys()], (each) => skipped.has(files.get(each)!));
      const rest = named.length > 0 ? new Set(left.map((each) => files.get(each))).size : 0;
      if (!request.skipConflicts || rest === 0) throw refusal([...skipped.values()], rest);
    }
  }
}

function reportOf(
  { change, options, files, paths, merged, relinked }: UndoPlan,
  steps: readonly Step[],
): Undone {
  const count = options.parts?.length ?? 1;
  // A folder that is made anew from the journal's copies has no step of its own.
  const written = new Set(steps.map(({ path }) => path));
  const rebuilt = [...files].find(
    ([{ step }, path]) => step.kind === "trash" && !written.has(path) && !written.has(step.path),
  );
  return {
    undid: change.id,
    tool: change.tool,
    changes: count > 1 ? count : undefined,
    paths,
    merged: unlessEmpty(paths.filter((path) => merged.has(path))),
    warning:
      rebuilt && `${rebuilt[1]} was no longer in the trash, so only its notes, canvases and bases come back.`,
    relinked,
  };
}

/** Chooses the steps, checks that this client may take them back, and tells the store how. */
async function planUndo(
  gate: Gate,
  ids: string | readonly string[] | undefined,
  request: UndoRequest,
  skipped: ReadonlyMap<string, UndoConflict>,
): Promise<UndoPlan> {
  const { journal, standing } = chooseChanges(gate, ids, request);
  const past = journal.toReversed().flatMap(stepsOf);
  const candidates = past.filter(({ change, position }) => standing.get(change.id)?.(position));
  const fates = follow(past, candidates);
  const chosen = narrowed(gate, candidates, fates, request.notes, skipped);
  if (chosen.length === 0 && candidates.length > 0)
    throw new MynoteError("INVALID_ARGUMENT", "`notes` names no file.");
  // Where each file will be when its step is taken back, which is after the later steps that go too.
  const places = follow(past, chosen, new Set(chosen));
  const visible = chosen.filter(({ step }) => !gate.isUnseen(step));
  await assertMayUndo(gate, chosen, places, fates);

  const byChange = new Map<string, Map<number, PastStep>>();
  for (const each of chosen) getOrAdd(byChange, each.change.id, () => new Map()).set(each.position, each);
  // A change without steps is an undo that found nothing to do.
  const entries = journal.filter(
    ({ change }) => byChange.has(change.id) || (change.steps.length === 0 && standing.has(change.id)),
  );
  for (const entry of entries)
    await assertBringsNothingBack(gate, entry, new Set(byChange.get(entry.change.id)?.keys()));
  const parts = entries.map(({ change: { id, steps } }): ChangePart => {
    const positions = [...(byChange.get(id)?.keys() ?? [])];
    return { id, steps: positions.length < steps.length ? positions : undefined };
  });

  // A secret that this session's own change brought in is one that it wrote itself.
  const { history, stateless } = gate.visit;
  const isGuarded =
    gate.shared.config.hideSecrets && (stateless || parts.some(({ id }) => !history.includes(id)));
  const newcomers = await newcomersAmong(gate, chosen, fates);
  const doubtful = new Set([...newcomers].map((each) => places.get(each)!.path));
  const back = await planMoveBack(gate, chosen, fates);
  const [merged, blocked] = [new Set<string>(), new Array<Blocked>()];
  const relinkedPaths = new Set(back?.steps.map(({ path }) => path));
  const pathOf = (each: PastStep): string | null | undefined => {
    const { path, isLost } = places.get(each)!;
    const { kind, path: own, to = own } = each.step;
    if (
      isLost ||
      (kind === "move" && newcomers.has(each)) ||
      (path !== to && gate.policy.isHidden(path) && !each.step.silent)
    )
      return null;
    if (path === to) return undefined;
    // Going back would take away a later move as well.
    return kind === "move" || (kind === "create" && each.record().operation.kind === "move") ? null : path;
  };
  const options: UndoOptions = {
    dryRun: request.dryRun,
    parts: parts.length > 1 || parts[0]!.steps ? parts : undefined,
    check: isGuarded ? assertKeepsSecrets : undefined,
    first: back?.steps,
    pathOf: (id, position) => pathOf(byChange.get(id)!.get(position)!),
    onConflict(id, position, isTaken) {
      const step = byChange.get(id)!.get(position)!;
      const cause = isTaken ? "name taken" : newcomers.has(step) ? "newcomer" : "changed";
      blocked.push({ step, fate: { ...places.get(step)!, path: fates.get(step)!.path }, cause });
    },
    merge(path, texts) {
      // The old text may hold, unmasked, what has been made a secret since.
      if (isGuarded) assertKeepsSecrets(path, texts.current, texts.before);
      const after = back?.relinked(path, texts.after) ?? texts.after;
      merged.add(path);
      const result = doubtful.has(path) ? undefined : withoutChange(gate, path, { ...texts, after });
      // The links lead back already, so their old spelling need not return to a line that was edited since.
      const isRepaired =
        relinkedPaths.has(path) && differsOnlyInLinks(texts.before.toString(), texts.after.toString());
      return result ?? (isRepaired ? { bytes: texts.current } : undefined);
    },
  };
  return {
    change: entries[0]!.change,
    options,
    merged,
    blocked,
    relinked: back?.report,
    paths: [...new Set(visible.flatMap((each) => pathOf(each) ?? pathsOf(each.step)))]
      .filter((path) => !gate.policy.isHidden(path))
      .sort(),
    files: new Map(chosen.filter(({ step }) => !step.silent).map((each) => [each, fates.get(each)!.path])),
  };
}

/** The file as it is now, less one change. Undefined where later edits are not plainly apart from it. */
function withoutChange(
  gate: Gate,
  path: string,
  { before, after, current }: { before: Buffer; after: Buffer; current: Buffer },
): { bytes: Buffer; secrets: readonly string[] } | undefined {
  const kind = kindOf(path);
  if (kind === "attachment" || ![before, after, current].every((bytes) => isUtf8(bytes))) return undefined;
  const now = current.toString();
  const text = mergeTexts(now, after.toString(), before.toString(), kind);
  if (text === undefined) return undefined;
  const bytes = Buffer.from(text);
  if (!gate.shared.config.hideSecrets) return { bytes, secrets: [] };
  // Even this session's own change may have had a person's secret written next to it since.
  assertKeepsSecrets(path, current, bytes);
  return {
    bytes,
    secrets: partsOfSecrets(maskSecrets(now, kind).secrets),
  };
}

/** Refuses an undo that would unmask, alter or delete a secret of a file. */
function assertKeepsSecrets(path: string, current: Buffer, restored: Buffer | undefined): void {
  const kind = kindOf(path);
  if (kind === "attachment") return;
  const secretsIn = (bytes: Buffer | undefined): string[] =>
    maskSecrets(bytes?.toString() ?? "", kind).secrets.map(withoutLinkPaths);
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

/** Silent steps only repair links, so whoever may undo the rest of a change may undo them. */
async function assertMayUndo(
  gate: Gate,
  chosen: readonly PastStep[],
  ...followed: ReadonlyMap<PastStep, Fate>[]
): Promise<void> {
  const own = chosen.filter(({ step }) => !step.silent);
  const steps = own.map(({ step }) => step);
  // A file that has moved to a hidden place counts as gone.
  const later = own.flatMap((each) => followed.map((fates) => fates.get(each)!.path));
  const paths = [...steps.flatMap(pathsOf), ...later.filter((path) => !gate.policy.isHidden(path))];
  for (const { step, record } of own.filter((each) => each.step.kind === "trash")) {
    const { operation } = record();
    const copies = operation.kind === "move" ? (operation.copies ?? []) : [];
    for (const { inner } of copies) paths.push(step.path + inner.normalize("NFC"));
  }
  for (const { kind, path, to = path } of steps) {
    if ((kind !== "move" && kind !== "create") || gate.store.locate(to).kind !== "folder") continue;
    // A folder goes back, or to the trash, with whatever it holds now.
    const { files, folders } = await gate.store.walk(to);
    for (const inner of [...files, ...folders]) paths.push(inner, path + inner.slice(to.length));
  }
  if (paths.some((path) => gate.policy.isHidden(path))) {
    throw new MynoteError("FORBIDDEN", "That change reaches beyond what this client may write.");
  }
  const instructions = new Instructions(gate.store.root);
  for (const path of new Set(paths)) {
    gate.policy.assertWritable(path);
    instructions.assertNotLinked(path);
  }
}

/** A client that saw more may have taken text out in order to conceal it. The first release did not record this. */
async function assertBringsNothingBack(
  gate: Gate,
  entry: Journalled,
  positions: ReadonlySet<number>,
): Promise<void> {
  const { change } = entry;
  if (!change.concealed || gate.sawNoMore(change) || !(await takesTextOut(gate, entry, positions))) return;
  throw new MynoteError(
    gate.shared.config.hideSecrets ? "SECRET_CHANGED" : "FORBIDDEN",
    `The change ${change.id} was made with less hidden than now, and the text that it removed may have gone to a ` +
      "hidden place or into a secret. Undo it with the settings under which it was made.",
  );
}
