// Lists and decides pending changes. No tool's handle leads to `approve`: only the owner's own routes hold this class.
import { randomBytes } from "node:crypto";
import { localDateTime } from "../base/dates.ts";
import { MynoteError } from "../base/errors.ts";
import { isWithin, rebased } from "../base/paths.ts";
import { forEachInSlices } from "../base/slices.ts";
import { clip } from "../base/text.ts";
import { mayLinkTo } from "../links/may-link.ts";
import { linksIn } from "../links/references.ts";
import { relocationOf } from "../organize/relink.ts";
import { withDownloads } from "../store/disk/evicted.ts";
import { TRASH } from "../store/disk/names.ts";
import type { Decision, Part, Pending, Reason } from "../store/pending.ts";
import type { Gate } from "../vault/gate.ts";
import { Instructions } from "../vault/policy.ts";
import type { Plan } from "../vault/runner.ts";
import { type Choice, decided, divided, pathsIn, stillWaiting, undecided } from "./decisions.ts";
import { filesOf, type PendingFile } from "./files.ts";
import { replay, type Replayed } from "./replay.ts";

const MIN_PREFIX = 4;
const MAX_REASON = 1000;
const MAX_NAMED = 20;

export interface PendingChange {
  readonly pending: string;
  /** Names what waits now. Absent once all of it has been decided. */
  readonly revision: string | undefined;
  /** The revision that the owner last read in a shell, or else first saw listed there. */
  readonly shown: string | undefined;
  readonly tool: string | undefined;
  readonly client: string | undefined;
  readonly agent: string | undefined;
  /** Local time, as `YYYY-MM-DDTHH:mm`. */
  readonly time: string;
  readonly reasons: readonly Reason[];
  /** Its files cannot be decided one by one. */
  readonly isWhole: boolean;
  readonly paths: readonly string[];
  readonly decisions: readonly Decided[];
  readonly files: () => Promise<PendingFile[]>;
}

export interface Decided extends Omit<Decision, "timeMs"> {
  readonly time: string;
}

/** The owner sees every client's pending changes, and any other caller only its own. */
export class Approvals {
  readonly #newGate: () => Gate;
  readonly #gate: Gate;
  readonly #author: string | undefined;

  /** All that one gate saves is one change, so each approval needs a new one. */
  constructor(newGate: () => Gate) {
    this.#newGate = newGate;
    this.#gate = newGate();
    this.#author = this.#gate.visit.isOwner ? undefined : this.#gate.author;
  }

  /** Its time changes whenever a change is kept or decided. It may not exist yet. */
  get folder(): string {
    return this.#gate.shared.pending.folder;
  }

