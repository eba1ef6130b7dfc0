import { randomBytes } from "node:crypto";
import type { Deadline } from "../base/deadline.ts";
import { hasCode, MynoteError } from "../base/errors.ts";
import { folderOf } from "../base/paths.ts";
import type { Store } from "../store/store.ts";
import type {
  Change,
  ChangeOrigin,
  Location,
  Step,
  StepSummary,
  UndoOptions,
  Writer,
} from "../store/types.ts";
import type { Catalogue } from "./catalogue.ts";
import type { OpenVault } from "./open.ts";
import type { PathPolicy } from "./policy.ts";
import type { View } from "./view.ts";

/** The tool call on whose behalf the vault is used. */
export interface Visit {
  readonly tool: string;
  /** The effect that the tool declares. With `read`, it may not write. */
  readonly effect?: string;
  readonly client: string | undefined;
  /** The ids of this session's changes to this vault, oldest first; absent for a stateless caller. */
  readonly history: string[] | undefined;
  /** Once the call is cancelled or out of time, it may not write. */
  readonly deadline: Deadline;
  readonly progress: ((done: number, total?: number, message?: string) => void) | undefined;
}

/** Changes files while the lock is held, and brings the catalogue up to date. Both return the change's id. */
export interface Commit {
  apply(steps: readonly Step[]): Promise<string>;
  undo(change: Change, options?: UndoOptions): Promise<string>;
}

const PROGRESS_INTERVAL_MS = 250;
const MAX_HISTORY = 1000;

/** The paths that a step of a change touches. */
export function pathsOf({ path, to }: StepSummary): string[] {
  return to === undefined ? [path] : [path, to];
}

/** The inside of a vault handle: one call's way to the store. Tools never see it. */
export class Gate {
  readonly vault: OpenVault;
  readonly policy: PathPolicy;
  readonly visit: Visit;
  #origin: ChangeOrigin | undefined;
  #writing: Promise<void> = Promise.resolve();

  constructor(vault: OpenVault, policy: PathPolicy, visit: Visit) {
    this.vault = vault;
    this.policy = policy;
    this.visit = visit;
  }

  get store(): Store {
    return this.vault.store;
  }

  /** Holds hidden files too. `catalogue.open(path)` gives a file's bytes, real text and secrets. */
  get catalogue(): Catalogue {
    return this.vault.catalogue;
  }

  /** Waits for a write under way. Everything that one call writes is one change, whose id this gives. */
  async settled(): Promise<string | undefined> {
    await this.#writing.catch(() => {});
    return this.#origin?.id;
  }

  /** The files that this client can see, once all have been read. */
  async view(): Promise<View> {
    await this.whileIndexing(this.vault.scanner.ready());
    return this.vault.view(this.policy);
  }

  /** Every file, hidden ones too, checked against the disk just now: what a change across files plans on. */
  async wholeView(): Promise<View> {
    await this.view();
    await this.vault.scanner.verify();
    return this.vault.view({ viewKey: "", isHidden: () => false });
  }

  /** Where a caller's path leads. A hidden one is missing, and keeps the caller's spelling. */
  locate(path: string): Location {
    if (this.policy.hidesRequest(path) && !/(?:^|[\\/])\.[^\\/]/.test(path)) return { path, kind: "missing" };
    const location = this.#follow(path);
    return !location || this.policy.isHidden(location.path) ? { path, kind: "missing" } : location;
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

  /** Runs `work` under the vault's write lock. The caller checks each path against the policy. */
  exclusive<Result>(work: (commit: Commit) => Promise<Result>): Promise<Result> {
    this.policy.assertNotReadOnly();
    if (this.visit.effect === "read") {
      // Clients let such a tool run unasked, on the strength of its annotation.
      throw new MynoteError("FORBIDDEN", `${this.visit.tool} declares effect "read", so it cannot write.`);
    }
    return this.store.exclusive((writer) => {
      this.#assertNotOver();
      return work(this.#commit(writer));
    });
  }

  /** Gives up on a tool's own promise when its call ends, so that it cannot keep the lock for ever. */
  untilOver<Result>(wait: Promise<Result>): Promise<Result> {
    return new Promise((resolve, reject) => {
      const { signal } = this.visit.deadline;
      signal.throwIfAborted();
      signal.addEventListener("abort", () => reject(signal.reason), { once: true });
      wait.then(resolve, reject);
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
      return this.store.locate(path);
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

  #commit(writer: Writer): Commit {
    const change = async (
      steps: Change["steps"],
      write: (origin: ChangeOrigin) => Promise<void>,
    ): Promise<string> => {
      const { tool, client, history } = this.visit;
      this.#assertNotOver();
      const origin = this.#origin ?? { id: randomBytes(6).toString("hex"), tool, client };
      await (this.#writing = write(origin));
      if (!this.#origin && history && history.push(origin.id) > MAX_HISTORY) history.shift();
      this.#origin = origin;
      await this.#absorb(steps);
      return origin.id;
    };
    return {
      apply: (steps) => change(steps, (origin) => writer.commit(steps, origin)),
      undo: async ({ id, steps }, options) => {
        if (!options?.dryRun) return change(steps, (origin) => writer.undo(id, origin, options));
        await writer.undo(id, { id, tool: this.visit.tool }, options);
        return id;
      },
    };
  }

  /** The write has happened, so a failure to look again must not be reported as its failure. */
  async #absorb(steps: Change["steps"]): Promise<void> {
    const [first] = steps;
    if (steps.length === 1 && first && "bytes" in first) return this.catalogue.refresh(first.path);
    const paths = new Set(steps.flatMap(pathsOf));
    // Folders that the change removed on the way.
    for (const path of paths) {
      const parent = folderOf(path);
      if (parent && !paths.has(parent) && !this.#isFolder(parent)) paths.add(parent);
    }
    await this.vault.scanner.update(paths).catch(() => {});
  }

  #isFolder(path: string): boolean {
    try {
      return this.store.locate(path).kind === "folder";
    } catch {
      return false;
    }
  }
}
