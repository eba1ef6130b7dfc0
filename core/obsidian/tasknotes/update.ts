// Follows sections 4 and 5 of github.com/callumalpass/tasknotes-spec.
import { localDate } from "../../base/dates.ts";
import { MynoteError } from "../../base/errors.ts";
import { isRecord } from "../../base/json.ts";
import { clip } from "../../base/text.ts";
import type { Edited } from "../../edit/place.ts";
import { setProperties } from "../../edit/properties.ts";
import { applySplices } from "../../markdown/spans.ts";
import type { ParsedNote } from "../../markdown/types.ts";
import type { TaskStatus } from "../tasks/facts.ts";
import { dayOf, firstDay, type Rules, timeOf } from "../tasks/recurrence.ts";
import { asProperty, type Properties, type TaskNotes } from "./settings.ts";

const START = /DTSTART:(\d{4})(\d\d)(\d\d)(?:T\d{6}Z?)?[;\s]*/;
const MAX_RULE_LENGTH = 500;

export interface NoteChange {
  readonly status: TaskStatus;
  /** `YYYY-MM-DD`: the day of completion, or which occurrence of a recurring task. */
  readonly date?: string;
  /** The same call made the note's latest change. */
  readonly isRepeat?: boolean;
  readonly now: Date;
}

/** New values by each field's default name. Undefined removes one. */
interface Plan {
  readonly fields: Record<string, unknown>;
  readonly warning?: string;
}

/** Changes the status of a note that is a task or, if it recurs, of one occurrence. */
export function updateTaskNote(
  parsed: ParsedNote,
  change: NoteChange,
  notes: TaskNotes,
  rules: Rules,
): Edited {
  const { properties } = parsed;
  const rule = notes.text(properties, "recurrence");
  // A rule in another form would be passed over, and the whole series finished in place of one day.
  const written = properties[notes.key("recurrence")];
  if (isRecord(written) || (rule && !/FREQ=/i.test(rule))) throw unknownRule(rule ?? JSON.stringify(written));
  const isUnderWay = notes.statusOf(notes.text(properties, "status")) === "open";
  const isOfOneDay =
    rule && change.status !== "in_progress" && (change.status !== "open" || change.date || isUnderWay);
  const { fields, warning } = isOfOneDay
    ? planOccurrence(properties, rule, change, notes, rules)
    : planStatus(properties, change, notes);
  if (Object.keys(fields).length === 0) return { text: parsed.text, warning };
  fields.dateModified = change.now.toISOString();
  if (change.status === "done" && notes.data.autoStopTimeTrackingOnComplete !== false) {
    const entries = properties[notes.key("timeEntries")];
    const stop = (entry: Properties): Properties =>
      entry.startTime && !entry.endTime ? { ...entry, endTime: fields.dateModified } : entry;
    if (Array.isArray(entries)) fields.timeEntries = entries.map((entry) => entry && stop(entry));
  }
  const changes = Object.entries(fields).map(([field, value]) => [notes.key(field), value] as const);
  const set = Object.fromEntries(changes.filter(([, value]) => value !== undefined));
  const remove = changes.flatMap(([key, value]) => (value === undefined ? [key] : []));
  const { text } = setProperties(parsed, set, remove);
  if (!isOfOneDay || change.status !== "done" || !notes.data.resetCheckboxesOnRecurrence)
    return { text, warning };
  // The properties lie above every box, so all have moved by the same length.
  const moved = text.length - parsed.text.length;
  const unticked = parsed.tasks
    .filter(({ mark }) => /x/i.test(mark))
    .map(({ markSpan: { start, end } }) => ({ start: start + moved, end: end + moved, text: " " }));
  return { text: applySplices(text, unticked), warning };
}

function planStatus(properties: Properties, { status, date, now }: NoteChange, notes: TaskNotes): Plan {
  const old = notes.text(properties, "status");
  const value = notes.valueFor(status);
  if (status === "open" ? old === value : notes.statusOf(old) === status) return { fields: {} };
  if (value === undefined) {
    throw new MynoteError(
      "INVALID_ARGUMENT",
      `No TaskNotes status in this vault means ${status}. Set the property "${notes.key("status")}" to one of: ${notes.statusValues.join(", ")}.`,
    );
  }
  const series = notes.text(properties, "recurrence_parent");
  return {
    fields: {
      status: asProperty(value),
      completedDate: status === "done" ? (date ?? localDate(now)) : undefined,
    },
    warning:
      series && `This is one day of ${clip(series, 200)}. Update that task too, giving the day as date.`,
  };
}

