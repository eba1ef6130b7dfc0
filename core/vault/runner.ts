import { AsyncLocalStorage } from "node:async_hooks";
import { randomBytes } from "node:crypto";
import { hasCode, MynoteError, orNothing } from "../base/errors.ts";
import { folderOf, isWithin, nameKey } from "../base/paths.ts";
import { withDownloads } from "../store/disk/evicted.ts";
import { pathsOf } from "../store/journal/operations.ts";
import type {
  Change,
  ChangeOrigin,
  ChangePart,
  Step,
  StepSummary,
  UndoOptions,
  Writer,
} from "../store/types.ts";
import type { Gate } from "./gate.ts";
import { Transaction } from "./transaction.ts";

/** A change that is worked out but not made. It is plain data, and a step that replaces a file holds what it read. */
export interface Plan {
  readonly origin: ChangeOrigin;
  readonly steps: readonly Step[];
  /** For an undo, what it takes back. */
  readonly tookBack?: readonly ChangePart[] | undefined;
}

export type PlanState = "saved" | "previewed" | "held";

/** A pending change that a call made or joined. */
export interface Held {
  readonly id: string;
  /** The id that the call's writes gave for their change. */
  readonly call: string;
  readonly reasons: readonly string[];
  /** Those that would run its code. */
  readonly plugins: readonly string[];
}

/** What a plan is judged with. */
export interface Holding {
  /** What the same call has saved, and where it has been held, before this plan. */
  readonly saved: readonly StepSummary[];
  readonly held: Held | undefined;
  /** The pending steps that it was planned on top of. */
  readonly waiting: readonly Step[];
  /** For an undo, the texts that its files once had. */
  readonly restored?: readonly (readonly [path: string, bytes: Buffer])[];
  /** The plan is only judged, and is not kept. */
  readonly dryRun?: boolean | undefined;
  /** Throws where the commit would. */
  readonly check?: () => Promise<void>;
}

