// What a client is told of its changes that wait for the owner, and how it takes one back.
import { Approvals, type Decided } from "../approval/approvals.ts";
import { pathsIn, stillWaiting } from "../approval/decisions.ts";
import { MynoteError } from "../base/errors.ts";
import { imagesOf, withImages } from "../base/images.ts";
import { isRecord } from "../base/json.ts";
import { joinWarnings } from "../base/text.ts";
import type { Undone, UndoRequest } from "../organize/types.ts";
import type { Gate } from "../vault/gate.ts";
import type { Held } from "../vault/runner.ts";

const MAX_LISTED = 10;

export function whyHeld({ reasons, plugins }: Pick<Held, "reasons" | "plugins">): string {
  const why: Record<string, string> = {
    approvePaths: "it writes in a place that needs approval",
    approveOver: "it changes many files",
    script: `it adds or alters code that ${plugins.join(" or ")} would run in Obsidian`,
  };
  return reasons.map((reason) => why[reason]).join(", and ") || "it builds on a change that waits";
}

function heldNotice(held: Held, saved: string | undefined): string {
  const { id } = held;
  return (
    `${saved ? `Only the first writes are saved, as change ${saved}. The rest` : "Nothing is saved yet. This"} waits ` +
    `for the owner, because ${whyHeld(held)}. Do not send it again. The owner decides in \`mynote-mcp review\`, or ` +
    `with \`mynote-mcp approve ${id}\`. The history of change ${id} tells the decision.`
  );
}

/**
 * A tool's result, put right: the tool took its write for saved. `decision` was made at once, or says why it failed.
 * The call is held in the vaults of `others` too.
 */
export function heldResult(
  result: unknown,
  held: Held,
  saved: string | undefined,
  decision: Decided | string | undefined,
  others: readonly Gate[],
): unknown {
  const isDecided = typeof decision === "object" && ["approved", "rejected"].includes(decision.verdict);
  const { verdict, change = saved, reason } = isDecided ? decision : {};
  const notices: Record<string, string> = {
    approved: "The owner approved this, and it is saved.",
    rejected: `The owner rejected this, so ${saved ? `only change ${saved} is` : "nothing is"} saved.${reason ? ` The reason: ${reason}` : ""}`,
  };
  const notice = joinWarnings(
    notices[verdict ?? ""] ?? heldNotice(held, saved),
    typeof decision === "string" ? decision : undefined,
    ...others.map(
      ({ shared, runner }) =>
        `What it wrote in the vault "${shared.name}" waits apart, as ${runner.held!.id}.`,
    ),
  )!;
  if (typeof result === "string") {
    const told = result.replace(
      ` (change ${held.call})`,
      verdict === "approved" && change ? ` (change ${change})` : "",
    );
    return verdict === "approved"
      ? `${notice}\n${told}`
      : verdict
        ? notice
        : `${notice} (pending ${held.id})\nOnce approved: ${told}`;
  }
  const facts = {
    pending: verdict ? undefined : held.id,
    rejected: verdict === "rejected" ? held.id : undefined,
    change,
    approval: notice,
  };
  const own = verdict === "rejected" ? {} : isRecord(result) ? result : { result };
  // First, so that a reader meets it before any word of success.
  return withImages({ ...facts, ...own, ...facts }, imagesOf(result));
}

/** Tells a reader that files which it asked for have changes waiting. With `isLost`, it may have looked for any. */
export function waitingNotice(
  gate: Gate,
  isLost: boolean,
): { pending: string; paths: string[]; notice: string }[] {
  return stillWaiting(gate, gate.author)
    .flatMap(({ id, parts }) => {
      const paths = pathsIn(parts).filter(
        (path) => (isLost || gate.asked.has(path)) && !gate.policy.isHidden(path),
      );
      const notice =
        "A change of yours waits for the owner's approval. Reads show only what is saved, but your edits apply on top of it: give them the hash from your last edit.";
      return paths.length > 0 ? { pending: id, paths: paths.slice(0, MAX_LISTED), notice } : [];
    })
    .slice(-MAX_LISTED);
}

/**
 * Undoes a write that was held, by dropping it. Undefined if `id` names no change that waits. With no `id`, the
 * client means the last of its `held` writes, and no earlier change must be taken in its place.
 */
export async function withdraw(
  gate: Gate,
  id: string | undefined,
  held: Held[],
  { dryRun, notes }: UndoRequest,
): Promise<Undone | undefined> {
  const approvals = new Approvals(() => gate);
  const latest = id === undefined ? held.at(-1)! : undefined;
  let found = approvals.find(id ?? latest!.id);
  while (latest && found?.decisions.at(-1)?.verdict === "joined")
    found = approvals.find(found.decisions.at(-1)!.change!);
  if (!found?.revision) {
    if (!latest) return undefined;
    if (!dryRun) held.pop();
    const { verdict = "dropped", change } = found?.decisions.at(-1) ?? {};
    const advice = change ? `To undo it, give change ${change}.` : "Nothing of it was saved.";
    throw new MynoteError(
      "CONFLICT",
      `Your latest write, ${latest.id}, has since been ${verdict}. ${advice}`,
    );
  }
  const { pending, tool = "" } = found;
  if (notes)
    throw new MynoteError(
      "INVALID_ARGUMENT",
      `The change ${pending} is not saved yet, so it is undone as a whole.`,
    );
  const { paths } = dryRun ? found : await approvals.withdraw(pending, latest?.call);
  if (!dryRun)
    held.splice(0, Infinity, ...held.filter((each) => (latest ? each !== latest : each.id !== pending)));
  const warning = "It had not been saved, so only the request for approval is withdrawn.";
  return { undid: pending, tool, paths, warning, dryRun: dryRun || undefined };
}
