import pLimit from "p-limit";
import { isWithin } from "../../base/paths.ts";
import { forEachInSlices } from "../../base/slices.ts";
import { withDownloads } from "../disk/evicted.ts";
import { TRASH } from "../disk/names.ts";
import { pathsOf, stepOf } from "../journal/operations.ts";
import type { Step, Writer } from "../types.ts";
import { commit } from "./commit.ts";
import type { Site } from "./intent.ts";
import { InnerLocks, type VaultLock } from "./lock.ts";
import { planUndo, reversalsOf } from "./plan-undo.ts";
import { planSteps } from "./plan.ts";
import { recover } from "./recover.ts";
import { Tree } from "./tree.ts";

/** Runs `work` with a writer that is good for as long as the lock is held. */
export async function withWriter<T>(
  site: Site,
  lock: VaultLock,
  work: (writer: Writer) => Promise<T>,
): Promise<T> {
  const { containment, spellings, journal } = site;
  const inTurn = pLimit(1);
  let isHeld = true;
  const inner = new InnerLocks(containment);

  function write<Result>(paths: string[], change: (tree: Tree) => Promise<Result>): Promise<Result> {
    if (!isHeld) return Promise.reject(new Error("A writer was used after its turn had ended."));
    return inTurn(async () => {
      try {
        // An earlier commit of this turn may have failed to roll back, or a container may be writing.
        await recover(site);
        await inner.acquire(paths);
        return await withDownloads(() => change(new Tree(containment.root, spellings)));
      } catch (error) {
        containment.assertAvailable();
        throw error;
      }
    });
  }

  containment.assertAvailable();
  const release = await lock.acquire();
  try {
    await recover(site);
    return await work({
      commit: (steps, origin, options) =>
        write(steps.flatMap(pathsOf), async (tree) => {
          const plan = await planSteps(tree, steps, options?.tookBack !== undefined);
          journal.assertRoomFor(plan.map(({ operation }) => operation));
          const { dryRun, tookBack: parts } = options ?? {};
          if (!dryRun) await commit(site, plan, { ...origin, undoes: parts?.[0]?.id, parts });
        }),
      async undo(id, origin, options) {
        await inTurn(() => {});
        const parts = options?.parts ?? [{ id }];
        const reversals = reversalsOf(parts, journal.recorded(parts.map((part) => part.id)), options?.pathOf);
        const first = options?.first ?? [];
        const undone = reversals.map(({ record: { operation }, path }) => ({
          ...operation,
          path: path ?? operation.path,
        }));
        const paths = [...first, ...undone].flatMap(pathsOf);
        return write(paths, async (tree) => {
          const plan = [
            ...(await planSteps(tree, first)),
            ...(await planUndo(tree, reversals, options ?? {})),
          ];
          await forEachInSlices(plan, ({ operation, before, after }) => {
            if (before) options?.check?.(operation.path.normalize("NFC"), before, after);
          });
          const steps = plan.flatMap(({ operation, before, after }): Step | [] => {
            const step = stepOf(operation);
            if (step?.kind === "create" && !after)
              return { kind: "move", path: operation.path.normalize("NFC"), to: step.path };
            return step ? ({ ...step, ...(after && { before, bytes: after }) } as Step) : [];
          });
          if (!(await options?.holdsBack?.(steps)) && !options?.dryRun)
            await commit(site, plan, { ...origin, undoes: id, parts: options?.parts });
          // To callers, a file that comes back from the trash is new.
          return steps.map((step) =>
            step.kind === "move" && isWithin(step.path, TRASH)
              ? ({ kind: "create", path: step.to } as Step)
              : step,
          );
        });
      },
    });
  } finally {
    isHeld = false;
    await inTurn(() => {});
    inner.release();
    release();
  }
}
