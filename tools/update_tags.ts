import { defineTool, describeEdit, editNote, editTags, MynoteError } from "mynote-mcp";
import { expectedHash, note, tags } from "./_arguments.ts";
import { whereTagsGo } from "./_instructions.ts";

export default defineTool({
  name: "update_tags",
  description:
    "Tag or untag one note, in its tag line or frontmatter; the body is untouched. setTags replaces them all.",
  toolset: "notes",
  effect: "write",
  instructions: whereTagsGo,
  input: { note, addTags: tags, removeTags: tags, setTags: tags, expectedHash },
  async run({ note, addTags, removeTags, setTags, expectedHash }, { vault }) {
    if (!addTags && !removeTags && !setTags) {
      throw new MynoteError("INVALID_ARGUMENT", "Give addTags, removeTags or setTags.");
    }
    // Beside tags to add or remove, an empty setTags can only be a client's filler.
    const isFiller = setTags?.length === 0 && (addTags ?? removeTags) !== undefined;
    const change = { add: addTags, remove: removeTags, set: isFiller ? undefined : setTags };
    const { saved, outcome } = await editNote(
      vault,
      note,
      (parsed) => editTags(parsed, change, vault.options.tagStyle),
      expectedHash,
    );
    const { name: filename, title } = saved.note;
    return {
      ...describeEdit(saved),
      filename,
      title,
      changed: saved.note.text !== saved.before?.text,
      ...outcome,
    };
  },
});
