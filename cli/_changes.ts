// What `log`, `show` and `undo` share: a change as `history` gives it, and how its files are printed.
import type { PendingChange } from "../core/approval/approvals.ts";
import { MynoteError } from "../core/base/errors.ts";
import type { Rest } from "../core/base/page.ts";
import { counted } from "../core/base/text.ts";
import type { PastChange } from "../core/organize/types.ts";
import type { Session } from "../core/runtime/runtime.ts";
import type { FileDiff } from "../core/vault/types.ts";
import { paint, plain } from "./_terminal.ts";

type ChangedFile = FileDiff & {
  readonly unavailable?: string;
  readonly files?: number;
  readonly script?: string;
  readonly conflict?: string;
};

export interface Change extends Omit<PastChange, "files">, Rest {
  readonly files: readonly ChangedFile[];
  readonly moreFiles?: number;
}

/** A change that waits for the owner, or that once did. */
export interface Waiting
  extends
    Pick<PendingChange, "pending" | "revision" | "time" | "client" | "agent" | "tool">,
    Partial<Pick<PendingChange, "reasons" | "decisions">>,
    Rest {
  readonly files: readonly ChangedFile[];
}

const REASONS = { approvePaths: "in approvePaths", approveOver: "many files", script: "adds code" };

export function waitingLines({
  pending,
  revision,
  time,
  client,
  agent,
  tool = "",
  reasons = [],
  decisions = [],
}: Omit<Waiting, "files">): string[] {
  const state = revision
    ? `waits: ${reasons.map((reason) => REASONS[reason]).join(", ") || "builds on another"}`
    : "";
  const head = [
    paint("yellow", pending),
    time.replace("T", " "),
    plain(client ?? agent ?? ""),
    paint("bold", tool),
    state,
  ];
  return [
    head.filter(Boolean).join("  "),
    ...decisions.map(({ verdict, change, reason }) =>
      plain(`  ${verdict}${change ? ` ${change}` : ""}${reason ? `: ${reason}` : ""}`),
    ),
  ];
}

const VERBS: Record<FileDiff["action"], string> = {
  create: "created",
  replace: "edited",
  move: "moved",
  trash: "trashed",
  remove: "deleted",
  mkdir: "made folder",
  rmdir: "removed folder",
};

/** The whole id of the one change, saved or waiting, that starts with four or more characters. */
export async function fullId(session: Session, start: string | undefined): Promise<string | undefined> {
  if (!start || !/^[\da-f]{4,11}$/.test(start)) return start;
  const vault = session.vault();
  const ids = [
    ...(await vault.changes()).map(({ change }) => change),
    ...(await vault.pending()).map(({ pending }) => pending),
  ];
  const candidates = [...new Set(ids.filter((id) => id.startsWith(start)))];
  if (candidates.length <= 1) return candidates[0] ?? start;
  throw new MynoteError("AMBIGUOUS", `Several changes start with "${start}".`, { candidates });
}

/** The cells of a change's first line. */
export function headOf({ change, time, tool, client = "", undone, partlyUndone, undoes }: Change): string[] {
  const state = [undoes && `undoes ${undoes}`, undone && "undone", partlyUndone && "partly undone"]
    .filter(Boolean)
    .join(", ");
  return [
    paint("yellow", change),
    time.replace("T", " "),
    plain(client),
    paint("bold", tool),
    paint("dim", state),
  ];
}

export function actionOf({ action, path, to, files }: ChangedFile): string {
  return `${VERBS[action]} ${path}${to === undefined ? "" : ` -> ${to}`}${files ? ` (${counted(files, "file")})` : ""}`;
}

export function diffOf(file: ChangedFile): string[] {
  const { diff, unavailable, truncated, script, conflict } = file;
  const lines = diff?.replace(/\r?\n$/, "").split(/\r?\n/) ?? [];
  const gap = unavailable ?? (truncated && "This diff is too large to show in full.");
  const warnings = [
    gap,
    script && `${script} would run code in this file.`,
    conflict && `It cannot be approved. ${conflict}`,
  ];
  return [
    "",
    paint("bold", actionOf(file)),
    ...lines.map(painted),
    ...warnings.flatMap((text) => (text ? paint("yellow", text) : [])),
  ];
}

function painted(line: string, index: number): string {
  // Further down, `---` is a removed line that began with two hyphens.
  if (index < 2) return paint("dim", line);
  const style = ({ "+": "green", "-": "red", "@": "cyan" } as const)[line[0]!];
  return style ? paint(style, line) : plain(line);
}
