import { pageBytes, z } from "mynote-mcp";
import { dryRun } from "./_arguments.ts";
import { brief, defineVaultWide } from "./_lists.ts";

export default defineVaultWide({
  name: "rename_tag",
  description: "Change a tag's name, with its nested tags, everywhere in the vault.",
  toolset: "organize",
  effect: "destructive",
  input: { from: z.string().min(1), to: z.string(), dryRun },
  hints: {
    missingTag: ({ tool, error }) =>
      tool === "rename_tag" && error?.code === "TEXT_NOT_FOUND"
        ? [{ description: "See which tags there are", tool: "list_tags", args: {} }]
        : [],
  },
  async run({ from, to, dryRun }, { vault }) {
    const { count, updated, notUpdated, queriesToCheck, ...renamed } = await vault.renameTag(from, to, {
      dryRun,
    });
    return {
      ...renamed,
      tagsRenamed: count,
      updated: brief(updated),
      notUpdated: brief(notUpdated),
      queriesToCheck: brief(queriesToCheck, pageBytes() / 8),
    };
  },
});
