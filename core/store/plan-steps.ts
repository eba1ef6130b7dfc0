import { isWithin } from "../base/paths.ts";
import { changedMeanwhile, invalidPath } from "./errors.ts";
import { isStorable, placeholderFor, TRASH, withSuffix } from "./names.ts";
import { blame } from "./operations.ts";
import { inTurns } from "./pacing.ts";
import { Plan } from "./plan.ts";
import type { Entry, Tree } from "./tree.ts";
import type { Step } from "./types.ts";

export async function planSteps(tree: Tree, steps: readonly Step[]): Promise<Plan> {
  const plan = new Plan(tree, { isRestoring: false });
  const trashNumbers = new Map<string, number>();

  function trashPathFor(entry: Entry): string {
    const trash = plan.folder(TRASH);
    for (let number = trashNumbers.get(entry.name) ?? 0; ; number++) {
      const suffix = number === 0 ? "" : ` ${number}`;
      const name = withSuffix(entry.name, suffix);
      if ([name, placeholderFor(name)].some((other) => tree.namesakes(trash, other).length > 0)) continue;
      trashNumbers.set(entry.name, number);
      return `${TRASH}/${name}`;
    }
  }

  function add(step: Step): void {
    for (const path of step.kind === "move" ? [step.path, step.to] : [step.path]) {
      if (!isStorable(path) || isWithin(path, TRASH))
        throw invalidPath(path, "it is empty or holds a dot-name");
    }
    switch (step.kind) {
      case "create":
        return plan.create(step.path, step.bytes);
      case "replace": {
        const file = tree.find(step.path);
        const isAsRead = file?.kind === "file" && plan.sizeOf(file) === step.before.length;
        if (!file) plan.refusePlaceholder(step.path);
        if (!isAsRead || !plan.bytesOf(file).equals(step.before)) throw changedMeanwhile(step.path);
        const secrets = [...new Set(step.secrets)].map((secret) => Buffer.from(secret));
        return plan.replace(file, step.bytes, { secrets, silent: step.silent });
      }
      case "move":
        return plan.move(plan.existing(step.path), step.to);
      case "trash": {
        const entry = plan.existing(step.path);
        return plan.move(entry, trashPathFor(entry));
      }
      case "remove":
        return plan.remove(plan.existing(step.path, "file"));
      case "mkdir":
        return void plan.mkdir(step.path);
      case "rmdir": {
        const folder = plan.existing(step.path, "folder");
        if (!step.ifEmpty || tree.isEmpty(folder)) plan.rmdir(folder);
      }
    }
  }

  await inTurns(steps, (step) => {
    try {
      add(step);
    } catch (error) {
      throw blame(error, step);
    }
  });
  return plan;
}
