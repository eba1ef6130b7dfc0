import { defineTool, type Vault, z } from "mynote-mcp";
import {
  compareText,
  composeNote,
  joinPath,
  noteFilename,
  numberedPath,
  parseDateArgument,
  tidyPath,
  withNoteExtension,
} from "mynote-mcp/unstable";
import { answers, tags } from "./_arguments.ts";
import { whereTagsGo } from "./_instructions.ts";

/** Where new notes go, else at the root, else in the first writable folder. Failing all, the root's refusal says where to write. */
async function writablePath(vault: Vault, name: string): Promise<string> {
  const usual = [joinPath(vault.options.notesDir, name), name].find((path) => vault.canWrite(path));
  if (usual) return usual;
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
  description: 'Create "<prefix> YYYY-MM-DD HHmm.md" where the vault keeps new notes. Never overwrites.',
  toolset: "notes",
  effect: "write",
  instructions(client) {
    const { notesDir, filesByFolder } = client.options;
    const place = notesDir ? `in ${JSON.stringify(notesDir)}` : "at the root";
    let advice = notesDir || filesByFolder ? "." : ": classify by tags, not folders.";
    if (filesByFolder && client.hasTool("write_note"))
      advice +=
        " This vault files by folder: put a note that belongs in one there with write_note, named like its neighbours.";
    return `create_note names a note \`<prefix> YYYY-MM-DD HHmm.md\` ${place}${advice}\n${whereTagsGo(client)}`;
  },
  input: {
    prefix: z.string().describe("Start of the file name"),
    content: z.string(),
    tags,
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
    const { text, movedTo, ...source } = await composeNote(vault, {
      ...parts,
      path: numberedPath(wanted, number),
      date,
    });
    const { note, change } = await vault.create(movedTo ?? wanted, text, { numbered: true });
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
