import { defineTool, listTags, page } from "mynote-mcp";
import { folder, limit, offset } from "./_arguments.ts";

export default defineTool({
  name: "list_tags",
  description: "List tags with how many notes have each, most used first.",
  toolset: "notes",
  effect: "read",
  input: { folder, limit, offset },
  async run({ folder, limit, offset }, { vault }) {
    const { items, ...rest } = page(await listTags(vault, folder), { limit, offset }, (tag) => tag);
    return { ...rest, tags: items, skipped: await vault.skipped() };
  },
});
