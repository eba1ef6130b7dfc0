import { defineTool, z } from "mynote-mcp";
import { done, filePath } from "./_plain.ts";

export default defineTool({
  name: "update_directory_description",
  description:
    "Set a folder's description, which Glob shows, in _directory_descriptions.md. With none, remove it.",
  toolset: "claude-code",
  effect: "write",
  input: { path: filePath, description: z.string().optional() },
  async run({ path, description = "" }, { vault }) {
    // The description of a folder that is gone can still be removed.
    const folder = description.trim() ? await vault.folder(path) : path.replace(/\/$/, "");
    const { change } = await vault.describeFolder(folder, description);
    return done(
      change ? `The description of ${folder}/ has been updated.` : "Nothing needed to change.",
      change,
    );
  },
});
