import moment from "moment";
import { readIsoDate } from "../../base/dates.ts";
import { ValueFault } from "../faults.ts";

export interface DateValue {
  readonly type: "date";
  readonly ms: number;
  readonly hasTime: boolean;
}

/** Months and days follow the local calendar, so a day may be 23 or 25 hours long. */
export interface Duration {
  readonly type: "duration";
  readonly months: number;
  readonly days: number;
  readonly milliseconds: number;
  /** The two dates whose difference this is. Such a duration also counts as its number of milliseconds. */
  readonly between?: readonly [from: number, to: number];
}

/** In a value, `2027-01-02 0900` is text, such as a note's name. */
const DATE_SHAPE = /^\d.{9}(?:$|.\d\d:)/;
const COMPACT_DATE = /^(\d{4})(\d\d)(\d\d)(?:(\d\d)(\d\d))?$/;
const DURATION_PART = /\s*([+-]?\d+(?:\.\d+)?)\s*([a-z]+)[\s,]*/giy;
const DURATION_UNIT = /^(?:[yMwdhms]|ms|(?:year|month|week|day|hour|minute|second|millisecond)s?)$/;
const DURATION_FIELD = /^(?:year|month|week|day|hour|minute|second|millisecond)s$/;
const MAX_TIME_MS = 8.64e15;

export function dateAt(ms: number, hasTime: boolean): DateValue {
  if (!(Math.abs(ms) <= MAX_TIME_MS)) throw new ValueFault("The date is out of range");
  return { type: "date", ms: Math.floor(ms), hasTime };
}

/** A date with no offset is in local time. */
export function parseDate(text: string): DateValue | undefined {
  const read = DATE_SHAPE.test(text) ? readIsoDate(text) : undefined;
  return read && dateAt(read.date.getTime(), read.hasTime);
}

/** Also takes `YYYYMMDD` and `YYYYMMDDHHmm`, which are dates only where one is asked for. */
export function parseLooseDate(text: string): DateValue | undefined {
  const [, year, month, day, hour, minute] = COMPACT_DATE.exec(text.trim()) ?? [];
  return parseDate(year ? `${year}-${month}-${day}${hour ? `T${hour}:${minute}` : ""}` : text.trim());
}

export function dayOf({ ms }: DateValue): DateValue {
  return dateAt(new Date(ms).setHours(0, 0, 0, 0), false);
}

export function formatDate({ ms }: DateValue, format: string): string {
  // Moment keeps formats in a plain object: the empty escape stops one named "constructor" from finding that.
  return moment(ms).format(`[]${format}`);
}

export function dateText(date: DateValue): string {
  return formatDate(date, date.hasTime ? "YYYY-MM-DD[T]HH:mm:ss" : "YYYY-MM-DD");
}

export function relativeText({ ms }: DateValue, nowMs: number): string {
  return moment(ms).from(nowMs);
}

const DATE_FIELDS = new Map<string, (date: Date) => number>([
  ["year", (date) => date.getFullYear()],
  ["month", (date) => date.getMonth() + 1],
  ["day", (date) => date.getDate()],
  ["hour", (date) => date.getHours()],
  ["minute", (date) => date.getMinutes()],
  ["second", (date) => date.getSeconds()],
  ["millisecond", (date) => date.getMilliseconds()],
]);

export function dateField({ ms }: DateValue, name: string): number | undefined {
  return DATE_FIELDS.get(name)?.(new Date(ms));
}

/** Reads `1d`, `2 weeks` or `1h 30m`. */
export function parseDuration(text: string): Duration | undefined {
  const duration = { type: "duration" as const, months: 0, days: 0, milliseconds: 0 };
  let length = 0;
  for (const [part, digits, written = ""] of text.matchAll(DURATION_PART)) {
    const spelling = written.length > 1 ? written.toLowerCase() : written;
    if (!DURATION_UNIT.test(spelling)) return undefined;
    const unit = moment.normalizeUnits(spelling as moment.unitOfTime.Base) as moment.unitOfTime.Base;
    const amount = Number(digits);
    if (unit === "year" || unit === "month") duration.months += amount * (unit === "year" ? 12 : 1);
    else if (unit === "week" || unit === "day") duration.days += amount * (unit === "week" ? 7 : 1);
    else duration.milliseconds += moment.duration(amount, unit).asMilliseconds();
    length += part.length;
  }
  return length > 0 && length === text.length ? duration : undefined;
}

export function difference(to: DateValue, from: DateValue): Duration {
  return { type: "duration", months: 0, days: 0, milliseconds: to.ms - from.ms, between: [from.ms, to.ms] };
}

export function scale({ months, days, milliseconds }: Duration, factor: number): Duration {
  return {
    type: "duration",
    months: months * factor,
    days: days * factor,
    milliseconds: milliseconds * factor,
  };
}

export function addDurations(left: Duration, right: Duration): Duration {
  return {
    type: "duration",
    months: left.months + right.months,
    days: left.days + right.days,
    milliseconds: left.milliseconds + right.milliseconds,
  };
}

export function shift(date: DateValue, duration: Duration): DateValue {
  const months = Math.trunc(duration.months);
  const days = Math.trunc(duration.days);
  // Moment would round a fraction of a month or a day away.
  const rest = millisecondsOf({ ...duration, months: duration.months - months, days: duration.days - days });
  const shifted =
    months || days ? moment(date.ms).add(months, "months").add(days, "days").valueOf() : date.ms;
  const result = dateAt(shifted + rest, true);
  return date.hasTime || dayOf(result).ms !== result.ms ? result : dayOf(result);
}

function toMoment({ months, days, milliseconds }: Duration): moment.Duration {
  return moment.duration({ months, days, milliseconds });
}

export function millisecondsOf(duration: Duration): number {
  return duration.months || duration.days ? toMoment(duration).asMilliseconds() : duration.milliseconds;
}

export function durationText(duration: Duration): string {
  return duration.between ? String(duration.milliseconds) : toMoment(duration).humanize();
}

/** The whole length in one unit, with its fraction. */
export function durationField(duration: Duration, name: string): number | undefined {
  if (!DURATION_FIELD.test(name)) return undefined;
  const unit = name as moment.unitOfTime.Base;
  const { between } = duration;
  return between ? moment(between[1]).diff(between[0], unit, true) : toMoment(duration).as(unit);
}
