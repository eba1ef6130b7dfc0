import { defineTool, z } from "mynote-mcp";
import { resolveLink } from "mynote-mcp/unstable";
import { namesakes } from "./_lists.ts";

export default defineTool({
  name: "resolve_link",
  description: "Find the file that a link leads to, by Obsidian's rules.",
  toolset: "graph",
  effect: "read",
  input: {
    link: z.string().describe("[[Note#Heading]], [x](Note.md) or a bare target"),
    from: z.string().optional().describe("The note that holds the link"),
  },
  async run({ link, from }, { vault }) {
    const source = from ? (await vault.find(from, { anyKind: true })).path : undefined;
    const found = await resolveLink(vault, link, source);
    return { ...found, ambiguous: namesakes(found.ambiguous) };
  },
});
