import { type Change, diffOf, headOf } from "./_changes.ts";
import type { Invocation } from "./_commands.ts";
import { answer, joined } from "./_one-shot.ts";

export function run(invocation: Invocation): Promise<number> {
  const [change, note] = invocation.operands;
  return answer(
    invocation,
    (ask) => joined("files", Infinity, (offset) => ask<Change>("history", { change, note, offset })),
    (shown) => [headOf(shown).filter(Boolean).join("  "), ...shown.files.flatMap(diffOf)],
  );
}
