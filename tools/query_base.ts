import { z } from "mynote-mcp";
import { limit, offset } from "./_arguments.ts";
import { excludedPart, includeExcluded } from "./_excluded.ts";
import { inlinePart } from "./_inline.ts";
import { defineVaultWide } from "./_lists.ts";

export default defineVaultWide({
  name: "query_base",
  description: "Run an Obsidian base (filters, formulas, sort, groups, summaries) and get its rows.",
  toolset: "explore",
  effect: "read",
  input: {
    base: z.string().optional().describe(".base file, or a note with a base"),
    source: z.string().optional().describe("Or inline .base YAML"),
    view: z.string().optional().describe("Default: the first"),
    block: z.int().min(1).optional().describe("Nth base in the note"),
    this: z.string().optional().describe("Note that `this` means"),
    includeExcluded,
    limit,
    offset,
  },
  aliases: { note: "base", path: "base", file: "base" },
  async run(request, { vault }) {
    const { missed = [], ...table } = await vault.queryBase(request);
    return { ...table, ...excludedPart(table.excluded), ...(await inlinePart(vault, missed)) };
  },
});
