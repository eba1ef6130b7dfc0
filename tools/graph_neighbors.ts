import { defineTool, page, z } from "mynote-mcp";
import { LinkGraph, neighborsOf, toMermaid } from "mynote-mcp/unstable";
import { limit, note, offset } from "./_arguments.ts";
import { includeExcluded, listExcluding } from "./_excluded.ts";

export default defineTool({
  name: "graph_neighbors",
  description: "List the files within `depth` links of a note, nearest first, and the links between them.",
  toolset: "graph",
  effect: "read",
  input: {
    note,
    depth: z.int().min(1).default(1),
    direction: z.enum(["in", "out", "both"]).default("both"),
    format: z.enum(["json", "mermaid"]).optional(),
    includeExcluded,
    limit,
    offset,
  },
  async run(args, { vault }) {
    const { path, ambiguous } = await vault.find(args.note, { anyKind: true });
    const links = await vault.index(LinkGraph);
    const [neighbors, leftOut] = await listExcluding(vault, args, (all) =>
      neighborsOf(links, path, args.depth, args.direction, all),
    );
    const { items, ...rest } = page(neighbors, args, (neighbor) => neighbor);
    const edges = items.flatMap((neighbor) => neighbor.edges);
    const graph =
      args.format === "mermaid"
        ? { mermaid: toMermaid(path, edges) }
        : { nodes: items.map((neighbor) => ({ path: neighbor.path, depth: neighbor.depth })), edges };
    return {
      path,
      ambiguous,
      ...rest,
      ...graph,
      ...leftOut,
      warning: links.warning(),
      skipped: await vault.skipped(),
    };
  },
});
