import { defineTool } from "mynote-mcp";
import { done, filePath } from "./_plain.ts";

export default defineTool({
  name: "rmdir",
  description: "Remove an empty folder of the vault, and its description.",
  toolset: "claude-code",
  effect: "destructive",
  input: { path: filePath },
  async run(args, { vault }) {
    const { path, change } = await vault.removeFolder(args.path);
    return done(`Removed ${path}/`, change);
  },
});
