import { hasCode, MynoteError } from "../../base/errors.ts";
import { MAX_NOTE_BYTES } from "../../base/limits.ts";
import { extensionOf, isWithin } from "../../base/paths.ts";
import { forEachInSlices } from "../../base/slices.ts";
import { isStorable, placeholderFor, TRASH, withSuffix } from "../disk/names.ts";
import { changedMeanwhile, invalidPath } from "../errors.ts";
import { applyDelta, sliceOf } from "../journal/delta.ts";
import { damagedChange, type Recorded } from "../journal/journal.ts";
import { blame, type Content, matches, pathsOf, stepOf } from "../journal/operations.ts";
import { TEXT_EXTENSIONS } from "../journal/texts.ts";
import type { Step, UndoOptions } from "../types.ts";
import { type Planned, Planner } from "./planner.ts";
import type { Entry, Tree } from "./tree.ts";

export async function planSteps(tree: Tree, steps: readonly Step[]): Promise<Planned[]> {
  const planner = new Planner(tree, { isRestoring: false });
  const trashNumbers = new Map<string, number>();

  function trashPathFor(entry: Entry): string {
    const trash = planner.folder(TRASH);
    for (let number = trashNumbers.get(entry.name) ?? 0; ; number++) {
      const suffix = number === 0 ? "" : ` ${number}`;
      const name = withSuffix(entry.name, suffix);
      if ([name, placeholderFor(name)].some((other) => tree.namesakes(trash, other).length > 0)) continue;
      trashNumbers.set(entry.name, number);
      return `${TRASH}/${name}`;
    }
  }

  function add(step: Step): void {
    for (const path of pathsOf(step)) {
      if (!isStorable(path) || isWithin(path, TRASH))
        throw invalidPath(path, "it is empty or holds a dot-name");
    }
    switch (step.kind) {
      case "create":
        return planner.create(step.path, step.bytes);
      case "replace": {
        const file = tree.find(step.path);
        const isAsRead = file?.kind === "file" && planner.sizeOf(file) === step.before.length;
        if (!file) planner.refusePlaceholder(step.path);
        if (!isAsRead || !planner.bytesOf(file).equals(step.before)) throw changedMeanwhile(step.path);
        const secrets = [...new Set(step.secrets)].map((secret) => Buffer.from(secret));
        return planner.replace(file, step.bytes, { secrets, silent: step.silent });
      }
      case "move":
        return planner.move(planner.existing(step.path), step.to);
      case "trash": {
        const entry = planner.existing(step.path);
        return planner.move(entry, trashPathFor(entry));
      }
      case "remove":
        return planner.remove(planner.existing(step.path, "file"));
      case "mkdir":
        return void planner.mkdir(step.path);
      case "rmdir": {
        const folder = planner.existing(step.path, "folder");
        if (!step.ifEmpty || tree.isEmpty(folder)) planner.rmdir(folder);
      }
    }
  }

  await forEachInSlices(steps, (step) => {
    try {
      add(step);
    } catch (error) {
      throw blame(error, step);
    }
  });
  return planner.plan;
}

/** What planning runs into when the vault is no longer as the change left it. */
const MISMATCHES = ["CONFLICT", "ALREADY_EXISTS", "FILE_NOT_FOUND", "INVALID_PATH", "INVALID_ARGUMENT"];

export async function planUndo(
  tree: Tree,
  id: string,
  recorded: readonly Recorded[],
  merge?: UndoOptions["merge"],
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
    const path = record.operation.path.normalize("NFC");
    if (!isMergeable(file)) throw changedMeanwhile(path);
    const current = planner.bytesOf(file);
    const { before, after } = record.versions(current);
    const merged = before && after && merge!(path, { before, after, current });
    if (!merged) throw changedMeanwhile(path);
    const secrets = [...new Set(merged.secrets)].map((secret) => Buffer.from(secret));
    if (!merged.bytes.equals(current)) planner.replace(file, merged.bytes, { secrets, silent });
  }

  function verified(bytes: Buffer, content: Content): Buffer {
    if (!matches(bytes, content)) throw damagedChange(id);
    return bytes;
  }

  function invert(record: Recorded): void {
    const { operation, literals } = record;
    const { path } = operation;
    switch (operation.kind) {
      case "create":
        return planner.remove(unchanged(path, operation.after));
      case "replace": {
        const file = planner.existing(path, "file");
        if (!holds(file, operation.after)) return mergeInto(file, record, operation.silent);
        const current = planner.bytesOf(file);
        const secrets = (operation.secrets ?? []).map((range) => sliceOf(current, range));
        const restored = verified(applyDelta(current, operation.restore, literals), operation.before);
        return planner.replace(file, restored, { secrets, silent: operation.silent });
      }
      case "remove":
        return planner.create(path, verified(literals, operation.before), operation);
      case "move": {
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
  await forEachInSlices(recorded.toReversed(), (record) => {
    try {
      invert(record);
    } catch (error) {
      const step = stepOf(record.operation) ?? record.operation;
      if (!hasCode(error, ...MISMATCHES)) throw blame(error, step);
      hasConflict = true;
      if ("silent" in step) return;
      const isAtDestination = "to" in step && step.to !== undefined && !hasCode(error, "ALREADY_EXISTS");
      paths.add((isAtDestination ? step.to! : step.path).normalize("NFC"));
    }
  });
  if (!hasConflict) return planner.plan;
  const message = `Files have changed since change "${id}", and undoing it would erase that. Undo the later changes first, or take the old text from the history.`;
  throw new MynoteError("CONFLICT", message, { paths: [...paths] });
}
