import { localDate, parseDateArgument } from "../../base/dates.ts";
import { forEachInSlices, sortInSlices } from "../../base/slices.ts";
import { clip, compareText } from "../../base/text.ts";
import { isTagWithin } from "../../markdown/tag-names.ts";
import type { ParsedNote, Task } from "../../markdown/types.ts";
import type { Note } from "../../vault/types.ts";
import { findFields, PRIORITIES, type Priority, valueOf } from "./fields.ts";
import { MARKS, statusOf, type TaskStatus } from "./status.ts";

const SHOWN_LENGTH = 1000;

export interface TaskFilter {
  readonly status?: TaskStatus;
  /** A date argument; that day itself is left out. */
  readonly dueBefore?: string;
  readonly dueAfter?: string;
  readonly priority?: Priority;
  /** Each must be on the task or its note. A tag also stands for those nested below it. */
  readonly tags?: readonly string[];
}

export interface TaskFacts {
  readonly line: number;
  readonly status: TaskStatus;
  /** Given when it is not the usual one for the status. */
  readonly mark?: string;
  readonly text: string;
  readonly priority?: Priority;
  readonly due?: string;
  readonly scheduled?: string;
  readonly start?: string;
  readonly done?: string;
  readonly recurrence?: string;
}

export interface ListedTask extends TaskFacts {
  readonly path: string;
}

/** Unfinished tasks come first, then the earliest due, then the most important. */
export async function listTasks(notes: readonly Note[], filter: TaskFilter): Promise<ListedTask[]> {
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

export function factsOf({ line, mark, text }: Pick<Task, "line" | "mark" | "text">): TaskFacts {
  const status = statusOf(mark);
  const fields = findFields(text);
  return {
    line,
    status,
    mark: MARKS[status] === mark.toLowerCase() ? undefined : mark,
    text: clip(text.trim(), SHOWN_LENGTH),
    priority: valueOf(fields, "priority") as Priority | undefined,
    due: valueOf(fields, "due"),
    scheduled: valueOf(fields, "scheduled"),
    start: valueOf(fields, "start"),
    done: valueOf(fields, "done"),
    recurrence: valueOf(fields, "recurrence"),
  };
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
