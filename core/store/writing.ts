import fs from "node:fs";
import { MynoteError } from "../errors.ts";
import { folderOf, joinPath, nameOf } from "../paths.ts";
import type { Containment } from "./containment.ts";
import { alreadyExists, changedMeanwhile, explain } from "./errors.ts";
import { assertPortable } from "./names.ts";
import type { Spellings } from "./spellings.ts";
import type { Change, Step, Store, StoreOptions, Writer } from "./types.ts";

/** A first writer, in one process and with its journal in memory; the durable one replaces it. */
export function openWriting(
  vault: Containment,
  _spellings: Spellings,
  _options: StoreOptions,
): Pick<Store, "exclusive" | "recover" | "changes" | "close"> {
  let queue: Promise<unknown> = Promise.resolve();
  const log = new Map<string, { change: Change; back: (() => void)[] }>();
  const at = (path: string): string => vault.placeOf(vault.spell(path) ?? path);
  function fresh(path: string, back: (() => void)[]): string {
    assertPortable(nameOf(path), path);
    if (vault.spell(path) !== undefined) throw alreadyExists(path);
    if (vault.spell(folderOf(path)) === undefined) apply({ kind: "mkdir", path: folderOf(path) }, back);
    return joinPath(at(folderOf(path)), nameOf(path));
  }
  function apply(step: Step, back: (() => void)[]): void {
    const place = step.kind === "create" || step.kind === "mkdir" ? fresh(step.path, back) : at(step.path);
    if (step.kind === "create") {
      fs.writeFileSync(place, step.bytes, { flag: "wx" });
      back.push(() => fs.unlinkSync(place));
    } else if (step.kind === "mkdir") {
      fs.mkdirSync(place);
      back.push(() => fs.rmdirSync(place));
    } else if (step.kind === "rmdir") {
      fs.rmdirSync(place);
      back.push(() => fs.mkdirSync(place));
    } else if (step.kind === "move" || step.kind === "trash") {
      const to = fresh(step.kind === "move" ? step.to : `.trash/${step.path}`, back);
      fs.renameSync(place, to);
      back.push(() => fs.renameSync(to, place));
    } else {
      const before = fs.readFileSync(place);
      if (step.kind !== "replace") fs.unlinkSync(place);
      else if (before.equals(step.before)) fs.writeFileSync(place, step.bytes);
      else throw changedMeanwhile(step.path);
      back.push(() => fs.writeFileSync(place, before));
    }
  }
  const writer: Writer = {
    async commit(steps, origin) {
      const back: (() => void)[] = [];
      for (const step of steps) {
        try {
          apply(step, back);
        } catch (error) {
          for (const undo of back.toReversed()) undo();
          throw explain(error, "write", step.path);
        }
      }
      const earlier = log.get(origin.id);
      const shown = steps.map((step) => ({
        kind: step.kind,
        path: step.path,
        ...("to" in step && { to: step.to }),
      }));
      const all = [...(earlier?.change.steps ?? []), ...shown];
      const change = { ...origin, timeMs: Date.now(), steps: all, undone: false };
      log.set(origin.id, { change, back: [...(earlier?.back ?? []), ...back] });
    },
    async undo(id, _origin, options) {
      const entry = log.get(id);
      if (!entry) throw new MynoteError("INVALID_ARGUMENT", `No change has the id "${id}".`);
      if (options?.dryRun) return;
      for (const undo of entry.back.toReversed()) undo();
      entry.change = { ...entry.change, undone: true };
    },
  };
  return {
    exclusive(work) {
      const result = queue.then(() => work(writer));
      queue = result.catch(() => undefined);
      return result;
    },
    recover: () => Promise.resolve(),
    changes: () => [...log.values()].map(({ change }) => change).reverse(),
    close: async () => void (await queue),
  };
}
