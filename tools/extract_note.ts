import { z } from "mynote-mcp";
import { dryRun, note } from "./_arguments.ts";
import { brief, defineVaultWide } from "./_lists.ts";

export default defineVaultWide({
  name: "extract_note",
  description: "Split a heading's section out into a new note, leaving a link. Links into it follow.",
  toolset: "organize",
  effect: "destructive",
  input: { note, heading: z.string(), to: z.string().describe("New path"), dryRun },
  aliases: { section: "heading" },
  async run({ note, heading, to, dryRun }, { vault }) {
    const { count, updated, notUpdated, ...extracted } = await vault.extract(note, heading, to, { dryRun });
    return { ...extracted, linksRewritten: count, updated: brief(updated), notUpdated: brief(notUpdated) };
  },
});
