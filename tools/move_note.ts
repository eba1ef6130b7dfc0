import { z } from "mynote-mcp";
import { dryRun, offset } from "./_arguments.ts";
import { brief, defineVaultWide } from "./_lists.ts";
import { assertPageable, list, relinkReport, stalePage } from "./_moves.ts";

export default defineVaultWide({
  name: "move_note",
  description: "Move or rename a note, attachment or folder, and update every link to it. Never overwrites.",
  toolset: "organize",
  effect: "destructive",
  instructions: "Rename with move_note, which mends the links.",
  input: {
    from: z.string(),
    to: z.string().describe("New path from the vault root, or a folder to move into"),
    dryRun,
    list,
    offset,
  },
  aliases: { note: "from", source: "from", destination: "to" },
  async run({ from, to, dryRun, list, offset }, { vault }) {
    if (list) {
      const stale = await vault.leftByMove(from, to);
      const queriesToCheck = stalePage(stale, { from, to, list }, offset) ?? { total: 0, items: [] };
      return { ...stale, queriesToCheck };
    }
    if (!dryRun) assertPageable(offset);
    const moved = await vault.move(from, to, { dryRun });
    const again = dryRun ? { from, to, dryRun } : { from: moved.from, to: moved.to, list: true };
    return {
      ...relinkReport(moved),
      queriesToCheck: stalePage(moved, again, offset),
      leftInPlace: brief(moved.leftInPlace),
    };
  },
});
