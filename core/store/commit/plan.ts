import { isWithin } from "../../base/paths.ts";
import { forEachInSlices } from "../../base/slices.ts";
import { isStorable, placeholderFor, TRASH, withSuffix } from "../disk/names.ts";
import { changedMeanwhile, invalidPath } from "../errors.ts";
import { blame, pathsOf } from "../journal/operations.ts";
import type { Step } from "../types.ts";
import { type Planned, Planner } from "./planner.ts";
import type { Entry, Tree } from "./tree.ts";

/** The steps of an undo that has waited for approval are `restoring`, and may take files out of the trash. */
export async function planSteps(tree: Tree, steps: readonly Step[], isRestoring = false): Promise<Planned[]> {
  const planner = new Planner(tree, { isRestoring });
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
      if (!isStorable(path) || (isWithin(path, TRASH) && !isRestoring))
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
