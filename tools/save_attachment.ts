import { defineTool, MynoteError, z } from "mynote-mcp";
import { decodeBase64, saveAttachment } from "mynote-mcp/unstable";

export default defineTool({
  name: "save_attachment",
  description: "Save a file (up to 64 MB) in the attachment folder and get the link that embeds it.",
  toolset: "notes",
  effect: "write",
  input: {
    filename: z.string(),
    base64: z.string().optional(),
    sourcePath: z.string().optional().describe("Absolute path of a local file, instead of base64"),
    note: z.string().optional().describe("The note that will embed it"),
  },
  async run({ filename, base64, sourcePath, note }, { vault, importFile }) {
    if (Boolean(base64) === Boolean(sourcePath)) {
      throw new MynoteError("INVALID_ARGUMENT", "Give exactly one of base64 and sourcePath, and not empty.");
    }
    const bytes = sourcePath ? await importFile(sourcePath) : decodeBase64(base64!);
    const { path, ...saved } = await saveAttachment(vault, filename, bytes, note);
    return { path, relativePath: path, ...saved, size: bytes.length };
  },
});
