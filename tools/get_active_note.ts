import { defineTool } from "mynote-mcp";
import readNote from "./read_note.ts";

export default defineTool({
  name: "get_active_note",
  description: "Read the note that the user has in front of them in the Obsidian app.",
  toolset: "app",
  effect: "read",
  input: {},
  async run(_, { vault, app, call, signal }) {
    const { path, kind } = await app.activeFile(vault, signal);
    const note = kind === "note" ? await call(readNote, { note: path }) : { kind };
    return { path, uri: app.uri(path), ...note };
  },
});
