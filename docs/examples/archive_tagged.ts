import { defineTool, z } from "mynote-mcp";

export default defineTool({
  name: "archive_tagged",
  description: "Move every note with a tag into Archive/, keeping links intact. One undo takes it all back.",
  effect: "destructive",
  input: { tag: z.string() },
  async run({ tag }, { vault, call, progress, signal }) {
    const notes = (await vault.notes()).filter(
      (note) => note.tags.includes(tag) && !note.path.startsWith("Archive/"),
    );
    for (const [index, { path }] of notes.entries()) {
      signal.throwIfAborted();
      await call("move_note", { from: path, to: `Archive/${path}` });
      progress(index + 1, notes.length);
    }
    return { archived: notes.length };
  },
});
