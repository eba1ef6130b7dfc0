import { defineTool, describeEdit, editNote, MynoteError, z } from "mynote-mcp";
import { propertyTypes, updateProperties } from "mynote-mcp/unstable";
import { expectedHash, note } from "./_arguments.ts";
import { editInPart } from "./_instructions.ts";

export default defineTool({
  name: "update_frontmatter",
  description: "Set or remove properties (a.b is nested). The others, and comments, stay as written.",
  toolset: "edit",
  effect: "write",
  instructions: editInPart,
  input: {
    note,
    set: z.record(z.string(), z.unknown()).optional(),
    remove: z.array(z.string()).optional(),
    expectedHash,
  },
  async run({ note, set, remove, expectedHash }, { vault }) {
    if (!set && !remove) throw new MynoteError("INVALID_ARGUMENT", "Give set, remove or both.");
    const types = await propertyTypes(vault);
    const { saved, outcome } = await editNote(
      vault,
      note,
      (parsed) => updateProperties(parsed, { set, remove }, types),
      expectedHash,
    );
    return { ...describeEdit(saved), ...outcome };
  },
});
