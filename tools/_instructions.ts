// Lines of the server's instructions that several tools bring.
import type { Tool } from "mynote-mcp";

type Line = Exclude<Tool["instructions"], string | undefined>;

export const whereTagsGo: Line = ({ options: { tagStyle } }) =>
  `A new note keeps its tags in ${tagStyle === "line" ? "a first line such as `#idea #work`" : "its frontmatter"}.`;

export const editInPart: Line = ({ hasTool }) => {
  const edits = ["append_to_note", "edit_section", "replace_in_note", "update_frontmatter"].filter(hasTool);
  return `Change only the part that needs it (${edits.join(", ")}), and pass the hash you read as expectedHash.`;
};
