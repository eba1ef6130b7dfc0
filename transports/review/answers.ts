// Answers the view's questions under one session's policy.
import type { PendingChange } from "../../core/approval/approvals.ts";
import { parseDateArgument } from "../../core/base/dates.ts";
import { MynoteError } from "../../core/base/errors.ts";
import { jsonBytes } from "../../core/base/json.ts";
import { pageBytes } from "../../core/base/page.ts";
import { nameKey, titleOf } from "../../core/base/paths.ts";
import { forEachInSlices } from "../../core/base/slices.ts";
import { fitBytes } from "../../core/base/text.ts";
import { differsOnlyInLinks } from "../../core/organize/history.ts";
import type { HistoryFilter, PastChange, PastFile } from "../../core/organize/types.ts";
import { appOf } from "../../core/runtime/handle.ts";
import type { Session } from "../../core/runtime/runtime.ts";
import type { Answer, Past, Question, Request, ShownFile, Sitting, Target, Waiting } from "./protocol.ts";
import { type Asked, QUESTION } from "./questions.ts";

const SITTING_PAUSE_MS = 30 * 60 * 1000;
const CHANGES_PER_PAGE = 40;
const FILES_PER_PAGE = 20;
/** Of each diff in a list of files. */
const FIRST_DIFF_BYTES = 3000;
const TOO_LARGE = "This diff is too large to show.";

export function parseQuestion(value: unknown): Asked {
  const { data, error } = QUESTION.safeParse(value);
  if (data) return data;
  throw new MynoteError(
    "INVALID_ARGUMENT",
    `The review page asks no such thing: ${error.issues[0]!.message}.`,
  );
}

/** A file of a change, whose texts are read only when they are asked for. */
type Source = Omit<ShownFile, "index" | "diff" | "rest"> & Pick<PastFile, "isLinkRepair" | "diff">;

type Answers = {
  [Name in Exclude<Question, "undo" | "status">]: (request: Request<Name>) => Promise<Answer<Name>>;
};

