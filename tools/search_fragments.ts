import { defineTool, searchFragments, z } from "mynote-mcp";
import { FRAGMENT_STRATEGIES } from "mynote-mcp/unstable";
import { also, folder, limit, note, offset } from "./_arguments.ts";
import { excludedPart, includeExcluded } from "./_excluded.ts";

export default defineTool({
  name: "search_fragments",
  description:
    "Get the best passages to quote for a query, with line ranges, from the vault or one note. With only a note, its main passages.",
  toolset: "explore",
  effect: "read",
  input: {
    query: z.string().optional(),
    also,
    note: note.optional(),
    folder,
    includeExcluded,
    strategy: z
      .enum(FRAGMENT_STRATEGIES)
      .optional()
      .describe("Cuts only: adaptive paragraphs, proximity sentences, semantic sections"),
    maxFragments: limit,
    offset,
  },
  aliases: { limit: "maxFragments" },
  async run(options, { vault, signal }) {
    const found = await searchFragments(vault, { ...options, signal });
    return { ...found, ...excludedPart(found.excluded) };
  },
});
