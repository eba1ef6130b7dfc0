import { defineTool, describeEdit, editNote, editPart, z } from "mynote-mcp";
import { expectedHash, note } from "./_arguments.ts";
import { editInPart } from "./_instructions.ts";

export default defineTool({
  name: "edit_section",
  description:
    "Rewrite (replace), prepend or append to one heading's section, ^block or line; with none of them, the body.",
  toolset: "edit",
  effect: "write",
  instructions: editInPart,
  input: {
    note,
    heading: z.string().optional().describe("Heading, or Parent > Child"),
    block: z.string().optional(),
    line: z.int().min(1).optional(),
    mode: z.enum(["replace", "prepend", "append", "before"]).describe("before: above the heading"),
    content: z.string(),
    expectedHash,
  },
  aliases: { section: "heading" },
  draft: "content",
  async run({ note, mode, content, expectedHash, ...target }, { vault, memory }) {
    const { saved, outcome } = await editNote(
      vault,
      note,
      (parsed, old) => editPart(parsed, target, mode, content, { shown: memory.shown.of(old) }),
      expectedHash,
    );
    return { ...describeEdit(saved), ...outcome };
  },
});
