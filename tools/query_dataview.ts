import { z } from "mynote-mcp";
import { limit, offset } from "./_arguments.ts";
import { defineVaultWide } from "./_lists.ts";

export default defineVaultWide({
  name: "query_dataview",
  description:
    "Run a Dataview query (LIST, TABLE, TASK, CALENDAR) on properties and key:: value fields, in any vault. " +
    'E.g. TABLE average(rows.steps) FROM "Daily" WHERE steps GROUP BY dateformat(file.day, "yyyy-MM")',
  toolset: "explore",
  effect: "read",
  input: {
    query: z.string(),
    this: z.string().optional().describe("Note that `this` means"),
    limit,
    offset,
  },
  aliases: { note: "this" },
  run: (request, { vault }) => vault.queryDataview(request),
});
