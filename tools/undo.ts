import { defineTool, page, parseDateArgument, z } from "mynote-mcp";
import { dryRun, offset } from "./_arguments.ts";
import { brief } from "./_lists.ts";
import { relinkReport } from "./_moves.ts";

const CHANGES_LISTED = 20;
const PATH_BYTES_PER_CHANGE = 600;

export default defineTool({
  name: "undo",
  description:
    "Take back (revert, roll back) what you did, keeping later edits. Default: your latest write; repeat to go further back.",
  toolset: "organize",
  comesWithWrites: true,
  othersChanges: "undo",
  effect: "destructive",
  instructions: "undo takes back a change.",
  input: {
    change: z.string().optional().describe("The id that a write returned"),
    changes: z.array(z.string()).optional().describe("Several ids, undone as one"),
    since: z.string().optional().describe("Date or time: undo all from then on"),
    notes: z.array(z.string()).optional().describe("Only these files"),
    skipConflicts: z.boolean().optional(),
    list: z.boolean().optional().describe("Only list recent changes"),
    offset,
    dryRun,
  },
  async run({ change, changes, since, list, offset, ...options }, { vault }) {
    if (list) {
      const { items, ...rest } = page(await vault.changes(), { offset, limit: CHANGES_LISTED }, (entry) => ({
        ...entry,
        paths: brief(entry.paths, PATH_BYTES_PER_CHANGE),
      }));
      return { ...rest, changes: items };
    }
    const { paths, merged, conflicts, relinked, ...undone } = await vault.undo(
      changes ? [change ?? [], changes].flat() : change,
      {
        ...options,
        since: since === undefined ? undefined : parseDateArgument(since, "since").date,
      },
    );
    return {
      ...undone,
      paths: brief(paths),
      merged: merged && brief(merged),
      conflicts: conflicts && brief(conflicts),
      ...(relinked && relinkReport(relinked)),
    };
  },
});
