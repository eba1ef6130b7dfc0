import type { ToolContext } from "mynote-mcp";
import { isDrawing } from "mynote-mcp/unstable";
import readNote from "./read_note.ts";

/** A file's whole text as `content`, from a given place. Of a drawing, only its labels and links. */
export async function readWhole(
  { vault, call }: Pick<ToolContext, "vault" | "call">,
  note: string,
  place: { offset?: number; column?: number },
): Promise<object> {
  const file = await vault.file((await vault.find(note, { anyKind: true })).path);
  const raw = !(file?.kind === "note" && isDrawing(file.parsed));
  const reading = await call(readNote, { note, raw, ...place });
  return "body" in reading ? { ...reading, body: undefined, content: reading.body } : reading;
}
