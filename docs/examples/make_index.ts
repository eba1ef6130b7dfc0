import { defineTool, z } from "mynote-mcp";

export default defineTool({
  name: "make_index",
  description: "Create a note that links to the best matches for a query, the most linked-to first.",
  effect: "write",
  input: { query: z.string(), path: z.string() },
  async run({ query, path }, { vault }) {
    const { results } = await vault.search({ query, limit: 20 });
    const graph = await vault.links();
    const lines = results
      .map((hit) => ({ path: hit.path, backlinks: graph.backlinks(hit.path).length }))
      .sort((a, b) => b.backlinks - a.backlinks)
      .map((hit) => `- [[${hit.path.replace(/\.md$/, "")}]]\n`);
    const { note, change } = await vault.create(path, lines.join(""));
    return { path: note.path, links: lines.length, change };
  },
});
