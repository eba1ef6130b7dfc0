import { defineTool, parseNote, z } from "mynote-mcp";
import { sceneLine } from "mynote-mcp/unstable";
import { limit, offset } from "./_arguments.ts";
import { numberedPage } from "./_numbered.ts";
import { filePath } from "./_plain.ts";
import readNote from "./read_note.ts";

export default defineTool({
  name: "Read",
  description:
    "Read a file of the Obsidian vault, with line numbers as cat -n prints them. Opens images and PDFs too.",
  toolset: "claude-code",
  effect: "read",
  instructions: ({ hasTool }) =>
    `${["Read", "Glob", "Grep", "Edit", "Write"].filter(hasTool).join(", ")} work on this vault, not the project.`,
  input: {
    file_path: filePath,
    offset: offset.describe("First line, from 1"),
    limit,
    pages: z
      .string()
      .regex(/^[1-9]\d*(-[1-9]\d*)?$/)
      .optional()
      .describe("Of a PDF: 3 or 1-5"),
  },
  async run({ file_path, offset, limit, pages }, { vault, call, memory }) {
    const { path, ambiguous } = await vault.find(file_path, { anyKind: true });
    const file = await vault.file(path);
    if (!file || file.kind === "attachment") {
      const [first, last = first] = pages?.split("-").map(Number) ?? [];
      const range =
        first && last
          ? { offset: Math.min(first, last), limit: Math.abs(last - first) + 1 }
          : { offset, limit };
      const reading = await call(readNote, { note: path, raw: true, ...range });
      const isText = "kind" in reading && reading.kind === "text";
      if (!isText) return reading;
      return numberedPage(parseNote(String(await vault.readBytes(path))), { offset, limit }).text;
    }
    let parsed = file.kind === "note" ? file.parsed : parseNote(file.text);
    let scene = file.kind === "note" ? sceneLine(parsed) : undefined;
    if (scene && (offset ?? 1) >= scene) scene = undefined;
    if (scene) parsed = parseNote(parsed.text.slice(0, parsed.lineSpan(scene).start));
    const { text, shown } = numberedPage(parsed, { offset, limit });
    if (file.kind === "note") memory.shown.add(file, shown);
    const remarks = [
      scene && `[the drawing's scene data is left out; it starts at offset ${scene}]`,
      ambiguous && `[this is ${path}; the name also fits ${ambiguous.join(", ")}]`,
      file.kind === "note" && !file.isUtf8 && "[this file is not UTF-8, so some characters are wrong]",
    ];
    return [text, ...remarks.filter(Boolean)].join("\n");
  },
});
