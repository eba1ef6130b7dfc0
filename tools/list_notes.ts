import { defineTool, z } from "mynote-mcp";
import { FILE_KINDS, FILE_SORTS, listNotes, parseDateArgument } from "mynote-mcp/unstable";
import { folder, limit, offset } from "./_arguments.ts";
import { excludedPart, includeExcluded } from "./_excluded.ts";

export default defineTool({
  name: "list_notes",
  description: "List notes or other files at any depth, newest first, and the folder's subfolders.",
  toolset: "explore",
  effect: "read",
  input: {
    folder,
    glob: z.string().optional().describe("Below folder, e.g. **/2027-*"),
    kind: z.enum(FILE_KINDS).optional(),
    sort: z.enum(FILE_SORTS).optional(),
    modifiedSince: z.string().optional().describe("YYYY-MM-DD"),
    includeExcluded,
    limit,
    offset,
  },
  async run({ modifiedSince: since, ...request }, { vault }) {
    const modifiedSince = since ? parseDateArgument(since, "modifiedSince").date : undefined;
    const listed = await listNotes(vault, { ...request, modifiedSince });
    return { ...listed, ...excludedPart(listed.excluded), skipped: await vault.skipped() };
  },
});
