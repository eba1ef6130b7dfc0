import { defineTool, jsonBytes, MynoteError, pageBytes, parseDateArgument, type Vault, z } from "mynote-mcp";
import { fittingEnd, restFrom, unlessEmpty } from "mynote-mcp/unstable";
import { offset } from "./_arguments.ts";
import { brief } from "./_lists.ts";

type PastChange = Awaited<ReturnType<Vault["history"]>>[number];
type PastFile = Awaited<ReturnType<PastChange["files"]>>[number];
type PendingChange = Awaited<ReturnType<Vault["pending"]>>[number];

const CHANGES_LISTED = 20;
/** What a list shows of each change. Asking for one change gives all of it. */
const LISTED = { files: 3, diffBytes: 1000, pathBytes: 200 };

/** Like `page`, for items that take a while to make. */
async function pageOf<Source, Item>(
  sources: readonly Source[],
  offset: number,
  limit: number,
  present: (source: Source) => Promise<Item>,
  bytes = 0,
) {
  const items: Item[] = [];
  for (const source of sources.slice(offset, offset + limit)) {
    const item = await present(source);
    if ((bytes += jsonBytes(item) + 1) > pageBytes() && items.length > 0) break;
    items.push(item);
  }
  return { total: sources.length, items, ...restFrom(offset + items.length, sources.length) };
}

async function shortDiff(file: PastFile) {
  const entry = await file.diff();
  const { diff = "" } = entry;
  const end = fittingEnd(diff, { start: 0, end: diff.length }, LISTED.diffBytes);
  return end < diff.length ? { ...entry, diff: `${diff.slice(0, end)}…`, truncated: true } : entry;
}

async function summary({ files, ...change }: PastChange) {
  const all = await files();
  const shown = [];
  // A move says more than the links that it rewrote.
  const telling = all.toSorted((a, b) => +(a.action === "replace") - +(b.action === "replace"));
  for (const file of telling.slice(0, LISTED.files)) shown.push(await shortDiff(file));
  return { ...change, files: shown, moreFiles: all.length - shown.length || undefined };
}

async function textBefore(change: string, files: readonly PastFile[], start: number) {
  const [file] = files;
  if (!file || files.some(({ path }) => path !== file.path)) {
    throw new MynoteError("INVALID_ARGUMENT", "That change has several files. Give `note` as well.");
  }
  const text = await file.before();
  const end = fittingEnd(text, { start, end: text.length }, pageBytes());
  return { change, path: file.path, text: text.slice(start, end), ...restFrom(end, text.length) };
}

function pendingSummary({ pending, revision, tool, client, agent, time, ...rest }: PendingChange) {
  const decisions = rest.decisions.map((each) => ({ ...each, paths: brief(each.paths, LISTED.pathBytes) }));
  const waiting = {
    reasons: revision ? rest.reasons : undefined,
    paths: brief(rest.paths, LISTED.pathBytes),
  };
  return { pending, revision, tool, client, agent, time, ...waiting, decisions: unlessEmpty(decisions) };
}

/** Such a change has kept its id in the journal. */
function isApprovedInOneGo({ pending, revision, decisions }: PendingChange): boolean {
  return !revision && decisions.length === 1 && decisions[0]!.change === pending;
}

export default defineTool({
  name: "history",
  description:
    "Review what changes AI agents made in the vault and when, with diffs and a note's previous version.",
  toolset: "explore",
  comesWithWrites: true,
  othersChanges: "read",
  effect: "read",
  input: {
    note: z.string().optional(),
    since: z.string().optional().describe("Date or time"),
    change: z.string().optional().describe("Show this one in full"),
    before: z.boolean().optional().describe("Give note's text from before change"),
    offset,
  },
  async run({ note, since, change, before, offset = 0 }, { vault }) {
    if (before && change === undefined) {
      throw new MynoteError("INVALID_ARGUMENT", "`before` needs a `change`. Leave both out to list them.");
    }
    const from = since === undefined ? undefined : parseDateArgument(since, "since").date;
    const pending = await vault.pending(change);
    if (change === undefined) {
      const waiting = offset === 0 ? brief(pending.map(pendingSummary), pageBytes() / 2) : undefined;
      const changes = await vault.history({ note, since: from });
      const { items, ...rest } = await pageOf(
        changes,
        offset,
        CHANGES_LISTED,
        summary,
        waiting ? jsonBytes(waiting) : 0,
      );
      return { waiting, ...rest, changes: items };
    }
    const [held] = pending;
    const filter = { note, since: from, change };
    let changes: readonly PastChange[] = [];
    if (!held) changes = await vault.history(filter);
    else if (isApprovedInOneGo(held)) changes = await vault.history(filter).catch(() => []);
    if (held && changes.length === 0) {
      const { items, ...rest } = await pageOf(await held.files(), offset, Infinity, async (file) =>
        file.diff(),
      );
      return { ...pendingSummary(held), ...rest, files: items };
    }
    const { files, ...facts } = { ...changes[0], approved: held && true };
    const all = (await files?.()) ?? [];
    if (all.length === 0 && (note !== undefined || before)) {
      throw new MynoteError("INVALID_ARGUMENT", `The change ${change} did not alter ${note ?? "any text"}.`);
    }
    if (before) return textBefore(change, note === undefined ? all : all.slice(0, 1), offset);
    const { items, ...rest } = await pageOf(all, offset, Infinity, (file) => file.diff());
    return { ...facts, ...rest, files: items };
  },
});
