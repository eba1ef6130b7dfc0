import type moment from "moment";
import { MultiMap } from "../base/collections.ts";
import { localDate, parseDateArgument } from "../base/dates.ts";
import { MynoteError } from "../base/errors.ts";
import { joinPath, nameKey, withNoteExtension } from "../base/paths.ts";
import { cleanPrefix, noteFilename, parseNoteName } from "../base/stamped-names.ts";
import type { VaultFile, VaultIndex } from "../vault/types.ts";
import type { Vault } from "../vault/vault.ts";
import { type Calendar, calendarFor, hasWords, localeOfNames, namePattern, tokensOf } from "./calendar.ts";
import { defaultPeriodSettings, type Period, periodSettings, type PeriodSettings } from "./settings.ts";
import { coreVariables, expandTemplate, periodicVariables, readTemplate } from "./templates.ts";

const NAMES_TO_COMPARE = 12;
const MINUTE_MS = 60_000;
const WITHOUT_SECRETS =
  "The template's highlights and secret callouts were left out: secret mode cannot copy them.";

export interface DayRequest {
  /** A date argument; today by default. */
  readonly date?: string;
  readonly period?: Period;
  /** Asks for `<prefix> YYYY-MM-DD HHmm.md` at the root, whatever the vault's settings say. */
  readonly prefix?: string;
}

interface DailyNote {
  readonly date: Date;
  readonly prefix?: string;
  readonly defaultTags: readonly string[];
  readonly path: () => Promise<string>;
  /** The text to start from, should the note have to be made. */
  readonly template: () => Promise<Start>;
}

interface Start {
  readonly text: string;
  readonly warning?: string;
}

/** The settings that a period's notes follow; undefined for a day's note named by the root naming rule. */
export async function settingsInUse(vault: Vault, period: Period): Promise<PeriodSettings | undefined> {
  return vault.options.scan === "root" ? undefined : periodSettings(vault, period);
}

/** The note of a day, week, month, quarter or year, which may not exist yet. */
export async function dailyNote(
  vault: Vault,
  { date: text, period = "day", prefix }: DayRequest,
): Promise<DailyNote> {
  const date = text ? parseDateArgument(text, "date").date : new Date();
  if (prefix && period !== "day") {
    throw new MynoteError(
      "INVALID_ARGUMENT",
      `prefix names a day's note, so it cannot go with period ${period}.`,
    );
  }
  const settings = prefix ? undefined : await settingsInUse(vault, period);
  if (settings || period !== "day")
    return periodNote(vault, period, date, settings ?? defaultPeriodSettings(period));
  const { daily } = vault.options;
  const cleaned = cleanPrefix(prefix || daily.prefix);
  const path = await stampedDailyPath(vault, cleaned, date, !prefix);
  return { date, prefix: cleaned, defaultTags: daily.tags, path, template: async () => ({ text: "" }) };
}

async function periodNote(
  vault: Vault,
  period: Period,
  date: Date,
  settings: PeriodSettings,
): Promise<DailyNote> {
  const { plugin, folder, format, template } = settings;
  const calendar = await calendarOf(vault, settings);
  const start = startOfPeriod(calendar(date), period, format);
  const title = start.format(format);
  const path = joinPath(folder, withNoteExtension(title.replace(/^\/+/, "")));
  const now = calendar(new Date());
  const variables =
    plugin === "daily-notes" ? coreVariables(title, now) : periodicVariables(period, start, format, now);
  return {
    date,
    defaultTags: [],
    path: async () => path,
    async template() {
      if (!template || (await vault.file(path))) return { text: "" };
      const { text, hadSecrets } = await readTemplate(vault, withNoteExtension(template));
      return {
        text: await expandTemplate(text, variables),
        warning: hadSecrets ? WITHOUT_SECRETS : undefined,
      };
    },
  };
}

function startOfPeriod(date: moment.Moment, period: Period, format: string): moment.Moment {
  return date.startOf(period === "week" && tokensOf(format).includes("W") ? "isoWeek" : period);
}

/** Obsidian keeps its language outside the vault, but the names of the latest notes show it. */
async function calendarOf(vault: Vault, settings: PeriodSettings): Promise<Calendar> {
  const { format, weekStart } = settings;
  const locale = vault.options.daily.locale ?? settings.locale;
  if (locale || !hasWords(format)) return calendarFor(locale, weekStart);
  const folder = await vault.folder(settings.folder).catch(() => undefined);
  if (folder === undefined) return calendarFor(undefined, weekStart);
  const pattern = namePattern(format);
  const names = (await vault.notes({ folder, withExcluded: true }))
    .map(({ path, mtimeMs }) => ({ name: path.slice(folder ? folder.length + 1 : 0, -3), mtimeMs }))
    .filter(({ name }) => pattern.test(name))
    .sort((a, b) => b.mtimeMs - a.mtimeMs)
    .slice(0, NAMES_TO_COMPARE)
    .map(({ name }) => name);
  return calendarFor(await localeOfNames(names, format), weekStart);
}

/** The notes at the vault's root that have a date in their name, by that date. */
class DatedRootNotes implements VaultIndex {
  readonly #byDate = new MultiMap<string, string>();

  set({ path }: VaultFile): void {
    const date = dateOf(path);
    if (!date) return;
    this.#byDate.delete(date, path);
    this.#byDate.add(date, path);
  }

  delete(path: string): void {
    this.#byDate.delete(dateOf(path) ?? "", path);
  }

  on(date: string): Iterable<string> {
    return this.#byDate.get(date);
  }
}

/**
 * Returns a way to get the path of the day's newest `<prefix> YYYY-MM-DD *.md` at the root, or of the one to
 * make. That way is quick enough to run under the write lock, so that writers who race agree on one note.
 */
async function stampedDailyPath(
  vault: Vault,
  prefix: string,
  date: Date,
  /** Daily Notes saves no settings until one is changed, and names its notes `YYYY-MM-DD.md`. */
  orPlainDate: boolean,
): Promise<() => Promise<string>> {
  const index = await vault.index(DatedRootNotes);
  const day = localDate(date);
  const stem = nameKey(`${cleanPrefix(prefix)} ${day}`);
  const isOfDay = (path: string): boolean =>
    nameKey(path).startsWith(stem) && /[ .]/.test(path[stem.length]!);
  return async () => {
    const now = new Date();
    const fresh = noteFilename(prefix, localDate(now) === day ? now : date);
    // Another process may have made the note too recently for the index to know.
    const recent = [noteFilename(prefix, new Date(now.getTime() - MINUTE_MS)), fresh];
    const paths = [...new Set([...index.on(day), ...recent])].filter(isOfDay);
    const files = await Promise.all(paths.map((path) => vault.file(path)));
    const newest = files.filter((file) => file !== undefined).sort(newestFirst)[0];
    return (newest ?? (orPlainDate ? await vault.file(`${day}.md`) : undefined))?.path ?? fresh;
  };
}

function dateOf(path: string): string | undefined {
  return path.includes("/") || !/\.md$/i.test(path) ? undefined : parseNoteName(path.slice(0, -3))?.date;
}

function newestFirst(a: VaultFile, b: VaultFile): number {
  const [first, second] = [parseNoteName(a.title)!, parseNoteName(b.title)!];
  if (first.datetime !== second.datetime) return first.datetime < second.datetime ? 1 : -1;
  return second.sequence - first.sequence || b.mtimeMs - a.mtimeMs;
}