export function answersFor(session: Session, vault: string | undefined, agent?: string): Answers {
  function history(filter: HistoryFilter): Promise<PastChange[]> {
    const own = !session.mayUseOthersChanges("read");
    return session.vault(vault).history({ ...filter, own });
  }

  async function sourcesOf({ id, revision }: Target): Promise<Source[]> {
    if (revision === undefined) return (await history({ change: id }))[0]!.files();
    const pending = (await session.approvals(vault, agent)).find(id);
    if (pending?.revision !== revision)
      throw new MynoteError("CONFLICT", "This change is no longer as it was listed.");
    return (await pending.files()).map(({ texts, ...file }) => ({
      ...file,
      isLinkRepair: (names) => differsOnlyInLinks(...texts(), names),
      diff: async () => file.diff(),
    }));
  }

  return {
    async list({ offset, note, since, change }) {
      const open = session.instance.vault(vault);
      const waiting = (await session.approvals(vault, agent)).list();
      const all = await history({});
      const filter = { note, since: since ? parseDateArgument(since, "since").date : undefined };
      const fitting = new Set((note || since ? await history(filter) : all).map((each) => each.change));
      const isFiltered = !!(note || since || change);
      // A sitting's changes stay together, whatever other clients did meanwhile.
      const listed = sittingsOf(all).flatMap((changes) => {
        const [end, start] = [changes[0]!, changes.at(-1)!];
        const canUndo = !isFiltered && changes.filter((each) => !each.undone).length > 1;
        const sitting = {
          id: start.change,
          start: start.time,
          end: end.time,
          count: changes.length,
          canUndo,
        };
        return changes
          .filter((each) => fitting.has(each.change) && each.change.startsWith(change ?? ""))
          .map((each) => ({ each, sitting }));
      });
      const past: Past[] = [];
      for (const { each, sitting } of listed.slice(offset, offset + CHANGES_PER_PAGE))
        past.push(await summaryOf(each, sitting));
      return {
        vault: open.name,
        vaults: Object.keys(session.instance.config.vaults),
        uri: appOf(open).uri(),
        canUndo: session.toolNames().includes("undo"),
        isInterrupted: open.store.unrestored().length > 0,
        waiting: offset > 0 ? [] : waiting.map(waitingOf),
        past,
        next: offset + past.length < listed.length ? offset + past.length : undefined,
      };
    },

    async files({ offset, search, ofRepairs, ...target }) {
      const sources = await sourcesOf(target);
      // A batch can also point other links elsewhere, and those edits must still be shown.
      const moved = sources.flatMap(({ action, path }) =>
        action === "move" || action === "trash" ? nameKey(titleOf(path)) : [],
      );
      const [repairs, others] = [new Array<number>(), new Array<number>()];
      await forEachInSlices(sources.entries(), ([index, source]) => {
        const { path, to = "", action, script, conflict } = source;
        if (!nameKey(`${path}\n${to}`).includes(nameKey(search))) return;
        const isRepair =
          moved.length > 0 && action === "replace" && !script && !conflict && source.isLinkRepair(moved);
        (isRepair ? repairs : others).push(index);
      });
      // What needs the owner's eye comes first.
      const rank = ({ conflict, script, action }: Source): number =>
        conflict ? 0 : script ? 1 : action === "replace" ? 3 : 2;
      const chosen = ofRepairs ? repairs : others.sort((a, b) => rank(sources[a]!) - rank(sources[b]!));
      const files: ShownFile[] = [];
      for (const index of chosen.slice(offset, offset + FILES_PER_PAGE)) {
        const { path, action, to, undone, script, conflict } = sources[index]!;
        const diff = await partOfDiff(sources[index]!, 0, FIRST_DIFF_BYTES);
        files.push({ path, action, to, index, undone, script, conflict, ...diff });
        if (jsonBytes(files) > pageBytes() - 2 * FIRST_DIFF_BYTES) break;
      }
      const conflicts = sources.filter(({ conflict }) => conflict).length;
      return { files, total: chosen.length, repairs: repairs.length, conflicts };
    },

    async diff({ index, offset, ...target }) {
      const source = (await sourcesOf(target))[index];
      return source ? partOfDiff(source, offset, pageBytes() / 2) : {};
    },

    async sitting({ id }) {
      const found = sittingsOf(await history({})).find((changes) => changes.at(-1)!.change === id);
      return { changes: found?.map(({ change }) => change) ?? [] };
    },

    /** The caller has made sure that the owner asks for this. */
    async decide({ verdict, id, revision, paths, reason }) {
      const approvals = await session.approvals(vault, agent);
      return verdict === "approve"
        ? approvals.approve(id, { revision, paths })
        : approvals.reject(id, { paths, reason });
    },
  };
}

/** Each sitting's changes, newest first. */
function sittingsOf(changes: readonly PastChange[]): PastChange[][] {
  const open = new Map<string | undefined, PastChange[]>();
  const sittings: PastChange[][] = [];
  for (const change of changes) {
    const sitting = open.get(change.client);
    if (sitting && Date.parse(sitting.at(-1)!.time) - Date.parse(change.time) <= SITTING_PAUSE_MS)
      sitting.push(change);
    else open.set(change.client, sittings[sittings.push([change]) - 1]!);
  }
  return sittings;
}

function waitingOf({
  pending: id,
  revision = "",
  tool = "",
  client,
  agent = "",
  ...rest
}: PendingChange): Waiting {
  const { time, paths, reasons, isWhole } = rest;
  return { id, revision, tool, client: client ?? agent, time, count: paths.length, reasons, isWhole };
}

async function summaryOf(change: PastChange, sitting: Sitting): Promise<Past> {
  const { change: id, tool, client = "", time, undone, partlyUndone, undoes } = change;
  const files = await change.files();
  const first = files.find(({ action }) => action !== "replace") ?? files[0];
  return {
    id,
    tool,
    client,
    time,
    count: files.length,
    first: first && { path: first.path, action: first.action, to: first.to },
    state: (undone && "undone") ?? (partlyUndone && "partlyUndone"),
    isUndo: undoes !== undefined,
    sitting,
  };
}

async function partOfDiff(source: Source, start: number, bytes: number): Promise<Answer<"diff">> {
  const { diff = "", unavailable, truncated } = await source.diff();
  // The first two lines name the file.
  const hunks = diff.replace(/^.*\n.*\n/, "");
  const part = fitBytes(hunks.slice(start), bytes);
  const end = start + part.length;
  return {
    diff: part || undefined,
    rest: end < hunks.length ? end : undefined,
    unavailable: truncated ? TOO_LARGE : unavailable,
  };
}
