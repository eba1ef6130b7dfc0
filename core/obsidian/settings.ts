import { joinPath, tidyPath } from "../base/paths.ts";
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
  const sets = Array.isArray(data.calendarSets) ? data.calendarSets.map(fieldsOf) : [];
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

function textOf(value: unknown): string | undefined {
  return (typeof value === "string" && value.trim()) || undefined;
}

function pathOf(value: unknown): string | undefined {
  const text = textOf(value);
  return text && tidyPath(text.normalize("NFC"));
}
