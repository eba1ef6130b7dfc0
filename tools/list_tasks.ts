import { defineTool, MynoteError, page, z } from "mynote-mcp";
import { listTasks, PRIORITIES, TASK_STATUSES } from "mynote-mcp/unstable";
import { folder, limit, offset } from "./_arguments.ts";
import { excludedPart, includeExcluded } from "./_excluded.ts";

const DEFAULT_LIMIT = 100;

export default defineTool({
  name: "list_tasks",
  description: "List checkbox tasks, unfinished and earliest due first. Reads Tasks and Dataview fields.",
  toolset: "explore",
  effect: "read",
  input: {
    status: z.enum(TASK_STATUSES).optional(),
    dueBefore: z.string().optional().describe("YYYY-MM-DD, exclusive"),
    dueAfter: z.string().optional(),
    priority: z.enum(PRIORITIES).optional(),
    tags: z.array(z.string()).optional(),
    folder,
    note: z.string().optional(),
    includeExcluded,
    limit,
    offset,
  },
  async run({ note, folder, includeExcluded, limit = DEFAULT_LIMIT, offset, ...filter }, { vault }) {
    if (note !== undefined && folder !== undefined) {
      throw new MynoteError("INVALID_ARGUMENT", "Give note or folder, not both.");
    }
    const notes =
      note === undefined ? await vault.notes({ folder, withExcluded: true }) : [await vault.read(note)];
    const heldBack = new Set(
      includeExcluded || note ? [] : notes.filter((it) => it.excluded).map((it) => it.path),
    );
    const all = await listTasks(notes, filter);
    const shown = all.filter(({ path }) => !heldBack.has(path));
    const { items, ...paging } = page(shown, { limit, offset }, (task) => task);
    const skipped = note === undefined ? await vault.skipped() : undefined;
    return { ...paging, tasks: items, ...excludedPart(all.length - shown.length), skipped };
  },
});
