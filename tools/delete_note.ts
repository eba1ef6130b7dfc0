import { pageBytes, z } from "mynote-mcp";
import { dryRun, note } from "./_arguments.ts";
import { brief, defineVaultWide } from "./_lists.ts";

export default defineVaultWide({
  name: "delete_note",
  description:
    "Delete (remove, get rid of) a note, attachment or `folder/`. It goes to the vault's trash; lists the links left dangling.",
  toolset: "organize",
  effect: "destructive",
  input: { note, permanent: z.boolean().optional().describe("Skip the trash"), dryRun },
  async run({ note, permanent, dryRun }, { vault }) {
    const { dangling, leftInPlace, ...removed } = await vault.remove(note, { permanent, dryRun });
    return {
      ...removed,
      dangling: brief(dangling, pageBytes() / 2),
      leftInPlace: brief(leftInPlace),
    };
  },
});
