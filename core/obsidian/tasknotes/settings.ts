// The TaskNotes plugin keeps each task as a note. Its settings say which notes those are, and how to read them.
import { unlessEmpty } from "../../base/collections.ts";
import { dayIn } from "../../base/dates.ts";
import { isWithin, nameKey, tidyPath } from "../../base/paths.ts";
import { tagNamesIn } from "../../markdown/properties.ts";
import { isTagWithin } from "../../markdown/tag-names.ts";
import type { Note } from "../../vault/types.ts";
import type { VaultFiles } from "../../vault/vault.ts";
import { fieldsOf, listOf, pluginData, textOf } from "../settings.ts";
import { shownText, type TaskStatus } from "../tasks/facts.ts";
import { PRIORITIES, type Priority } from "../tasks/fields.ts";

export type Properties = Readonly<Record<string, unknown>>;

const USUAL_STATUSES = ["none", "open", "in-progress", "done"].map((value) => ({
  value,
  isCompleted: value === "done",
}));
// The settings mark only the statuses that are complete, so the other kinds are known by their names.
const CANCELLED = /cancel|won.?t.?do|dropped|abandon|中止|キャンセル|取消/i;
const IN_PROGRESS = /progress|doing|^active|^started|進行|作業中|进行/i;

export interface TaskNote {
  readonly path: string;
  /** Always absent, since the whole note is the task. */
  readonly line?: undefined;
  readonly status: TaskStatus;
  /** The vault's own word, where that is another. */
  readonly statusName?: string;
  /** The title. */
  readonly text: string;
  readonly priority?: string;
  readonly due?: string;
  readonly scheduled?: string;
  readonly done?: string;
  readonly recurrence?: string;
  readonly projects?: readonly string[];
}

export class TaskNotes {
  /** The plugin's `data.json`. */
  readonly data: Properties;
  /** The property and the value that make a note a task. */
  readonly mark: [key: string, value: string];
  readonly #statuses: readonly { value: string; status: TaskStatus }[];
  readonly #excluded: readonly string[];

