import { dayIn } from "../../base/dates.ts";
import { isWithin, nameKey } from "../../base/paths.ts";
import { forEachInSlices } from "../../base/slices.ts";
import { clip, escapeRegExp } from "../../base/text.ts";
import { boardOf, isBoard } from "../../markdown/plugin-notes.ts";
import type { ParsedNote, Task } from "../../markdown/types.ts";
import type { Note } from "../../vault/types.ts";
import type { VaultFiles } from "../../vault/vault.ts";
import { loadMoment } from "../calendar.ts";
import { type Field, findFields, type Priority, valueOf } from "./fields.ts";
import { statusOf, type StatusType, type TasksSettings } from "./settings.ts";

export const TASK_STATUSES = ["open", "in_progress", "done", "cancelled"] as const;
export type TaskStatus = (typeof TASK_STATUSES)[number];

export const TYPE_OF_STATUS: Readonly<Record<TaskStatus, StatusType>> = {
  open: "TODO",
  in_progress: "IN_PROGRESS",
  done: "DONE",
  cancelled: "CANCELLED",
};

/** How each type is listed, and the marks that go without saying. */
const LISTED: Readonly<Record<StatusType, [status: TaskFacts["status"], usualMarks: string]>> = {
  TODO: ["open", " "],
  ON_HOLD: ["open", ""],
  IN_PROGRESS: ["in_progress", "/"],
  DONE: ["done", "xX"],
  CANCELLED: ["cancelled", "-"],
  NON_TASK: ["non_task", ""],
};

const SHOWN_LENGTH = 1000;

export interface TaskFacts {
  readonly line: number;
  readonly status: TaskStatus | "non_task";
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
  /** The nearest heading above it, which on a board is its lane. */
  readonly heading?: string;
}

export interface ReadTask {
  readonly task: Task;
  readonly fields: readonly Field[];
  readonly heading: string | undefined;
  readonly listed: ListedTask;
}

/** The mark of a listed task that gives none. */
export function usualMark(status: TaskFacts["status"]): string {
  return Object.values(LISTED)
    .find(([listed]) => listed === status)![1]
    .charAt(0);
}

export function shownText(text: string): string {
  return clip(text.trim(), SHOWN_LENGTH);
}

export function factsOf(
  { line, mark, text }: Pick<Task, "line" | "mark" | "text">,
  settings: TasksSettings,
  fields: readonly Field[] = findFields(text),
): TaskFacts {
  const [status, usualMarks] = LISTED[statusOf(mark, settings).type];
  return {
    line,
    status,
    mark: usualMarks.includes(mark) ? undefined : mark,
    text: shownText(text),
    priority: valueOf(fields, "priority") as Priority | undefined,
    due: valueOf(fields, "due"),
    scheduled: valueOf(fields, "scheduled"),
    start: valueOf(fields, "start"),
    done: valueOf(fields, "done"),
    recurrence: valueOf(fields, "recurrence"),
  };
}

/** Reads a note's tasks. With `only`, it sees no more than the plugin does when set to that format. */
export async function taskReader(
  vault: VaultFiles,
  settings: TasksSettings,
  only?: Field["format"],
): Promise<(note: Note) => Promise<ReadTask[]>> {
  const kanban = only ? undefined : await vault.pluginSettings("obsidian-kanban").catch(() => undefined);
  return async (note) => {
    const { path, parsed } = note;
    if (parsed.tasks.length === 0) return [];
    const noteDate = await dateInName(note, settings);
    const cardDate = !only && isBoard(parsed) ? await cardDates(parsed, kanban) : undefined;
    const { headings } = parsed;
    let above = 0;
    const read: ReadTask[] = [];
    await forEachInSlices(parsed.tasks, (task) => {
      while (above < headings.length && headings[above]!.line < task.line) above++;
      const heading = headings[above - 1]?.text || undefined;
      const fields = findFields(task.text, only);
      const facts = factsOf(task, settings, fields);
      const due = facts.due ?? cardDate?.(task.text);
      const scheduled = facts.scheduled ?? (due || facts.start ? undefined : noteDate);
      const listed = { path, ...facts, due, scheduled, heading: heading && shownText(heading) };
      read.push({ task, fields, heading, listed });
    });
    return read;
  };
}

/** Gives `YYYY-MM-DD` for a text in a Moment format. */
async function dayReader(format: unknown): Promise<(text: string) => string | undefined> {
  if (typeof format !== "string" || format === "") return () => undefined;
  const moment = await loadMoment();
  return (text) => {
    const date = moment(text, format, "en", true);
    return date.isValid() ? date.format("YYYY-MM-DD") : undefined;
  };
}

/** The scheduled date that a note's name gives to its undated tasks. */
async function dateInName({ path, title }: Note, settings: TasksSettings): Promise<string | undefined> {
  if (!settings.useFilenameAsScheduledDate) return undefined;
  const folders = settings.filenameAsDateFolders;
  if (folders.length > 0 && !folders.some((it) => isWithin(nameKey(path), nameKey(it)))) return undefined;
  return (await dayReader(settings.filenameAsScheduledDateFormat))(title) ?? dayIn(title);
}

/** Reads `@{date}` and `@[[date]]`. The board's own settings go before those of the Kanban plugin. */
async function cardDates(parsed: ParsedNote, plugin: unknown): Promise<(card: string) => string | undefined> {
  const { start = 0, end = 0 } = boardOf(parsed)?.settings ?? {};
  const block = parsed.text.slice(start, end);
  const setting = (key: string): unknown =>
    new RegExp(`"${key}": *"([^"\\\\]+)"`).exec(block)?.[1] ??
    parsed.properties[key] ??
    (plugin as Record<string, unknown> | undefined)?.[key];
  const own = setting("date-trigger");
  const trigger = escapeRegExp((typeof own === "string" && own) || "@");
  const pattern = new RegExp(`(?<!${trigger})${trigger}(?:\\{|\\[\\[?)([^{}[\\]]{1,100})[}\\]]`);
  const formatted = await dayReader(setting("date-format"));
  return (card) => {
    const written = pattern.exec(card)?.[1];
    return written && (formatted(written) ?? dayIn(written));
  };
}
