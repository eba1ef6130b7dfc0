import { memo } from "../../base/collections.ts";
import { DAY_MS, localDate } from "../../base/dates.ts";
import { awaitEachInSlices, sortInSlices } from "../../base/slices.ts";
import { compareText } from "../../base/text.ts";
import { marginOf } from "../../markdown/block-text.ts";
import { MAY_HOLD_TASK } from "../../markdown/quick-tests.ts";
import { matchAt } from "../../markdown/spans.ts";
import { type ListedTask, type ReadTask, taskReader } from "../../obsidian/tasks/facts.ts";
import { endOfFields, type Field, PRIORITIES, valueOf, withoutFields } from "../../obsidian/tasks/fields.ts";
import { loadRules, spellRule, timeOf, withoutWhenDone } from "../../obsidian/tasks/recurrence.ts";
import { type Status, STATUS_TYPES, statusOf, type TasksSettings } from "../../obsidian/tasks/settings.ts";
import type { Note, VaultFile, VaultIndex } from "../../vault/types.ts";
import type { VaultFiles } from "../../vault/vault.ts";

export const DATE_FIELDS = ["due", "scheduled", "start", "created", "done", "cancelled"] as const;

/** The start of a day in UTC. NaN is a date that the calendar lacks, and undefined a missing one. */
export type Day = number | undefined;

/** A task as the query language sees it. */
export interface Row extends Readonly<Record<(typeof DATE_FIELDS)[number], Day>> {
  readonly listed: ListedTask;
  readonly note: Note;
  readonly status: Status;
  readonly isDone: boolean;
  readonly isSubItem: boolean;
  readonly heading: string;
  /** Without its fields and the global filter. */
  readonly description: string;
  /** With the global filter. */
  readonly wholeDescription: string;
  readonly tags: readonly string[];
  /** A place in `PRIORITIES`. */
  readonly priority: number;
  readonly urgency: number;
  /** Empty unless the rule is understood. */
  readonly recurrence: string;
  readonly id: string;
  readonly dependsOn: readonly string[];
}

/** The plugin has its own idea of a tag, which takes in `#1` and a tag in a code span. */
const TAG = /(?<!\S)#[^ !@#$%^&*(),.?":{}|<>]+/g;
const PRIORITY_WEIGHTS = [1.5, 1, 0.65, 0.325, 0, -0.3];

const collator = new Intl.Collator(undefined, { numeric: true });

export function compareKeys(a: string | number, b: string | number): number {
  if (a === b) return 0;
  return typeof a === "string" ? collator.compare(a, b as string) : a < (b as number) ? -1 : 1;
}

/** Invalid dates sort first, and missing ones last. */
export function dayKey(day: Day): number {
  return day === undefined ? Infinity : Number.isNaN(day) ? -Infinity : day;
}

/** Keeps each note's tasks, and all of them in the default order, until a note, the settings or the day change. */
class TaskIndex implements VaultIndex {
  readonly notes = new Map<string, Note>();
  basis = "";
  read = new WeakMap<Note, readonly Row[]>();
  sorted: Promise<readonly Row[]> | undefined;

  set(file: VaultFile): void {
    this.delete(file.path);
    if (file.kind !== "note" || !MAY_HOLD_TASK.test(file.text)) return;
    this.notes.set(file.path, file);
    this.sorted = undefined;
  }

  delete(path: string): void {
    if (this.notes.delete(path)) this.sorted = undefined;
  }
}

/** Every task that the caller may see, in the plugin's default order. */
export async function allRows(vault: VaultFiles, settings: TasksSettings): Promise<readonly Row[]> {
  const index = await vault.index(TaskIndex);
  const today = localDate(new Date());
  const kanban = settings.format ? undefined : await vault.pluginSettings("obsidian-kanban").catch(() => {});
  const basis = JSON.stringify([today, settings, kanban]);
  if (index.basis !== basis) Object.assign(index, { basis, read: new WeakMap(), sorted: undefined });
  return (index.sorted ??= readRows(vault, [...index.notes.values()], index.read, settings, timeOf(today)));
}

