import { defineTool, PAGE_BYTES, z } from "mynote-mcp";
import { dryRun } from "./_arguments.ts";
import { brief } from "./_lists.ts";

export default defineTool({
  name: "move_note",
  description: "Move or rename a note, attachment or folder, and update every link to it. Never overwrites.",
  toolset: "organize",
  effect: "destructive",
  input: {
    from: z.string(),
    to: z.string().describe("New path from the vault root, or a folder to move into"),
    dryRun,
  },
  aliases: { note: "from", source: "from", destination: "to" },
  async run({ from, to, dryRun }, { vault }) {
    const { count, updated, notUpdated, queriesToCheck, leftInPlace, ...moved } = await vault.move(from, to, {
      dryRun,
    });
    return {
      ...moved,
      linksRewritten: count,
      updated: brief(updated),
      notUpdated: brief(notUpdated),
      queriesToCheck: brief(queriesToCheck, PAGE_BYTES / 8),
      leftInPlace: brief(leftInPlace),
      skipped: await vault.skipped(),
    };
  },
});
