import { defineTool, describeEdit, MynoteError, setProperties, z } from "mynote-mcp";
import { expectedHash, note } from "./_arguments.ts";

export default defineTool({
  name: "update_frontmatter",
  description: "Set or remove properties. The others, and comments, stay as written.",
  toolset: "edit",
  effect: "write",
  input: {
    note,
    set: z.record(z.string(), z.unknown()).optional(),
    remove: z.array(z.string()).optional(),
    expectedHash,
  },
  async run({ note, set, remove, expectedHash }, { vault }) {
    if (!set && !remove) throw new MynoteError("INVALID_ARGUMENT", "Give set, remove or both.");
    const saved = await vault.update(note, ({ parsed }) => setProperties(parsed, set ?? {}, remove), {
      expectedHash,
    });
    const had = (saved.before ?? saved.note).properties;
    const absent = remove?.filter((key) => !Object.hasOwn(had, key));
    return { ...describeEdit(saved), notFound: absent?.length ? absent : undefined };
  },
});
