import { AsyncLocalStorage } from "node:async_hooks";
import { randomBytes } from "node:crypto";
import type { Deadline } from "../base/deadline.ts";
import { hasCode, MynoteError } from "../base/errors.ts";
import { folderOf } from "../base/paths.ts";
import { withDownloads } from "../store/disk/evicted.ts";
import { pathsOf } from "../store/journal/operations.ts";
import type { Store } from "../store/store.ts";
import type { Change, ChangeOrigin, Location, Step, StepSummary, UndoOptions } from "../store/types.ts";
import type { FileSource } from "./catalogue.ts";
import { DESCRIPTIONS_PATH } from "./descriptions.ts";
import type { OpenVault } from "./open.ts";
import type { PathPolicy } from "./policy.ts";
import { Transaction } from "./transaction.ts";
import type { VaultFile } from "./types.ts";
import type { View } from "./view.ts";

/** The tool call on whose behalf the vault is used. */
export interface Visit {
  readonly tool: string;
  /** The effect that the tool declares. With `read`, it may not write. */
  readonly effect?: string;
  readonly client: string | undefined;
  /** The name that the client gave for itself. */
  readonly agent?: string | undefined;
  /** The ids of this caller's changes to this vault, oldest first. */
  readonly history: string[];
  /** Several agents may share the caller's credentials, so none of its changes is "the latest". */
  readonly stateless: boolean;
  /** Collects the steps of each commit that the call saves. */
  readonly written?: (readonly Step[])[];
  /** Collects the steps of each dry run that is no part of another change. */
  readonly previewed?: (readonly Step[])[];
  /** Once the call is cancelled or out of time, it may not write. */
  readonly deadline: Deadline;
  readonly progress: ((done: number, total?: number, message?: string) => void) | undefined;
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

/** The change that the running code is part of, whichever handle or tool it goes through. */
const ongoing = new AsyncLocalStorage<Transaction>();

/** Runs `revert` if the running code is part of a change that then fails, or is a dry run. */
export function ifNotSaved(revert: () => void): void {
  ongoing.getStore()?.reverts.push(revert);
}

const PROGRESS_INTERVAL_MS = 250;
const MAX_HISTORY = 1000;

/** The inside of a vault handle: one call's way to the store. Tools never see it. */
export class Gate {
  /** What all the clients of this vault share. */
  readonly shared: OpenVault;
  readonly policy: PathPolicy;
  readonly visit: Visit;
  #origin: ChangeOrigin | undefined;
  #writing: Promise<void> = Promise.resolve();

  constructor(shared: OpenVault, policy: PathPolicy, visit: Visit) {
    this.shared = shared;
    this.policy = policy;
    this.visit = visit;
  }

  get store(): Store {
    return this.shared.store;
  }

  /** Holds hidden files too. `catalogue.open(path)` gives a file's bytes, real text and secrets. */
  get catalogue(): FileSource {
    return this.#transaction ?? this.shared.catalogue;
  }

  /** A file that the caller has asked for, as it is on disk now. An evicted text file is downloaded. */
  current(path: string): Promise<VaultFile | undefined> {
    return withDownloads(() => this.catalogue.current(path));
  }

  /** Waits for a write under way. Everything that one call writes is one change, whose id this gives. */
  async settled(): Promise<string | undefined> {
    await this.#writing.catch(() => {});
    return this.#origin?.id;
  }

  /** Whether this caller made a change or, if it has no session, its named client did. Having no name is no name. */
  isOwn(id: string, client: string | undefined): boolean {
    const { history, stateless, client: name } = this.visit;
    return history.includes(id) || (stateless && name !== undefined && client === name);
  }

  /** What this client can neither see nor write. */
  get concealed(): string[] {
    const { hideSecrets, scan } = this.shared.config;
    return [
      ...this.policy.hiddenPaths,
      ...(scan === "root" ? ["<folders>"] : []),
      ...(hideSecrets ? ["<secrets>"] : []),
    ];
  }

  /** Whether a step only repaired links that may lie in a secret or a hidden folder's description. */
  isUnseen({ path, silent }: StepSummary): boolean {
    const mayHideRows = this.policy.viewKey !== "" && path === DESCRIPTIONS_PATH;
    return silent === true && (this.shared.config.hideSecrets || mayHideRows);
  }

  /** Whether the maker of a change could see no more than this client, as far as the journal tells. */
  sawNoMore({ blindTo = [] }: ChangeOrigin): boolean {
    return this.concealed.every((each) => blindTo.includes(each));
  }

