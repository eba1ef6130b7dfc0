import { isWithin, joinPath, nameKey, tidyPath, withNoteExtension } from "../base/paths.ts";
import { newFileFolder } from "../vault/settings.ts";
import type { VaultFiles } from "../vault/vault.ts";

export const PERIODS = ["day", "week", "month", "quarter", "year"] as const;
export type Period = (typeof PERIODS)[number];

const PERIODIC_DEFAULTS = {
  day: { key: "daily", format: "YYYY-MM-DD" },
  week: { key: "weekly", format: "gggg-[W]ww" },
  month: { key: "monthly", format: "YYYY-MM" },
  quarter: { key: "quarterly", format: "YYYY-[Q]Q" },
  year: { key: "yearly", format: "YYYY" },
};

type Settings = Record<string, unknown>;

/** Where the notes of one period go. */
export interface PeriodSettings {
  /** Whose rules the template follows. */
  readonly plugin: "daily-notes" | "periodic-notes";
  readonly folder: string;
  readonly format: string;
  readonly template?: string;
}

/** The language and the first day of the week, which plugins set for the whole app. */
export interface WeekSettings {
  readonly locale?: string;
  readonly weekStart?: string;
}

export interface TemplateSettings {
  readonly folder?: string;
  readonly dateFormat?: string;
  readonly timeFormat?: string;
}

export interface TemplaterSettings {
  readonly folder?: string;
  readonly scriptFolder?: string;
  /** The templates of new files, by folder or else by a pattern for the path. */
  readonly rules: readonly { folder?: string; pattern?: string; template: string }[];
  /** Folders whose new files get no template. */
  readonly ignored: readonly string[];
}

/** What the vault's enabled plugins say about a period; undefined when they say nothing. */
export async function periodSettings(vault: VaultFiles, period: Period): Promise<PeriodSettings | undefined> {
  const periodic = await periodicNotesSettings(vault, period);
  if (periodic) return periodic;
  const calendar = await pluginData(vault, "calendar");
  if (period === "week") return calendar && calendarWeeks(calendar);
  if (period !== "day") return undefined;
  const daily = await vault.setting("daily-notes.json");
  if (!daily || !isEnabled(await vault.setting("core-plugins.json"), "daily-notes")) return undefined;
  const { folder, format, template } = fieldsOf(daily);
  return {
    // Calendar makes a day's note from these settings too, and fills it in for that day.
    plugin: calendar ? "periodic-notes" : "daily-notes",
    folder: pathOf(folder) ?? (await newNoteFolder(vault)),
    format: textOf(format) ?? PERIODIC_DEFAULTS.day.format,
    template: pathOf(template) || undefined,
  };
}

/** Daily Notes writes no settings while they are the defaults. */
export async function hasDailyNotesOn(vault: VaultFiles): Promise<boolean> {
  const plugins = await vault.setting("core-plugins.json").catch(() => undefined);
  return Boolean(plugins) && isEnabled(plugins, "daily-notes");
}

export async function weekSettings(vault: VaultFiles): Promise<WeekSettings> {
  const periodic = await pluginData(vault, "periodic-notes");
  // Periodic Notes 1.0 keeps its choices among the app's own settings.
  const app = periodic && fieldsOf(await vault.setting("app.json"));
  const sources = [app, await pluginData(vault, "calendar"), periodic];
  const chosen = (key: string, unset: string): string | undefined =>
    sources.map((source) => textOf(source?.[key])).find((value) => value && value !== unset);
  return { locale: chosen("localeOverride", "system-default"), weekStart: chosen("weekStart", "locale") };
}

/** What Periodic Notes does for a period that was switched on and left alone. */
export function defaultPeriodSettings(period: Period): PeriodSettings {
  return { plugin: "periodic-notes", folder: "", format: PERIODIC_DEFAULTS[period].format };
}

export async function templateSettings(vault: VaultFiles): Promise<TemplateSettings> {
  const { folder, dateFormat, timeFormat } = fieldsOf(await vault.setting("templates.json"));
  return {
    folder: pathOf(folder) || undefined,
    dateFormat: textOf(dateFormat),
    timeFormat: textOf(timeFormat),
  };
}

/**
 * Gives a test for "this path is a template": it lies in the template folder of Templates or Templater, or the
 * settings name it for periodic notes or for a folder. Settings that cannot be read name nothing.
 */
