import type moment from "moment";
import { MynoteError } from "../base/errors.ts";
import { escapeRegExp } from "../base/text.ts";

export const WEEKDAYS = ["sunday", "monday", "tuesday", "wednesday", "thursday", "friday", "saturday"];

/** The tokens that come out as words: names of months and days, ordinals, and a locale's own formats. */
const WORDED_TOKEN = /MMM|dd|[DMQWdw]o|[AaLl]/;
const LITERAL_OR_TOKEN = /\[([^[\]]*)\]|(([YMDQEedWwGgHhmsAaLl])\3*o?)|./gsu;

/** Turns a date into a Moment in one language, with that language's weeks. */
export type Calendar = (date: Date) => moment.Moment;

/** This build is a Moment of its own, so an embedding app's locales are left alone. */
export async function loadMoment(): Promise<typeof moment> {
  return (await import("moment/min/moment-with-locales.js")).default;
}

export async function calendarFor(locale = "en", weekStart = ""): Promise<Calendar> {
  const moment = await loadMoment();
  const parentLocale = knownLocale(moment, locale);
  if (!parentLocale) {
    throw new MynoteError(
      "INVALID_CONFIG",
      `The date locale "${locale}" is unknown. Use one such as en or ja.`,
    );
  }
  const dow = WEEKDAYS.indexOf(weekStart);
  const name = dow < 0 ? parentLocale : `${parentLocale}-x-${weekStart}`;
  if (!moment.locales().includes(name)) moment.defineLocale(name, { parentLocale, week: { dow } });
  return (date) => moment(date).locale(name);
}

function knownLocale(library: typeof moment, locale: string): string | undefined {
  const [language, ...rest] = locale.toLowerCase().split(/[-_]/);
  const names = [...rest.map((part) => `${language}-${part}`), language!];
  return names.find((name) => library.locales().includes(name));
}

let system: string | undefined;

/** Moment's name for the system's locale. One that has digits of its own would rename every dated note. */
export async function systemLocale(): Promise<string> {
  const moment = await loadMoment();
  const name = knownLocale(moment, (system ??= new Intl.Collator().resolvedOptions().locale));
  return name && moment.localeData(name).postformat("1") === "1" ? name : "en";
}

/** A format's tokens, without its `[literal]` parts. */
export function tokensOf(format: string): string {
  return format.replace(/\[[^[\]]*\]/g, " ");
}

export function hasWords(format: string): boolean {
  return WORDED_TOKEN.test(tokensOf(format));
}

/** Matches what `format` could give in any language. */
export function namePattern(format: string): RegExp {
  const source = format.replace(LITERAL_OR_TOKEN, (whole, literal?: string, token?: string) => {
    if (token) return hasWords(token) ? "[^/]{1,40}" : "\\d{1,4}";
    return escapeRegExp(literal ?? whole);
  });
  return new RegExp(`^${source}$`);
}

/** Reads back the date for which `format` gives a name, in a calendar's language. */
export async function nameReader(
  format: string,
  calendar: Calendar,
): Promise<(name: string) => Date | undefined> {
  const moment = await loadMoment();
  const pattern = namePattern(format);
  const locale = calendar(new Date()).locale();
  return (name) => {
    const date = pattern.test(name) ? moment(name, format, locale) : undefined;
    return date?.isValid() && date.format(format) === name ? date.toDate() : undefined;
  };
}

/** The language in which `format` gave the first of `names` that it fits at all. English wins a tie. */
export async function localeOfNames(names: readonly string[], format: string): Promise<string | undefined> {
  const moment = await loadMoment();
  const locales = ["en", "ja", ...moment.locales().filter((locale) => !locale.includes("-x-"))];
  const fitting = (candidates: string[], name: string): string[] =>
    candidates.filter((locale) => moment(name, format, locale).format(format) === name);
  // One name seldom settles it ("April" is German too), so each later one narrows the choice.
  let candidates: string[] | undefined;
  for (const name of names) {
    const narrowed = fitting(candidates ?? locales, name);
    if (narrowed.length > 0) candidates = narrowed;
  }
  return candidates?.[0];
}
