import { z } from "mynote-mcp";
import { dryRun, note } from "./_arguments.ts";
import { brief, defineVaultWide } from "./_lists.ts";

export default defineVaultWide({
  name: "rename_heading",
  description: "Rename a heading and update every link to it.",
  toolset: "organize",
  effect: "destructive",
  input: { note, from: z.string().describe("Heading, or Parent > Child"), to: z.string(), dryRun },
  async run({ note, from, to, dryRun }, { vault }) {
    const { count, updated, notUpdated, ...renamed } = await vault.renameHeading(note, from, to, { dryRun });
    return {
      ...renamed,
      linksRewritten: count,
      updated: brief(updated),
      notUpdated: brief(notUpdated),
    };
  },
});
