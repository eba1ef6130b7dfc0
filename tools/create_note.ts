import { defineTool, parseDateArgument, z } from "mynote-mcp";
import { numberedPath } from "mynote-mcp/unstable";
import { answers, tags } from "./_arguments.ts";
import { whereTagsGo } from "./_instructions.ts";

export default defineTool({
  name: "create_note",
  description:
    'Save a quick memo under a timestamped name, "<prefix> YYYY-MM-DD HHmm.md". For a note named by its title, use write_note.',
  toolset: "notes",
  effect: "write",
  instructions(client) {
    const { notesDir, filesByFolder, namesByTitle } = client.options;
    const place = notesDir ? `in ${JSON.stringify(notesDir)}` : "at the root";
    const isOwnWay = (namesByTitle || filesByFolder) && client.hasTool("write_note");
    const habit = [namesByTitle && "names notes by title", filesByFolder && "files by folder"].filter(
      Boolean,
    );
    return [
      isOwnWay &&
        `This vault ${habit.join(" and ")}: make a new note with write_note, named and placed like its neighbours.`,
      `create_note names a note \`<prefix> YYYY-MM-DD HHmm.md\` ${place}${notesDir || filesByFolder ? "." : ": classify by tags, not folders."}`,
      whereTagsGo(client),
    ]
      .filter(Boolean)
      .join("\n");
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
    const wanted = await vault.stampedPath(prefix, date);
    // A taken name gains a number, which a template's `{{title}}` has to include.
    let number = 1;
    while (await vault.file(numberedPath(wanted, number))) number++;
    const { text, movedTo, ...source } = await vault.compose({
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
