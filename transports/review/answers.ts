// Answers the view's questions under one session's policy.
import { z } from "zod";
import { parseDateArgument } from "../../core/base/dates.ts";
import { MynoteError } from "../../core/base/errors.ts";
import { jsonBytes } from "../../core/base/json.ts";
import { pageBytes } from "../../core/base/page.ts";
import { nameKey, titleOf } from "../../core/base/paths.ts";
import { forEachInSlices } from "../../core/base/slices.ts";
import { fitBytes } from "../../core/base/text.ts";
import { differsOnlyInLinks } from "../../core/organize/history.ts";
import type { HistoryFilter, PastChange } from "../../core/organize/types.ts";
import { appOf } from "../../core/runtime/handle.ts";
import type { Session } from "../../core/runtime/runtime.ts";
import type { Answer, Decision, Past, Request, ShownFile, Sitting, Target } from "./protocol.ts";

const SITTING_PAUSE_MS = 30 * 60 * 1000;
const CHANGES_PER_PAGE = 40;
const FILES_PER_PAGE = 20;
/** Of each diff in a list of files. */
const FIRST_DIFF_BYTES = 3000;
const TOO_LARGE = "This diff is too large to show.";

const text = z.string().optional();
const offset = z.int().nonnegative();
const target = { id: z.string(), revision: text };
const names = z.array(z.string());
const asking = <Name extends string, Shape extends z.ZodRawShape>(
  name: Name,
  shape: Shape,
): z.ZodObject<{ ask: z.ZodLiteral<Name>; vault: typeof text } & Shape> =>
  z.object({ ask: z.literal(name), vault: text, ...shape });

const QUESTION = z.discriminatedUnion("ask", [
  asking("list", { offset, note: text, since: text, change: text }),
  asking("files", { ...target, offset, search: z.string(), ofRepairs: z.boolean() }),
  asking("diff", { ...target, offset, index: offset }),
  asking("sitting", { id: z.string() }),
  asking("decide", {
    verdict: z.enum(["approve", "reject"]),
    id: z.string(),
    revision: z.string(),
    paths: names.optional(),
    reason: text,
    proof: text,
  }),
  asking("undo", { changes: names, notes: names.optional(), skipConflicts: z.boolean().optional() }),
  asking("status", {}),
]);

export function parseQuestion(value: unknown): z.output<typeof QUESTION> {
  const { data, error } = QUESTION.safeParse(value);
  if (data) return data;
  throw new MynoteError(
    "INVALID_ARGUMENT",
    `This is no question of the review page: ${error.issues[0]!.message}.`,
  );
}

/** A file of a change, whose texts are read only when they are asked for. */
interface Source extends Omit<ShownFile, "index" | "diff" | "rest"> {
  readonly isLinkRepair: (names: readonly string[]) => boolean;
  readonly diff: () => Promise<{
    diff?: string | undefined;
    unavailable?: string | undefined;
    truncated?: boolean | undefined;
  }>;
}

export class Answers {
  readonly #session: Session;
  readonly #vault: string | undefined;
  readonly #agent: string | undefined;

  constructor(session: Session, vault: string | undefined, agent?: string) {
    this.#session = session;
    this.#vault = vault;
    this.#agent = agent;
  }

  async list({ offset, note, since, change }: Request<"list">): Promise<Answer<"list">> {
    const session = this.#session;
    const vault = session.instance.vault(this.#vault);
    const waiting = (await session.approvals(this.#vault, this.#agent)).list();
    const all = await this.#history({});
    const filter = { note, since: since ? parseDateArgument(since, "since").date : undefined };
    const fitting = new Set((note || since ? await this.#history(filter) : all).map((each) => each.change));
    const isFiltered = !!(note || since || change);
    // A sitting's changes stay together, whatever other clients did meanwhile.
    const listed = sittingsOf(all).flatMap((changes) => {
      const [end, start] = [changes[0]!, changes.at(-1)!];
      const canUndo = !isFiltered && changes.filter((each) => !each.undone).length > 1;
      const sitting = { id: start.change, start: start.time, end: end.time, count: changes.length, canUndo };
      return changes
        .filter((each) => fitting.has(each.change) && each.change.startsWith(change ?? ""))
        .map((each) => ({ each, sitting }));
    });
    const past: Past[] = [];
    for (const { each, sitting } of listed.slice(offset, offset + CHANGES_PER_PAGE))
      past.push(await summaryOf(each, sitting));
    return {
      vault: vault.name,
      vaults: Object.keys(session.instance.config.vaults),
      uri: appOf(vault).uri(),
      canUndo: session.toolNames().includes("undo"),
      waiting: (offset > 0 ? [] : waiting).map(
        ({ pending, revision, tool, client, agent, time, paths, reasons, isWhole }) => ({
          id: pending,
          revision: revision!,
          tool: tool!,
          client: client ?? agent ?? "",
          time,
          count: paths.length,
          reasons,
          isWhole,
        }),
      ),
      past,
      next: offset + past.length < listed.length ? offset + past.length : undefined,
    };
  }

  async files({ offset, search, ofRepairs, ...target }: Request<"files">): Promise<Answer<"files">> {
    const sources = await this.#sources(target);
    // A batch can also point other links elsewhere, which must stay in sight.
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
  }

  async diff({ index, offset, ...target }: Request<"diff">): Promise<Answer<"diff">> {
    const source = (await this.#sources(target))[index];
    return source ? partOfDiff(source, offset, pageBytes() / 2) : {};
  }

  async sitting({ id }: Request<"sitting">): Promise<Answer<"sitting">> {
    const found = sittingsOf(await this.#history({})).find((changes) => changes.at(-1)!.change === id);
    return { changes: found?.map(({ change }) => change) ?? [] };
  }

  /** The caller has made sure that the owner asks for this. */
  async decide({ verdict, id, revision, paths, reason }: Decision): Promise<object> {
    const approvals = await this.#session.approvals(this.#vault, this.#agent);
    return verdict === "approve"
      ? approvals.approve(id, { revision, paths })
      : approvals.reject(id, { paths, reason });
  }

  #history(filter: HistoryFilter): Promise<PastChange[]> {
    const own = !this.#session.mayUseOthersChanges("read");
    return this.#session.vault(this.#vault).history({ ...filter, own });
  }

  async #sources({ id, revision }: Target): Promise<Source[]> {
    if (revision === undefined) {
      return (await this.#history({ change: id }))[0]!.files();
    }
    const pending = (await this.#session.approvals(this.#vault, this.#agent)).find(id);
    if (pending?.revision !== revision)
      throw new MynoteError("CONFLICT", "This change is no longer as it was listed.");
    return (await pending.files()).map(({ texts, ...file }) => ({
      ...file,
      isLinkRepair: (names) => differsOnlyInLinks(...texts(), names),
      diff: async () => file.diff(),
    }));
  }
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

async function partOfDiff(
  source: Source,
  start: number,
  bytes: number,
): Promise<Pick<ShownFile, "diff" | "rest" | "unavailable">> {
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
