import { addCount, memo, MultiMap } from "../base/collections.ts";
import { DAY_MS, isRealDate } from "../base/dates.ts";
import { folderOf, isWithin, nameKey, withoutNoteExtension } from "../base/paths.ts";
import { parseNoteName } from "../base/stamped-names.ts";
import type { VaultFile, VaultIndex } from "../vault/types.ts";

/** The format of a root note that has a prefix and a date. It is not a Moment format. */
export const PREFIXED = "prefixed:";

const RECENT_NOTES = 30;
const MANY_NOTES = 5;
const MONTHS = "January February March April May June July August September October November December".split(
  " ",
);
const DIARY_WORDS =
  "daily|dailies|dailys|days|journal|diary|diaries|日記|日记|日誌|日志|日報|デイリー|일기|tagebuch|diario";
const DIARY = new RegExp(`(?<![a-z])(?:${DIARY_WORDS})`, "i");
const NO_DIARY =
  /meeting|minutes|\bposts?\b|blog|lecture|\bclass(?:es)?\b|session|release|議事録|会議|会议|講義/i;
/** What the folders that only file notes by age are named with, beside digits. */
const FILING_WORDS = new RegExp(
  `archi(?:ve[ds]?|vo|v)|old|past|アーカイブ|過去|归档|[wq](?=\\d)|[年月]|${MONTHS.map((name) => `${name}|${name.slice(0, 3)}`).join("|")}`,
  "gi",
);
const DAY_NAME =
  /^(.*?)(?<!\d)((?:19|20)\d\d)(?:([-_./])(\d\d)([-_./])(\d\d)|(\d\d)(\d\d)|年(\d\d?)月(\d\d?)日)(?!\d)([^/]*)$/;
const WEEK_NAME = /^(.*?)(?<!\d)((?:19|20)\d\d)([-_ /]?W)(\d\d)(?!\d)([^/]*)$/;
const LONG_WEEKDAY = /(?:Sun|Mon|Tues|Wednes|Thurs|Fri|Satur)day|[日月火水木金土]曜日|星期[日一二三四五六]/;
const SHORT_WEEKDAY = /\b(?:Sun|Mon|Tue|Wed|Thu|Fri|Sat)\b|周[日一二三四五六]|[日月火水木金土](?!\p{L})/u;
/** What may stand beside the date in the name of a day's or a week's own note. "Meeting" may not. */
const PLAIN_AFFIX = new RegExp(`^(?:${DIARY_WORDS}|weekly|week|週次|週報|notes?|[-_ .,()（）])*$`, "i");

/** A note that is named for one day or week. */
interface Dated {
  readonly path: string;
  /** `YYYY-MM-DD` or `YYYY-Www`. */
  readonly key: string;
  /** The Moment format that gives its path, without `.md`. Notes of one format are a series. */
  readonly format: string;
}

/** The notes that are named for a day or a week, wherever they lie. */
export class DatedNotes implements VaultIndex {
  readonly #byPath = new Map<string, readonly Dated[]>();
  readonly #byKey = new MultiMap<string, Dated>();
  readonly #series = new MultiMap<string, Dated>();

