import { localDate } from "../../base/dates.ts";
import { isWithin, nameKey, tidyPath } from "../../base/paths.ts";
import { joinedLists, setProperties } from "../../edit/properties.ts";
import { parseNote } from "../../markdown/parse.ts";
import { tagNamesIn } from "../../markdown/properties.ts";
import { distinctTags, withoutHash } from "../../markdown/tag-names.ts";
import type { VaultFiles } from "../../vault/vault.ts";
import { fieldsOf, listOf, pathOf, textOf } from "../settings.ts";
import { FIRST_CURSOR } from "../variables.ts";
import { asProperty, commaList, type Properties, type TaskNotes, taskNotesOf } from "./settings.ts";
import { withStart } from "./update.ts";

const DAYS_AHEAD: Properties = { today: 0, tomorrow: 1, "next-week": 7 };
const TEMPLATE_FIELDS = "status priority contexts tags timeEstimate dueDate scheduledDate parentNote";

export interface NewTask {
  /** The path of the plugin's template for a task's body. */
  readonly template?: string;
  /** What that template's `{{variables}}` stand for, beside the title and the dates. */
  readonly variables: ReadonlyMap<string, string>;
  /** Gives the note each property that it lacks. */
  readonly withDefaults: (text: string) => string;
}

/** Undefined unless a new note at `path` is a task: it lies in the plugin's folder, among tasks or marked as one. */
export async function newTask(
  vault: VaultFiles,
  path: string,
  given: Properties,
): Promise<NewTask | undefined> {
  const notes = await taskNotesOf(vault).catch(() => undefined);
  if (!notes) return undefined;
  // Subfolders may be named by date or project.
  const setting = pathOf(notes.data.tasksFolder ?? "TaskNotes/Tasks") ?? "";
  const folder = setting.replace(/\/?[^/]*(?:\{\{|YYYY).*/, "");
  const place = tidyPath(path.normalize("NFC"));
  if (!isWithin(nameKey(place), nameKey(folder)) || notes.excludes(place) || (await vault.file(path)))
    return undefined;
  if (!notes.isTask(place, given) && !(folder && (await holdsTasks(vault, folder, notes)))) return undefined;

  const chosen = fieldsOf(notes.data.taskCreationDefaults);
  const defaults = defaultsOf(notes, chosen);
  const values = { ...defaults, ...given };
  // A variable may stand in the template's code or YAML, so it holds nothing that could be syntax there.
  const shown = (field: string): string =>
    notes
      .list(values, field)
      .join(", ")
      .replace(/[^\p{L}\p{N} ,@/_-]/gu, "");
  const variables = new Map(
    TEMPLATE_FIELDS.split(" ").map((name) => [
      name,
      name.endsWith("Date") ? (notes.day(values, name.slice(0, -4)) ?? "") : shown(name),
    ]),
  );
  return {
    template: chosen.useBodyTemplate ? pathOf(chosen.bodyTemplate) || undefined : undefined,
    variables: variables.set("details", FIRST_CURSOR),
    withDefaults: (text) => withDefaults(text, place, notes, defaults),
  };
}

/** The plugin's folder may be shared with other notes, as an inbox is. */
async function holdsTasks(vault: VaultFiles, name: string, notes: TaskNotes): Promise<boolean> {
  const folder = await vault.folder(name).catch(() => undefined);
  const others = folder === undefined ? [] : await vault.notes({ folder });
  return (
    others.filter(({ path, parsed }) => notes.isTask(path, parsed.properties)).length * 2 >= others.length
  );
}

function defaultsOf(notes: TaskNotes, chosen: Properties): Record<string, unknown> {
  const now = new Date();
  const dateFor = (when: unknown, time?: unknown): string | undefined => {
    const ahead = DAYS_AHEAD[textOf(when) ?? ""];
    if (typeof ahead !== "number") return undefined;
    const day = localDate(new Date(now.getFullYear(), now.getMonth(), now.getDate() + ahead));
    return typeof time === "string" && /^\d\d:\d\d$/.test(time) ? `${day}T${time}` : day;
  };
  const frequency = textOf(chosen.defaultRecurrence) ?? "none";
  const fields = {
    status: asProperty(textOf(notes.data.defaultTaskStatus) ?? "open"),
    priority: textOf(notes.data.defaultTaskPriority) ?? "normal",
    due: dateFor(chosen.defaultDueDate, chosen.defaultDueTime),
    scheduled: dateFor(chosen.defaultScheduledDate ?? "today", chosen.defaultScheduledTime),
    contexts: commaList(chosen.defaultContexts),
    projects: commaList(chosen.defaultProjects),
    timeEstimate: chosen.defaultTimeEstimate || undefined,
    recurrence: frequency === "none" ? undefined : `FREQ=${frequency.toUpperCase()}`,
    dateCreated: now.toISOString(),
    dateModified: now.toISOString(),
    tags: commaList(chosen.defaultTags),
  };
  const own = listOf(notes.data.userFields).map(({ key, type, defaultValue }) => [
    textOf(key),
    type === "date" ? dateFor(defaultValue) : defaultValue,
  ]);
  const all = [...Object.entries(fields).map(([field, value]) => [notes.key(field), value]), ...own];
  return Object.fromEntries(all.filter(([key, value]) => key && !isBlank(value)));
}

function withDefaults(text: string, path: string, notes: TaskNotes, defaults: Properties): string {
  const parsed = parseNote(text);
  const given = new Map(Object.entries(parsed.properties).map(([key, value]) => [nameKey(key), value]));
  const set = Object.fromEntries(
    Object.entries(defaults).filter(([key]) => isBlank(given.get(nameKey(key)))),
  );
  const all = { ...parsed.properties, ...set };
  const [key, mark] = notes.mark;
  if (key === "tags" && !notes.isTask(path, all))
    set.tags = distinctTags([withoutHash(mark), ...tagNamesIn(all)]);
  else if (key && mark && !notes.isTask(path, all))
    set[key] = isBlank(all[key]) ? asProperty(mark) : joinedLists(all[key], mark);
  const rule = notes.text(all, "recurrence");
  if (rule?.includes("FREQ=")) set[notes.key("recurrence")] = withStart(all, rule, notes);
  else if (notes.statusOn(all, undefined) === "done")
    set[notes.key("completedDate")] = notes.text(all, "completedDate") ?? localDate(new Date());
  return setProperties(parsed, set).text;
}

function isBlank(value: unknown): boolean {
  return [value].flat().every((item) => item === undefined || item === null || item === "");
}
