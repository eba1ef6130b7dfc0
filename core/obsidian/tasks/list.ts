import { addCount } from "../../base/collections.ts";
import { dayIn, localDate, parseDateArgument } from "../../base/dates.ts";
import { MynoteError } from "../../base/errors.ts";
import { awaitEachInSlices, forEachInSlices, sortInSlices } from "../../base/slices.ts";
import { compareText } from "../../base/text.ts";
import { isTagWithin } from "../../markdown/tag-names.ts";
import type { ParsedNote } from "../../markdown/types.ts";
import type { Note } from "../../vault/types.ts";
import type { VaultFiles } from "../../vault/vault.ts";
import { templateTest } from "../settings.ts";
import { type TaskNote, taskNotesOf } from "../tasknotes/settings.ts";
import { type ListedTask, type TASK_STATUSES, taskReader } from "./facts.ts";
import { PRIORITIES, type Priority } from "./fields.ts";
import { tasksSettings } from "./settings.ts";

export interface TaskFilter {
  readonly status?: (typeof TASK_STATUSES)[number];
  /** `YYYY-MM-DD`, which itself is left out. */
  readonly dueBefore?: string;
  readonly dueAfter?: string;
  readonly scheduledBefore?: string;
  readonly priority?: (typeof PRIORITIES)[number];
  readonly tags?: readonly string[];
  readonly folder?: string;
  readonly note?: string;
  /** Leaves no task out. */
  readonly includeExcluded?: boolean;
}

/** What a list holds back, and why. */
export interface LeftOut {
  excluded?: number;
  inTemplates?: number;
  /** Checkboxes that lack the Tasks plugin's global filter, or whose status it calls no task. */
  notTasks?: number;
  /** TaskNotes tasks that carry its archive tag. */
  archived?: number;
  /** Unfinished TaskNotes tasks that `dueBefore` leaves out, though they are scheduled before that day. */
  onlyScheduled?: number;
}

export type AnyTask = ListedTask | TaskNote;

/** How many tasks have each status, and how many unfinished ones are late or due today. */
export type TaskCounts = Partial<Record<AnyTask["status"] | "overdue" | "dueToday", number>>;

/** Checkboxes, and notes that are tasks. Unfinished ones come first, then the earliest due, then the most important. */
export async function listTasks(
  vault: VaultFiles,
  { note, folder, status, priority, tags = [], includeExcluded, ...filter }: TaskFilter = {},
): Promise<{ tasks: AnyTask[]; counts: TaskCounts; leftOut: LeftOut }> {
  if (note !== undefined && folder !== undefined) {
    throw new MynoteError("INVALID_ARGUMENT", "Give note or folder, not both.");
  }
  const isWhole = includeExcluded === true || note !== undefined;
  const [dueBefore, dueAfter, scheduledBefore] = (["dueBefore", "dueAfter", "scheduledBefore"] as const).map(
    (name) => filter[name] && localDate(parseDateArgument(filter[name], name).date),
  );
  const notes: Note[] =
    note === undefined ? await vault.notes({ folder, withExcluded: true }) : [await vault.read(note)];
  const settings = await tasksSettings(vault);
  const read = await taskReader(vault, settings);
  const isTemplate = isWhole ? undefined : await templateTest(vault);
  const taskNotes = await taskNotesOf(vault);
  const found: { task: AnyTask; rank: number }[] = [];
  const leftOut: LeftOut = {};
  const placeOf = (file: Note): keyof LeftOut | undefined =>
    file.excluded ? "excluded" : isTemplate?.(file.path) ? "inTemplates" : undefined;
  const offer = (task: AnyTask, level: Priority, reason: keyof LeftOut | undefined): void => {
    const [due, scheduled] = [dayPart(task.due), dayPart(task.scheduled)];
    const fits =
      (!status || task.status === status) &&
      (!priority || level === priority) &&
      (!dueAfter || (due !== undefined && due > dueAfter)) &&
      (!scheduledBefore || (scheduled !== undefined && scheduled < scheduledBefore));
    if (!fits) return;
    if (dueBefore && !(due && due < dueBefore)) {
      // The plugin's own view of what is overdue shows these too.
      const isLate = !task.line && !reason && !isFinished(task) && scheduled && scheduled < dueBefore;
      if (isLate) leftOut.onlyScheduled = (leftOut.onlyScheduled ?? 0) + 1;
    } else if (reason && !isWhole) leftOut[reason] = (leftOut[reason] ?? 0) + 1;
    else found.push({ task, rank: PRIORITIES.indexOf(level) });
  };
  const withBoxes: Note[] = [];
  await forEachInSlices(notes, (file) => {
    const { parsed } = file;
    if (parsed.tasks.length > 0) withBoxes.push(file);
    if (!taskNotes?.isTask(file.path, parsed.properties) || !tagTest(parsed, tags)) return;
    const task = taskNotes.read(file);
    offer(
      task,
      taskNotes.levelOf(task.priority),
      taskNotes.isArchived(parsed.properties) ? "archived" : placeOf(file),
    );
  });
  await awaitEachInSlices(withBoxes, async (file) => {
    const isTagged = tagTest(file.parsed, tags);
    if (!isTagged) return;
    const place = placeOf(file);
    await forEachInSlices(await read(file), ({ task, listed }) => {
      // An empty box is a template's place for a task.
      if (listed.text === "" || !isTagged(task.line)) return;
      const isTask = listed.status !== "non_task" && task.text.includes(settings.globalFilter);
      offer(listed, listed.priority ?? "none", isTask ? place : "notTasks");
    });
  });
  const sorted = await sortInSlices(
    found,
    ({ task: a, rank }, { task: b, rank: otherRank }) =>
      Number(isFinished(a)) - Number(isFinished(b)) ||
      compareText(a.due ?? "~", b.due ?? "~") ||
      rank - otherRank ||
      compareText(a.scheduled ?? "~", b.scheduled ?? "~") ||
      compareText(a.path, b.path) ||
      (a.line ?? 0) - (b.line ?? 0),
  );
  const tasks = sorted.map(({ task }) => task);
  return { tasks, counts: countsOf(tasks), leftOut };
}

/** A note's date may go on with a time, or be no date at all. */
function dayPart(date: string | undefined): string | undefined {
  return date?.length === "YYYY-MM-DD".length && date[4] === "-" ? date : date && dayIn(date);
}

function countsOf(tasks: readonly AnyTask[]): TaskCounts {
  const today = localDate(new Date());
  const counts = new Map<string, number>();
  for (const task of tasks) {
    addCount(counts, task.status, 1);
    const due = isFinished(task) ? undefined : dayPart(task.due);
    if (due && due <= today) addCount(counts, due < today ? "overdue" : "dueToday", 1);
  }
  return Object.fromEntries(counts);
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

function isFinished({ status }: AnyTask): boolean {
  return status !== "open" && status !== "in_progress";
}
