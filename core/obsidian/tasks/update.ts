import { localDate, parseDateArgument } from "../../base/dates.ts";
import { MynoteError } from "../../base/errors.ts";
import { describeEdit, editNote, type EditReport } from "../../edit/edit-note.ts";
import { foldSpelling } from "../../edit/fold.ts";
import { editLine } from "../../edit/part.ts";
import type { Edited } from "../../edit/place.ts";
import { refuseInvalidYaml } from "../../edit/properties.ts";
import { marginOf } from "../../markdown/block-text.ts";
import { filledLines, lineEnd, nextLine } from "../../markdown/lines.ts";
import { holdsPlaceholder } from "../../markdown/placeholder.ts";
import { applySplices } from "../../markdown/spans.ts";
import type { ParsedNote, Task } from "../../markdown/types.ts";
import type { Note } from "../../vault/types.ts";
import type { VaultFiles } from "../../vault/vault.ts";
import { type TaskNote, taskNotesOf } from "../tasknotes/settings.ts";
import { updateTaskNote } from "../tasknotes/update.ts";
import { factsOf, shownText, type TaskFacts, type TaskStatus, TYPE_OF_STATUS } from "./facts.ts";
import { endOfFields, type Field, findFields, spellField, valueOf, withoutFields } from "./fields.ts";
import { loadRules, dayOf, nextDay, type Rules, timeOf, withoutWhenDone } from "./recurrence.ts";
import { tasksSettings, markAfter, markOf, statusOf, type TasksSettings } from "./settings.ts";

/** The dates that move when a task recurs. The first that a task has is the one its rule counts from. */
const MOVING_DATES = ["due", "scheduled", "start"] as const;
const NOT_CARRIED_OVER = new Set(["created", "done", "cancelled", "id", "dependsOn"]);

export interface TaskChange {
  readonly line: number;
  readonly status: TaskStatus;
  /** The task's text as it was listed, or its whole line. */
  readonly expectedText?: string;
  /** The caller has shown, by the note's hash, that it knows the note as it is now. */
  readonly isCurrent?: boolean;
  /** The same call made the note's latest change. */
  readonly isRepeat?: boolean;
  /** `YYYY-MM-DD`; by default the local date. */
  readonly today?: string;
}

export interface TaskUpdated {
  readonly text: string;
  /** Absent when the task asked to be deleted on completion. */
  readonly task?: TaskFacts;
  readonly nextTask?: TaskFacts;
  readonly warning?: string;
}

/** Changes a task's status as the Tasks plugin does. */
export function updateTask(
  parsed: ParsedNote,
  change: TaskChange,
  settings: TasksSettings,
  rules: Rules,
): TaskUpdated {
  const { line, status, today = localDate(new Date()) } = change;
  const task = expectedTask(parsed, change);
  const mark = markOf(TYPE_OF_STATUS[status], settings);
  if (mark === undefined) {
    throw new MynoteError(
      "INVALID_ARGUMENT",
      `The Tasks plugin's settings in this vault have no status of the type ${TYPE_OF_STATUS[status]}.`,
    );
  }
  const isAlready =
    status === "open" ? task.mark === mark : statusOf(task.mark, settings).type === TYPE_OF_STATUS[status];
  if (isAlready) return { text: parsed.text, task: factsOf(task, settings) };

  if (status === "done" && !change.isCurrent) refuseRepeat(parsed, task, change, today, settings);

  const rest = parsed.text.slice(task.markSpan.end + 1, task.end);
  // Without the global filter it is a plain checkbox, of which only the mark changes.
  const isTask = task.text.includes(settings.globalFilter);
  const fields = isTask ? findFields(rest) : [];
  const isCompleted = status === "done";
  const rule = isCompleted ? valueOf(fields, "recurrence") : undefined;
  const next = rule && nextOccurrence(rest, fields, rule, today, settings, rules);
  const asksDeletion =
    isCompleted && valueOf(fields, "onCompletion")?.toLowerCase() === "delete" && (!rule || !!next);
  const isDeleted = asksDeletion && (!!next || !hasChildren(parsed, task));
  if (next && !isDeleted && holdsPlaceholder(next)) {
    throw new MynoteError(
      "SECRET_CHANGED",
      "This task recurs and holds a secret, which its next occurrence would copy. Ask the user to tick it in Obsidian.",
    );
  }

  const isDated = isTask && (isCompleted ? settings.setDoneDate : settings.setCancelledDate);
  const format = isDated ? dateFormat(parsed, fields, settings) : undefined;
  const own = isDeleted ? undefined : { mark, text: stamped(rest, fields, status, today, format) };
  const following = next ? { mark: markAfter(mark, settings), text: next } : undefined;
  const tasks = (settings.recurrenceOnNextLine ? [own, following] : [following, own]).filter((it) => !!it);
  const lead = parsed.text.slice(task.start, task.markSpan.start);
  const [ownFacts, nextTask] = [own, following].map(
    (each) => each && factsOf({ ...each, line: line + tasks.indexOf(each) }, settings),
  );
  return {
    text: editLine(
      parsed,
      line,
      "replace",
      tasks.map(({ mark, text }) => `${lead}${mark}]${text}`).join("\n"),
    ).text,
    task: ownFacts,
    nextTask,
    warning: isDeleted
      ? "The finished task was deleted, as its on-completion field asks."
      : rule && !next
        ? `No next occurrence was added: "${rule}" gives no later date from this task's dates.`
        : asksDeletion
          ? "The finished task was not deleted, since the lines nested in it would lose their place."
          : undefined,
  };
}

