import { unlessEmpty } from "../core/base/collections.ts";
import { counted } from "../core/base/text.ts";
import type { Previewed } from "../core/vault/types.ts";
import { diffOf, fullId } from "./_changes.ts";
import { type Invocation, UsageError } from "./_commands.ts";
import { answer } from "./_one-shot.ts";
import { paint, plain } from "./_terminal.ts";

interface Listed {
  readonly total: number;
  readonly items?: readonly (string | { path: string; line?: number; link?: string; reason?: string })[];
}

interface Undone extends Previewed {
  readonly undid: string;
  readonly tool: string;
  readonly changes?: number;
  readonly warning?: string;
  readonly brokenLinks?: Listed & { readonly unchecked?: string };
}

const LISTS = {
  paths: "Files",
  merged: "Later edits are kept in",
  conflicts: "Left as they are",
  updated: "Links are rewritten in",
  notUpdated: "Change the links by hand in",
  queriesToCheck: "Check the queries in",
  brokenLinks: "These links now lead nowhere",
} as const;

type Reply = Undone & Partial<Record<keyof typeof LISTS, Listed>>;

export function run(invocation: Invocation): Promise<number> {
  const { since, "dry-run": dryRun, "skip-conflicts": skipConflicts } = invocation.flags;
  const notes = [...invocation.operands];
  const change = since === undefined ? notes.shift() : undefined;
  if (!change && !since) throw new UsageError("undo needs ID or --since.", "undo");
  const args = { change, since, notes: unlessEmpty(notes), skipConflicts, dryRun };
  return answer(
    invocation,
    async (ask, session) => ask<Reply>("undo", { ...args, change: await fullId(session, change) }),
    (reply) => describe(reply, args.dryRun),
  );
}

function describe(reply: Reply, isPreview: boolean | undefined): string[] {
  const { undid, tool, change, changes, warning, diffs = [], moreDiffs, brokenLinks } = reply;
  const which = changes ? `${changes} changes` : `${paint("yellow", undid)} (${plain(tool)})`;
  return [
    isPreview ? `Nothing was changed. This is what undoing ${which} would do.` : `Took back ${which}.`,
    ...Object.entries(LISTS).flatMap(([key, title]) => listOf(title, reply[key as keyof typeof LISTS])),
    ...(brokenLinks?.unchecked ? [plain(`Links were not checked: ${brokenLinks.unchecked}`)] : []),
    ...(warning ? [plain(warning)] : []),
    ...diffs.flatMap(diffOf),
    ...(moreDiffs ? ["", `${counted(moreDiffs, "more file")} would change.`] : []),
    ...(change ? [`To get it back, run \`mynote-mcp undo ${change}\`.`] : []),
  ];
}

function listOf(title: string, list: Listed | undefined): string[] {
  if (!list?.items) return [];
  const lines = list.items.map((item) =>
    typeof item === "string"
      ? item
      : `${item.path}${item.line ? `:${item.line}` : ""}${(item.link ?? item.reason) ? `  ${item.link ?? item.reason}` : ""}`,
  );
  if (list.total > lines.length) lines.push(`and ${list.total - lines.length} more`);
  return [`${title}:`, ...lines.map((line) => `  ${plain(line)}`)];
}
