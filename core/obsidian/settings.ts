import { isWithin, joinPath, nameKey, tidyPath, withNoteExtension } from "../base/paths.ts";
import type { Vault } from "../vault/vault.ts";

export const PERIODS = ["day", "week", "month", "quarter", "year"] as const;
export type Period = (typeof PERIODS)[number];

const PERIODIC_DEFAULTS = {
  day: { key: "daily", format: "YYYY-MM-DD" },
  week: { key: "weekly", format: "gggg-[W]ww" },
  month: { key: "monthly", format: "YYYY-MM" },
  quarter: { key: "quarterly", format: "YYYY-[Q]Q" },
  year: { key: "yearly", format: "YYYY" },
};

const TEMPLATER = "templater-obsidian";

type Settings = Record<string, unknown>;

/** Where the notes of one period go. */
export interface PeriodSettings {
  /** Whose rules the template follows. */
  readonly plugin: "daily-notes" | "periodic-notes";
  readonly folder: string;
  readonly format: string;
  readonly template?: string;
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
  readonly folderRules: readonly { folder: string; template: string }[];
}

/** What the vault's enabled plugins say about a period; undefined when they say nothing. */
export async function periodSettings(vault: Vault, period: Period): Promise<PeriodSettings | undefined> {
  const periodic = await periodicNotesSettings(vault, period);
  if (periodic || period !== "day") return periodic;
  const daily = await vault.setting("daily-notes.json");
  if (!daily || !isEnabled(await vault.setting("core-plugins.json"), "daily-notes")) return undefined;
  const { folder, format, template } = fieldsOf(daily);
  return {
    plugin: "daily-notes",
    folder: pathOf(folder) ?? (await newNoteFolder(vault)),
    format: textOf(format) ?? PERIODIC_DEFAULTS.day.format,
    template: pathOf(template) || undefined,
  };
}

/** What Periodic Notes does for a period that was switched on and left alone. */
export function defaultPeriodSettings(period: Period): PeriodSettings {
  return { plugin: "periodic-notes", folder: "", format: PERIODIC_DEFAULTS[period].format };
}

export async function templateSettings(vault: Vault): Promise<TemplateSettings> {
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
export async function templateTest(vault: Vault): Promise<(path: string) => boolean> {
  const orNothing = <T>(read: Promise<T>): Promise<T | undefined> => read.catch(() => undefined);
  const [core, templater, ...periods] = await Promise.all([
    orNothing(templateSettings(vault)),
    orNothing(templaterSettings(vault)),
    ...PERIODS.map((period) => orNothing(periodSettings(vault, period))),
  ]);
  const files = [...periods, ...(templater?.folderRules ?? [])].map((rule) => rule?.template);
  const places = [core?.folder, templater?.folder, ...files.map((file) => file && withNoteExtension(file))];
  const keys = [...new Set(places)].flatMap((place) => (place ? [nameKey(place)] : []));
  return (path) => {
    const key = nameKey(path);
    return keys.some((place) => isWithin(key, place));
  };
}

/** Undefined unless the vault has Templater switched on. */
export async function templaterSettings(vault: Vault): Promise<TemplaterSettings | undefined> {
  const plugins = await vault.setting("community-plugins.json");
  if (!Array.isArray(plugins) || !plugins.includes(TEMPLATER)) return undefined;
  const data = fieldsOf(await vault.pluginSettings(TEMPLATER));
  const folderRules = listOf(data.folder_templates).flatMap((rule) => {
    const [folder, template] = [pathOf(rule.folder), pathOf(rule.template)];
    return folder !== undefined && template ? [{ folder, template }] : [];
  });
  return { folder: pathOf(data.templates_folder) || undefined, folderRules };
}

/** The folder for an attachment of a note in `noteFolder`. */
export async function attachmentFolder(vault: Vault, noteFolder: string): Promise<string> {
  const { attachmentFolderPath } = fieldsOf(await vault.setting("app.json"));
  const setting = vault.options.attachmentsDir ?? attachmentFolderPath;
  if (typeof setting !== "string") return "attachments";
  const folder = pathOf(setting) ?? "";
  const isBesideNote = vault.options.attachmentsDir === undefined && /^\.(\/|$)/.test(setting);
  if (!isBesideNote) return folder;
  return folder ? joinPath(noteFolder, folder) : noteFolder;
}

async function periodicNotesSettings(vault: Vault, period: Period): Promise<PeriodSettings | undefined> {
  const data = fieldsOf(await vault.pluginSettings("periodic-notes"));
  const sets = listOf(data.calendarSets);
  // Version 1.0 leaves the older keys behind when it moves them into a calendar set.
  const set = sets.find(({ id }) => id === data.activeCalendarSet) ?? sets[0];
  const own = fieldsOf(set?.[period] ?? data[PERIODIC_DEFAULTS[period].key]);
  if (own.enabled !== true) return undefined;
  if (!isEnabled(await vault.setting("community-plugins.json"), "periodic-notes")) return undefined;
  return {
    plugin: "periodic-notes",
    folder: pathOf(own.folder) ?? "",
    format: textOf(own.format) ?? PERIODIC_DEFAULTS[period].format,
    template: pathOf(own.templatePath ?? own.template) || undefined,
    locale: data.localeOverride === "system-default" ? undefined : textOf(data.localeOverride),
    weekStart: textOf(data.weekStart),
  };
}

async function newNoteFolder(vault: Vault): Promise<string> {
  const { newFileLocation, newFileFolderPath } = fieldsOf(await vault.setting("app.json"));
  return (newFileLocation === "folder" && pathOf(newFileFolderPath)) || "";
}

/** Plugins are listed as enabled ids or as a map; with no list, a plugin that has settings counts as on. */
function isEnabled(plugins: unknown, id: string): boolean {
  return Array.isArray(plugins) ? plugins.includes(id) : fieldsOf(plugins)[id] !== false;
}

function fieldsOf(value: unknown): Settings {
  return typeof value === "object" && value !== null ? (value as Settings) : {};
}

function listOf(value: unknown): Settings[] {
  return Array.isArray(value) ? value.map(fieldsOf) : [];
}

function textOf(value: unknown): string | undefined {
  return (typeof value === "string" && value.trim()) || undefined;
}

function pathOf(value: unknown): string | undefined {
  const text = textOf(value);
  return text && tidyPath(text.normalize("NFC"));
}
