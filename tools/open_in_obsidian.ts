import { defineTool, MynoteError, z } from "mynote-mcp";
import { note } from "./_arguments.ts";

export default defineTool({
  name: "open_in_obsidian",
  description: "Show a note or other file to the user in the Obsidian app. Also gives its obsidian:// link.",
  toolset: "app",
  effect: "read",
  input: { note, newTab: z.boolean().optional() },
  async run({ note, newTab }, { vault, app, signal }) {
    const { path, ambiguous } = await vault.find(note, { anyKind: true });
    const file = await vault.file(path);
    if (!file) throw new MynoteError("FILE_NOT_FOUND", `${path} no longer exists.`, { path });
    await app.open(file, { newTab, signal });
    return { path, opened: true, uri: app.uri(path), ambiguous };
  },
});
