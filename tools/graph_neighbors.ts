import { forEachInSlices, type LinkGraph, page, z } from "mynote-mcp";
import { withoutNoteExtension } from "mynote-mcp/unstable";
import { limit, note, offset } from "./_arguments.ts";
import { includeExcluded, listExcluding } from "./_excluded.ts";
import { defineVaultWide } from "./_lists.ts";

type Direction = "in" | "out" | "both";

export interface GraphEdge {
  readonly from: string;
  readonly to: string;
}

interface Neighbor {
  readonly path: string;
  readonly depth: number;
  /** The links followed between this file and those before it, so any leading part of the list is a graph. */
  readonly edges: GraphEdge[];
}

/** The files within `depth` links of `start`, nearest first, without `start` itself. */
async function neighborsOf(
  graph: LinkGraph,
  start: string,
  depth: number,
  direction: Direction,
  withExcluded = false,
): Promise<Neighbor[]> {
  const found: Neighbor[] = [{ path: start, depth: 0, edges: [] }];
  const positions = new Map([[start, 0]]);
  // The list grows while it is gone through.
  await forEachInSlices(found.entries(), ([position, current]) => {
    if (current.depth === depth) return;
    const visit = (path: string, edge: GraphEdge): void => {
      if (!positions.has(path))
        positions.set(path, found.push({ path, depth: current.depth + 1, edges: [] }) - 1);
      const other = positions.get(path)!;
      // Going both ways, the earlier file has already met this link from its own end.
      if (direction !== "both" || other > position) found[Math.max(other, position)]!.edges.push(edge);
    };
    if (direction !== "in")
      for (const to of graph.linksFrom(current.path, withExcluded)) visit(to, { from: current.path, to });
    if (direction !== "out")
      for (const from of graph.linksTo(current.path, withExcluded)) visit(from, { from, to: current.path });
  });
  return found.slice(1);
}

/** A Mermaid flowchart of links. Paths appear only as escaped labels, never as syntax. */
function toMermaid(start: string, edges: readonly GraphEdge[]): string {
  const paths = [...new Set([start, ...edges.flatMap(({ from, to }) => [from, to])])];
  const ids = new Map(paths.map((path, index) => [path, `n${index}`]));
  return [
    "flowchart LR",
    ...paths.map((path) => `  ${ids.get(path)}["${escapeLabel(withoutNoteExtension(path))}"]`),
    ...edges.map(({ from, to }) => `  ${ids.get(from)} --> ${ids.get(to)}`),
  ].join("\n");
}

/** Labels are read as Markdown and HTML too, so a dot or hyphen that could start a list is escaped as well. */
function escapeLabel(text: string): string {
  return text.replace(/[^\p{L}\p{M}\p{N} /.-]|[.-](?= )/gu, (character) => `#${character.codePointAt(0)};`);
}

export default defineVaultWide({
  name: "graph_neighbors",
  description: "Graph of the notes connected to a note within `depth` links, as a list or a diagram.",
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
    const links = await vault.links();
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
    };
  },
});
