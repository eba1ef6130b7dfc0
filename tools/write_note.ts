import { defineTool, describeEdit, MynoteError, overwriteNote, z } from "mynote-mcp";
import { expectedHash } from "./_arguments.ts";

export default defineTool({
  name: "write_note",
  description:
    "Create a note at a path. overwrite replaces one, keeping its frontmatter and tag line unless content has its own.",
  toolset: "edit",
  effect: "destructive",
  input: {
    path: z.string(),
    content: z.string(),
    overwrite: z.boolean().optional(),
    raw: z.boolean().optional().describe("content is the whole file"),
    force: z.boolean().optional().describe("Allow shortening a long note"),
    expectedHash,
  },
  async run({ path, content, overwrite, raw, force, expectedHash }, { vault }) {
    const saved = await vault.write(
      path,
      (note) => {
        if (!note) return content;
        if (overwrite) return overwriteNote(note.parsed, content, { raw, force });
        throw new MynoteError(
          "ALREADY_EXISTS",
          `${note.path} already exists. Edit it, choose another path, or set overwrite to replace it.`,
          { path: note.path },
        );
      },
      { expectedHash },
    );
    return describeEdit(saved);
  },
});
