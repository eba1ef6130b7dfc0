import { type Change, diffOf, fullId, headOf, type Waiting, waitingLines } from "./_changes.ts";
import type { Invocation } from "./_commands.ts";
import { answer, joined } from "./_one-shot.ts";

export function run(invocation: Invocation): Promise<number> {
  const [id, note] = invocation.operands;
  return answer(
    invocation,
    async (ask, session) => {
      const change = await fullId(session, id);
      const pageAt = (offset: number): Promise<Change | Waiting> => ask("history", { change, note, offset });
      const shown = await joined("files", Infinity, pageAt);
      if ("pending" in shown && shown.revision)
        await (await session.approvals()).noteShown(shown.pending, shown.revision);
      return shown;
    },
    (shown) => [
      ...("pending" in shown ? waitingLines(shown) : [headOf(shown).filter(Boolean).join("  ")]),
      ...shown.files.flatMap(diffOf),
    ],
  );
}
