import { defineTool, page } from "mynote-mcp";
import { limit, note, offset } from "./_arguments.ts";
import { namesakes } from "./_lists.ts";

export default defineTool({
  name: "get_outgoing_links",
  description:
    "What a note or canvas links out to: each link, embed and property link, and the file it leads to.",
  toolset: "graph",
  effect: "read",
  input: { note, limit, offset },
  async run(args, { vault }) {
    const { path, ambiguous } = await vault.find(args.note, { anyKind: true });
    const graph = await vault.links();
    // Throws when the note cannot be read, which must not pass for having no links.
    await vault.file(path);
    const { items, ...rest } = page(graph.outgoing(path), args, (link) => ({
      ...link,
      ambiguous: namesakes(link.ambiguous),
      unresolved: link.path === undefined || undefined,
    }));
    return { path, ambiguous, ...rest, links: items, warning: graph.warning(path) };
  },
});