function planOccurrence(
  properties: Properties,
  rule: string,
  { status, date, isRepeat, now }: NoteChange,
  notes: TaskNotes,
  rules: Rules,
): Plan {
  const today = localDate(now);
  const isRolling = notes.text(properties, "recurrence_anchor") === "completion";
  const current = notes.occurrence(properties);
  const day = date ?? (isRolling && status === "done" ? today : (current ?? today));
  if (notes.statusOn(properties, day) === status) {
    const warning = "This task recurs. To reopen a day on which it was done or skipped, give that as date.";
    return { fields: {}, warning: status === "open" && !date ? warning : undefined };
  }
  // Finishing one day moves the task on to the next, which a repeated call would then finish too.
  if (!date && (isRepeat || day > today)) {
    throw new MynoteError(
      "CONFLICT",
      `This task's next turn is on ${day}. To change that one, give it as date.`,
    );
  }
  const fields: Record<string, unknown> = {};
  const listed = (field: string, holdsDay: boolean): string[] => {
    const old = notes.list(properties, field);
    const days = [...old.filter((other) => other !== day), ...(holdsDay ? [day] : [])];
    if (holdsDay || old.includes(day)) fields[field] = days;
    return days;
  };
  const done = listed("complete_instances", status === "done");
  const skipped = listed("skipped_instances", status === "cancelled");

  if (Object.keys(fields).length === 0) return { fields };

  const recurrence =
    isRolling && status === "done" ? startingOn(rule, day) : withStart(properties, rule, notes);
  const start = START.exec(recurrence)!.slice(1).join("-");
  const passed = new Set(isRolling ? [start, ...skipped] : [...done, ...skipped]);
  // A reopened day is the task's turn again. One that is finished early leaves the days before it open.
  const floor = status === "open" && day < today ? day : today;
  const from = current && current > floor && status !== "open" && !isRolling ? current : floor;
  const next = firstDay(rules, optionsOf(recurrence, rules), timeOf(start), (time) => {
    return dayOf(time) >= from && !passed.has(dayOf(time));
  });
  fields.recurrence = recurrence;
  if (next === undefined) return { fields, warning: "The task's rule gives no later day." };
  return { fields: { ...fields, ...movedDates(properties, next, notes) } };
}

/** A due date moves along if the settings say so, or if it would otherwise fall before the work. */
function movedDates(properties: Properties, next: number, notes: TaskNotes): Record<string, string> {
  const [scheduled, due] = [notes.day(properties, "scheduled"), notes.day(properties, "due")];
  const on = (field: string, time: number): Record<string, string> => ({
    [field]: dayOf(time) + (/[T ]\d\d:.*/.exec(notes.text(properties, field) ?? "")?.[0] ?? ""),
  });
  if (!scheduled || !due) return on(due ? "due" : "scheduled", next);
  const follows = notes.data.maintainDueDateOffsetInRecurring === true || timeOf(due) < next;
  return { ...on("scheduled", next), ...(follows && on("due", next + timeOf(due) - timeOf(scheduled))) };
}

/** A rule is saved with its first day, so that moving the task's dates does not move the series. */
export function withStart(properties: Properties, rule: string, notes: TaskNotes): string {
  if (START.test(rule)) return rule;
  const seed = notes.day(properties, "scheduled") ?? notes.day(properties, "dateCreated");
  if (seed) return startingOn(rule, seed);
  const message = `This task recurs, but from no day. Set its property "${notes.key("scheduled")}" first.`;
  throw new MynoteError("INVALID_ARGUMENT", message);
}

function startingOn(rule: string, day: string): string {
  return `DTSTART:${day.replaceAll("-", "")};${withoutStart(rule)}`;
}

function withoutStart(rule: string): string {
  return rule.replace(START, "").replace(/^RRULE:|;$/g, "");
}

function optionsOf(rule: string, rules: Rules): ReturnType<Rules["parseString"]> {
  try {
    const options = rule.length > MAX_RULE_LENGTH ? {} : rules.parseString(withoutStart(rule));
    const { freq = Infinity, interval = 1 } = options;
    const isReal = timeOf(START.exec(rule)!.slice(1).join("-")) > Date.UTC(1900, 0);
    if (isReal && freq <= rules.DAILY && Number.isInteger(interval) && interval > 0) {
      // Building the rule checks its other parts.
      return new rules({ ...options, byhour: 0, byminute: 0, bysecond: 0 }).origOptions;
    }
  } catch {
    // The parser throws on a part that it does not know.
  }
  throw unknownRule(rule);
}

function unknownRule(rule: string): MynoteError {
  return new MynoteError(
    "UNSUPPORTED",
    `The task's recurrence ${JSON.stringify(clip(rule, 100))} is not a daily or longer rule such as FREQ=WEEKLY;BYDAY=FR.`,
  );
}
