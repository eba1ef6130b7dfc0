import type moment from "moment";
import { localDate, parseDateArgument } from "../base/dates.ts";
import { MynoteError } from "../base/errors.ts";
import {
  joinPath,
  nameKey,
  nameOf,
  tidyPath,
  withNoteExtension,
  withoutNoteExtension,
} from "../base/paths.ts";
import { cleanPrefix, noteFilename, parseNoteName } from "../base/stamped-names.ts";
import { DEFAULT_DAILY_PREFIX } from "../config/schema.ts";
import type { VaultFile, VaultIndex } from "../vault/types.ts";
import type { VaultFiles } from "../vault/vault.ts";
import {
  type Calendar,
  calendarFor,
  hasWords,
  localeOfNames,
  namePattern,
  nameReader,
  systemLocale,
  tokensOf,
} from "./calendar.ts";
import { DatedNotes, PREFIXED } from "./dated-notes.ts";
import {
  defaultPeriodSettings,
  hasDailyNotesOn,
  newNoteFolder,
  type Period,
  PERIODS,
  periodSettings,
  type PeriodSettings,
  weekSettings,
} from "./settings.ts";
import { automaticTemplate, type Filled } from "./templates.ts";
import { coreVariables, periodicVariables, takeCursor } from "./variables.ts";

const NAMES_TO_COMPARE = 12;
const OPENING_LENGTH = 1000;
/** Obsidian is no older than this. */
const FIRST_YEAR = 2020;
const MINUTE_MS = 60_000;

export interface DayRequest {
  /** A date argument; today by default. */
  readonly date?: string;
  readonly period?: Period;
  /** Asks for `<prefix> YYYY-MM-DD HHmm.md` at the root, whatever the vault's settings say. */
  readonly prefix?: string;
}

type Start = Filled & ReturnType<typeof takeCursor>;

interface DailyNote {
  readonly date: Date;
  readonly prefix?: string;
  readonly defaultTags: readonly string[];
  readonly path: () => Promise<string>;
  /** Why this may not be the note that Obsidian would open. */
  readonly warning?: string;
  /** The text to start from, should the note have to be made. */
  readonly template: (answers?: readonly string[]) => Promise<Start>;
}

/**
 * The settings that a period's notes follow; undefined for a day's note named by the root naming rule.
 * Choosing the app's default takes a look at every note, which `orDefault` can spare.
 */
export async function settingsInUse(
  vault: VaultFiles,
  period: Period,
  orDefault = true,
): Promise<PeriodSettings | undefined> {
  if (vault.options.scan === "root") return undefined;
  return (await periodSettings(vault, period)) ?? habitSettings(vault, period, orDefault);
}

/** The pattern that the vault's dated notes follow. A prefix that the config sets goes before it. */
async function habitSettings(
  vault: VaultFiles,
  period: Period,
  orDefault: boolean,
): Promise<PeriodSettings | undefined> {
  const { prefix } = vault.options.daily;
  if (period === "day" ? prefix !== DEFAULT_DAILY_PREFIX : period !== "week") return undefined;
  const now =
    period === "day" ? localDate(new Date()) : (await calendarFor())(new Date()).format("gggg-[W]ww");
  const home = await newNoteFolder(vault).catch(() => "");
  const habit = (await vault.index(DatedNotes)).habit(now, PREFIXED + prefix, home);
  if (!habit) {
    const isAppDefault =
      orDefault &&
      period === "day" &&
      (await hasDailyNotesOn(vault)) &&
      (await vault.index(JapaneseNotes)).onlyOthers;
    return isAppDefault
      ? { ...defaultPeriodSettings("day"), plugin: "daily-notes", folder: home }
      : undefined;
  }
  const [, folder = "", rest = habit] = /^\[([^\]]*)\/([^/\]]*\].*)$/.exec(habit) ?? [];
  return { plugin: "periodic-notes", folder, format: folder ? `[${rest}`.replace("[]", "") : rest };
}

/** Which notes have kana or `日記` in their path or their opening. */
class JapaneseNotes implements VaultIndex {
  readonly #japanese = new Set<string>();
  readonly #others = new Set<string>();

