import { defineTool, numberedLines } from "mynote-mcp";
import { limit, offset } from "./_arguments.ts";
import { filePath } from "./_plain.ts";
import readNote from "./read_note.ts";

export default defineTool({
  name: "Read",
  description:
    "Read a file of the Obsidian vault, with line numbers as cat -n prints them. Opens images and PDFs too.",
  toolset: "claude-code",
  effect: "read",
  input: { file_path: filePath, offset: offset.describe("First line, from 1"), limit },
  async run({ file_path, offset, limit }, { vault, call }) {
    const { path, ambiguous } = await vault.find(file_path, { anyKind: true });
    const file = await vault.file(path);
    if (!file || file.kind === "attachment") return call(readNote, { note: path, offset, limit });
    const remarks = [
      ambiguous && `[this is ${path}; the name also fits ${ambiguous.join(", ")}]`,
      file.kind === "note" && !file.isUtf8 && "[this file is not UTF-8, so some characters are wrong]",
    ];
    return [numberedLines(file.text, { offset, limit }), ...remarks.filter(Boolean)].join("\n");
  },
});
