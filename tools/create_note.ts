import { defineTool, z } from "mynote-mcp";
import { createNote, parseDateArgument } from "mynote-mcp/unstable";

export default defineTool({
  name: "create_note",
  description: 'Create "<prefix> YYYY-MM-DD HHmm.md" at the vault root, if writable. Never overwrites.',
  toolset: "notes",
  effect: "write",
  input: {
    prefix: z.string().describe("Start of the file name"),
    content: z.string(),
    tags: z.array(z.string()).optional(),
    datetime: z.string().optional().describe("ISO 8601, local; default now"),
    template: z.string().optional().describe("Name or path"),
  },
  async run({ prefix, content, tags, datetime, template }, { vault }) {
    const date = datetime ? parseDateArgument(datetime, "datetime").date : undefined;
    const { note, change } = await createNote(vault, prefix, { content, tags, template, date });
    const { path, name, title, hash, parsed } = note;
    return { path, filename: name, title, tags: note.tags, hash, change, yamlProblem: parsed.yamlProblem };
  },
});
