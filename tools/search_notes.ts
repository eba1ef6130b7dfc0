import { defineTool, searchNotes, type SearchOptions, z } from "mynote-mcp";
import { MATCH_MODES, type Query, readingsOf, SORT_ORDERS } from "mynote-mcp/unstable";
import { also, folder, limit, offset } from "./_arguments.ts";
import { excludedPart, includeExcluded } from "./_excluded.ts";
import { inlinePart } from "./_inline.ts";

/** The names that a search asks for with `[name]` or `[name:value]`. */
function propertiesSought(search: string, match: SearchOptions["match"]): string[] {
  const namesIn = (query: Query): string[] => {
    if (query.type === "property") return query.key.type === "text" ? [query.key.text] : [];
    return "parts" in query ? query.parts.flatMap(namesIn) : [];
  };
  return search.includes("[") ? namesIn(readingsOf(search, match)[0]!.required) : [];
}

export default defineTool({
  name: "search_notes",
  description:
    "Find Obsidian notes about a topic, by words, a description or a question, in any language; a date in it favours notes of that time. " +
    "It matches words, so unless you know the exact ones, put synonyms and translations in `also`. " +
    'Takes "phrase", OR, -word, /regex/, file:, path:, tag:, line:, section:, task:, [property:value]. ' +
    "With no query, newest first.",
  toolset: "notes",
  effect: "read",
  instructions:
    "Look with search_notes (words, tags or a question, in any language) before you answer from the vault, with synonyms and translations in `also`.",
  input: {
    query: z.string().optional(),
    also,
    match: z.enum(MATCH_MODES).optional().describe("all: every word, as typed"),
    tags: z.array(z.string()).optional(),
    tagMode: z.enum(["and", "or"]).optional(),
    from: z.string().optional().describe("Date in the file name, YYYY-MM-DD"),
    to: z.string().optional(),
    modifiedSince: z.string().optional(),
    prefix: z.string().optional().describe("Start of the file name"),
    folder,
    includeExcluded,
    sort: z.enum(SORT_ORDERS).optional(),
    limit,
    offset,
  },
  async run(options, { vault, signal }) {
    const found = await searchNotes(vault, { ...options, signal });
    const tip =
      found.vaultLanguages &&
      "Few notes use the query's script. Put a translation into one of vaultLanguages in also.";
    const sought = found.total === 0 ? propertiesSought(options.query ?? "", options.match) : [];
    return { ...found, tip, ...excludedPart(found.excluded), ...(await inlinePart(vault, sought)) };
  },
});
