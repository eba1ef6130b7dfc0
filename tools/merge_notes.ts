import { z } from "mynote-mcp";
import { dryRun } from "./_arguments.ts";
import { brief, defineVaultWide } from "./_lists.ts";
import { relinkReport } from "./_moves.ts";

export default defineVaultWide({
  name: "merge_notes",
  description:
    "Combine two notes: append one to the other, join their properties, redirect its links and trash it.",
  toolset: "organize",
  effect: "destructive",
  input: { from: z.string(), into: z.string(), dryRun },
  aliases: { note: "from", source: "from", to: "into" },
  async run({ from, into, dryRun }, { vault }) {
    const merged = await vault.merge(from, into, { dryRun });
    return { ...relinkReport(merged), conflicts: brief(merged.conflicts), renamed: brief(merged.renamed) };
  },
});
