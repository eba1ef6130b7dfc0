import { hasCode, MynoteError } from "../../base/errors.ts";
import { MAX_NOTE_BYTES } from "../../base/limits.ts";
import { extensionOf } from "../../base/paths.ts";
import { forEachInSlices } from "../../base/slices.ts";
import { alreadyExists, changedMeanwhile } from "../errors.ts";
import { applyDelta, sliceOf } from "../journal/delta.ts";
import { damagedChange, type Recorded } from "../journal/journal.ts";
import { blame, type Content, matches, type Operation, stepOf } from "../journal/operations.ts";
import { TEXT_EXTENSIONS } from "../journal/texts.ts";
import type { ChangePart, UndoOptions } from "../types.ts";
import { type Planned, Planner } from "./planner.ts";
import type { Entry, Tree } from "./tree.ts";

/** What planning runs into when the vault is no longer as the change left it. */
const MISMATCHES = ["CONFLICT", "ALREADY_EXISTS", "FILE_NOT_FOUND", "INVALID_PATH", "INVALID_ARGUMENT"];

/** One operation to take back. `path` stands for its own, and is null if its file is not to be found. */
export interface Reversal {
  readonly id: string;
  readonly record: Recorded;
  /** Among the steps of its change; undefined for a parent folder that came or went on the way. */
  readonly position: number | undefined;
  readonly path: string | null;
}

/** Newest first. */
export function reversalsOf(
  parts: readonly ChangePart[],
  recorded: ReadonlyMap<string, readonly Recorded[]>,
  pathOf: UndoOptions["pathOf"],
): Reversal[] {
  return parts.flatMap(({ id, steps }) => {
    const wanted = steps && new Set(steps);
    let count = 0;
    const reversals = recorded.get(id)!.flatMap((record): Reversal | [] => {
      const { kind, path } = record.operation;
      // A parent folder is made again by the file that needs it.
      if (!stepOf(record.operation))
        return wanted && kind === "rmdir" ? [] : { id, record, position: undefined, path };
      const position = count++;
      if (wanted && !wanted.has(position)) return [];
      const now = pathOf?.(id, position);
      return { id, record, position, path: now === undefined ? path : now };
    });
    return reversals.reverse();
  });
}

export async function planUndo(
  tree: Tree,
  reversals: readonly Reversal[],
  { merge, onConflict }: UndoOptions,
): Promise<Planned[]> {
  const planner = new Planner(tree, { isRestoring: true });

  const holds = (file: Entry, content: Content): boolean =>
    planner.sizeOf(file) === content.size && matches(planner.bytesOf(file), content);
  const isMergeable = (file: Entry): boolean =>
    merge !== undefined &&
    file.kind === "file" &&
    TEXT_EXTENSIONS.includes(extensionOf(file.name)) &&
    planner.sizeOf(file) <= MAX_NOTE_BYTES;

  function unchanged(path: string, content: Content): Entry {
    const file = planner.existing(path, "file");
    if (!holds(file, content)) throw changedMeanwhile(path);
    return file;
  }

  function mergeInto(file: Entry, record: Recorded, silent: true | undefined): void {
    const path = file.diskPath.normalize("NFC");
    if (!isMergeable(file)) throw changedMeanwhile(path);
    const current = planner.bytesOf(file);
    const { before, after } = record.versions(current);
    const merged = before && after && merge!(path, { before, after, current });
    if (!merged) throw changedMeanwhile(path);
    const secrets = [...new Set(merged.secrets)].map((secret) => Buffer.from(secret));
    if (!merged.bytes.equals(current)) planner.replace(file, merged.bytes, { secrets, silent });
  }

  function verified(id: string, bytes: Buffer, content: Content): Buffer {
    if (!matches(bytes, content)) throw damagedChange(id);
    return bytes;
  }

  /** Takes from the trash what is still there, and the other notes from the journal's copies. */
  function restore(record: Recorded, operation: Operation & { kind: "move" }, path: string): void {
    const { to, fingerprint, copies = [] } = operation;
    const entry = tree.find(to);
    // Once the trash has been emptied, a namesake may lie in the same place.
    const isInTrash =
      entry &&
      planner.hasFingerprint(entry, fingerprint) &&
      (copies.length === 0 ||
        copies.some((copy) => {
          const file = tree.find(to + copy.inner);
          return file?.kind === "file" && holds(file, copy);
        }));
    if (isInTrash) planner.move(entry, path, fingerprint);
    else if (tree.find(path)) throw alreadyExists(path);
    else if (copies.length === 0) throw changedMeanwhile(to);
    for (const copy of copies) {
      if (tree.find(path + copy.inner)) continue;
      const bytes = record.copy(copy);
      if (bytes) planner.create(path + copy.inner, bytes);
      else if (!isInTrash) throw changedMeanwhile(to);
    }
  }

  function invert({ id, record, path }: Reversal): void {
    const { operation, literals } = record;
    if (path === null) throw changedMeanwhile(operation.path);
    switch (operation.kind) {
      case "create":
        return planner.remove(unchanged(path, operation.after));
      case "replace": {
        const file = planner.existing(path, "file");
        if (!holds(file, operation.after)) return mergeInto(file, record, operation.silent);
        const current = planner.bytesOf(file);
        const secrets = (operation.secrets ?? []).map((range) => sliceOf(current, range));
        const restored = verified(id, applyDelta(current, operation.restore, literals), operation.before);
        return planner.replace(file, restored, { secrets, silent: operation.silent });
      }
      case "remove":
        return planner.create(path, verified(id, literals, operation.before), operation);
      case "move": {
        if (stepOf(operation)?.kind === "trash") return restore(record, operation, path);
        const entry = planner.existing(operation.to);
        if (planner.hasFingerprint(entry, operation.fingerprint))
          return planner.move(entry, path, operation.fingerprint);
        // Later edits go back with a note, but never into the trash.
        if (!isMergeable(entry) || operation.fingerprint === "folder" || stepOf(operation)?.kind !== "move")
          throw changedMeanwhile(operation.to);
        return planner.move(entry, path);
      }
      case "mkdir": {
        const folder = tree.find(path);
        // A parent folder that has gained other files since simply stays.
        if (folder?.kind !== "folder" || (operation.implied && !tree.isEmpty(folder))) return;
        return planner.rmdir(folder, operation.implied);
      }
      case "rmdir":
        if (tree.find(path)?.kind === "folder") return;
        planner.mkdir(path, { mode: operation.mode, implied: operation.implied });
    }
  }

  let hasConflict = false;
  const paths = new Set<string>();
  await forEachInSlices(reversals, (reversal) => {
    const { id, record, position } = reversal;
    try {
      invert(reversal);
    } catch (error) {
      const step = stepOf(record.operation) ?? record.operation;
      if (!hasCode(error, ...MISMATCHES)) throw blame(error, step);
      hasConflict = true;
      if (position !== undefined) onConflict?.(id, position, hasCode(error, "ALREADY_EXISTS"));
      if ("silent" in step) return;
      const isAtDestination = "to" in step && step.to !== undefined && !hasCode(error, "ALREADY_EXISTS");
      paths.add((isAtDestination ? step.to! : step.path).normalize("NFC"));
    }
  });
  if (!hasConflict) return planner.plan;
  const message = "Files have changed since, and the undo would erase that.";
  throw new MynoteError("CONFLICT", message, { paths: [...paths] });
}
