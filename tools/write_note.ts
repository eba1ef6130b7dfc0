import {
  type DataFile,
  defineTool,
  describeEdit,
  jsonBytes,
  MynoteError,
  overwriteNote,
  pageBytes,
  withNoteExtension,
  z,
} from "mynote-mcp";
import { editData, isDataFile, readLinkText } from "mynote-mcp/unstable";
import { answers, expectedHash } from "./_arguments.ts";

function taken(path: string): MynoteError {
  const message = `${path} already exists. Edit it, choose another path, or set overwrite to replace it.`;
  return new MynoteError("ALREADY_EXISTS", message, { path });
}

/** What a client was shown of these files is not recorded, so one that comes in pages is never replaced unasked. */
function refuseUnreadOverwrite({ path, text }: DataFile): void {
  if (jsonBytes(text) <= pageBytes()) return;
  const message = `${path} is longer than one reply, so an overwrite could drop what you were not shown. Edit only the part that changes, or set force.`;
  throw new MynoteError("WOULD_TRUNCATE", message);
}

export default defineTool({
  name: "write_note",
  description:
    "Make a new Obsidian note named by its title, or a .canvas or .base, in any folder. overwrite replaces one, keeping its frontmatter and tag line unless content has its own.",
  toolset: "edit",
  effect: "destructive",
  input: {
    path: z.string(),
    content: z.string().optional(),
    template: z.string().optional(),
    answers,
    overwrite: z.boolean().optional(),
    raw: z.boolean().optional().describe("content is the whole file"),
    force: z.boolean().optional().describe("Allow dropping unread text"),
    expectedHash,
  },
  async run(
    { path: name, content, template, answers, overwrite, raw, force, expectedHash },
    { vault, memory },
  ) {
    if (content === undefined && template === undefined) {
      throw new MynoteError("INVALID_ARGUMENT", "Give content, a template or both.");
    }
    const link = readLinkText(name);
    const path = link && !link.isBare ? (await vault.find(name, { forWrite: true })).path : name;
    if (isDataFile(path)) {
      if (content === undefined || template !== undefined)
        throw new MynoteError("INVALID_ARGUMENT", "A canvas or a base takes content, and no template.");
      const whole = (file: DataFile | undefined): { text: string } => {
        if (file && !overwrite) throw taken(file.path);
        if (file && !force) refuseUnreadOverwrite(file);
        return { text: content };
      };
      return editData(vault, path, whole, expectedHash);
    }
    const parts = { path: withNoteExtension(path), content: content ?? "", template, answers, raw };
    const { text, movedTo, ...source } = await vault.compose(parts);
    const saved = await vault.write(
      movedTo ?? path,
      (note) => {
        if (!note) return text;
        if (overwrite && !movedTo)
          return overwriteNote(note.parsed, text, { raw, force, shown: memory.shown.of(note) }).text;
        throw taken(note.path);
      },
      { expectedHash },
    );
    const { parsed } = saved.note;
    const start = raw || !saved.before ? 0 : parsed.bodyStart;
    memory.shown.add(saved.note, { spans: [{ start, end: parsed.text.length }] });
    return { ...describeEdit(saved), ...source, movedByTemplate: movedTo ? true : undefined };
  },
});
