import { AsyncLocalStorage } from "node:async_hooks";
import { randomBytes } from "node:crypto";
import { hasCode, MynoteError } from "../base/errors.ts";
import { folderOf } from "../base/paths.ts";
import { withDownloads } from "../store/disk/evicted.ts";
import { pathsOf } from "../store/journal/operations.ts";
import type { Change, ChangeOrigin, Step, UndoOptions } from "../store/types.ts";
import type { Gate } from "./gate.ts";
import { Transaction } from "./transaction.ts";

/** A change that is worked out but not made. It is plain data, and a step that replaces a file holds what it read. */
export interface Plan {
  readonly origin: ChangeOrigin;
  readonly steps: readonly Step[];
}

export type PlanState = "saved" | "previewed";

export interface Committed<Result> {
  readonly result: Result;
  readonly steps: readonly Step[];
  /** The id for `undo`; absent for a dry run, and when there was nothing to change. */
  readonly change: string | undefined;
}

interface ChangeOptions {
  readonly dryRun?: boolean | undefined;
  /** How often the work may start over because another program saved one of its files meanwhile. */
  readonly retries?: number;
  /** Other work starts over after each evicted file that it needs has been downloaded. */
  readonly runsOnce?: true;
}

type Work<Result> = (tx: Transaction) => Promise<Result>;

/** The change that the running code is part of, whichever handle or tool it goes through. */
const ongoing = new AsyncLocalStorage<Transaction>();

/** Runs `revert` if the running code is part of a change that then fails, or is a dry run. */
export function ifNotSaved(revert: () => void): void {
  ongoing.getStore()?.reverts.push(revert);
}

/** Plans and commits the writes of one call, which together are one change. */
export class ChangeRunner {
  readonly #gate: Gate;
  #origin: ChangeOrigin | undefined;
  #writing: Promise<unknown> = Promise.resolve();

  constructor(gate: Gate) {
    this.#gate = gate;
  }

  /** The unsaved steps that reads must take into account. */
  get transaction(): Transaction | undefined {
    let tx = ongoing.getStore();
    while (tx?.isOver) tx = tx.outer;
    return tx?.vault === this.#gate.shared ? tx : undefined;
  }

  /** Waits for a write under way, and gives the id of the call's change. */
  async settled(): Promise<string | undefined> {
    await this.#writing.catch(() => {});
    return this.#origin?.id;
  }

  /**
   * Runs `work` under the vault's lock, then commits what it staged, or hands that to the change that it is part of.
   * The caller checks each path against the policy.
   */
  change<Result>(work: Work<Result>, options: ChangeOptions = {}): Promise<Committed<Result>> {
    // Around the lock, so that other writers need not wait for a download.
    return options.runsOnce ? this.#change(work, options) : withDownloads(() => this.#change(work, options));
  }

