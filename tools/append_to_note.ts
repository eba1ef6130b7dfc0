import { appendToNote, defineTool, describeEdit, editNote, z } from "mynote-mcp";
import { expectedHash, note } from "./_arguments.ts";
import { editInPart } from "./_instructions.ts";

export default defineTool({
  name: "append_to_note",
  description:
    "Add text or a list item to the end of a note, or under a heading. A missing heading is created.",
  toolset: "notes",
  effect: "write",
  instructions: editInPart,
  input: { note, content: z.string(), heading: z.string().optional(), expectedHash },
  async run({ note, content, heading, expectedHash }, { vault }) {
    const { saved, outcome } = await editNote(
      vault,
      note,
      (parsed) => appendToNote(parsed, content, heading),
      expectedHash,
    );
    return { ...describeEdit(saved), filename: saved.note.name, title: saved.note.title, ...outcome };
  },
});
