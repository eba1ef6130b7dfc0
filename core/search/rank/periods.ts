import { DAY_MS, isRealDate } from "../../base/dates.ts";
import { forEachInSlices } from "../../base/slices.ts";
import type { Document } from "../document.ts";

/** People write of a thing in the days after it, and plan it in the days before. These halve a note's gain. */
const HALVING_DAYS = { before: 1, after: 4 };

/** The first and last of some days, counted from 1970. */
type Days = readonly [first: number, last: number];

/** A time that a query names. */
export interface Period {
  /** The folded words that name it. */
  readonly text: string;
  /** `year` is used when the query gives none. */
  daysIn(year: number): Days;
}

const MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split(" ");
const MONTH =
  "(?<name>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\\b\\.?";
const YEAR = "(?<year>(?:19|20)\\d\\d)(?!\\d)";
const DAY = "(?<day>\\d\\d?)(?:st|nd|rd|th)?\\b";

/** The ways to write a date, the fullest first. */
const DATES = [
  `(?<!\\d)${YEAR}[-/._](?<month>\\d\\d?)[-/._](?<day>\\d\\d?)(?!\\d)`,
  `(?<!\\d)(?<year>(?:19|20)\\d\\d)(?<month>\\d\\d)(?<day>\\d\\d)(?:\\d{4}|\\d{6})?(?!\\d)`,
  `(?<!\\d)(?:${YEAR} ?[年년] ?)?(?<month>\\d\\d?) ?[月월](?: ?(?<day>\\d\\d?) ?[日号일])?`,
  `\\b${DAY} (?:of )?${MONTH}(?:,? ?${YEAR})?`,
  `\\b${MONTH} ${DAY}(?:,? ?${YEAR})?`,
  `\\b${MONTH},? (?:of )?${YEAR}`,
  `(?<!\\d)${YEAR}[-/](?<month>\\d\\d)(?!\\d)`,
].map((source) => new RegExp(source));
/** Too vague to date a note by. "May", "march" and short forms are other words too, unless a word of time leads. */
const VAGUE_DATES = [
  `\\b(?:(?<=\\b(?:in|of|during|from|last|early|mid|late)[ -])|(?!may|march|\\w{3}\\b))${MONTH}`,
  `\\b${YEAR}\\b`,
].map((source) => new RegExp(source));

/** Each unit's words for the present one, and for the one before. */
const RECENT = {
  day: [/\btoday\b|今日|今天/, /\byesterday\b|昨日|昨天/],
  week: [/\bthis week\b|今週|[本这這][周週]/, /(?<!the )\blast week\b|先週|上[周週]/],
  month: [/\bthis month\b|今月|本月|[这這][个個]月/, /(?<!the )\blast month\b|先月|上[个個]月/],
  year: [/\bthis year\b|今年/, /(?<!the )\blast year\b|去年|昨年/],
};

/** Rules out most queries in one step. */
const ANY_TIME = new RegExp(
  ["\\d", `\\b${MONTH}`, ...Object.values(RECENT).flatMap((words) => words.map(({ source }) => source))].join(
    "|",
  ),
);

/** The first time that a folded query names. */
export function periodAskedFor(query: string, now = new Date()): Period | undefined {
  if (!ANY_TIME.test(query)) return undefined;
  return writtenIn(query, DATES) ?? recentIn(query, now) ?? writtenIn(query, VAGUE_DATES);
}

function writtenIn(text: string, forms: readonly RegExp[]): Period | undefined {
  for (const form of forms) {
    const match = form.exec(text);
    if (!match) continue;
    const { year, name, month = name && MONTHS.indexOf(name.slice(0, 3)) + 1, day } = match.groups!;
    if (!isRealDate(Number(year ?? 2000), Number(month ?? 1), Number(day ?? 1))) continue;
    return {
      text: match[0],
      daysIn: (anyYear) =>
        daysOf(Number(year ?? anyYear), month ? Number(month) : undefined, day ? Number(day) : undefined),
    };
  }
  return undefined;
}

function recentIn(query: string, now: Date): Period | undefined {
  const [year, month, day] = [now.getFullYear(), now.getMonth() + 1, now.getDate()];
  const monday = daysOf(year, month, day)[0] - ((now.getDay() + 6) % 7);
  const daysBy: Record<string, (back: number) => Days> = {
    day: (back) => daysOf(year, month, day - back),
    week: (back) => [monday - 7 * back, monday - 7 * back + 6],
    month: (back) => daysOf(year, month - back),
    year: (back) => daysOf(year - back),
  };
  for (const [unit, words] of Object.entries(RECENT)) {
    const back = words.findIndex((word) => word.test(query));
    if (back >= 0) return { text: words[back]!.exec(query)![0], daysIn: () => daysBy[unit]!(back) };
  }
  return undefined;
}

function daysOf(year: number, month?: number, day?: number): Days {
  const first = Date.UTC(year, (month ?? 1) - 1, day ?? 1) / DAY_MS;
  return [first, day === undefined ? Date.UTC(year, month ?? 12, 0) / DAY_MS : first];
}

/** Only remembers what `dateOf` returns. */
const noteDates = new WeakMap<Document, { year: number; days: Days } | null>();

/** By id: 1 for a note of that time, less for one from just before or after, and else 0. */
export async function nearnessInTime(
  documents: readonly (Document | undefined)[],
  period: Period,
): Promise<Float32Array> {
  const fits = new Float32Array(documents.length);
  const undated = documents.filter((document) => document?.hasText && !noteDates.has(document));
  await forEachInSlices(undated, (document) => noteDates.set(document!, dateOf(document!)));
  documents.forEach((document, id) => {
    const date = document && noteDates.get(document);
    if (!date) return;
    const [first, last] = period.daysIn(date.year);
    const [early, late] = [first - date.days[1], date.days[0] - last];
    const halvings = Math.max(early / HALVING_DAYS.before, late / HALVING_DAYS.after, 0);
    // A note on a whole month says little of one day.
    const focus = Math.min((last - first + 1) / (date.days[1] - date.days[0] + 1), 1);
    fits[id] = focus * 0.5 ** halvings;
  });
  return fits;
}

/** The day or month in a note's name, else in its `date` or `created` property, else in its folders. */
function dateOf({ foldedName, foldedPath, parsed }: Document): { year: number; days: Days } | null {
  const dateIn = (text: unknown): Days | undefined => {
    const days =
      typeof text === "string" && /\d{4}/.test(text)
        ? writtenIn(text.toLowerCase(), DATES)?.daysIn(NaN)
        : undefined;
    return days && !Number.isNaN(days[0]) ? days : undefined;
  };
  const mayBeDated = /date|created/i.test(parsed.text.slice(0, parsed.bodyStart));
  const property = (name: string): unknown =>
    mayBeDated && Object.entries(parsed.properties).find(([key]) => key.toLowerCase() === name)?.[1];
  const days =
    dateIn(foldedName) ?? dateIn(property("date")) ?? dateIn(property("created")) ?? dateIn(foldedPath);
  return days ? { year: new Date(days[0] * DAY_MS).getUTCFullYear(), days } : null;
}