  /** Oldest first. */
  list(): PendingChange[] {
    return stillWaiting(this.#gate, this.#author).map((pending) => this.#shown(pending));
  }

  /** By its id, or the start of that. It may have been decided. */
  find(id: string): PendingChange | undefined {
    const pending = this.#find(id);
    return pending && this.#shown(pending);
  }

  /** Saves what was shown at `revision`, or some of its files, as one change. */
  approve(id: string, choice: Choice & { readonly revision: string }): Promise<Decided> {
    const gate = this.#newGate();
    const approve = async (commit: (plan: Plan) => Promise<void>): Promise<Decided> => {
      const { pending, parts } = this.#chosen(id, choice);
      const { steps, each } = await replay(gate.shared, parts);
      assertAllowed(gate, pending, each);
      refuseConflicts(gate, pending, [...each, ...(await linksLeftBehind(gate, each))]);
      const { client, agent, concealed } = pending;
      const isFirst = pending.decisions.every(({ verdict }) => verdict !== "approved");
      const change = isFirst ? pending.id : randomBytes(6).toString("hex");
      const { revision, paths } = choice;
      gate.shared.pending.save({ ...pending, approving: { revision, paths: paths && [...paths], change } });
      const origin = { id: change, tool: toolsOf(parts), client, agent, concealed };
      if (steps.length > 0) await commit({ origin, steps, tookBack: parts[0]!.tookBack });
      return this.#record(pending, choice, {
        verdict: "approved",
        change: steps.length > 0 ? change : undefined,
      });
    };
    return withDownloads(() => gate.runner.exclusive(approve));
  }

  /** Drops a change, or some of its files, with all that has joined them: that was built on them. */
  reject(
    id: string,
    { paths, reason }: { paths?: readonly string[] | undefined; reason?: string | undefined } = {},
  ): Promise<Decided> {
    return this.#gate.store.exclusive(async () => {
      const { pending } = this.#chosen(id, { paths });
      const given = reason?.trim() ? clip(reason.trim(), MAX_REASON).toWellFormed() : undefined;
      return this.#record(pending, { paths }, { verdict: "rejected", reason: given });
    });
  }

  /** A shell cannot hand a revision from one command to the next, so this keeps it. */
  noteShown(id: string, revision: string): Promise<void> {
    return this.#gate.store.exclusive(async () => {
      const pending = this.#find(id);
      if (pending?.parts.length) this.#gate.shared.pending.save({ ...pending, shown: revision });
    });
  }

  /** Lets its author take back a change that still waits: all of it, or from one call on. */
  withdraw(id: string, call?: string): Promise<Decided> {
    return this.#gate.runner.exclusive(async () => {
      const { pending } = this.#chosen(id, {});
      const start = call === undefined ? 0 : pending.parts.findIndex((part) => part.call === call);
      if (start < 0) throw alreadyDecided(pending);
      const decision = {
        verdict: "withdrawn" as const,
        timeMs: Date.now(),
        paths: pathsIn(pending.parts.slice(start)),
      };
      const parts = pending.parts.slice(0, start);
      this.#gate.shared.pending.save({ ...pending, parts, decisions: [...pending.decisions, decision] });
      return this.#shownDecision(decision);
    });
  }

  #record(...args: Parameters<typeof decided>): Decided {
    const rest = decided(...args);
    this.#gate.shared.pending.save(rest);
    return this.#shownDecision(rest.decisions.at(-1)!);
  }

  #find(id: string): Pending | undefined {
    const all = [...undecided(this.#gate, this.#author), ...this.#gate.shared.pending.decided(this.#author)];
    // After a crash, a decided change may be in both lists. The later one counts.
    const found = new Map(
      all.filter((each) => id.length >= MIN_PREFIX && each.id.startsWith(id)).map((each) => [each.id, each]),
    );
    if (found.size <= 1) return [...found.values()][0];
    throw new MynoteError("AMBIGUOUS", `Several changes start with "${id}".`, {
      candidates: [...found.keys()],
    });
  }

  #chosen(id: string, { revision, paths }: Choice): { pending: Pending; parts: Part[] } {
    const pending = this.#find(id);
    if (!pending) {
      const message = `No pending change has the id "${clip(id, 40)}". Give at least ${MIN_PREFIX} characters of it. A change waits for 30 days.`;
      throw new MynoteError("INVALID_ARGUMENT", message);
    }
    const [shown] = divided(pending, { revision });
    if (shown.length === 0) throw alreadyDecided(pending);
    const waiting = new Set(pathsIn(shown));
    const unknown = paths?.find((path) => !waiting.has(path));
    if (unknown !== undefined || paths?.length === 0)
      throw new MynoteError(
        "CONFLICT",
        `No change to ${unknown ?? "the chosen files"} waits in ${pending.id}.`,
      );
    if (
      paths &&
      pending.parts.some(({ isWhole }) => isWhole) &&
      new Set(paths).size < new Set(pathsIn(pending.parts)).size
    ) {
      const message = `The files of ${pending.id} depend on each other, so it is approved or rejected as a whole.`;
      throw new MynoteError("INVALID_ARGUMENT", message);
    }
    return { pending, parts: divided(pending, { revision, paths })[0] };
  }

  #shown({ id, client, agent, parts, decisions, shown }: Pending): PendingChange {
    return {
      pending: id,
      revision: parts.at(-1)?.revision,
      shown,
      tool: toolsOf(parts) || undefined,
      client,
      agent,
      time: localDateTime((parts.at(-1) ?? decisions.at(-1)!).timeMs),
      reasons: [...new Set(parts.flatMap(({ reasons }) => reasons))],
      isWhole: parts.some(({ isWhole }) => isWhole),
      paths: this.#visible(pathsIn(parts)),
      decisions: decisions.map((decision) => this.#shownDecision(decision)),
      files: () => filesOf(this.#gate, parts),
    };
  }

  #shownDecision({ timeMs, paths, ...decision }: Decision): Decided {
    return { ...decision, time: localDateTime(timeMs), paths: this.#visible(paths) };
  }

  #visible(paths: readonly string[]): string[] {
    return paths.filter((path) => !this.#gate.policy.isHidden(path));
  }
}

function toolsOf(parts: readonly Part[]): string {
  return [...new Set(parts.map(({ tool }) => tool))].join(", ");
}

