import { defineTool, type Vault, z } from "mynote-mcp";
import {
  compareText,
  composeNote,
  noteFilename,
  numberedPath,
  parseDateArgument,
  tidyPath,
  withNoteExtension,
} from "mynote-mcp/unstable";
import { answers } from "./_arguments.ts";
import { whereTagsGo } from "./_instructions.ts";

/** At the root, or else in the first writable folder. With neither, the root's refusal says where to write. */
async function writablePath(vault: Vault, name: string): Promise<string> {
  if (vault.canWrite(name)) return name;
  const takes = (folder: string): boolean => folder !== "" && vault.canWrite(`${folder}/${name}`);
  const existing = (await vault.folders()).sort(compareText);
  for (const entry of vault.options.writePaths ?? []) {
    const folder = tidyPath(entry.trim()).replace(/\/?[^/]*[*?{].*/s, "");
    if (!takes(folder)) continue;
    // An entry may name a single file, and a note without its `.md`.
    const isFile =
      /\.md$/i.test(folder) || (await vault.file(folder)) || (await vault.file(withNoteExtension(folder)));
    if (!isFile || existing.includes(folder)) return `${folder}/${name}`;
  }
  const folder = existing.find(takes);
  return folder ? `${folder}/${name}` : name;
}

export default defineTool({
  name: "create_note",
  description: 'Create "<prefix> YYYY-MM-DD HHmm.md" at the vault root, if writable. Never overwrites.',
  toolset: "notes",
  effect: "write",
  instructions: (client) =>
    `create_note names a note \`<prefix> YYYY-MM-DD HHmm.md\` at the root: classify by tags, not folders.\n${whereTagsGo(client)}`,
  input: {
    prefix: z.string().describe("Start of the file name"),
    content: z.string(),
    tags: z.array(z.string()).optional(),
    datetime: z.string().optional().describe("ISO 8601, local; default now"),
    template: z.string().optional().describe("Name or path"),
    answers,
  },
  async run({ prefix, datetime, ...parts }, { vault }) {
    const date = datetime ? parseDateArgument(datetime, "datetime").date : new Date();
    const wanted = await writablePath(vault, noteFilename(prefix, date));
    // A taken name gains a number, which a template's `{{title}}` has to include.
    let number = 1;
    while (await vault.file(numberedPath(wanted, number))) number++;
    const { text, ...source } = await composeNote(vault, {
      ...parts,
      path: numberedPath(wanted, number),
      date,
    });
    const { note, change } = await vault.create(wanted, text, { numbered: true });
    const { path, name, title, hash, parsed } = note;
    return {
      path,
      filename: name,
      title,
      tags: note.tags,
      hash,
      change,
      yamlProblem: parsed.yamlProblem,
      ...source,
    };
  },
});
