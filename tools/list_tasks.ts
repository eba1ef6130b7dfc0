import { MynoteError, type Note, page, type ParsedNote, type Vault, z } from "mynote-mcp";
import {
  awaitEachInSlices,
  compareText,
  forEachInSlices,
  isTagWithin,
  type ListedTask,
  localDate,
  parseDateArgument,
  PRIORITIES,
  queryTasks,
  sortInSlices,
  TASK_STATUSES,
  taskReader,
  tasksSettings,
  templateTest,
} from "mynote-mcp/unstable";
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

type TaskFilter = z.output<z.ZodObject<typeof filters>>;

/** What a list holds back, and why. */
interface LeftOut {
  excluded?: number;
  inTemplates?: number;
  /** Checkboxes that lack the Tasks plugin's global filter, or whose status it calls no task. */
  notTasks?: number;
}

/** Unfinished tasks come first, then the earliest due, then the most important. */
async function listTasks(
  vault: Vault,
  { note, folder, status, priority, tags = [], ...filter }: TaskFilter,
  isWhole: boolean,
): Promise<{ tasks: ListedTask[]; leftOut: LeftOut }> {
  if (note !== undefined && folder !== undefined) {
    throw new MynoteError("INVALID_ARGUMENT", "Give note or folder, not both.");
  }
  const [dueBefore, dueAfter] = (["dueBefore", "dueAfter"] as const).map(
    (name) => filter[name] && localDate(parseDateArgument(filter[name], name).date),
  );
  const notes: Note[] =
    note === undefined ? await vault.notes({ folder, withExcluded: true }) : [await vault.read(note)];
  const settings = await tasksSettings(vault);
  const read = await taskReader(vault, settings);
  const isTemplate = isWhole ? undefined : await templateTest(vault);
  const found: ListedTask[] = [];
  const leftOut: LeftOut = {};
  const withTasks: Note[] = [];
  await forEachInSlices(notes, (file) => {
    if (file.parsed.tasks.length > 0) withTasks.push(file);
  });
  await awaitEachInSlices(withTasks, async (file) => {
    const isTagged = tagTest(file.parsed, tags);
    if (!isTagged) return;
    const place = file.excluded ? "excluded" : isTemplate?.(file.path) ? "inTemplates" : undefined;
    await forEachInSlices(await read(file), ({ task, listed }) => {
      const fits =
        (!status || listed.status === status) &&
        (!priority || (listed.priority ?? "none") === priority) &&
        (!dueBefore || (listed.due !== undefined && listed.due < dueBefore)) &&
        (!dueAfter || (listed.due !== undefined && listed.due > dueAfter)) &&
        isTagged(task.line);
      if (!fits) return;
      const isTask = listed.status !== "non_task" && task.text.includes(settings.globalFilter);
      const reason = isWhole ? undefined : isTask ? place : "notTasks";
      if (reason) leftOut[reason] = (leftOut[reason] ?? 0) + 1;
      else found.push(listed);
    });
  });
  const tasks = await sortInSlices(
    found,
    (a, b) =>
      Number(isFinished(a)) - Number(isFinished(b)) ||
      compareText(a.due ?? "~", b.due ?? "~") ||
      PRIORITIES.indexOf(a.priority ?? "none") - PRIORITIES.indexOf(b.priority ?? "none") ||
      compareText(a.path, b.path) ||
      a.line - b.line,
  );
  return { tasks, leftOut };
}

/**
 * A tag on one task's line belongs to that task; a tag anywhere else, to every task of the note.
 * Undefined when the note lacks one of the tags.
 */
function tagTest(parsed: ParsedNote, wanted: readonly string[]): ((line: number) => boolean) | undefined {
  // The names are known already, where each tag's place would have to be found and kept.
  if (!wanted.every((name) => parsed.tagNames.some((tag) => isTagWithin(tag, name.trim())))) return undefined;
  const required = wanted.flatMap((name) => {
    const taskLines = new Set(parsed.tasks.map(({ line }) => line));
    const matching = parsed.tags.filter((tag) => !tag.commented && isTagWithin(tag.name, name.trim()));
    const lines = new Set(matching.map(({ start }) => parsed.lineAt(start)));
    return [...lines].every((line) => taskLines.has(line)) ? lines : [];
  });
  return (line) => required.every((lines) => lines.has(line));
}

function isFinished({ status }: ListedTask): boolean {
  return status !== "open" && status !== "in_progress";
}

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
        const { tasks, leftOut } = await listTasks(vault, filter, isWhole);
        const { items, ...paging } = page(tasks, { limit, offset }, (task) => task);
        return withNotice({ ...paging, tasks: items, ...leftOut });
      }
      const isFiltered = Object.values(filter).some((value) => value !== undefined);
      const among = isFiltered ? (await listTasks(vault, filter, true)).tasks : undefined;
      return withNotice(
        await queryTasks(vault, { query, this: own, among, includeExcluded: isWhole, limit, offset }),
      );
    },
  },
  ({ note }) => note === undefined,
);
