import { defineTool, overwriteNote, type ParsedNote, z } from "mynote-mcp";
import { type Shown, withSameForm } from "mynote-mcp/unstable";
import { numberedPage } from "./_numbered.ts";
import { done, filePath } from "./_plain.ts";

/** Replaces a whole text that was read as numbered lines, which show neither its BOM nor its line endings. */
function overwriteNumbered(parsed: ParsedNote, content: string, shown: Shown): string {
  // The numbers take room, so a page of them ends sooner than a page of plain text.
  const wasCut = shown.wasCut || numberedPage(parsed, {}).shown.wasCut;
  return overwriteNote(parsed, withSameForm(parsed, content), {
    raw: true,
    shown: { ...shown, wasCut },
  }).text;
}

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
