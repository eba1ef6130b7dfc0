import { page, z } from "mynote-mcp";
import { limit, note, offset } from "./_arguments.ts";
import { includeExcluded, withoutExcluded } from "./_excluded.ts";
import { defineVaultWide } from "./_lists.ts";

export default defineVaultWide({
  name: "get_backlinks",
  description: "List the links to a note or attachment, with their lines.",
  toolset: "graph",
  effect: "read",
  input: {
    note,
    unlinkedMentions: z.boolean().optional().describe("Also lines that name it without a link"),
    includeExcluded,
    limit,
    offset,
  },
  async run(args, { vault }) {
    const { path, ambiguous } = await vault.find(args.note, { anyKind: true });
    const graph = await vault.links();
    const links = graph.backlinks(path);
    const file = args.unlinkedMentions ? await vault.file(path) : undefined;
    const all = file?.kind === "note" ? await vault.mentions(file) : [];
    const [mentions, leftOut] = await withoutExcluded(vault, args, all, (place) => place.path);

    // One offset runs through the links and then the mentions.
    const { items, truncated, next } = page([...links, ...mentions], args, (place) => place.toJSON());
    const linksShown = Math.max(links.length - (args.offset ?? 0), 0);
    return {
      path,
      ambiguous,
      total: links.length,
      backlinks: items.slice(0, linksShown),
      unlinkedMentions: args.unlinkedMentions
        ? { total: mentions.length, items: items.slice(linksShown), ...leftOut }
        : undefined,
      truncated,
      next,
      warning: graph.warning(),
    };
  },
});
