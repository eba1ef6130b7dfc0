import { listTags, page } from "mynote-mcp";
import { folder, limit, offset } from "./_arguments.ts";
import { includeExcluded, listExcluding } from "./_excluded.ts";
import { defineVaultWide } from "./_lists.ts";

export default defineVaultWide({
  name: "list_tags",
  description: "List tags with how many notes have each, most used first.",
  toolset: "notes",
  effect: "read",
  instructions: ({ options }) =>
    options.readOnly ? undefined : "Reuse the tags in list_tags before you invent one.",
  input: { folder, includeExcluded, limit, offset },
  async run(args, { vault }) {
    const [tags, leftOut] = await listExcluding(vault, args, (all) => listTags(vault, args.folder, all));
    const { items, ...rest } = page(tags, args, (tag) => tag);
    return { ...rest, tags: items, ...leftOut };
  },
});
