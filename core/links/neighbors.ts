import type { LinkGraph } from "./graph.ts";

export type Direction = "in" | "out" | "both";

export interface GraphEdge {
  readonly from: string;
  readonly to: string;
}

export interface Neighbor {
  readonly path: string;
  readonly depth: number;
  /** The links followed between this file and those before it, so any leading part of the list is a graph. */
  readonly edges: GraphEdge[];
}

/** The files within `depth` links of `start`, nearest first, without `start` itself. */
export function neighborsOf(
  graph: LinkGraph,
  start: string,
  depth: number,
  direction: Direction,
  withExcluded = false,
): Neighbor[] {
  const found: Neighbor[] = [{ path: start, depth: 0, edges: [] }];
  const positions = new Map([[start, 0]]);
  for (let position = 0; position < found.length && found[position]!.depth < depth; position++) {
    const current = found[position]!;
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
  }
  return found.slice(1);
}
