import { hasCode, MynoteError } from "../base/errors.ts";
import { applyDelta, sliceOf } from "./delta.ts";
import { changedMeanwhile } from "./errors.ts";
import { damagedChange, type Recorded } from "./journal.ts";
import { blame, type Content, matches, stepOf } from "./operations.ts";
import { inTurns } from "./pacing.ts";
import { Plan } from "./plan.ts";
import type { Entry, Tree } from "./tree.ts";

/** What planning runs into when the vault is no longer as the change left it. */
const MISMATCHES = ["CONFLICT", "ALREADY_EXISTS", "FILE_NOT_FOUND", "INVALID_PATH", "INVALID_ARGUMENT"];

export async function planUndo(tree: Tree, id: string, recorded: readonly Recorded[]): Promise<Plan> {
  const plan = new Plan(tree, { isRestoring: true });

  function unchanged(path: string, content: Content): Entry {
    const file = plan.existing(path, "file");
    if (plan.sizeOf(file) !== content.size || !matches(plan.bytesOf(file), content))
      throw changedMeanwhile(path);
    return file;
  }

  function verified(bytes: Buffer, content: Content): Buffer {
    if (!matches(bytes, content)) throw damagedChange(id);
    return bytes;
  }

  function invert({ operation, literals }: Recorded): void {
    const { path } = operation;
    switch (operation.kind) {
      case "create":
        return plan.remove(unchanged(path, operation.after));
      case "replace": {
        const file = unchanged(path, operation.after);
        const current = plan.bytesOf(file);
        const secrets = (operation.secrets ?? []).map((range) => sliceOf(current, range));
        const restored = verified(applyDelta(current, operation.restore, literals), operation.before);
        return plan.replace(file, restored, { secrets, silent: operation.silent });
      }
      case "remove":
        return plan.create(path, verified(literals, operation.before), operation);
      case "move": {
        const entry = plan.existing(operation.to);
        if (plan.fingerprintOf(entry) !== operation.fingerprint) throw changedMeanwhile(operation.to);
        return plan.move(entry, path, operation.fingerprint);
      }
      case "mkdir": {
        const folder = tree.find(path);
        // A parent folder that has gained other files since simply stays.
        if (folder?.kind !== "folder" || (operation.implied && !tree.isEmpty(folder))) return;
        return plan.rmdir(folder, operation.implied);
      }
      case "rmdir":
        if (tree.find(path)?.kind === "folder") return;
        plan.mkdir(path, { mode: operation.mode, implied: operation.implied });
    }
  }

  let hasConflict = false;
  const paths = new Set<string>();
  await inTurns(recorded.toReversed(), (record) => {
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
  if (!hasConflict) return plan;
  const message = `Files have changed since change "${id}", and undoing it would erase that. Undo the later changes first, or edit the files.`;
  throw new MynoteError("CONFLICT", message, { paths: [...paths] });
}