  /** The files that this client can see, once all have been read. */
  async view(): Promise<View> {
    await this.whileIndexing(this.shared.scanner.ready());
    return (this.#transaction ?? this.shared).view(this.policy);
  }

  /** Every file, hidden ones too, checked against the disk just now: what a change across files plans on. */
  async wholeView(): Promise<View> {
    await this.view();
    await (this.#transaction ?? this.shared.scanner).verify();
    return (this.#transaction ?? this.shared).view({ viewKey: "", isHidden: () => false });
  }

  /** Where a caller's path leads. A hidden one is missing, and keeps the caller's spelling. */
  locate(path: string): Location {
    if (this.policy.hidesRequest(path) && !/(?:^|[\\/])\.[^\\/]/.test(path)) return { path, kind: "missing" };
    const location = this.#follow(path);
    return !location || this.policy.isHidden(location.path) ? { path, kind: "missing" } : location;
  }

  /** Like `locate`, hidden or not. */
  locateAny(path: string): Location {
    const onDisk = this.store.locate(path);
    return this.#transaction?.locate(onDisk) ?? onDisk;
  }

  /** Like `locate`, and refuses a place that this client may not write, by its real path. */
  locateForWrite(path: string): Location {
    this.policy.assertNotReadOnly();
    if (this.policy.hidesRequest(path)) this.policy.assertWritable(path);
    const location = this.#follow(path);
    if (!location) {
      throw new MynoteError("FORBIDDEN", `${path} cannot be written: that place is closed to this client.`, {
        path,
      });
    }
    this.policy.assertWritable(location.path);
    return location;
  }

  /** Moving or deleting a symbolic link must not move or delete the `target` that `locate` gave for it. */
  refuseLink(request: string, target: string): void {
    if (!this.store.isLink(request)) return;
    const message = `${request} is a symbolic link to ${target || "/"}, so it cannot be moved or deleted here. Use a file manager for the link.`;
    throw new MynoteError("FORBIDDEN", message, { path: request });
  }

  /**
   * The one way to write. Runs `work` under the vault's lock, then commits what it staged, or hands that to the change
   * that it is part of. The caller checks each path against the policy.
   */
  change<Result>(
    work: (tx: Transaction) => Promise<Result>,
    options: ChangeOptions = {},
  ): Promise<Committed<Result>> {
    // Around the lock, so that other writers need not wait for a download.
    return options.runsOnce ? this.#change(work, options) : withDownloads(() => this.#change(work, options));
  }

  async #change<Result>(
    work: (tx: Transaction) => Promise<Result>,
    { dryRun = false, retries = 0 }: ChangeOptions,
  ): Promise<Committed<Result>> {
    this.#assertMayWrite();
    const outer = ongoing.getStore();
    const plan = async (id: string | undefined): Promise<Committed<Result>> => {
      this.#assertNotOver();
      const tx = new Transaction(this.shared, dryRun ? undefined : id, outer);
      try {
        const result = await work(tx);
        const { steps } = tx;
        return { result, steps, change: steps.length > 0 ? tx.id : undefined };
      } finally {
        tx.end();
      }
    };
    if (outer) {
      if (outer.vault !== this.shared)
        throw new MynoteError("UNSUPPORTED", "One change cannot write to two vaults.");
      return outer.inTurn(async () => {
        const planned = await plan(outer.id);
        if (!dryRun) outer.stage(planned.steps);
        return planned;
      });
    }
    return this.store.exclusive(async (writer) => {
      const origin = this.#nextOrigin();
      for (let attempt = 0; ; attempt++) {
        const planned = await plan(origin.id);
        const { steps } = planned;
        if (steps.length === 0) return planned;
        try {
          const commit = (): Promise<void> => writer.commit(steps, origin, { dryRun });
          await (dryRun ? commit() : this.#write(steps, origin, commit));
          this.visit[dryRun ? "previewed" : "written"]?.push(steps);
          return planned;
        } catch (error) {
          if (attempt === retries || !hasCode(error, "CONFLICT", "ALREADY_EXISTS")) throw error;
        }
      }
    });
  }

  /** Runs a tool's own code as part of a change: whatever it reads or writes, by any route, goes through `tx`. */
  within<Result>(tx: Transaction, work: () => Result | Promise<Result>): Promise<Result> {
    const run = async (): Promise<Result> => {
      const result = await work();
      await tx.drained();
      return result;
    };
    return this.untilOver(ongoing.run(tx, run));
  }

  /** Runs `look` on the vault as the steps of a dry run would leave it. */
  async asIfSaved<Result>(steps: readonly Step[], look: () => Promise<Result>): Promise<Result> {
    const tx = new Transaction(this.shared, undefined);
    try {
      tx.stage(steps);
      return await ongoing.run(tx, look);
    } finally {
      tx.end();
    }
  }

  /** Takes back the change that `plan` picks under the lock. The journal supplies the steps, so none can be staged. */
  async undo<Planned extends { readonly change: Change; readonly options: UndoOptions }>(
    plan: () => Promise<Planned>,
  ): Promise<Planned & { readonly id: string; readonly steps: readonly Step[] }> {
    this.#assertMayWrite();
    if (ongoing.getStore()) throw new MynoteError("UNSUPPORTED", "An undo cannot be part of another change.");
    return this.store.exclusive(async (writer) => {
      this.#assertNotOver();
      const planned = await withDownloads(plan);
      const { change, options } = planned;
      const origin = this.#nextOrigin();
      let steps: Step[] = [];
      const undo = async (): Promise<void> => void (steps = await writer.undo(change.id, origin, options));
      await (options.dryRun
        ? undo()
        : this.#write([...(options.first ?? []), ...change.steps], origin, undo));
      if (!options.dryRun) this.visit.written?.push(steps);
      // A file that comes back from the trash brings no bytes with which to stage it.
      else if (steps.every((step) => step.kind !== "create" || step.bytes)) this.visit.previewed?.push(steps);
      return { ...planned, id: origin.id, steps };
    });
  }

  /** Gives up on a tool's own promise when its call ends, so that it cannot keep the lock for ever. */
  untilOver<Result>(wait: Promise<Result>): Promise<Result> {
    return new Promise((resolve, reject) => {
      const { signal } = this.visit.deadline;
      const giveUp = (): void => reject(signal.reason);
      if (signal.aborted) giveUp();
      signal.addEventListener("abort", giveUp);
      wait.finally(() => signal.removeEventListener("abort", giveUp)).then(resolve, reject);
    });
  }

  /** Reports progress for as long as a long wait lasts. */
  whileIndexing<Result>(wait: Promise<Result>): Promise<Result> {
    const { progress } = this.visit;
    if (!progress) return wait;
    const started = Date.now();
    // Seconds rather than files, since a count of files would include hidden ones.
    const report = (): void => progress((Date.now() - started) / 1000, undefined, "Indexing the vault");
    const timer = setInterval(report, PROGRESS_INTERVAL_MS);
    return wait.finally(() => clearInterval(timer));
  }

  /** Undefined where the store's error would list hidden names, as it may behind a link or an absolute path. */
  #follow(path: string): Location | undefined {
    try {
      return this.locateAny(path);
    } catch (error) {
      const names = hasCode(error, "AMBIGUOUS")
        ? ((error as MynoteError).details.candidates as string[])
        : [];
      if (names.some(this.policy.isHidden)) return undefined;
      throw error;
    }
  }

  #assertNotOver(): void {
    if (!this.visit.deadline.isOver) return;
    throw new MynoteError("CANCELLED", "The call was cancelled, so nothing more was written.");
  }

  #assertMayWrite(): void {
    this.policy.assertNotReadOnly();
    if (this.visit.effect !== "read") return;
    // Clients let such a tool run unasked, on the strength of its annotation.
    throw new MynoteError("FORBIDDEN", `${this.visit.tool} declares effect "read", so it cannot write.`);
  }

  get #transaction(): Transaction | undefined {
    let tx = ongoing.getStore();
    while (tx?.isOver) tx = tx.outer;
    return tx?.vault === this.shared ? tx : undefined;
  }

