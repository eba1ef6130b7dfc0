import { MynoteError, page, z } from "mynote-mcp";
import { type LeftOut, PRIORITIES, TASK_STATUSES } from "mynote-mcp/unstable";
import { folder, limit, offset } from "./_arguments.ts";
import { excludedPart, includeExcluded } from "./_excluded.ts";
import { defineVaultWide } from "./_lists.ts";

const DEFAULT_LIMIT = 100;

const filters = {
  status: z.enum(TASK_STATUSES).optional(),
  dueBefore: z.string().optional().describe("YYYY-MM-DD, exclusive"),
  dueAfter: z.string().optional(),
  priority: z.enum(PRIORITIES).optional(),
  tags: z.array(z.string()).optional(),
  folder,
  note: z.string().optional(),
};

function withNotice<Reply extends LeftOut>(reply: Reply): Reply & { notice?: string } {
  const { excluded, inTemplates, notTasks } = reply;
  if (!inTemplates && !notTasks) return { ...reply, ...excludedPart(excluded) };
  const parts = [
    notTasks && `${notTasks} that the Tasks plugin's settings do not count as tasks`,
    inTemplates && `${inTemplates} in templates`,
    excluded && `${excluded} in the vault's "Excluded files"`,
  ];
  const notice = `Checkboxes left out: ${parts.filter(Boolean).join(", ")}. Repeat with includeExcluded: true to see them.`;
  return { ...reply, notice };
}

export default defineVaultWide(
  {
    name: "list_tasks",
    description:
      "List checkbox tasks and Kanban cards, unfinished and earliest due first, or run a Tasks query.",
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
    async run({ query, this: own, includeExcluded, limit = DEFAULT_LIMIT, offset, ...filter }, { vault }) {
      const isWhole = includeExcluded === true || filter.note !== undefined;
      if (query === undefined) {
        if (own !== undefined)
          throw new MynoteError("INVALID_ARGUMENT", "this needs query. To list one note's tasks, give note.");
        const { tasks, leftOut } = await vault.tasks({ ...filter, includeExcluded });
        const { items, ...paging } = page(tasks, { limit, offset }, (task) => task);
        return withNotice({ ...paging, tasks: items, ...leftOut });
      }
      const isFiltered = Object.values(filter).some((value) => value !== undefined);
      const among = isFiltered ? (await vault.tasks({ ...filter, includeExcluded: true })).tasks : undefined;
      return withNotice(
        await vault.queryTasks({ query, this: own, among, includeExcluded: isWhole, limit, offset }),
      );
    },
  },
  ({ note }) => note === undefined,
);