  set(file: VaultFile): void {
    this.delete(file.path);
    if (file.kind !== "note") return;
    const isJapanese = /[ぁ-ゖァ-ヺ]|日記/.test(file.path + file.text.slice(0, OPENING_LENGTH));
    (isJapanese ? this.#japanese : this.#others).add(file.path);
  }

  delete(path: string): void {
    this.#japanese.delete(path);
    this.#others.delete(path);
  }

  /** The vault has notes, and none is Japanese. */
  get onlyOthers(): boolean {
    return this.#japanese.size === 0 && this.#others.size > 0;
  }
}

/** Gives the day, as `YYYY-MM-DD`, of a path in the vault's own format for daily notes. */
export async function dayReader(vault: VaultFiles): Promise<(path: string) => string | undefined> {
  const settings = await settingsInUse(vault, "day", false).catch(() => undefined);
  // That form is read in any name, without the settings.
  if (!settings || nameOf(settings.format).includes("YYYY-MM-DD")) return () => undefined;
  const { format, folder } = settings;
  const calendar = await calendarOf(vault, settings);
  const readPath = await nameReader(format, calendar);
  const readName = /Y.*D|D.*Y/.test(tokensOf(nameOf(format))) && (await nameReader(nameOf(format), calendar));
  const prefix = joinPath(folder, "");
  return (path) => {
    const stem = withoutNoteExtension(path);
    // A name that holds the whole date keeps it in an archive too.
    const date =
      (nameKey(stem).startsWith(nameKey(prefix)) && readPath(stem.slice(prefix.length))) ||
      (readName && readName(nameOf(stem)));
    return date ? localDate(date) : undefined;
  };
}

/** The note of a day, week, month, quarter or year, which may not exist yet. */
export async function dailyNote(
  vault: VaultFiles,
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
  const index = await vault.index(DatedNotes);
  const day = localDate(date);
  const home = await newNoteFolder(vault).catch(() => "");
  const path = async (): Promise<string> => {
    const own = await prefixedNote(vault, index, cleaned, date);
    if (own) return own;
    const now = new Date();
    const fresh = noteFilename(cleaned, localDate(now) === day ? now : date);
    return (!prefix && (await existing(vault, [`${day}.md`, index.elsewhere(day, fresh, home)]))) || fresh;
  };
  const template = async (answers?: readonly string[]): Promise<Start> =>
    automaticTemplate(vault, await path(), answers, async (title) => {
      const now = (await calendarOf(vault))(atThisTime(date));
      return { now, variables: coreVariables(title, now) };
    }).then(asStart);
  return { date, prefix: cleaned, defaultTags: daily.tags, path, template };
}

async function periodNote(
  vault: VaultFiles,
  period: Period,
  date: Date,
  settings: PeriodSettings,
): Promise<DailyNote> {
  const { plugin, folder, format, template } = settings;
  const calendar = await calendarOf(vault, settings);
  const start = startOfPeriod(calendar(date), period, format);
  const title = start.format(format);
  const expected = joinPath(folder, withNoteExtension(title.replace(/^\/+/, "")));
  const now = calendar(new Date());
  const variables =
    plugin === "daily-notes"
      ? coreVariables(nameOf(title), now)
      : periodicVariables(period, start, format, now);
  const key = period === "day" ? localDate(date) : start.format(isIso(format) ? "GGGG-[W]WW" : "gggg-[W]ww");
  const isFindable = (period === "day" || period === "week") && !(await vault.file(expected));
  const index = isFindable ? await vault.index(DatedNotes) : undefined;
  const path = async (): Promise<string> => {
    if (!index) return unlessHidden(vault, expected, period);
    const prefixed =
      period === "day" ? await prefixedNote(vault, index, vault.options.daily.prefix, date) : "";
    const found = await existing(vault, [expected, index.elsewhere(key, expected, folder), prefixed]);
    return found ?? unlessHidden(vault, expected, period);
  };
  const filling = { now: calendar(atThisTime(date)), variables, isTitleSafe: true };
  // A note that exists under a name with its day in it is the right one, however weeks are counted.
  const isCertain = !index && tokensOf(format).includes("D");
  return {
    date,
    defaultTags: [],
    path,
    warning: isCertain ? undefined : await doubtAboutWeek(vault, calendar(date), format),
    template: async (answers) =>
      automaticTemplate(vault, await path(), answers, async () => filling, template).then(asStart),
  };
}

/** American English is also what a server gets when its client passes on no locale. */
async function doubtAboutWeek(
  vault: VaultFiles,
  day: moment.Moment,
  format: string,
): Promise<string | undefined> {
  const isInDoubt =
    tokensOf(format).includes("w") && /^en(?:$|-x-)/.test(day.locale()) && day.week() !== day.isoWeek();
  if (!isInDoubt || (vault.options.daily.locale ?? (await weekSettings(vault)).locale)) return undefined;
  return `This is week ${day.week()} as America counts, and week ${day.isoWeek()} in Europe and China. If Obsidian shows another week, undo any change to this note and ask the owner to set daily.locale.`;
}

function asStart(filled: Filled): Start {
  return { ...filled, ...takeCursor(filled.text) };
}

/** Refuses a hidden path without naming it, since it comes from the settings. "No such note" could be untrue. */
function unlessHidden(vault: VaultFiles, path: string, period: Period): string {
  if (!vault.hides(path)) return path;
  throw new MynoteError("FORBIDDEN", `The place for that ${period}'s note is closed to this client.`);
}

/** "Now" for a new note: if its path is that of another day, week or longer period, then on its first day. */
export async function nowFor(vault: VaultFiles, path: string): Promise<Date> {
  const stem = tidyPath(path.normalize("NFC")).slice(0, -".md".length);
  for (const period of /\d/.test(stem) ? PERIODS : []) {
    const settings = await settingsInUse(vault, period).catch(() => undefined);
    const prefix = joinPath(settings?.folder ?? "", "");
    if (!settings || !stem.startsWith(prefix)) continue;
    const calendar = await calendarOf(vault, settings);
    const date = (await nameReader(settings.format, calendar))(stem.slice(prefix.length));
    if (!date) continue;
    const current = startOfPeriod(calendar(new Date()), period, settings.format);
    return current.isSame(startOfPeriod(calendar(date), period, settings.format))
      ? new Date()
      : atThisTime(date);
  }
  return new Date();
}

async function existing(vault: VaultFiles, paths: (string | undefined)[]): Promise<string | undefined> {
  for (const path of paths) if (path && (await vault.file(path))) return path;
  return undefined;
}

/** The present time of day, on another day. */
export function atThisTime(date: Date): Date {
  const now = new Date();
  now.setFullYear(date.getFullYear(), date.getMonth(), date.getDate());
  return now;
}

function isIso(format: string): boolean {
  return tokensOf(format).includes("W");
}

function startOfPeriod(date: moment.Moment, period: Period, format: string): moment.Moment {
  return date.startOf(period === "week" && isIso(format) ? "isoWeek" : period);
}

/** Obsidian keeps its language outside the vault. The names of notes show it, and else the system's is taken. */
export async function calendarOf(vault: VaultFiles, own?: PeriodSettings): Promise<Calendar> {
  const { locale: chosen, weekStart } = await weekSettings(vault);
  const locale = vault.options.daily.locale ?? chosen;
  if (locale) return calendarFor(locale, weekStart);
  const system = await systemLocale();
  const named = await localeOfNotes(vault, own);
  const likely = named && !system.startsWith(named) ? named : system;
  // Many clients start a server without the user's locale.
  const isBritish = likely === "en" && (await hasIsoWeek53(vault, own));
  return calendarFor(isBritish ? "en-gb" : likely, weekStart);
}

/** Whether a weekly note is numbered 53 in a year to which American English gives 52 weeks. */
async function hasIsoWeek53(vault: VaultFiles, own?: PeriodSettings): Promise<boolean> {
  const isWeekly = (settings?: PeriodSettings): boolean => tokensOf(settings?.format ?? "").includes("w");
  const settings = isWeekly(own) ? own : await periodSettings(vault, "week").catch(() => undefined);
  if (!settings || !isWeekly(settings)) return false;
  const british = await calendarFor("en-gb");
  const paths: string[] = [];
  for (let year = FIRST_YEAR; year <= new Date().getFullYear(); year++) {
    const last = british(new Date(year, 11, 31));
    if (last.week() !== 53 || last.clone().locale("en").week() === 53) continue;
    paths.push(joinPath(settings.folder, withNoteExtension(last.startOf("week").format(settings.format))));
  }
  return (await existing(vault, paths).catch(() => undefined)) !== undefined;
}

async function localeOfNotes(vault: VaultFiles, own?: PeriodSettings): Promise<string | undefined> {
  // Broken daily settings must not stop a note that is not a daily one.
  const settings =
    own && hasWords(own.format) ? own : await settingsInUse(vault, "day", false).catch(() => undefined);
  if (!settings || !hasWords(settings.format)) return undefined;
  const { format } = settings;
  const folder = await vault.folder(settings.folder).catch(() => undefined);
  if (folder === undefined) return undefined;
  const pattern = namePattern(format);
  const names = (await vault.list({ folder, withExcluded: true }))
    .filter(({ path }) => /\.md$/i.test(path))
    .map(({ path, mtimeMs }) => ({ name: path.slice(folder ? folder.length + 1 : 0, -3), mtimeMs }))
    .filter(({ name }) => pattern.test(name))
    .sort((a, b) => b.mtimeMs - a.mtimeMs)
    .slice(0, NAMES_TO_COMPARE)
    .map(({ name }) => name);
  return localeOfNames(names, format);
}

/**
 * The path of the day's newest `<prefix> YYYY-MM-DD *.md` at the root. This is quick enough to run under the
 * write lock, so that writers who race agree on one note.
 */
async function prefixedNote(
  vault: VaultFiles,
  index: DatedNotes,
  prefix: string,
  date: Date,
): Promise<string | undefined> {
  const day = localDate(date);
  const stem = nameKey(`${cleanPrefix(prefix)} ${day}`);
  const isOfDay = (path: string): boolean =>
    nameKey(path).startsWith(stem) && /[ .]/.test(path[stem.length]!);
  // Another process may have made the note too recently for the index to know.
  const now = new Date();
  const recent = [new Date(now.getTime() - MINUTE_MS), now, date].map((time) => noteFilename(prefix, time));
  const paths = [...new Set([...index.prefixed(day), ...recent])].filter(isOfDay);
  const files = await Promise.all(paths.map((path) => vault.file(path)));
  return files.filter((file) => file !== undefined).sort(newestFirst)[0]?.path;
}

function newestFirst(a: VaultFile, b: VaultFile): number {
  const [first, second] = [parseNoteName(a.title)!, parseNoteName(b.title)!];
  if (first.datetime !== second.datetime) return first.datetime < second.datetime ? 1 : -1;
  return second.sequence - first.sequence || b.mtimeMs - a.mtimeMs;
}
