import { localDate, parseDateArgument } from "../../base/dates.ts";
import { MynoteError } from "../../base/errors.ts";
import { awaitEachInSlices, forEachInSlices, sortInSlices } from "../../base/slices.ts";
import { compareText } from "../../base/text.ts";
import { isTagWithin } from "../../markdown/tag-names.ts";
import type { ParsedNote } from "../../markdown/types.ts";
import type { Note } from "../../vault/types.ts";
import type { VaultFiles } from "../../vault/vault.ts";
import { templateTest } from "../settings.ts";
import { type ListedTask, type TASK_STATUSES, taskReader } from "./facts.ts";
import { PRIORITIES } from "./fields.ts";
import { tasksSettings } from "./settings.ts";

export interface TaskFilter {
  readonly status?: (typeof TASK_STATUSES)[number];
  /** `YYYY-MM-DD`, which itself is left out. */
  readonly dueBefore?: string;
  readonly dueAfter?: string;
  readonly priority?: (typeof PRIORITIES)[number];
  readonly tags?: readonly string[];
  readonly folder?: string;
  readonly note?: string;
  /** Leaves no checkbox out. */
  readonly includeExcluded?: boolean;
}

/** What a list holds back, and why. */
export interface LeftOut {
  excluded?: number;
  inTemplates?: number;
  /** Checkboxes that lack the Tasks plugin's global filter, or whose status it calls no task. */
  notTasks?: number;
}

/** Unfinished tasks come first, then the earliest due, then the most important. */
export async function listTasks(
  vault: VaultFiles,
  { note, folder, status, priority, tags = [], includeExcluded, ...filter }: TaskFilter = {},
): Promise<{ tasks: ListedTask[]; leftOut: LeftOut }> {
  if (note !== undefined && folder !== undefined) {
    throw new MynoteError("INVALID_ARGUMENT", "Give note or folder, not both.");
  }
  const isWhole = includeExcluded === true || note !== undefined;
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
