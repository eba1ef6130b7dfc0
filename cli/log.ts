import type { Rest } from "../core/base/page.ts";
import { counted } from "../core/base/text.ts";
import { actionOf, type Change, headOf } from "./_changes.ts";
import type { Invocation } from "./_commands.ts";
import { answer, joined, limitIn } from "./_one-shot.ts";
import { aligned, plain } from "./_terminal.ts";

const USUAL_LIMIT = 20;

interface History extends Rest {
  readonly total: number;
  readonly changes: readonly Change[];
}

export async function run(invocation: Invocation): Promise<number> {
  const { flags, operands } = invocation;
  const limit = limitIn(flags, USUAL_LIMIT);
  const args = { note: operands[0], since: flags.since };
  return answer(
    invocation,
    (ask) => joined("changes", limit, (offset) => ask<History>("history", { ...args, offset })),
    describe,
  );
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