  /** Takes back the change that `pick` chooses under the lock. The journal supplies the steps. */
  async undo<Picked extends { readonly change: Change; readonly options: UndoOptions }>(
    pick: () => Promise<Picked>,
  ): Promise<Picked & { readonly id: string; readonly steps: readonly Step[] }> {
    this.#assertMayWrite();
    if (ongoing.getStore()) throw new MynoteError("UNSUPPORTED", "An undo cannot be part of another change.");
    return this.#gate.store.exclusive(async (writer) => {
      this.#assertNotOver();
      const picked = await withDownloads(pick);
      const { change, options } = picked;
      const origin = this.#nextOrigin();
      const steps = await this.#commit(origin, options.dryRun, () => writer.undo(change.id, origin, options));
      return { ...picked, id: origin.id, steps };
    });
  }

  /** Runs a tool's own code as part of a change: whatever it reads or writes, by any route, goes through `tx`. */
  within<Result>(tx: Transaction, work: () => Result | Promise<Result>): Promise<Result> {
    const run = async (): Promise<Result> => {
      const result = await work();
      await tx.drained();
      return result;
    };
    return this.#gate.untilOver(ongoing.run(tx, run));
  }

  /** Runs `look` on the vault as the steps would leave it. */
  async asIfSaved<Result>(steps: readonly Step[], look: () => Promise<Result>): Promise<Result> {
    const stageAndLook: Work<Result> = (tx) => {
      tx.stage(steps);
      return ongoing.run(tx, look);
    };
    return (await this.#plan(stageAndLook, undefined)).result;
  }

  async #change<Result>(
    work: Work<Result>,
    { dryRun, retries = 0 }: ChangeOptions,
  ): Promise<Committed<Result>> {
    this.#assertMayWrite();
    const outer = ongoing.getStore();
    if (outer && outer.vault !== this.#gate.shared)
      throw new MynoteError("UNSUPPORTED", "One change cannot write to two vaults.");
    if (outer) {
      return outer.inTurn(async () => {
        const planned = await this.#plan(work, dryRun ? undefined : outer.id, outer);
        if (!dryRun) outer.stage(planned.steps);
        return planned;
      });
    }
    return this.#gate.store.exclusive(async (writer) => {
      const origin = this.#nextOrigin();
      for (let attempt = 0; ; attempt++) {
        const planned = await this.#plan(work, dryRun ? undefined : origin.id);
        const { steps } = planned;
        if (steps.length === 0) return planned;
        try {
          await this.#commit(origin, dryRun, () =>
            writer.commit(steps, origin, { dryRun }).then(() => steps),
          );
          return planned;
        } catch (error) {
          if (attempt === retries || !hasCode(error, "CONFLICT", "ALREADY_EXISTS")) throw error;
        }
      }
    });
  }

  async #plan<Result>(
    work: Work<Result>,
    id: string | undefined,
    outer?: Transaction,
  ): Promise<Committed<Result>> {
    this.#assertNotOver();
    const tx = new Transaction(this.#gate.shared, id, outer);
    try {
      const result = await work(tx);
      const { steps } = tx;
      return { result, steps, change: steps.length > 0 ? id : undefined };
    } finally {
      tx.end();
    }
  }

  async #commit(
    origin: ChangeOrigin,
    dryRun: boolean | undefined,
    write: () => Promise<readonly Step[]>,
  ): Promise<readonly Step[]> {
    this.#assertNotOver();
    const steps = await (this.#writing = write());
    if (!dryRun) this.#origin = origin;
    this.#gate.visit.onPlan?.({ origin, steps }, dryRun ? "previewed" : "saved");
    if (!dryRun) await this.#refresh(steps);
    return steps;
  }

  #assertNotOver(): void {
    if (!this.#gate.visit.deadline.isOver) return;
    throw new MynoteError("CANCELLED", "The call was cancelled, so nothing more was written.");
  }

  #assertMayWrite(): void {
    const { policy, visit } = this.#gate;
    policy.assertNotReadOnly();
    // Clients let such a tool run unasked, on the strength of its annotation.
    if (visit.effect === "read")
      throw new MynoteError("FORBIDDEN", `${visit.tool} declares effect "read", so it cannot write.`);
  }

  #nextOrigin(): ChangeOrigin {
    const { tool, client, agent } = this.#gate.visit;
    const blindTo = this.#gate.concealed;
    return this.#origin ?? { id: randomBytes(6).toString("hex"), tool, client, agent, blindTo };
  }

  /** The write has happened, so a failure to look again must not be reported as its failure. */
  async #refresh(steps: readonly Step[]): Promise<void> {
    const { catalogue, scanner } = this.#gate.shared;
    const [first] = steps;
    if (steps.length === 1 && first && "bytes" in first) return catalogue.refresh(first.path);
    const paths = new Set(steps.flatMap(pathsOf));
    // Folders that the change removed on the way.
    for (const path of paths) {
      const parent = folderOf(path);
      if (parent && !paths.has(parent) && !this.#isFolder(parent)) paths.add(parent);
    }
    await scanner.update(paths).catch(() => {});
  }

  #isFolder(path: string): boolean {
    try {
      return this.#gate.store.locate(path).kind === "folder";
    } catch {
      return false;
    }
  }
}