function alreadyDecided({ id, parts, decisions }: Pending): MynoteError {
  const { verdict, change } = decisions.at(-1) ?? {};
  const state = verdict === "joined" ? `has joined ${change}` : `has been ${verdict} already`;
  const message =
    parts.length > 0
      ? `What was shown of ${id} no longer waits. Look at it again.`
      : `The change ${id} ${state}.`;
  return new MynoteError("CONFLICT", message, { change: verdict === "approved" ? change : undefined });
}

/** The settings may have changed since, so this asks the policy of the change's author as well as the owner's. */
function assertAllowed(gate: Gate, { id, client }: Pending, replayed: readonly Replayed[]): void {
  const { clients } = gate.shared.config;
  if (client !== undefined && !Object.hasOwn(clients, client))
    throw new MynoteError(
      "FORBIDDEN",
      `The change ${id} is from the client "${client}", which these settings do not have.`,
    );
  const policy = client === undefined ? gate.policy : gate.policy.narrowed(clients[client]!);
  const instructions = new Instructions(gate.store.root);
  policy.assertNotReadOnly();
  for (const { kept, inner = [] } of replayed) {
    const { path, to = path, silent } = kept;
    if (silent && !policy.isInWritePaths(path))
      throw new MynoteError(
        "FORBIDDEN",
        `The change ${id} mends links where its client may no longer write.`,
      );
    const files = silent ? [] : [path, ...inner].flatMap((file) => [file, rebased(file, path, to)]);
    for (const file of new Set(files.filter((each) => !isWithin(each, TRASH)))) {
      policy.assertWritable(file);
      instructions.assertNotLinked(file);
    }
  }
}

type Conflict = Pick<Replayed, "conflict" | "cause"> & {
  readonly kept: { path: string; silent?: true | undefined };
};

function refuseConflicts(gate: Gate, { id }: Pending, all: readonly Conflict[]): void {
  const conflicts = all.filter(({ conflict }) => conflict);
  if (conflicts.length === 0) return;
  const named = conflicts.filter(({ kept }) => !kept.silent && !gate.policy.isHidden(kept.path));
  const lines = [...new Set(named.map(({ kept, conflict }) => `${kept.path}: ${conflict}`))];
  const more = lines.length > MAX_NAMED ? ` And ${lines.length - MAX_NAMED} more.` : "";
  const message = `Nothing was saved, because the vault has changed since ${id} was planned. ${lines.slice(0, MAX_NAMED).join(" ")}${more}`;
  const error = new MynoteError("CONFLICT", message.trim(), {
    paths: [...new Set(named.map(({ kept }) => kept.path))],
  });
  throw Object.assign(error, { cause: conflicts.find(({ cause }) => cause)?.cause });
}

/** A move mends the links that there were when it was planned. One that was written since would break. */
async function linksLeftBehind(gate: Gate, replayed: readonly Replayed[]): Promise<Conflict[]> {
  const shifts = replayed.flatMap(({ kept: { kind, path, to = `${TRASH}/${path}` } }, index) =>
    ["move", "trash", "remove"].includes(kind) && !isWithin(path, TRASH) ? { path, to, index } : [],
  );
  if (shifts.every(({ to }) => isWithin(to, TRASH))) return [];
  /** Where the file that is at a path before one step ends up. */
  const pathAfter = (start: string, from = 0): string =>
    shifts.reduce(
      (now, { path, to, index }) => (index >= from && isWithin(now, path) ? rebased(now, path, to) : now),
      start,
    );
  const files = (await gate.wholeView()).files().filter(({ path }) => !isWithin(pathAfter(path), TRASH));
  const paths = files.map(({ path }) => path);
  const moves = new Map(
    paths.map((path) => [path, pathAfter(path)] as const).filter(([from, to]) => from !== to),
  );
  const relocation = await relocationOf(gate, moves);
  const mayLink = mayLinkTo(relocation.stems);
  const edits = replayed.flatMap(({ kept: { path, base } }, index) =>
    base ? [[pathAfter(path, index), base] as const] : [],
  );
  const firstBases = new Map(edits.reverse());
  const instructions = new Instructions(gate.store.root);
  const conflicts: Conflict[] = [];
  await forEachInSlices(files, (file) => {
    if (file.kind === "attachment") return;
    const { path, text } = file;
    if ((!moves.has(path) && !mayLink(text)) || instructions.includes(path)) return;
    const [now, planned] = [text, firstBases.get(moves.get(path) ?? path)?.toString() ?? ""].map(
      (each) =>
        linksIn(file.kind, each).filter(({ target, isUrl }) => relocation.retarget(target, path, isUrl))
          .length,
    );
    if (now! > planned!)
      conflicts.push({ kept: { path }, conflict: "It has a new link that the move would break." });
  });
  return conflicts;
}
