import { MynoteError } from "../../base/errors.ts";
import { forEachInSlices } from "../../base/slices.ts";
import { pathsOf } from "../journal/operations.ts";
import type { Writer } from "../types.ts";
import { commit } from "./commit.ts";
import type { Site } from "./intent.ts";
import { InnerLocks, VaultLock } from "./lock.ts";
import { planSteps, planUndo } from "./plan.ts";
import { hasUnfinished, recover } from "./recover.ts";
import { Tree } from "./tree.ts";

/** Lets writers take turns: those of this store by a queue, and all others by the vault's lock. */
export class Writing {
  readonly #site: Site;
  readonly #lock: VaultLock;
  #queue: Promise<unknown> = Promise.resolve();
  #isClosed = false;

  constructor(site: Site) {
    this.#site = site;
    this.#lock = new VaultLock(site.vault.root);
  }

  exclusive<T>(work: (writer: Writer) => Promise<T>): Promise<T> {
    if (this.#isClosed) return Promise.reject(new MynoteError("CANCELLED", "The server is shutting down."));
    const result = this.#queue.then(() => this.#locked(work));
    this.#queue = result.catch(() => undefined);
    return result;
  }

  async recover(): Promise<void> {
    if (hasUnfinished(this.#site)) await this.exclusive(() => Promise.resolve());
  }

  async close(): Promise<void> {
    for (let awaited; awaited !== this.#queue;) await (awaited = this.#queue);
    this.#isClosed = true;
    this.#site.latecomers.close();
  }

  async #locked<T>(work: (writer: Writer) => Promise<T>): Promise<T> {
    const site = this.#site;
    const { vault, spellings, journal } = site;
    let last: Promise<unknown> = Promise.resolve();
    let isHeld = true;
    const inner = new InnerLocks(vault);

    function write(paths: string[], change: (tree: Tree) => Promise<void>): Promise<void> {
      if (!isHeld) return Promise.reject(new Error("A writer was used after its turn had ended."));
      const result = last.then(async () => {
        try {
          // An earlier commit of this turn may have failed to roll back, or a container may be writing.
          await recover(site);
          await inner.acquire(paths);
          await change(new Tree(vault.root, spellings));
        } catch (error) {
          vault.assertAvailable();
          throw error;
        }
      });
      last = result.catch(() => undefined);
      return result;
    }

    vault.assertAvailable();
    const release = await this.#lock.acquire();
    try {
      await recover(site);
      return await work({
        commit: (steps, origin) =>
          write(steps.flatMap(pathsOf), async (tree) => {
            const plan = await planSteps(tree, steps);
            journal.assertRoomFor(plan.map(({ operation }) => operation));
            await commit(site, plan, origin);
          }),
        async undo(id, origin, options) {
          await last;
          const recorded = journal.recorded(id);
          const first = options?.first ?? [];
          const paths = [...first, ...recorded.map(({ operation }) => operation)].flatMap(pathsOf);
          return write(paths, async (tree) => {
            const plan = [...(await planSteps(tree, first)), ...(await planUndo(tree, id, recorded))];
            await forEachInSlices(plan, ({ operation, before, after }) => {
              if (before) options?.check?.(operation.path.normalize("NFC"), before, after);
            });
            if (!options?.dryRun) await commit(site, plan, { ...origin, undoes: id });
          });
        },
      });
    } finally {
      isHeld = false;
      await last;
      inner.release();
      release();
    }
  }
}