/** Completing a task can put another on its line: its next occurrence or, if it is deleted, its neighbour. */
function refuseRepeat(
  parsed: ParsedNote,
  task: Task,
  change: TaskChange,
  today: string,
  settings: TasksSettings,
): void {
  const fields = findFields(task.text);
  const below = parsed.tasks.find(({ line }) => line === task.line + 1);
  const belowFields = findFields(below?.text ?? "");
  const titleOf = (text: string, all: readonly Field[]): string =>
    withoutFields(text.slice(0, endOfFields(text)), all).trim();
  const followsCompleted =
    below !== undefined &&
    !settings.recurrenceOnNextLine &&
    valueOf(fields, "recurrence") !== undefined &&
    (settings.setDoneDate
      ? valueOf(belowFields, "done") === today
      : statusOf(below.mark, settings).type === "DONE") &&
    titleOf(below.text, belowFields) === titleOf(task.text, fields);
  // With no dates, one occurrence has the same text as the next.
  const hasOwnText = !valueOf(fields, "recurrence") || MOVING_DATES.some((name) => valueOf(fields, name));
  const isNamed = hasOwnText && change.expectedText !== undefined;
  if (isNamed || !(followsCompleted || change.isRepeat)) return;
  const proof = hasOwnText ? "its text as expectedText" : "the note's hash as expectedHash";
  throw new MynoteError(
    "CONFLICT",
    `The task on line ${task.line} was already completed, and another now stands there. To complete that one too, give ${proof}.`,
    { found: shownText(task.text) },
  );
}

function hasChildren({ text }: ParsedNote, task: Task): boolean {
  const indentAt = (start: number): number => marginOf(text.slice(start, lineEnd(text, start))).length;
  const below = filledLines(text, { start: nextLine(text, task.end), end: text.length });
  return below !== undefined && indentAt(below.start) > indentAt(task.start);
}

export function expectedTask(
  parsed: ParsedNote,
  { line, expectedText }: Pick<TaskChange, "line" | "expectedText">,
): Task {
  const task = parsed.tasks.find((each) => each.line === line);
  if (expectedText === undefined) {
    if (task) return task;
    throw new MynoteError(
      "TEXT_NOT_FOUND",
      `Line ${line} is not a task. List the note's tasks for their lines.`,
    );
  }
  const expected = foldSpelling(expectedText.trim()).text;
  const isExpected = (each: Task): boolean =>
    namesOf(parsed, each).some((name) => foldSpelling(name.trim()).text === expected);
  if (task && isExpected(task)) return task;
  const moved = parsed.tasks.find(isExpected);
  throw new MynoteError(
    "CONFLICT",
    `Line ${line} does not hold the expected task. ${moved ? `That text is now on line ${moved.line}.` : "List the note's tasks again."}`,
    { found: task && shownText(task.text) },
  );
}

/** The texts that identify a task. Without its dates, one occurrence of a recurring task is like the next. */
function namesOf(parsed: ParsedNote, task: Task): string[] {
  const fields = findFields(task.text);
  const names = [shownText(task.text), task.text, parsed.text.slice(task.start, task.end)];
  return valueOf(fields, "recurrence") ? names : [...names, withoutFields(task.text, fields)];
}

/** The format of this task's fields, else the plugin's, else that of the note's done dates, if it has any. */
function dateFormat(
  parsed: ParsedNote,
  fields: readonly Field[],
  { format }: TasksSettings,
): Field["format"] | undefined {
  if (fields.length > 0 || format) return fields.at(-1)?.format ?? format;
  return parsed.tasks.flatMap(({ text }) => findFields(text)).find(({ name }) => name === "done")?.format;
}

