import { page, z } from "mynote-mcp";
import { limit, note, offset } from "./_arguments.ts";
import { includeExcluded, withoutExcluded } from "./_excluded.ts";
import { defineVaultWide } from "./_lists.ts";

export default defineVaultWide({
  name: "get_backlinks",
  description: "Backlinks: which notes link to a note or attachment, or mention it, with their lines.",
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

    // One offset runs through both lists side by side, so that many links do not hide the mentions.
    const { offset = 0 } = args;
    const rows = Array.from({ length: Math.max(links.length, mentions.length) }, (_, at) => at);
    const { items, truncated, next } = page(rows, args, (at) => [links[at], mentions[at]]);
    const shown = (places: typeof mentions) =>
      places.slice(offset, offset + items.length).map((place) => place.toJSON());
    return {
      path,
      ambiguous,
      total: links.length,
      backlinks: shown(links),
      unlinkedMentions: args.unlinkedMentions
        ? { total: mentions.length, items: shown(mentions), ...leftOut }
        : undefined,
      truncated,
      next,
      warning: graph.warning(),
    };
  },
});
