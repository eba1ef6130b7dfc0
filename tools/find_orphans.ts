import { page } from "mynote-mcp";
import { folder, limit, offset } from "./_arguments.ts";
import { includeExcluded, withoutExcluded } from "./_excluded.ts";
import { defineVaultWide } from "./_lists.ts";

export default defineVaultWide({
  name: "find_orphans",
  description: "List orphans: isolated notes that no other note or canvas links to.",
  toolset: "graph",
  effect: "read",
  input: { folder, includeExcluded, limit, offset },
  async run(args, { vault }) {
    const [graph, within] = [await vault.links(), await vault.folder(args.folder)];
    const [paths, leftOut] = await withoutExcluded(
      vault,
      args,
      await graph.orphans(within, true),
      (path) => path,
    );
    const { items, ...rest } = page(paths, args, (path) => path);
    return { ...rest, orphans: items, ...leftOut, warning: graph.warning() };
  },
});