function stamped(
  text: string,
  fields: readonly Field[],
  status: TaskStatus,
  today: string,
  format?: Field["format"],
): string {
  const bare = withoutFields(
    text,
    fields.filter(({ name }) => name === "done" || name === "cancelled"),
  );
  if (!format || (status !== "done" && status !== "cancelled")) return bare;
  return withField(bare, endOfFields(bare), spellField(status, today, format));
}

function withField(text: string, offset: number, field: string): string {
  return applySplices(text, [{ start: offset, end: offset, text: field }]);
}

function nextOccurrence(
  text: string,
  fields: readonly Field[],
  rule: string,
  today: string,
  settings: TasksSettings,
  rules: Rules,
): string | undefined {
  const all = MOVING_DATES.flatMap((name) => fields.find((field) => field.name === name) ?? []);
  const isDropped = ({ name }: Field): boolean =>
    NOT_CARRIED_OVER.has(name) ||
    (name === "scheduled" && settings.removeScheduledDateOnRecurrence && all.length > 1);
  const dates = all.filter((field) => !isDropped(field));
  if (dates.some(({ value }) => Number.isNaN(timeOf(value)))) return undefined;
  const reference = timeOf(dates[0]?.value ?? today);
  const bareRule = withoutWhenDone(rule);
  const next = nextDay(rules, bareRule, bareRule === rule ? reference : timeOf(today));
  if (next === undefined) return undefined;
  const moved = applySplices(
    text,
    dates.map(({ value, valueStart }) => ({
      start: valueStart,
      end: valueStart + value.length,
      text: dayOf(timeOf(value) + next - reference),
    })),
  );
  const kept = withoutFields(moved.slice(0, endOfFields(moved)), fields.filter(isDropped));
  if (!settings.setCreatedDate) return kept;
  // The plugin writes the created date before the other dates.
  const left = findFields(kept);
  const firstDate = left.find(({ name }) => MOVING_DATES.some((date) => date === name));
  const offset = kept.slice(0, firstDate?.start).trimEnd().length;
  return withField(kept, offset, spellField("created", today, left.at(-1)!.format));
}

export interface StatusRequest extends Pick<TaskChange, "status" | "expectedText"> {
  /** Left out for a note that is itself a task. */
  readonly line?: number;
  /** For such a note: the day of completion or, if it recurs, which of its days. */
  readonly date?: string;
  readonly expectedHash?: string;
  /** Whether the caller's last edit was this same request, and left the note as it is now. */
  readonly isRepeatOn?: (note: Note) => boolean;
}

/** Saves a task's new status, by the vault's settings. */
export async function setTaskStatus(
  vault: VaultFiles,
  note: string,
  { line, date, expectedHash, isRepeatOn, ...task }: StatusRequest,
): Promise<EditReport & Omit<TaskUpdated, "text" | "task"> & { task?: TaskFacts | TaskNote }> {
  const rules = await loadRules();
  const isCurrent = expectedHash !== undefined;
  if (line !== undefined) {
    if (date)
      throw new MynoteError("INVALID_ARGUMENT", "date is only for a task that is a note, which has no line.");
    const settings = await tasksSettings(vault);
    const edit = (parsed: ParsedNote, file: Note): TaskUpdated =>
      updateTask(parsed, { ...task, line, isRepeat: isRepeatOn?.(file), isCurrent }, settings, rules);
    const { saved, outcome } = await editNote(vault, note, edit, expectedHash);
    return { ...describeEdit(saved), ...outcome };
  }
  const notes = await taskNotesOf(vault);
  const day = date && localDate(parseDateArgument(date, "date").date);
  const edit = (parsed: ParsedNote, file: Note): Edited => {
    refuseInvalidYaml(parsed);
    if (!notes?.isTask(file.path, parsed.properties)) {
      throw new MynoteError(
        "INVALID_ARGUMENT",
        `${file.path} is not a TaskNotes task. For a checkbox, give its line.`,
      );
    }
    const { text } = notes.read(file);
    if (task.expectedText !== undefined && task.expectedText.trim() !== text) {
      throw new MynoteError(
        "CONFLICT",
        `This note is the task "${text}". For a checkbox in it, give its line.`,
      );
    }
    const isRepeat = !isCurrent && isRepeatOn?.(file);
    return updateTaskNote(
      parsed,
      { status: task.status, date: day, isRepeat, now: new Date() },
      notes,
      rules,
    );
  };
  const { saved, outcome } = await editNote(vault, note, edit, expectedHash);
  return { ...describeEdit(saved), task: notes!.read(saved.note), ...outcome };
}
