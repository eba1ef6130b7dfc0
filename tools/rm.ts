import { defineTool, MynoteError } from "mynote-mcp";
import { done, filePath } from "./_plain.ts";
import deleteNote from "./delete_note.ts";

export default defineTool({
  name: "rm",
  description: "Delete a file by moving it to the vault's .trash folder.",
  toolset: "claude-code",
  effect: "destructive",
  input: { path: filePath },
  async run(args, { vault, call }) {
    // Like the shell's, it takes a path and never guesses from a name, nor removes a folder.
    const file = await vault.file(args.path);
    if (!file)
      throw new MynoteError("FILE_NOT_FOUND", `There is no file ${args.path}. For a folder, use rmdir.`);
    const removed = await call(deleteNote, { note: args.path });
    // A plugin that replaces delete_note may have declined, in words of its own.
    if (!removed?.change) return removed;
    const { dangling, change } = removed;
    return done(`Moved ${file.path} to the trash; links left dangling: ${dangling?.total ?? 0}.`, change);
  },
});
