import { defineTool, MynoteError } from "mynote-mcp";
import { done, filePath } from "./_plain.ts";

export default defineTool({
  name: "rm",
  description: "Delete a file by moving it to the vault's .trash folder.",
  toolset: "claude-code",
  effect: "destructive",
  input: { path: filePath },
  async run(args, { vault }) {
    // Like the shell's, it takes a path and never guesses from a name, nor removes a folder.
    const file = await vault.file(args.path);
    if (!file)
      throw new MynoteError("FILE_NOT_FOUND", `There is no file ${args.path}. For a folder, use rmdir.`);
    const { dangling, change } = await vault.remove(args.path);
    return done(`Moved ${file.path} to the trash; links left dangling: ${dangling.length}.`, change);
  },
});
