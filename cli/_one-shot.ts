// Runs tools for a command that answers once and ends.
import { setTimeout as sleep } from "node:timers/promises";
import { MynoteError } from "../core/base/errors.ts";
import { parseIfJson } from "../core/base/json.ts";
import type { Rest } from "../core/base/page.ts";
import type { UndoConflict } from "../core/organize/types.ts";
import type { CallOptions } from "../core/runtime/call.ts";
import type { ToolReply } from "../core/runtime/reply.ts";
import type { Session } from "../core/runtime/runtime.ts";
import { SearchIndex } from "../core/search/index/search-index.ts";
import type { SearchResult } from "../core/search/search-notes.ts";
import type { Launch } from "../transports/bridge/hello.ts";
import { type Flags, type Invocation, UsageError } from "./_commands.ts";
import { loadWithVault } from "./_launch.ts";
import { stopRequested } from "./_process.ts";
import { withSession } from "./_runtime.ts";
import { asJson, asText, plain, withProgress } from "./_terminal.ts";

type Args = Record<string, unknown>;
export type Ask = <Reply>(tool: string, args: Args) => Promise<Reply>;

const POLL_MS = 100;

/** Options with which Ctrl-C cancels a call, and the journal says where a change came from. */
export function callOptions(): CallOptions {
  const cancel = new AbortController();
  void stopRequested().then(() => cancel.abort());
  return { signal: cancel.signal, agent: "command line" };
}

/** A server reads attachments in the background, but a command ends with its answer. So it waits for them, and asks again. */
export function completely<Reply>(
  session: Session,
  { tool, args, signal }: { tool: string; args: Args; signal: AbortSignal | undefined },
  attempt: (onProgress: CallOptions["onProgress"]) => Promise<Reply>,
): Promise<Reply> {
  return withProgress("Working", async (say) => {
    const ask = (): Promise<Reply> => attempt((_done, _total, message) => message && say(message));
    const reply = await ask();
    const isSearch = tool === "vault" && (args.action === "search" || args.action === "fragments");
    const onlyReads = isSearch || session.tool(tool).tool.effect === "read";
    const mayLackFiles = tool === "related_notes" || isWaitingForFiles(reply);
    if (!onlyReads || !mayLackFiles || (reply as { isError?: true }).isError) return reply;

    const vault = session.vault(typeof args.vault === "string" ? args.vault : undefined);
    const { attachments } = await vault.index(SearchIndex, { wait: false });
    for (await attachments.catchUp(vault); attachments.waiting > 0; await attachments.catchUp(vault)) {
      if (signal?.aborted) throw new MynoteError("CANCELLED", "Stopped. The files read so far are kept.");
      say(`Reading attachments for the first time: ${attachments.waiting} left`);
      await sleep(POLL_MS);
    }
    return ask();
  });
}

/** Takes a tool's result, or the reply that a client gets for it. */
function isWaitingForFiles(reply: unknown): boolean {
  type Found = Pick<SearchResult, "notSearched"> & Partial<ToolReply> & { result?: unknown };
  const { notSearched, result, content } = Object(reply) as Found;
  const [block] = Array.isArray(content) ? content : [];
  if (block?.type !== "text")
    return !!notSearched?.waiting || (result !== undefined && isWaitingForFiles(result));
  // Some tools answer in plain text.
  return isWaitingForFiles(parseIfJson(block.text));
}

/** Toolsets choose what agents are offered. With fewer, the owner's log would leave out changes in silence. */
export async function loadForOwner(flags: Flags): Promise<Launch> {
  const launch = await loadWithVault(flags);
  const toolsets = (flags.toolsets ?? flags.client) === undefined ? undefined : launch.input.toolsets;
  return { ...launch, input: { ...launch.input, toolsets } };
}

/** Gets a reply through the tools, and prints it for a person or, with `--json`, as it is. */
export async function answer<Reply>(
  { flags, output }: Invocation,
  get: (ask: Ask, session: Session) => Promise<Reply>,
  describe: (reply: Reply) => string[],
): Promise<number> {
  const launch = await loadForOwner(flags);
  const getReply = (session: Session): Promise<Reply> => {
    const options = callOptions();
    const ask = (tool: string, args: Args): Promise<unknown> =>
      completely(session, { tool, args, signal: options.signal }, (onProgress) =>
        session.call(tool, args, { ...options, onProgress }),
      );
    return get(ask as Ask, session);
  };
  try {
    const reply = await withSession(launch, getReply, { isOwner: true });
    output.write(flags.json ? asJson(reply) : asText(describe(reply)));
    return 0;
  } catch (error) {
    if (!(error instanceof MynoteError)) throw error;
    const { code, message, details } = error;
    if (!flags.json) {
      const candidates = Array.isArray(details.candidates) ? details.candidates : [];
      throw new MynoteError(code, [forPerson(error), ...candidates].join("\n  "));
    }
    process.stderr.write(asJson({ error: { code, message, ...details } }));
    return 1;
  }
}

/** A tool's advice names its own arguments, which a command does not have. */
function forPerson({ code, message, details }: MynoteError): string {
  if (code === "UNKNOWN_TOOL")
    return message.replace(/^Unknown tool (\w+)/, "These settings do not allow $1");
  const conflicts = (details.conflicts ?? []) as UndoConflict[];
  if (conflicts.length === 0)
    return message.replace(
      /(Leave it out to list them|`list` shows those it keeps)\./,
      "`mynote-mcp log` lists them.",
    );
  const more = Number(details.total) - conflicts.length;
  return [
    "Nothing was undone, because these files cannot go back:",
    ...conflicts.map(({ path, reason }) => `  ${plain(`${path}: ${reason}`)}`),
    ...(more > 0 ? [`  and ${more} more`] : []),
    ...(details.rest ? ["To undo the other files, add --skip-conflicts."] : []),
    conflicts.every(({ cause }) => cause === "lost")
      ? "Only a backup can bring back what has left the trash."
      : "Undo a later change first, or take the old text from `mynote-mcp show ID`.",
  ].join("\n");
}

/** Follows a reply's `next` until the list under `key` has `limit` items, and gives the pages as one. */
export async function joined<
  Key extends string,
  Reply extends Pick<Rest, "next"> & Record<Key, readonly unknown[]>,
>(key: Key, limit: number, pageAt: (offset: number) => Promise<Reply>): Promise<Reply> {
  const first = await pageAt(0);
  const items = [...first[key]];
  let { next } = first;
  while (next && items.length < limit) {
    const page = await pageAt(next.offset);
    items.push(...page[key]);
    next = page.next;
  }
  if (items.length > limit) next = { offset: limit };
  return { ...first, [key]: items.slice(0, limit), truncated: next && true, next };
}

export function limitIn({ limit }: Flags, usual: number): number {
  if (limit === undefined) return usual;
  if (limit === "all") return Infinity;
  if (/^[1-9]\d*$/.test(limit)) return Number(limit);
  throw new UsageError(`--limit takes a number from 1, or \`all\`, not "${limit}".`);
}
