import { clip, defineTool, describeEdit, editNote, MynoteError, z } from "mynote-mcp";
import { inlineFieldsNamed, propertyTypes, updateProperties } from "mynote-mcp/unstable";
import { expectedHash, note } from "./_arguments.ts";
import { editInPart } from "./_instructions.ts";

export default defineTool({
  name: "update_frontmatter",
  description:
    "Set or remove a note's properties (YAML metadata; a.b is nested). The others, and comments, stay as written.",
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
    const inline = inlineFieldsNamed(saved.note.parsed, [...Object.keys(set ?? {}), ...(remove ?? [])]);
    const places = inline.map(({ key, value, line }) => `${key}:: ${clip(value, 40)} (line ${line})`);
    const inlineFields =
      inline.length === 0
        ? undefined
        : `The note still has the inline field ${clip(places.join(", "), 600)}. Dataview reads it too, and makes a list of it and the property. Edit that line to change it.`;
    return { ...describeEdit(saved), ...outcome, inlineFields };
  },
});
