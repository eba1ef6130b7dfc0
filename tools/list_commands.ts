import { defineTool, nameKey, page, z } from "mynote-mcp";
import { limit, offset } from "./_arguments.ts";

export default defineTool({
  name: "list_commands",
  description: "List the commands of the running Obsidian app.",
  toolset: "app",
  effect: "read",
  input: { filter: z.string().optional().describe("Part of an id or name"), limit, offset },
  async run({ filter = "", limit, offset }, { app, signal }) {
    const matches = (await app.commands(signal)).filter(({ id, name = "" }) =>
      [id, name].some((text) => nameKey(text).includes(nameKey(filter))),
    );
    const { items: commands, ...paging } = page(matches, { limit, offset }, (command) => command);
    return { commands, ...paging, uri: app.uri() };
  },
});
