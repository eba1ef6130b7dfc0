// Elicitation: puts a write that was held to the person at the client. Only the host can answer, never the model.
import { messageOf } from "../../core/base/errors.ts";
import { withReplyLimit } from "../../core/base/page.ts";
import { clip, counted } from "../../core/base/text.ts";
import type { HeldCall } from "../../core/runtime/call.ts";
import { whyHeld } from "../../core/runtime/pending.ts";
import { successReply, type ToolReply } from "../../core/runtime/reply.ts";
import type { Session } from "../../core/runtime/runtime.ts";
import { replyLimitOf } from "../limits.ts";

/** About what a client's dialog can show. */
const SHOWN = { files: 20, characters: 4000 };

/** No choice is the default, as some hosts accept a form unseen. */
const FORM = {
  type: "object",
  properties: {
    decision: { type: "string", title: "Decision", enum: ["approve", "reject", "later"] },
    reason: { type: "string", title: "If you reject it, you can tell the agent why" },
  },
  required: ["decision"],
};

export interface Question {
  readonly request: { method: "elicitation/create"; params: { message: string; requestedSchema: object } };
  /** The call's reply, given the client's result. Anything but a plain choice leaves the change waiting. */
  reply(answer: unknown): Promise<ToolReply>;
}

/** Undefined if the change has been decided meanwhile. */
export async function questionAbout(
  session: Session,
  held: HeldCall,
  agent: string | undefined,
): Promise<Question | undefined> {
  const approvals = await session.approvals(held.vault, agent);
  const { revision, files } = approvals.find(held.id) ?? {};
  if (!revision || !files) return undefined;
  const all = (await files()).toSorted(
    (a, b) => +!a.script - +!b.script || +(a.action === "replace") - +(b.action === "replace"),
  );
  const total = all.reduce((sum, file) => sum + (file.files ?? 1), 0);
  const diffs = all.slice(0, SHOWN.files).map((file) => {
    const { action, path, to, files: count, diff = "" } = file.diff();
    const details = `${to === undefined ? "" : ` -> ${to}`}${count ? ` (${counted(count, "file")})` : ""}`;
    return `${action} ${path}${details}\n${diff.replace(/^(?:.*\n){2}/, "")}`;
  });
  const text = diffs.join("\n");
  const isCut = all.length > SHOWN.files || text.length > SHOWN.characters;
  const message = [
    `Save this change to ${counted(total, "file")}? It waits for you because ${whyHeld(held)}.`,
    ...(isCut ? [`Only its start is shown here. \`mynote-mcp show ${held.id}\` shows all of it.`] : []),
    clip(text, SHOWN.characters),
  ].join("\n\n");

  const decide = async (answer: unknown): Promise<unknown> => {
    const { action, content } = Object(answer) as { action?: unknown; content?: unknown };
    const { decision, reason } = Object(action === "accept" && content) as Record<string, unknown>;
    try {
      if (decision === "approve") return held.resultAfter(await approvals.approve(held.id, { revision }));
      const given = typeof reason === "string" ? reason : undefined;
      if (decision === "reject") return held.resultAfter(await approvals.reject(held.id, { reason: given }));
    } catch (error) {
      return held.resultAfter(
        `The owner chose to ${String(decision)} it, but that failed. ${messageOf(error)}`,
      );
    }
    // The owner may have decided by another route while the question stood.
    const now = approvals.find(held.id);
    return held.resultAfter(
      now && !now.revision && now.decisions.length === 1 ? now.decisions[0] : undefined,
    );
  };
  return {
    request: { method: "elicitation/create", params: { message, requestedSchema: FORM } },
    async reply(answer) {
      const result = await decide(answer);
      return withReplyLimit(replyLimitOf(agent), () => successReply(result));
    },
  };
}
