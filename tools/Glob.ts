import { defineTool, z } from "mynote-mcp";
import { globListing } from "mynote-mcp/unstable";
import { offset } from "./_arguments.ts";

export default defineTool({
  name: "Glob",
  description:
    "List the vault's folders, with their descriptions, and files, newest first, that fit a glob such as **/*.md. A trailing / lists folders alone.",
  toolset: "claude-code",
  effect: "read",
  input: { pattern: z.string(), path: z.string().optional().describe("Folder to look in"), offset },
  run: (args, { vault }) => globListing(vault, args),
});