async function readRows(
  vault: VaultFiles,
  notes: readonly Note[],
  known: WeakMap<Note, readonly Row[]>,
  settings: TasksSettings,
  today: number,
): Promise<Row[]> {
  const [read, rules] = await Promise.all([taskReader(vault, settings, settings.format), loadRules()]);
  const spell = memo((rule) => spellRule(rules, rule) ?? "");
  const rows: Row[] = [];
  await awaitEachInSlices(notes, async (note) => {
    if (!known.has(note)) {
      const own: Row[] = [];
      await awaitEachInSlices(await read(note), (each) => {
        if (each.task.text.includes(settings.globalFilter))
          own.push(rowOf(note, each, settings, today, spell));
      });
      known.set(note, own);
    }
    for (const row of known.get(note)!) rows.push(row);
  });
  return sortInSlices(
    rows,
    (a, b) =>
      STATUS_TYPES.indexOf(a.status.type) - STATUS_TYPES.indexOf(b.status.type) ||
      b.urgency - a.urgency ||
      compareKeys(dayKey(a.due), dayKey(b.due)) ||
      a.priority - b.priority ||
      compareKeys(a.note.path, b.note.path) ||
      compareText(a.note.path, b.note.path),
  );
}

function rowOf(
  note: Note,
  { task, fields, heading = "", listed }: ReadTask,
  settings: TasksSettings,
  today: number,
  spell: (rule: string) => string,
): Row {
  const status = statusOf(task.mark, settings);
  const whole = descriptionOf(task.text, fields);
  const dayOf = (text: string | undefined): Day => (text === undefined ? undefined : timeOf(text));
  const [due, scheduled, start] = [listed.due, listed.scheduled, listed.start].map(dayOf);
  const priority = PRIORITIES.indexOf(listed.priority ?? "none");
  const rule = listed.recurrence ?? "";
  // A rule counts from the task's main date, so that must be a real one.
  const canCount = !Number.isNaN(due ?? scheduled ?? start) || withoutWhenDone(rule) !== rule;
  const indent = marginOf(note.text.slice(task.start, task.markSpan.start));
  return {
    listed,
    note,
    status,
    isDone: listed.status !== "open" && listed.status !== "in_progress",
    isSubItem: indent.replace(/^.*> ?/, "") !== "",
    heading,
    description: whole.replace(settings.globalFilter, "").trim(),
    wholeDescription: whole,
    tags: (whole.match(TAG) ?? []).filter((tag) => tag !== settings.globalFilter),
    priority,
    urgency: urgencyOf({ due, scheduled, start, priority }, today),
    recurrence: rule && canCount ? spell(rule) : "",
    id: valueOf(fields, "id") ?? "",
    dependsOn: valueOf(fields, "dependsOn")?.split(/ *, */) ?? [],
    due,
    scheduled,
    start,
    created: dayOf(valueOf(fields, "created")),
    done: dayOf(listed.done),
    cancelled: dayOf(valueOf(fields, "cancelled")),
  };
}

/** The text without its fields, as the plugin puts it together again: with one space before each last tag. */
function descriptionOf(text: string, fields: readonly Field[]): string {
  // A comma may part Dataview fields.
  const spans = fields.map((field) => ({
    ...field,
    end: field.end + (matchAt(/ *,/y, text, field.end)?.[0].length ?? 0),
  }));
  const parts = withoutFields(text.slice(0, endOfFields(text)), spans)
    .trim()
    .split(/(\s+)/);
  for (let at = parts.length - 1; at > 0 && parts[at]!.match(TAG)?.[0] === parts[at]; at -= 2)
    parts[at - 1] = " ";
  return parts.join("");
}

/** The terms are added in the plugin's order, since rounding decides between tasks that are nearly equal. */
function urgencyOf(
  {
    due = NaN,
    scheduled = NaN,
    start = NaN,
    priority,
  }: Pick<Row, "due" | "scheduled" | "start" | "priority">,
  today: number,
): number {
  const overdue = (today - due) / DAY_MS;
  const nearness = overdue >= 7 ? 1 : ((Math.max(overdue, -14) + 14) * 0.8) / 21 + 0.2;
  return (
    (nearness * 12 || 0) +
    (scheduled <= today ? 5 : 0) -
    (start > today ? 3 : 0) +
    PRIORITY_WEIGHTS[priority]! * 6
  );
}
