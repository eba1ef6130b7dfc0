import { defineTool, describeEdit, editNote, replaceText, z } from "mynote-mcp";
import { editData, isDataFile, MIN_FUZZY_THRESHOLD, replaceInData } from "mynote-mcp/unstable";
import { expectedHash, note } from "./_arguments.ts";
import { editInPart } from "./_instructions.ts";

export default defineTool({
  name: "replace_in_note",
  description:
    "Replace literal text in a note, canvas or base. It must occur exactly count times (default 1). fuzzy tolerates typos.",
  toolset: "edit",
  effect: "write",
  instructions: editInPart,
  input: {
    note,
    oldText: z.string(),
    newText: z.string(),
    count: z.int().min(1).optional(),
    fuzzy: z.boolean().optional(),
    fuzzyThreshold: z.number().min(MIN_FUZZY_THRESHOLD).max(1).optional(),
    expectedHash,
  },
  draft: "newText",
  async run({ note, oldText, newText, expectedHash, ...options }, { vault }) {
    const mayBeData = /\.(?:canvas|base)(?:\]\])?$/i.test(note);
    const path = mayBeData ? (await vault.find(note, { anyKind: true, forWrite: true })).path : "";
    if (isDataFile(path))
      return editData(
        vault,
        path,
        (file) => replaceInData(path, file, oldText, newText, options),
        expectedHash,
      );
    const { saved, outcome } = await editNote(
      vault,
      note,
      (parsed) => replaceText(parsed, oldText, newText, options),
      expectedHash,
    );
    return { ...describeEdit(saved), ...outcome };
  },
});
