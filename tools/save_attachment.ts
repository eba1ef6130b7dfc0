import { defineTool, folderOf, joinPath, MynoteError, z } from "mynote-mcp";
import { attachmentFilename, MAX_ATTACHMENT_BYTES, nameOf } from "mynote-mcp/unstable";

/** Decodes base64, bare or as a `data:` URL. Node alone would skip what it cannot read and save a broken file. */
export function decodeBase64(input: string): Buffer {
  const text = input
    .trim()
    .replace(/^data:[^,]{0,200};base64,/i, "")
    .replace(/[\r\n]+[ \t]*/g, "");
  const digits = text.slice(0, text.endsWith("==") ? -2 : text.endsWith("=") ? -1 : undefined);
  if (Math.floor((digits.length * 3) / 4) > MAX_ATTACHMENT_BYTES) {
    throw new MynoteError("TOO_LARGE", "An attachment may have up to 64 MB.");
  }
  const stray = /[^A-Za-z0-9+/]/.exec(digits);
  const problem =
    (text === "" && "it is empty") ||
    (stray && `it holds ${JSON.stringify(stray[0])} at position ${stray.index + 1}`) ||
    (text.length % 4 !== 0 && "its length is not a multiple of 4, so it is cut short or lacks its = padding");
  if (problem) throw new MynoteError("INVALID_ARGUMENT", `base64 is not valid: ${problem}.`);
  return Buffer.from(digits, "base64");
}

export default defineTool({
  name: "save_attachment",
  description:
    "Store an image, screenshot or other file (up to 64 MB) as an attachment, and get the link that embeds it.",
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
    const from = note ? (await vault.find(note, { forWrite: true })).path : "";
    const folder = await vault.attachmentFolder(folderOf(from));
    const linkTo = await vault.linkWriter(from);
    const { path, change } = await vault.attach(joinPath(folder, attachmentFilename(filename)), bytes);
    const wikilink = linkTo(path, { embed: true, syntax: "wiki" });
    const link = linkTo(path, { embed: true });
    return { path, relativePath: path, filename: nameOf(path), wikilink, link, change, size: bytes.length };
  },
});
