import { z } from "mynote-mcp";
import { dryRun } from "./_arguments.ts";
import { brief, defineVaultWide } from "./_lists.ts";
import { relinkReport } from "./_moves.ts";

export default defineVaultWide({
  name: "move_note",
  description:
    "Rename a note, attachment or folder, or move it to another folder, and update every link to it. Never overwrites.",
  toolset: "organize",
  effect: "destructive",
  instructions: "Rename with move_note, which mends the links.",
  input: {
    from: z.string(),
    to: z.string().describe("New path from the vault root, or a folder to move into"),
    dryRun,
  },
  aliases: { note: "from", source: "from", destination: "to" },
  async run({ from, to, dryRun }, { vault }) {
    const moved = await vault.move(from, to, { dryRun });
    return { ...relinkReport(moved), leftInPlace: brief(moved.leftInPlace) };
  },
});