  constructor(data: Properties) {
    this.data = data;
    this.mark =
      data.taskIdentificationMethod === "property"
        ? [textOf(data.taskPropertyName) ?? "", textOf(data.taskPropertyValue) ?? ""]
        : ["tags", textOf(data.taskTag) ?? "task"];
    this.#statuses = listOf(data.customStatuses ?? USUAL_STATUSES).map((status) => ({
      value: scalarOf(status.value) ?? "",
      status: kindOf(status),
    }));
    this.#excluded = commaList(data.excludedFolders).map((folder) => nameKey(tidyPath(folder)));
  }

  /** A field's property in this vault, by its default name. */
  key(field: string): string {
    const setting = field.replace(/_(.)/, (_, next: string) => next.toUpperCase());
    return textOf(fieldsOf(this.data.fieldMapping)[setting]) ?? field;
  }

  text(properties: Properties, field: string): string | undefined {
    const value = properties[this.key(field)];
    return scalarOf(Array.isArray(value) ? value[0] : value);
  }

  list(properties: Properties, field: string): string[] {
    return [properties[this.key(field)]].flat().flatMap((value) => scalarOf(value) ?? []);
  }

  /** A date's day as it is written, whatever its time zone. */
  day(properties: Properties, field: string): string | undefined {
    return dayIn(this.text(properties, field) ?? "");
  }

  /** As in the plugin, a tag counts only in the frontmatter. In the body it mostly marks a checkbox. */
  isTask(path: string, properties: Properties): boolean {
    const [key, wanted] = this.mark;
    const isMarked =
      key === "tags"
        ? tagNamesIn(properties).some((tag) => isTagWithin(tag, wanted))
        : [properties[key]].flat().some((value) => scalarOf(value) === wanted);
    return isMarked && !this.excludes(path);
  }

  excludes(path: string): boolean {
    return this.#excluded.some((folder) => folder !== "" && isWithin(nameKey(path), folder));
  }

  isArchived(properties: Properties): boolean {
    const archiveTag = textOf(fieldsOf(this.data.fieldMapping).archiveTag) ?? "archived";
    return tagNamesIn(properties).includes(archiveTag);
  }

  /** A value that the settings do not list leaves the task open. */
  statusOf(value: string | undefined): TaskStatus {
    return this.#statuses.find((it) => nameKey(it.value) === nameKey(value ?? ""))?.status ?? "open";
  }

  /** The vault's word for a status: the default for new tasks if that is one, else the first. */
  valueFor(status: TaskStatus): string | undefined {
    const values = [textOf(this.data.defaultTaskStatus) ?? "open", ...this.statusValues];
    return values.find((value) => this.statusValues.includes(value) && this.statusOf(value) === status);
  }

  get statusValues(): string[] {
    return this.#statuses.map(({ value }) => value);
  }

  /** The nearest of the usual priorities: by its name, else by its weight among the vault's. */
  levelOf(value = "none"): Priority {
    const named = PRIORITIES.find((name) => name === value.toLowerCase());
    if (named) return named;
    const all = listOf(this.data.customPriorities).toSorted((a, b) => Number(a.weight) - Number(b.weight));
    const place = all.findIndex((priority) => priority.value === value);
    if (place < 0) return "medium";
    return place === all.length - 1 ? "high" : place === 0 ? "low" : "medium";
  }

  /** The day of a recurring task that is its turn now. */
  occurrence(properties: Properties): string | undefined {
    return this.day(properties, "scheduled") ?? this.day(properties, "due");
  }

  /** A recurring task stays open as a whole, and lists the days on which it was done or skipped. */
  statusOn(properties: Properties, day: string | undefined): TaskStatus {
    const own = this.statusOf(this.text(properties, "status"));
    if (!day || !this.text(properties, "recurrence")) return own;
    if (this.list(properties, "complete_instances").includes(day)) return "done";
    return this.list(properties, "skipped_instances").includes(day) ? "cancelled" : own;
  }

  read({ path, title, parsed: { properties } }: Note): TaskNote {
    const shown = (field: string): string | undefined => {
      const value = this.text(properties, field);
      return value && shownText(value);
    };
    const status = this.statusOn(properties, this.occurrence(properties));
    const name = shown("status");
    return {
      path,
      status,
      statusName: name?.replace("-", "_") === status || this.statusOf(name) !== status ? undefined : name,
      // The plugin keeps the property only for a title that the file's name cannot hold.
      text: shown("title") ?? title,
      priority: shown("priority"),
      due: shown("due"),
      scheduled: shown("scheduled"),
      done: shown("completedDate"),
      recurrence: shown("recurrence"),
      projects: unlessEmpty(this.list(properties, "projects").slice(0, 10).map(shownText)),
    };
  }
}

/** Undefined unless the vault has the plugin switched on. */
export async function taskNotesOf(vault: VaultFiles): Promise<TaskNotes | undefined> {
  const data = await pluginData(vault, "tasknotes");
  return data && new TaskNotes(data);
}

export function commaList(setting: unknown): string[] {
  return (textOf(setting) ?? "").split(",").flatMap((item) => item.trim() || []);
}

/** A status or a mark that is a checkbox property is saved in the settings as text. */
export function asProperty(value: string): string | boolean {
  return /^(?:true|false)$/.test(value) ? value === "true" : value;
}

function scalarOf(value: unknown): string | undefined {
  return typeof value === "boolean" || typeof value === "number" ? String(value) : textOf(value);
}

function kindOf({ value, label, isCompleted, isSkipped }: Properties): TaskStatus {
  const isNamed = (words: RegExp): boolean => [value, label].some((name) => words.test(textOf(name) ?? ""));
  if (isSkipped === true || isNamed(CANCELLED)) return "cancelled";
  if (isCompleted === true) return "done";
  return isNamed(IN_PROGRESS) ? "in_progress" : "open";
}
