import { defineTool, LinkGraph, page } from "mynote-mcp";
import { folder, limit, offset } from "./_arguments.ts";

const SOURCES_SHOWN = 10;

export default defineTool({
  name: "find_unresolved_links",
  description: "List links to files that do not exist, grouped by target, most linked first.",
  toolset: "graph",
  effect: "read",
  input: { folder, limit, offset },
  async run(args, { vault }) {
    const targets = await (await vault.index(LinkGraph)).unresolved(await vault.folder(args.folder));
    const { items, ...rest } = page(targets, args, ({ target, links }) => ({
      target,
      count: links.length,
      sources: links.slice(0, SOURCES_SHOWN).map(({ path, line }) => ({ path, line })),
    }));
    return { ...rest, unresolved: items, skipped: await vault.skipped() };
  },
});
