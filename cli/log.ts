import type { PendingChange } from "../core/approval/approvals.ts";
import { unlessEmpty } from "../core/base/collections.ts";
import type { Rest } from "../core/base/page.ts";
import { counted } from "../core/base/text.ts";
import { actionOf, type Change, headOf, waitingLines } from "./_changes.ts";
import type { Invocation } from "./_commands.ts";
import { answer, joined, limitIn } from "./_one-shot.ts";
import { aligned, firstOf, plain } from "./_terminal.ts";

const USUAL_LIMIT = 20;
const PATHS_LISTED = 3;

interface History extends Rest {
  readonly total: number;
  readonly changes: readonly Change[];
  readonly waiting?: readonly PendingChange[] | undefined;
}

export async function run(invocation: Invocation): Promise<number> {
  const { flags, operands } = invocation;
  const limit = limitIn(flags, USUAL_LIMIT);
  const args = { note: operands[0], since: flags.since };
  return answer(
    invocation,
    async (ask, session): Promise<History> => {
      const history = await joined("changes", limit, (offset) =>
        ask<History>("history", { ...args, offset }),
      );
      const approvals = await session.approvals();
      // All of them, which a tool's reply has no room for.
      const waiting = approvals.list();
      // A change whose diff was read stays at that revision.
      for (const { pending, revision, shown } of waiting)
        if (!shown) await approvals.noteShown(pending, revision!);
      return { ...history, waiting: unlessEmpty(waiting) };
    },
    (history) => [...describeWaiting(history), ...describe(history)],
  );
}

function describeWaiting({ waiting }: History): string[] {
  if (!waiting) return [];
  return [
    ...waiting.flatMap((change) => [
      ...waitingLines(change),
      ...firstOf(change.paths, PATHS_LISTED, "file").map(plain),
    ]),
    "",
    `Not saved yet: ${counted(waiting.length, "change")}.`,
    "`mynote-mcp show ID` shows one. Decide with `mynote-mcp approve ID` or `reject ID`.",
    "",
  ];
}

function describe({ total, changes }: History): string[] {
  if (total === 0) return ["No changes were found. Only those made through mynote-mcp are recorded."];
  const heads = aligned(changes.map(headOf));
  const more = changes.length < total ? ` These are the newest ${changes.length}; --limit gives more.` : "";
  return [
    ...changes.flatMap(({ files, moreFiles }, at) => [
      heads[at]!,
      ...files.map((file) => `  ${plain(actionOf(file))}`),
      ...(moreFiles ? [`  and ${counted(moreFiles, "more file")}`] : []),
    ]),
    "",
    `${counted(total, "change")}.${more}`,
    "`mynote-mcp show ID` shows one, and `mynote-mcp undo ID` takes it back.",
  ];
}
