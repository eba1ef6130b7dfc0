import { defineTool, z } from "mynote-mcp";
import { done, filePath } from "./_plain.ts";

export default defineTool({
  name: "mkdir",
  description: "Create a folder in the vault, with any missing parents, and optionally describe it.",
  toolset: "claude-code",
  effect: "write",
  input: { path: filePath, description: z.string().optional().describe("What belongs in it") },
  async run(args, { vault }) {
    const { path, change, existed } = await vault.makeFolder(args.path, args.description);
    return done(existed ? `${path}/ already exists.` : `Created ${path}/`, change);
  },
});
