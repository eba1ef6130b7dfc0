import { defineTool, describeFolder, z } from "mynote-mcp";
import { done, filePath } from "./_plain.ts";

export default defineTool({
  name: "mkdir",
  description: "Create a folder in the vault, with any missing parents, and optionally describe it.",
  toolset: "claude-code",
  effect: "write",
  input: { path: filePath, description: z.string().optional().describe("What belongs in it") },
  async run(args, { vault }) {
    const { path, change } = await vault.makeFolder(args.path);
    const described = args.description ? await describeFolder(vault, path, args.description) : undefined;
    return done(change ? `Created ${path}/` : `${path}/ already exists.`, change ?? described);
  },
});
