import { type Deadline, unlessAborted } from "../base/deadline.ts";
import { hasCode, MynoteError } from "../base/errors.ts";
import { contentHash } from "../base/hash.ts";
import { withDownloads } from "../store/disk/evicted.ts";
import type { Store } from "../store/store.ts";
import type { ChangeOrigin, Location, StepSummary } from "../store/types.ts";
import type { FileSource } from "./catalogue.ts";
import { DESCRIPTIONS_PATH } from "./descriptions.ts";
import type { OpenVault } from "./open.ts";
import type { PathPolicy } from "./policy.ts";
import { ChangeRunner, type Checkpoint, type Plan, type PlanState } from "./runner.ts";
import type { VaultFile } from "./types.ts";
import { NOTHING_HIDDEN, type View } from "./view.ts";

/** The tool call on whose behalf the vault is used. */
export interface Visit {
  readonly tool: string;
  /** The effect that the tool declares. With `read`, it may not write. */
  readonly effect?: string;
  readonly client: string | undefined;
  /** The name that the client gave for itself. */
  readonly agent?: string | undefined;
  /** The ids of this caller's changes to this vault, oldest first. */
  readonly history: readonly string[];
  /** Several agents may share the caller's credentials, so none of its changes is "the latest". */
  readonly stateless: boolean;
  /** The vault's owner, through a route that no agent has. */
  readonly isOwner?: boolean | undefined;
  /** Absent where no write waits for approval. */
  readonly checkpoint?: Checkpoint | undefined;
  /** Called with each outermost plan, once it has been dealt with. */
  readonly onPlan?: (plan: Plan, state: PlanState) => void;
  /** Once the call is cancelled or out of time, it may not write. */
  readonly deadline: Deadline;
  readonly progress: ((done: number, total?: number, message?: string) => void) | undefined;
}

const PROGRESS_INTERVAL_MS = 250;

/** The inside of a vault handle: the files as one call may see and write them. Tools never see it. */
export class Gate {
  /** What all the clients of this vault share. */
  readonly shared: OpenVault;
  readonly policy: PathPolicy;
  readonly visit: Visit;
  /** The one way to write. */
  readonly runner = new ChangeRunner(this);
  /** The files that the caller has asked for. */
  readonly asked = new Set<string>();
  /** Whether the call has looked for links to mend, even if it found none. */
  mendsLinks = false;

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
    return this.runner.transaction ?? this.shared.catalogue;
  }

  /** A file that the caller has asked for, as it is on disk now. An evicted text file is downloaded. */
  current(path: string): Promise<VaultFile | undefined> {
    this.asked.add(path);
    return withDownloads(() => this.catalogue.current(path));
  }

  /** Whether this caller made a change or, if it has no session, whether a client with its configured name did. */
  isOwn(id: string, client: string | undefined): boolean {
    const { history, stateless, client: name } = this.visit;
    return history.includes(id) || (stateless && name !== undefined && client === name);
  }

  /** Identifies the maker of a pending change, across restarts. Callers that share it have the same rights. */
  get author(): string {
    const { client, agent } = this.visit;
    return contentHash(JSON.stringify([client, agent, this.concealed, this.policy.writePaths]));
  }

  get hasPending(): boolean {
    return this.shared.pending.waiting(this.author).length > 0;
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
  sawNoMore({ concealed = [] }: ChangeOrigin): boolean {
    return this.concealed.every((each) => concealed.includes(each));
  }

  /** The files that this client can see, once all have been read. */
  async view(): Promise<View> {
    await this.whileIndexing(this.shared.scanner.ready());
    return (this.runner.transaction ?? this.shared).view(this.policy);
  }

  /** Every file, hidden ones too, checked against the disk just now: what a change across files plans on. */
  async wholeView(): Promise<View> {
    await this.view();
    await (this.runner.transaction ?? this.shared.scanner).verify();
    return (this.runner.transaction ?? this.shared).view(NOTHING_HIDDEN);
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
    return this.runner.transaction?.locate(onDisk) ?? onDisk;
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

  /** Gives up on a tool's own promise when its call ends, so that it cannot keep the lock for ever. */
  untilOver<Result>(wait: Promise<Result>): Promise<Result> {
    return unlessAborted(wait, this.visit.deadline.signal);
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
}
