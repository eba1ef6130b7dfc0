import { page } from "mynote-mcp";
import { folder, limit, offset } from "./_arguments.ts";
import { includeExcluded, listExcluding } from "./_excluded.ts";
import { defineVaultWide } from "./_lists.ts";

const SOURCES_SHOWN = 10;

export default defineVaultWide({
  name: "find_unresolved_links",
  description: "List the vault's broken (dead) links, to files that do not exist, most linked first.",
  toolset: "graph",
  effect: "read",
  input: { folder, includeExcluded, limit, offset },
  async run(args, { vault }) {
    const [graph, within] = [await vault.links(), await vault.folder(args.folder)];
    const [targets, leftOut] = await listExcluding(vault, args, (all) => graph.unresolved(within, all));
    const { items, ...rest } = page(targets, args, ({ target, links }) => ({
      target,
      count: links.length,
      sources: links.slice(0, SOURCES_SHOWN).map(({ path, line }) => ({ path, line })),
    }));
    return {
      ...rest,
      unresolved: items,
      ...leftOut,
      warning: graph.warning(),
    };
  },
});
