import { MynoteError } from "./errors.ts";

export const DAY_MS = 86_400_000;

const ISO_DATE =
  /^(\d{4})-(\d\d)-(\d\d)(?:[T ]([01]\d|2[0-3]):?([0-5]\d)(?::?([0-5]\d)(\.\d+)?)? ?(Z|[+-](?:[01]\d|2[0-3])(?::?[0-5]\d)?)?)?$/i;
const NEARBY_DAYS = ["yesterday", "today", "tomorrow"];

export interface DateArgument {
  /** Local midnight when no time was given. */
  readonly date: Date;
  readonly hasTime: boolean;
}

export function isRealDate(year: number, month: number, day: number): boolean {
  return month >= 1 && month <= 12 && day >= 1 && day <= new Date(Date.UTC(year, month, 0)).getUTCDate();
}

/** Reads a date as every tool takes it. `name` is the argument's. */
export function parseDateArgument(text: string, name: string): DateArgument {
  const nearby = NEARBY_DAYS.indexOf(text.trim().toLowerCase());
  if (nearby >= 0) {
    const now = new Date();
    return { date: new Date(now.getFullYear(), now.getMonth(), now.getDate() + nearby - 1), hasTime: false };
  }
  const date = readIsoDate(text.trim());
  // A year such as 0027 is a typing error, and its file name would not be read as a date.
  if (date && !text.trim().startsWith("0")) return date;
  throw new MynoteError(
    "INVALID_ARGUMENT",
    `${name} is not a real date: ${JSON.stringify(text.slice(0, 60))}. Use YYYY-MM-DD, YYYY-MM-DDTHH:mm, today, yesterday or tomorrow.`,
  );
}

/** Reads an ISO 8601 date or time, which is local unless it has an offset. */
export function readIsoDate(text: string): DateArgument | undefined {
  const [, year, month, day, hour, minute = "00", second = "00", fraction = "", zone = ""] =
    ISO_DATE.exec(text) ?? [];
  if (!isRealDate(Number(year), Number(month), Number(day))) return undefined;
  const offset = zone.length > 1 ? `${zone.slice(0, 3)}:${zone.slice(3).slice(-2) || "00"}` : zone && "Z";
  const time = `${hour ?? "00"}:${minute}:${second}${fraction}${offset}`;
  return { date: new Date(`${year}-${month}-${day}T${time}`), hasTime: hour !== undefined };
}

/** The first `YYYY-MM-DD` in a text, or else `YYYYMMDD`, as the former. Undefined unless it is a real date. */
export function dayIn(text: string): string | undefined {
  const [, year, month, day] = /(\d{4})-(\d\d)-(\d\d)/.exec(text) ?? /(\d{4})(\d\d)(\d\d)/.exec(text) ?? [];
  return isRealDate(Number(year), Number(month), Number(day)) ? `${year}-${month}-${day}` : undefined;
}

/** `YYYY-MM-DD` in local time. */
export function localDate(date: Date): string {
  return `${date.getFullYear()}-${twoDigits(date.getMonth() + 1)}-${twoDigits(date.getDate())}`;
}

/** `HH:mm` in local time. */
export function localTime(date: Date): string {
  return `${twoDigits(date.getHours())}:${twoDigits(date.getMinutes())}`;
}

/** `YYYY-MM-DDTHH:mm` in local time, which date arguments accept back. */
export function localDateTime(time: Date | number): string {
  const date = new Date(time);
  return `${localDate(date)}T${localTime(date)}`;
}

function twoDigits(value: number): string {
  return value < 10 ? `0${value}` : String(value);
}
