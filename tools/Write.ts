import { defineTool, z } from "mynote-mcp";
import { overwriteNumbered } from "mynote-mcp/unstable";
import { done, filePath } from "./_plain.ts";

export default defineTool({
  name: "Write",
  description:
    "Create a .md file in the Obsidian vault, or replace its whole text, frontmatter included. Prefer Edit for a file that exists.",
  toolset: "claude-code",
  effect: "destructive",
  input: { file_path: filePath, content: z.string() },
  async run({ file_path, content }, { vault, memory }) {
    const { note, before, change } = await vault.write(file_path, (old) =>
      old ? overwriteNumbered(old.parsed, content, memory.shown.of(old)) : content,
    );
    memory.shown.add(note, { spans: [{ start: 0, end: note.text.length }] });
    return done(
      before ? `The file ${note.path} has been updated.` : `File created successfully at: ${note.path}`,
      change,
    );
  },
});
