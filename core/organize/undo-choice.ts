// Which changes, and which of their steps, an undo takes back.
import { addItem, MultiMap } from "../base/collections.ts";
import { localDateTime } from "../base/dates.ts";
import { MynoteError } from "../base/errors.ts";
import { nameKey, nameOf, tidyPath, withNoteExtension } from "../base/paths.ts";
import type { Journalled } from "../store/journal/journal.ts";
import { pathsOf } from "../store/journal/operations.ts";
import type { Change } from "../store/types.ts";
import type { Gate } from "../vault/gate.ts";
import type { Fate, PastStep } from "./past-steps.ts";
import type { UndoRequest } from "./types.ts";
import { carriesText, type Texts } from "./withheld-lines.ts";

interface Choice {
  /** From the newest change back to the oldest that is chosen. */
  readonly journal: readonly Journalled[];
  /** For each chosen change, whether the step at a position is to be taken back. */
  readonly standing: ReadonlyMap<string, (position: number) => boolean>;
}

/** Whether the caller sees any file of a change. With `own`, it must also have made the change. */
export function isOffered(gate: Gate, { id, client, steps }: Change, own: boolean | undefined): boolean {
  if (own && !gate.isOwn(id, client)) return false;
  return steps.some(
    (step) => !gate.isUnseen(step) && pathsOf(step).some((path) => !gate.policy.isHidden(path)),
  );
}

export function chooseChanges(
  gate: Gate,
  given: string | readonly string[] | undefined,
  { since, own }: UndoRequest,
): Choice {
  if (given !== undefined && since)
    throw new MynoteError("INVALID_ARGUMENT", "Give `change` or `since`, not both.");
  const ids = since ? undefined : new Set([given ?? latestChange(gate)].flat());
  const journal: Journalled[] = [];
  const range = new Map<string, Change>();
  for (const entry of gate.store.journalled()) {
    const { change } = entry;
    if (ids ? range.size === ids.size : change.timeMs < since!.getTime()) break;
    journal.push(entry);
    if ((!ids || ids.has(change.id)) && isOffered(gate, change, own)) range.set(change.id, change);
  }
  const missing = [...(ids ?? [])].find((id) => !range.has(id));
  if (missing !== undefined) throw notInJournal(missing);

  // A change and its undo cancel out. An undo that reaches further back is taken back, and then so is what it undid.
  const standing = new Map<string, (position: number) => boolean>();
  for (const { id, steps, undone, undoneBy, tookBack } of range.values()) {
    if (tookBack.length > 0 && tookBack.every((part) => range.has(part.id))) continue;
    const stands = (position: number): boolean =>
      !undoneBy.has(position) || standing.has(undoneBy.get(position)!);
    if (!undone || steps.some((_, position) => stands(position))) standing.set(id, stands);
  }
  if (standing.size > 0) return { journal, standing };
  if (since)
    throw new MynoteError("INVALID_ARGUMENT", `No change since ${localDateTime(since)} is left to undo.`);
  throw new MynoteError("CONFLICT", `The change ${[...range.keys()].join(", ")} has been undone already.`);
}

/** The steps of the files that were asked for, by any name that they have had, less those of the skipped files. */
export function narrowed(
  gate: Gate,
  steps: readonly PastStep[],
  fates: ReadonlyMap<PastStep, Fate>,
  notes: readonly string[] | undefined,
  skipped: ReadonlyMap<string, unknown>,
): readonly PastStep[] {
  if (!notes && skipped.size === 0) return steps;
  const fileOf = (each: PastStep): string => fates.get(each)!.path;
  const byName = new MultiMap<string, string>();
  for (const each of steps.filter(({ step }) => !gate.isUnseen(step))) {
    for (const path of [...pathsOf(each.step), fileOf(each)].filter((one) => !gate.policy.isHidden(one))) {
      byName.add(`/${nameKey(path)}`, fileOf(each));
      byName.add(nameKey(nameOf(path)), fileOf(each));
    }
  }
  const wanted = new Set(
    notes?.map((note) => {
      const keys = [note, withNoteExtension(note)].map((name) => nameKey(tidyPath(name)));
      const found = [...keys.map((key) => `/${key}`), ...keys].map((key) => [...new Set(byName.get(key))]);
      const files = found.find(({ length }) => length > 0) ?? [];
      if (files.length === 1) return files[0]!;
      if (files.length === 0)
        throw new MynoteError("INVALID_ARGUMENT", `There is nothing to undo in "${note}".`);
      const candidates = files.filter((path) => !gate.policy.isHidden(path)).slice(0, 20);
      throw new MynoteError("AMBIGUOUS", `"${note}" fits several files. Give the path that one has now.`, {
        candidates,
      });
    }),
  );
  const left = new Set(withoutFiles(steps, (each) => skipped.has(fileOf(each))));
  const isWanted = (each: PastStep): boolean => left.has(each) && (!notes || wanted.has(fileOf(each)));
  // Silent steps cannot be named, so they go back with the last of the others.
  const partial = new Set(
    steps.filter((each) => !each.step.silent && !isWanted(each)).map(({ change }) => change),
  );
  return steps.filter((each) => (each.step.silent ? !partial.has(each.change) : isWanted(each)));
}

/** A change stays whole where the rest of it repaired links for a skipped step, or holds text that this took out. */
export function withoutFiles(steps: readonly PastStep[], isSkipped: (step: PastStep) => boolean): PastStep[] {
  const textsOf = ({ record }: PastStep): Texts => {
    const { before = "", after = "" } = record().versions(undefined);
    return [before.toString(), after.toString()];
  };
  const byChange = new Map<Change, PastStep[]>();
  for (const each of steps) addItem(byChange, each.change, each);
  return [...byChange.values()].flatMap((own) => {
    const [skipped, rest] = [own.filter(isSkipped), own.filter((each) => !isSkipped(each))];
    const writes = rest.filter(({ step }) => step.kind === "replace" || step.kind === "create");
    if (skipped.some(({ step }) => step.kind === "move" || (step.kind === "trash" && writes.length > 0)))
      return [];
    return skipped.length > 0 && carriesText(skipped.map(textsOf), writes.map(textsOf)) ? [] : rest;
  });
}

function latestChange(gate: Gate): string {
  const { history, stateless } = gate.visit;
  if (stateless) {
    const message = "Without a session there is no latest change. Give the `change` id; `list` shows them.";
    throw new MynoteError("INVALID_ARGUMENT", message);
  }
  const unseen = new Set(history);
  for (const change of unseen.size > 0 ? gate.store.changes() : []) {
    if (!unseen.delete(change.id) || change.undone || change.undoes !== undefined) continue;
    // If the record of a later change is lost, this one is not the change that the caller means.
    const lost = history.slice(history.indexOf(change.id)).findLast((id) => unseen.has(id));
    if (lost !== undefined) throw notInJournal(lost);
    return change.id;
  }
  throw new MynoteError(
    "INVALID_ARGUMENT",
    "This session has no change left to undo. For an earlier one, give its `change` id; `list` shows them.",
  );
}

function notInJournal(id: string): MynoteError {
  const message = `The journal has no change "${id}", or its record is damaged. \`list\` shows those it keeps.`;
  return new MynoteError("INVALID_ARGUMENT", message);
}
