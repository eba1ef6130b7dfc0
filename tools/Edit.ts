import { defineTool, editNote, MynoteError, replaceText, z } from "mynote-mcp";
import { done, filePath } from "./_plain.ts";

export default defineTool({
  name: "Edit",
  description:
    "Replace exact text in a note of the Obsidian vault. old_string must occur once, unless replace_all. Leave out Read's line numbers.",
  toolset: "claude-code",
  effect: "write",
  input: {
    file_path: filePath,
    old_string: z.string(),
    new_string: z.string(),
    replace_all: z.boolean().optional(),
  },
  draft: "new_string",
  async run({ file_path, old_string, new_string, replace_all }, { vault }) {
    if (old_string === new_string) {
      throw new MynoteError(
        "INVALID_ARGUMENT",
        "No changes to make: old_string and new_string are the same.",
      );
    }
    const { saved, outcome } = await editNote(vault, file_path, (parsed) =>
      replaceText(parsed, old_string, new_string, { count: replace_all ? "all" : 1 }),
    );
    const all = replace_all ? ` All ${outcome.count} occurrences were replaced.` : "";
    return done(`The file ${saved.note.path} has been updated.${all}`, saved.change);
  },
});