  #nextOrigin(): ChangeOrigin {
    const { tool, client, agent } = this.visit;
    return (
      this.#origin ?? { id: randomBytes(6).toString("hex"), tool, client, agent, blindTo: this.concealed }
    );
  }

  async #write(steps: Change["steps"], origin: ChangeOrigin, write: () => Promise<void>): Promise<void> {
    const { history } = this.visit;
    this.#assertNotOver();
    await (this.#writing = write());
    if (!this.#origin && history.push(origin.id) > MAX_HISTORY) history.shift();
    this.#origin = origin;
    await this.#absorb(steps);
  }

  /** The write has happened, so a failure to look again must not be reported as its failure. */
  async #absorb(steps: Change["steps"]): Promise<void> {
    const [first] = steps;
    if (steps.length === 1 && first && "bytes" in first) return this.shared.catalogue.refresh(first.path);
    const paths = new Set(steps.flatMap(pathsOf));
    // Folders that the change removed on the way.
    for (const path of paths) {
      const parent = folderOf(path);
      if (parent && !paths.has(parent) && !this.#isFolder(parent)) paths.add(parent);
    }
    await this.shared.scanner.update(paths).catch(() => {});
  }

  #isFolder(path: string): boolean {
    try {
      return this.store.locate(path).kind === "folder";
    } catch {
      return false;
    }
  }
}