  set({ path }: VaultFile): void {
    if (this.#byPath.has(path)) return;
    const readings = readingsOf(path);
    if (readings.length > 0) this.#byPath.set(path, readings);
    for (const note of readings) {
      this.#byKey.add(note.key, note);
      this.#series.add(note.format, note);
    }
  }

  delete(path: string): void {
    for (const note of this.#byPath.get(path) ?? []) {
      this.#byKey.delete(note.key, note);
      this.#series.delete(note.format, note);
    }
    this.#byPath.delete(path);
  }

  /** The root notes of a day that have a prefix. */
  prefixed(day: string): string[] {
    return [...this.#byKey.get(day)].filter(isPrefixed).map(({ path }) => path);
  }

  /**
   * The format that most of the latest notes follow, of the same period as `now`, which is a key.
   * `ownFormat` is that of the root notes that the server makes. It wins a tie, and gives undefined.
   */
  habit(now: string, ownFormat: string, home: string): string | undefined {
    const isHabit = memo((format) => this.#isDiary(format, home));
    const notes = [...this.#byPath.values()]
      .flat()
      .filter(({ key }) => isWeek(key) === isWeek(now))
      .filter((note) => (isPrefixed(note) ? note.format === ownFormat : isHabit(note.format)))
      .sort((a, b) => (a.key < b.key ? 1 : a.key > b.key ? -1 : a.path < b.path ? -1 : 1));
    const past = notes.filter(({ key }) => key <= now);
    const votes = new Map<string, number>();
    for (const { format } of (past.length > 0 ? past : notes).slice(0, RECENT_NOTES))
      addCount(votes, format, 1);
    const [format, count = 0] = [...votes].sort((a, b) => b[1] - a[1])[0] ?? [];
    return count > (votes.get(ownFormat) ?? 0) ? format : undefined;
  }

  /** The note of a day or week that lies elsewhere than at `expected`: archived, or made by older settings. */
  elsewhere(key: string, expected: string, home: string): string | undefined {
    const main = readingsOf(expected)[0]?.format;
    const size = ({ format }: Dated): number => [...this.#series.get(format)].length;
    return [...this.#byKey.get(key)]
      .filter(
        (note) => !isPrefixed(note) && liesInDiary(note.path, home) && !this.#runsBeside(note.format, main),
      )
      .sort((a, b) => size(b) - size(a) || (a.path < b.path ? -1 : 1))[0]?.path;
  }

  /**
   * Other things are named by dates too, so a folder that nothing marks as a diary needs many notes, or three
   * days in a row. `home` is the folder where the app would put a new one.
   */
  #isDiary(format: string, home: string): boolean {
    const notes = [...this.#series.get(format)];
    const [first] = notes;
    if (!first || notes.length < 2) return false;
    const isAtHome = home !== "" && isWithin(nameKey(first.path), nameKey(home));
    if (NO_DIARY.test(first.path.slice(isAtHome ? home.length : 0))) return false;
    if (isAtHome) return true;
    if (
      notes.length >= MANY_NOTES ||
      isWeek(first.key) ||
      DIARY.test(first.path) ||
      !/\p{L}/u.test(folderOf(first.path))
    )
      return true;
    const days = new Set(notes.map(({ key }) => Date.parse(key)));
    return [...days].some((day) => days.has(day + DAY_MS) && days.has(day + 2 * DAY_MS));
  }

  /** A second diary, such as one for work, is kept on the same days as the main one. */
  #runsBeside(format: string, main: string | undefined): boolean {
    if (main === undefined || main === format) return false;
    const notes = [...this.#series.get(format)];
    const shared = notes.filter(({ key }) => [...this.#byKey.get(key)].some((note) => note.format === main));
    return shared.length * 2 >= notes.length;
  }
}

/** Whether a note's folder, apart from archives and dates, is `home`, the vault's root, or named as a diary. */
function liesInDiary(path: string, home: string): boolean {
  const named = (folder: string): string[] =>
    nameKey(folder)
      .split("/")
      .filter((name) => /\p{L}/u.test(name.replace(FILING_WORDS, "")));
  const folders = named(folderOf(path));
  if (folders.length === 0 || folders.join("/") === named(home).join("/")) return true;
  return DIARY.test(folders.at(-1)!) && !NO_DIARY.test(path);
}

function isWeek(key: string): boolean {
  return key.includes("W");
}

function isPrefixed({ format }: Dated): boolean {
  return format.startsWith(PREFIXED);
}

function readingsOf(path: string): Dated[] {
  if (!/\d{4}.*\.md$/i.test(path)) return [];
  const stem = withoutNoteExtension(path);
  const name = stem.includes("/") ? undefined : parseNoteName(stem);
  const prefixed = name?.prefix
    ? { key: name.date, format: PREFIXED + name.prefix.toLowerCase() }
    : undefined;
  // A format has no way to write a bracket.
  const patterned = /[[\]]/.test(stem) ? undefined : (dayOf(stem) ?? weekOf(stem));
  return [prefixed, patterned].flatMap((reading) => (reading ? { path, ...reading } : []));
}

function dayOf(stem: string): Omit<Dated, "path"> | undefined {
  const match = DAY_NAME.exec(stem);
  if (!match) return undefined;
  const [, before = "", year = "", first = "", , second = ""] = match;
  const [month = "", day = ""] = [match[4] ?? match[7] ?? match[9], match[6] ?? match[8] ?? match[10]];
  if (!isRealDate(Number(year), Number(month), Number(day))) return undefined;
  const kanji = month.length + day.length < 4 ? "YYYY年M月D日" : "YYYY年MM月DD日";
  const after = match[11]!.replace(LONG_WEEKDAY, "]dddd[").replace(SHORT_WEEKDAY, "]ddd[");
  const format = formatOf(before, match[9] ? kanji : `YYYY${first}MM${second}DD`, after, year, Number(month));
  return format ? { key: `${year}-${month.padStart(2, "0")}-${day.padStart(2, "0")}`, format } : undefined;
}

function weekOf(stem: string): Omit<Dated, "path"> | undefined {
  const [, before = "", year, between, week, after = ""] = WEEK_NAME.exec(stem) ?? [];
  const format = year && formatOf(before, `gggg[${between}]ww`, after, year);
  return format ? { key: `${year}-W${week}`, format } : undefined;
}

/** Folders from the year's on, such as `2027/03-March`, are taken to follow the date. A week has no `month`. */
function formatOf(
  before: string,
  date: string,
  after: string,
  year: string,
  month?: number,
): string | undefined {
  const nameStart = before.lastIndexOf("/") + 1;
  const affixes = before.slice(nameStart) + after.replace(/\]d+\[/, "");
  if (affixes.length > 40 || !PLAIN_AFFIX.test(affixes)) return undefined;
  const tokenFor = (word: string): string | undefined => {
    if (word === year) return month ? "YYYY" : "gggg";
    if (/^W\d\d$/.test(word)) return "[W]ww";
    if (/^Q[1-4]$/.test(word)) return "[Q]Q";
    if (/^\d\d?$/.test(word) && Number(word) === (month ?? Number(word))) return word.length > 1 ? "MM" : "M";
    if (MONTHS.includes(word)) return "MMMM";
    return MONTHS.some((name) => name.slice(0, 3) === word) ? "MMM" : undefined;
  };
  const dated = before.includes(year) ? before.indexOf(year) : nameStart;
  const folders = before.slice(dated, nameStart).replace(/\d{4}|[WQ]?\d+|[A-Za-z]+/g, (word) => {
    const token = tokenFor(word);
    return token ? `]${token}[` : word;
  });
  const format = `[${before.slice(0, dated)}${folders}${before.slice(nameStart)}]${date}[${after}]`;
  return format.replace(/\[([-_ ./()]*)\]/g, "$1");
}
