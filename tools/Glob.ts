import { defineTool, isWithin, sortInSlices, z } from "mynote-mcp";
import { matchGlob } from "mynote-mcp/unstable";
import { offset } from "./_arguments.ts";
import { COMPARE } from "./_files.ts";
import { textPage } from "./_plain.ts";

export default defineTool({
  name: "Glob",
  description:
    "List the vault's folders, with their descriptions, and files, newest first, that fit a glob such as **/*.md. A trailing / lists folders alone.",
  toolset: "claude-code",
  effect: "read",
  input: { pattern: z.string(), path: z.string().optional().describe("Folder to look in"), offset },
  async run({ pattern, path, offset }, { vault }) {
    const base = await vault.folder(path);
    const foldersOnly = pattern.endsWith("/");
    const glob = foldersOnly ? pattern.slice(0, -1) : pattern;
    const below = (await vault.folders())
      .filter((folder) => folder !== base && isWithin(folder, base))
      .sort();
    const folders = await matchGlob(
      below.map((folder) => ({ path: folder })),
      glob,
      base,
    );
    const found = foldersOnly ? [] : await vault.list({ folder: base, glob, withExcluded: true });
    const files = await sortInSlices(found, COMPARE.modified);
    if (folders.length + files.length === 0) return "No files found";

    const descriptionOf = await vault.descriptions();
    const folderLines = folders.map(({ path: folder }) => {
      const description = descriptionOf(folder)?.replaceAll("\n", " ");
      return description ? `${folder}/\t${description}` : `${folder}/`;
    });
    return textPage([...folderLines, ...files.map((file) => file.path)], { offset }, String);
  },
});