export async function templateTest(vault: VaultFiles): Promise<(path: string) => boolean> {
  const [core, templater, ...periods] = await Promise.all([
    templateSettings(vault).catch(() => undefined),
    templaterSettings(vault).catch(() => undefined),
    ...PERIODS.map((period) => periodSettings(vault, period).catch(() => undefined)),
  ]);
  const files = [...periods, ...(templater?.rules ?? [])].map((rule) => rule?.template);
  const places = [core?.folder, templater?.folder, ...files.map((file) => file && withNoteExtension(file))];
  const keys = [...new Set(places)].flatMap((place) => (place ? [nameKey(place)] : []));
  return (path) => {
    const key = nameKey(path);
    return keys.some((place) => isWithin(key, place));
  };
}

/** Undefined unless the vault has Templater switched on. */
export async function templaterSettings(vault: VaultFiles): Promise<TemplaterSettings | undefined> {
  const data = await pluginData(vault, "templater-obsidian");
  if (!data) return undefined;
  // Newer versions have one mode in place of the three switches.
  const switched = data.enable_file_templates ? "regex" : data.enable_folder_templates !== false && "folder";
  const mode = data.trigger_on_file_creation_mode ?? (data.trigger_on_file_creation && switched);
  const listed = mode === "folder" ? data.folder_templates : mode === "regex" ? data.file_templates : [];
  return {
    folder: pathOf(data.templates_folder) || undefined,
    scriptFolder: pathOf(data.user_scripts_folder),
    rules: listOf(listed).flatMap((rule) => {
      const template = pathOf(rule.template);
      return template ? { folder: pathOf(rule.folder), pattern: textOf(rule.regex), template } : [];
    }),
    ignored: listOf(data.ignore_folders_on_creation).flatMap(({ folder }) => pathOf(folder) || []),
  };
}

/** The folder for an attachment of a note in `noteFolder`. */
export async function attachmentFolder(vault: VaultFiles, noteFolder: string): Promise<string> {
  const { attachmentFolderPath } = fieldsOf(await vault.setting("app.json"));
  const setting = vault.options.attachmentsDir ?? attachmentFolderPath;
  if (typeof setting !== "string") return "attachments";
  const folder = pathOf(setting) ?? "";
  const isBesideNote = vault.options.attachmentsDir === undefined && /^\.(\/|$)/.test(setting);
  if (!isBesideNote) return folder;
  return folder ? joinPath(noteFolder, folder) : noteFolder;
}

async function periodicNotesSettings(vault: VaultFiles, period: Period): Promise<PeriodSettings | undefined> {
  const data = (await pluginData(vault, "periodic-notes")) ?? {};
  const sets = listOf(data.calendarSets);
  // Version 1.0 leaves the older keys behind when it moves them into a calendar set.
  const set = sets.find(({ id }) => id === data.activeCalendarSet) ?? sets[0];
  const own = fieldsOf(set?.[period] ?? data[PERIODIC_DEFAULTS[period].key]);
  if (own.enabled !== true) return undefined;
  return {
    plugin: "periodic-notes",
    folder: pathOf(own.folder) ?? "",
    format: textOf(own.format) ?? PERIODIC_DEFAULTS[period].format,
    template: pathOf(own.templatePath ?? own.template) || undefined,
  };
}

function calendarWeeks(data: Settings): PeriodSettings | undefined {
  const [folder, format] = [pathOf(data.weeklyNoteFolder), textOf(data.weeklyNoteFormat)];
  const template = pathOf(data.weeklyNoteTemplate) || undefined;
  if (!folder && !format && !template) return undefined;
  const defaults = defaultPeriodSettings("week");
  return { ...defaults, folder: folder ?? "", format: format ?? defaults.format, template };
}

/** A community plugin's settings, if it is on. With no list of plugins, one that has settings counts as on. */
export async function pluginData(vault: VaultFiles, id: string): Promise<Settings | undefined> {
  const plugins = await vault.setting("community-plugins.json");
  if (!isEnabled(plugins, id)) return undefined;
  const data = await vault.pluginSettings(id);
  return data || Array.isArray(plugins) ? fieldsOf(data) : undefined;
}

export async function newNoteFolder(vault: VaultFiles): Promise<string> {
  return newFileFolder(await vault.setting("app.json"));
}

/** Plugins are listed as enabled ids or as a map. */
function isEnabled(plugins: unknown, id: string): boolean {
  return Array.isArray(plugins) ? plugins.includes(id) : fieldsOf(plugins)[id] !== false;
}

export function fieldsOf(value: unknown): Settings {
  return typeof value === "object" && value !== null ? (value as Settings) : {};
}

export function listOf(value: unknown): Settings[] {
  return Array.isArray(value) ? value.map(fieldsOf) : [];
}

export function textOf(value: unknown): string | undefined {
  return (typeof value === "string" && value.trim()) || undefined;
}

export function pathOf(value: unknown): string | undefined {
  const text = textOf(value);
  return text && tidyPath(text.normalize("NFC"));
}
