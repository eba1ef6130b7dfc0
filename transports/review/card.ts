// The server's side of the card that MCP Apps hosts show for `history`.
import { MynoteError } from "../../core/base/errors.ts";
import { asMynoteError, errorReply, type ToolReply } from "../../core/runtime/reply.ts";
import type { Session } from "../../core/runtime/runtime.ts";
import { answersFor, parseQuestion } from "./answers.ts";
import { isSigned } from "./key.ts";

export { VIEW } from "./page.ts";

/** A model may ask the same, so this shows only what `history` would, and decides only with the owner's key. */
export async function answerCard(
  session: Session,
  json: string,
  agent: string | undefined,
): Promise<ToolReply> {
  try {
    const question = parseQuestion(JSON.parse(json));
    if (question.ask === "undo" || question.ask === "status")
      throw new MynoteError("INVALID_ARGUMENT", `A card cannot ask for ${question.ask}.`);
    if (question.ask === "decide" && !isSigned(session.instance.config.stateDir, question, question.proof))
      throw new MynoteError("FORBIDDEN", "Only the owner can decide a change. Nothing was done.", {
        needsKey: true,
      });
    const answer = await answersFor(session, question.vault, agent)[question.ask](question as never);
    return { content: [{ type: "text", text: JSON.stringify(answer) }] };
  } catch (error) {
    return errorReply(asMynoteError(error, "history"));
  }
}
