import { MynoteError, page, z } from "mynote-mcp";
import { type LeftOut, PRIORITIES, TASK_STATUSES } from "mynote-mcp/unstable";
import { folder, limit, offset } from "./_arguments.ts";
import { excludedPart, includeExcluded } from "./_excluded.ts";
import { defineVaultWide } from "./_lists.ts";

const DEFAULT_LIMIT = 100;
/** With no filter, the most urgent tasks and the counts say more than a long page. */
const UNFILTERED_LIMIT = 25;

const filters = {
  status: z.enum(TASK_STATUSES).optional(),
  dueBefore: z.string().optional().describe("YYYY-MM-DD, exclusive"),
  dueAfter: z.string().optional(),
  scheduledBefore: z.string().optional(),
  priority: z.enum(PRIORITIES).optional(),
  tags: z.array(z.string()).optional(),
  folder,
  note: z.string().optional(),
};

function withNotice<Reply extends LeftOut>(reply: Reply): Reply & { notice?: string } {
  const { excluded, inTemplates, notTasks, archived } = reply;
  if (!inTemplates && !notTasks && !archived) return { ...reply, ...excludedPart(excluded) };
  const parts = [
    notTasks && `${notTasks} that the Tasks plugin's settings do not count as tasks`,
    archived && `${archived} archived`,
    inTemplates && `${inTemplates} in templates`,
    excluded && `${excluded} in the vault's "Excluded files"`,
  ];
  const notice = `Left out: ${parts.filter(Boolean).join(", ")}. Repeat with includeExcluded: true to see them.`;
  return { ...reply, notice };
}

export default defineVaultWide(
  {
    name: "list_tasks",
    description:
      "List to-do tasks (checkboxes, TaskNotes, Kanban cards): overdue and earliest due first. Or run a Tasks query.",
    toolset: "explore",
    effect: "read",
    input: {
      query: z.string().optional().describe("Tasks plugin lines: not done\ndue this week\ngroup by heading"),
      this: z.string().optional().describe("The query's note"),
      ...filters,
      includeExcluded,
      limit,
      offset,
    },
    async run({ query, this: own, includeExcluded, limit, offset, ...filter }, { vault }) {
      const isWhole = includeExcluded === true || filter.note !== undefined;
      const isFiltered = Object.values(filter).some((value) => value !== undefined);
      limit ??= isFiltered || query !== undefined ? DEFAULT_LIMIT : UNFILTERED_LIMIT;
      if (query === undefined) {
        if (own !== undefined)
          throw new MynoteError("INVALID_ARGUMENT", "this needs query. To list one note's tasks, give note.");
        const { tasks, counts, leftOut } = await vault.tasks({ ...filter, includeExcluded });
        const { items, ...paging } = page(tasks, { limit, offset }, (task) => task);
        const tip =
          leftOut.onlyScheduled &&
          "More tasks are scheduled by then, with no due date that early. Ask with scheduledBefore.";
        return withNotice({ ...paging, counts: paging.truncated && counts, tasks: items, ...leftOut, tip });
      }
      const among = isFiltered ? (await vault.tasks({ ...filter, includeExcluded: true })).tasks : undefined;
      return withNotice(
        await vault.queryTasks({ query, this: own, among, includeExcluded: isWhole, limit, offset }),
      );
    },
  },
  ({ note }) => note === undefined,
);
