import { localDate } from "../../base/dates.ts";
import { folderOf, withoutNoteExtension } from "../../base/paths.ts";
import { withPlainStart } from "../../markdown/link-text.ts";
import { dayOf } from "../../obsidian/tasks/recurrence.ts";
import { STATUS_TYPES } from "../../obsidian/tasks/settings.ts";
import { DATE_FIELDS, type Day, dayKey, type Row } from "./rows.ts";

export type SortKey = (row: Row) => string | number;

export interface Grouping {
  readonly names: (row: Row) => string | readonly string[];
  /** What a group sorts by, if not by its name. */
  readonly order?: (name: string) => string | number;
  readonly isDescending?: boolean;
}

/** What the language can do with one property of a task. */
interface Property {
  /** For `includes` and `regex matches`. */
  readonly text?: (row: Row) => string | readonly string[];
  readonly sort?: SortKey;
  readonly group?: Grouping;
}

const PRIORITY_GROUPS = ["Highest", "High", "Medium", "Normal", "Low", "Lowest"].map(
  (it) => `${it} priority`,
);
const WEEKDAYS = ["Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"];

export function folderText(path: string): string {
  return `${folderOf(path)}/`;
}

export function rootText(path: string): string {
  return path.slice(0, path.indexOf("/") + 1) || "/";
}

export function dayText(day: number): string {
  return `${dayOf(day)} ${WEEKDAYS[new Date(day).getUTCDay()]}`;
}

/** The plugin sorts these groups by their headings, in which it has escaped the underscores. */
function pathGroups(names: (row: Row) => string): Grouping {
  return { names, order: (name) => name.replace(/[\\_]/g, "\\$&") };
}

function dateProperty(name: string, dateOf: (row: Row) => Day): Property {
  const invalid = `Invalid ${name} date`;
  return {
    sort: (row) => dayKey(dateOf(row)),
    group: {
      names(row) {
        const day = dateOf(row);
        return day === undefined ? `No ${name} date` : Number.isNaN(day) ? invalid : dayText(day);
      },
      order: (group) => (group === invalid ? "" : group),
    },
  };
}

function earliestDate({ start, scheduled, due }: Row): Day {
  const days = [start, scheduled, due].filter((day): day is number => Number.isFinite(day));
  return days.length > 0 ? Math.min(...days) : undefined;
}

/** The hash that the plugin uses, so that both shuffle alike on one day. */
function shuffled({ wholeDescription }: Row): number {
  const text = `${localDate(new Date())} ${wholeDescription}`;
  let hash = 9;
  for (let at = 0; at < text.length; at++) hash = Math.imul(hash ^ text.charCodeAt(at), 9 ** 9);
  return hash ^ (hash >>> 9);
}

function textProperty(text: (row: Row) => string, group: Grouping = { names: text }): Property {
  return { text, sort: text, group };
}

/** A name that starts with another stands before it, since `sort by` ignores what follows the name. */
export const PROPERTIES: ReadonlyMap<string, Property> = new Map(
  Object.entries<Property>({
    "status.name": textProperty(({ status }) => status.name),
    "status.type": {
      sort: ({ status }) => STATUS_TYPES.indexOf(status.type),
      group: {
        names: ({ status }) => status.type,
        order: (name) => STATUS_TYPES.findIndex((it) => it === name),
      },
    },
    status: {
      sort: ({ isDone }) => Number(isDone),
      group: { names: ({ isDone }) => (isDone ? "Done" : "Todo") },
    },
    ...Object.fromEntries(DATE_FIELDS.map((name) => [name, dateProperty(name, (row) => row[name])])),
    happens: dateProperty("happens", earliestDate),
    description: {
      text: ({ description }) => description,
      sort: ({ description }) => withPlainStart(description),
    },
    priority: {
      sort: ({ priority }) => priority,
      group: {
        names: ({ priority }) => PRIORITY_GROUPS[priority]!,
        order: (name) => PRIORITY_GROUPS.indexOf(name),
      },
    },
    urgency: {
      sort: ({ urgency }) => -urgency,
      group: { names: ({ urgency }) => urgency.toFixed(2), isDescending: true },
    },
    recurring: {
      sort: ({ recurrence }) => Number(!recurrence),
      group: { names: ({ recurrence }) => (recurrence ? "Recurring" : "Not Recurring") },
    },
    recurrence: {
      text: ({ recurrence }) => recurrence,
      group: { names: ({ recurrence }) => recurrence || "None" },
    },
    tag: { text: ({ tags }) => tags },
    tags: {
      text: ({ tags }) => tags,
      group: { names: ({ tags }) => (tags.length > 0 ? tags : "(No tags)") },
    },
    id: textProperty(({ id }) => id),
    path: textProperty(
      ({ note }) => note.path,
      pathGroups(({ note }) => withoutNoteExtension(note.path)),
    ),
    root: { text: ({ note }) => rootText(note.path), group: pathGroups(({ note }) => rootText(note.path)) },
    folder: {
      text: ({ note }) => folderText(note.path),
      group: pathGroups(({ note }) => folderText(note.path)),
    },
    filename: textProperty(({ note }) => note.name, { names: ({ note }) => `[[${note.title}]]` }),
    heading: textProperty(({ heading }) => heading, {
      names: ({ listed }) => listed.heading ?? "(No heading)",
    }),
    backlink: {
      group: {
        names: ({ note, listed }) => `[[${note.title}${listed.heading ? `#${listed.heading}` : ""}]]`,
        order: (name) => (name.includes("#") ? `${name.slice(0, -2)}|` : name),
      },
    },
    random: { sort: shuffled },
  }),
);
