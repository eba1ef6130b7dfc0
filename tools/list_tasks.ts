import { MynoteError, type Note, page, type ParsedNote, type Task, z } from "mynote-mcp";
import {
  compareText,
  factsOf,
  forEachInSlices,
  isTagWithin,
  localDate,
  parseDateArgument,
  PRIORITIES,
  sortInSlices,
  statusOf,
  TASK_STATUSES,
  type TaskFacts,
} from "mynote-mcp/unstable";
import { folder, limit, offset } from "./_arguments.ts";
import { excludedPart, includeExcluded } from "./_excluded.ts";
import { defineVaultWide } from "./_lists.ts";

const DEFAULT_LIMIT = 100;

const input = {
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
};

type TaskFilter = z.output<z.ZodObject<typeof input>>;

export interface ListedTask extends TaskFacts {
  readonly path: string;
}

/** Unfinished tasks come first, then the earliest due, then the most important. */
async function listTasks(notes: readonly Note[], filter: TaskFilter): Promise<ListedTask[]> {
  const { status, priority, tags = [] } = filter;
  const [dueBefore, dueAfter] = (["dueBefore", "dueAfter"] as const).map(
    (name) => filter[name] && localDate(parseDateArgument(filter[name], name).date),
  );
  const listed: ListedTask[] = [];
  await forEachInSlices(notes, ({ path, parsed }) => {
    for (const task of withTags(parsed, tags)) {
      if (status && statusOf(task.mark) !== status) continue;
      const facts = factsOf(task);
      const fits =
        (!priority || (facts.priority ?? "none") === priority) &&
        (!dueBefore || (facts.due !== undefined && facts.due < dueBefore)) &&
        (!dueAfter || (facts.due !== undefined && facts.due > dueAfter));
      if (fits) listed.push({ path, ...facts });
    }
  });
  return sortInSlices(
    listed,
    (a, b) =>
      Number(isFinished(a)) - Number(isFinished(b)) ||
      compareText(a.due ?? "~", b.due ?? "~") ||
      PRIORITIES.indexOf(a.priority ?? "none") - PRIORITIES.indexOf(b.priority ?? "none") ||
      compareText(a.path, b.path) ||
      a.line - b.line,
  );
}

/** A tag on one task's line belongs to that task; a tag anywhere else, to every task of the note. */
function withTags(parsed: ParsedNote, wanted: readonly string[]): readonly Task[] {
  let { tasks } = parsed;
  if (wanted.length === 0 || tasks.length === 0) return tasks;
  // The names are known already, where each tag's place would have to be found and kept.
  if (!wanted.every((name) => parsed.tagNames.some((tag) => isTagWithin(tag, name.trim())))) return [];
  const taskLines = new Set(tasks.map(({ line }) => line));
  for (const name of wanted) {
    const matching = parsed.tags.filter((tag) => !tag.commented && isTagWithin(tag.name, name.trim()));
    const lines = new Set(matching.map(({ start }) => parsed.lineAt(start)));
    if ([...lines].every((line) => taskLines.has(line))) tasks = tasks.filter(({ line }) => lines.has(line));
  }
  return tasks;
}

function isFinished({ status }: TaskFacts): boolean {
  return status === "done" || status === "cancelled";
}

export default defineVaultWide(
  {
    name: "list_tasks",
    description: "List checkbox tasks, unfinished and earliest due first. Reads Tasks and Dataview fields.",
    toolset: "explore",
    effect: "read",
    input,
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
      return { ...paging, tasks: items, ...excludedPart(all.length - shown.length) };
    },
  },
  ({ note }) => note === undefined,
);