/** Stands between planning and committing. It is made in approval/, which needs the layers above this one. */
export interface Checkpoint {
  waitingSteps(gate: Gate, isStale: boolean): Promise<readonly Step[]>;
  /** Keeps a plan that must wait for the owner. */
  hold(gate: Gate, plan: Plan, holding: Holding): Promise<Held | undefined>;
}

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
  /** Why the call's last dry run would wait, if it were made. */
  wouldWait: Held | undefined;
  readonly #gate: Gate;
  #origin: ChangeOrigin | undefined;
  readonly #saved: StepSummary[] = [];
  #held: Held | undefined;
  /** The caller's pending steps, which its writes build on. */
  #waiting: Transaction | undefined;
  #buildsOnPending = false;
  #writing: Promise<unknown> = Promise.resolve();

  constructor(gate: Gate) {
    this.#gate = gate;
  }

  /** The unsaved steps that reads must take into account. */
  get transaction(): Transaction | undefined {
    let tx = ongoing.getStore();
    while (tx?.isOver) tx = tx.outer;
    return tx?.vault === this.#gate.shared ? tx : this.#waiting;
  }

  get held(): Held | undefined {
    return this.#held;
  }

  /** For a call that writes: from now on, the gate shows the vault with the caller's pending changes made. */
  async buildOnPending(isStale = false): Promise<void> {
    const { visit, shared } = this.#gate;
    this.#buildsOnPending = true;
    const steps =
      visit.checkpoint && this.#gate.hasPending
        ? await visit.checkpoint.waitingSteps(this.#gate, isStale)
        : [];
    this.#waiting = steps.length > 0 ? new Transaction(shared, undefined) : undefined;
    this.#waiting?.stage(steps);
  }

  /** Waits for a write under way, and gives the id of the change if the call has saved any. */
  async settled(): Promise<string | undefined> {
    await this.#writing.catch(() => {});
    return this.#saved.length > 0 ? this.#origin?.id : undefined;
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
    return this.#alone(async (writer) => {
      this.#assertNotOver();
      this.#waiting = undefined;
      const picked = await withDownloads(pick);
      const { change, options } = picked;
      const origin = this.#nextOrigin();
      const beforeMerge = new Map<string, Buffer>();
      const merge: UndoOptions["merge"] = (path, texts) => {
        beforeMerge.set(path, texts.before);
        return options.merge?.(path, texts);
      };
      let isHeld = false;
      const holdsBack = async (steps: readonly Step[]): Promise<boolean> => {
        // The first steps mend links in newer text, so they bring nothing back.
        const mended = new Set(options.first?.map((step) => "bytes" in step && step.bytes));
        const restored = steps.flatMap((step) =>
          "bytes" in step && !mended.has(step.bytes)
            ? [[step.path, beforeMerge.get(step.path) ?? step.bytes] as const]
            : [],
        );
        const tookBack = options.parts ?? [{ id: change.id }];
        return (isHeld =
          steps.length > 0 &&
          (await this.#hold({ origin, steps, tookBack }, { restored, dryRun: options.dryRun })));
      };
      this.#assertNotOver();
      const steps = await (this.#writing = writer.undo(change.id, origin, {
        ...options,
        merge: options.merge && merge,
        holdsBack,
      }));
      await this.#report({ origin, steps }, options.dryRun ? "previewed" : isHeld ? "held" : "saved");
      return { ...picked, id: origin.id, steps };
    });
  }

  /** Runs `work` under the lock, with a way to commit a plan that was made earlier and has been checked again. */
  exclusive<Result>(work: (commit: (plan: Plan) => Promise<void>) => Promise<Result>): Promise<Result> {
    return this.#alone((writer) => work((plan) => this.#commit(writer, plan)));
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
    return (await this.#plan(stageAndLook, undefined, this.#waiting)).result;
  }

  async #alone<Result>(work: (writer: Writer) => Promise<Result>): Promise<Result> {
    this.#assertMayWrite();
    if (ongoing.getStore()) throw new MynoteError("UNSUPPORTED", "An undo cannot be part of another change.");
    return this.#gate.store.exclusive(work);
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
        if (this.#buildsOnPending) await this.buildOnPending(attempt > 0);
        const planned = await this.#plan(work, dryRun ? undefined : origin.id, this.#waiting);
        const { steps } = planned;
        if (steps.length === 0) return planned;
        const plan = { origin, steps };
        const check = (): Promise<void> =>
          writer.commit([...neededBy(steps, this.#waiting?.steps ?? []), ...steps], origin, { dryRun: true });
        try {
          if (dryRun) await check();
          const isHeld = await (this.#writing = this.#hold(plan, { check, dryRun }));
          if (dryRun || isHeld) await this.#report(plan, dryRun ? "previewed" : "held");
          else await this.#commit(writer, plan);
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

  async #hold(plan: Plan, more: Pick<Holding, "check" | "restored" | "dryRun">): Promise<boolean> {
    this.#assertNotOver();
    const holding = {
      saved: this.#saved,
      held: this.#buildsOnPending ? this.#held : undefined,
      waiting: this.#waiting?.steps ?? [],
      ...more,
    };
    const held = await this.#gate.visit.checkpoint?.hold(this.#gate, plan, holding);
    if (more.dryRun) this.wouldWait = held;
    if (!held || more.dryRun) return false;
    this.#held = held;
    if (this.#buildsOnPending && !plan.tookBack)
      (this.#waiting ??= new Transaction(this.#gate.shared, undefined)).stage(plan.steps);
    return true;
  }

  async #commit(writer: Writer, plan: Plan): Promise<void> {
    this.#assertNotOver();
    await (this.#writing = writer.commit(plan.steps, plan.origin, { tookBack: plan.tookBack }));
    await this.#report(plan, "saved");
  }

  async #report(plan: Plan, state: PlanState): Promise<void> {
    if (state === "saved" || (state === "held" && this.#buildsOnPending)) this.#origin = plan.origin;
    if (state === "saved")
      for (const { kind, path, to, silent } of plan.steps as readonly StepSummary[])
        this.#saved.push({ kind, path, to, silent });
    this.#gate.visit.onPlan?.(plan, state);
    if (state === "saved") await this.#refresh(plan.steps);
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
    const { concealed } = this.#gate;
    return this.#origin ?? { id: randomBytes(6).toString("hex"), tool, client, agent, concealed };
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
    return orNothing(() => this.#gate.store.locate(path))?.kind === "folder";
  }
}

/** The pending steps that a check of `steps` depends on. Writes to other files have had their own check. */
function neededBy(steps: readonly Step[], waiting: readonly Step[]): readonly Step[] {
  if (steps.length !== 1 || ![...waiting, ...steps].every((step) => "bytes" in step)) return waiting;
  const own = nameKey(steps[0]!.path);
  return waiting.filter(({ path }) => isWithin(own, nameKey(path)) || isWithin(nameKey(path), own));
}
