import { defineTool, LinkGraph, page } from "mynote-mcp";
import { folder, limit, offset } from "./_arguments.ts";

export default defineTool({
  name: "find_orphans",
  description: "List the notes that no other note or canvas links to.",
  toolset: "graph",
  effect: "read",
  input: { folder, limit, offset },
  async run(args, { vault }) {
    const paths = await (await vault.index(LinkGraph)).orphans(await vault.folder(args.folder));
    const { items, ...rest } = page(paths, args, (path) => path);
    return { ...rest, orphans: items, skipped: await vault.skipped() };
  },
});
