import { defineTool } from "mynote-mcp";
import { noteInfo } from "mynote-mcp/unstable";
import { note, offset } from "./_arguments.ts";

export default defineTool({
  name: "get_note_info",
  description: "A note's properties, tags, aliases, outline and link counts, without its text.",
  toolset: "explore",
  effect: "read",
  input: { note, offset },
  async run({ note, offset }, { vault }) {
    return { ...(await noteInfo(vault, note, offset)), skipped: await vault.skipped() };
  },
});
