import * as chrono from "chrono-node";
import type moment from "moment";
import { localDate } from "../../base/dates.ts";
import { loadMoment } from "../../obsidian/calendar.ts";
import { timeOf } from "../../obsidian/tasks/recurrence.ts";
import { tooLarge } from "../budget.ts";
import { invalid, quote } from "../faults.ts";

type Moment = typeof moment;
/** The first and the last day, both included. */
type Range = readonly [first: number, last: number];

const MAX_DATES = 100;
const MAX_DATE_LENGTH = 200;
const COMPARISON = /\b(?:before|after|until|till|since|not)\b|[<>≤≥≠]|!=/i;
const STEPS: Readonly<Record<string, number>> = { last: -1, this: 0, next: 1 };
const NUMBERED: readonly [pattern: RegExp, format: string, unit: moment.unitOfTime.StartOf][] = [
  [/^\d{4}$/, "YYYY", "year"],
  [/^\d{4}-q\d$/, "YYYY-[q]Q", "quarter"],
  [/^\d{4}-\d\d$/, "YYYY-MM", "month"],
  [/^\d{4}-w\d\d$/, "GGGG-[w]WW", "isoWeek"],
];

/**
 * The days that words such as `next week`, `2027-Q1`, `friday` or two dates name. `keyword` stood before them,
 * and may be part of the date, as in `in two weeks`.
 */
export type RangeReader = (words: string, keyword: string) => Range | undefined;

/** A reader for one query. Words are slow to read, so it takes only so many dates. */
export async function rangeReader(): Promise<RangeReader> {
  const moment = await loadMoment();
  let count = 0;
  return (words, keyword) => {
    if (++count > MAX_DATES) throw tooLarge(`A query may have ${MAX_DATES} date filters.`);
    return readRange(words, keyword, moment);
  };
}

function readRange(words: string, keyword: string, moment: Moment): Range | undefined {
  if (words.length > MAX_DATE_LENGTH) return undefined;
  const dates = period(words.toLowerCase(), moment) ?? datesIn(words) ?? datesIn(words, keyword);
  const days = dates?.map((date) => timeOf(localDate(date)));
  return days && !days.some(Number.isNaN) ? [Math.min(...days), Math.max(...days)] : undefined;
}

/** Weeks start on Monday, whatever the locale. */
function period(words: string, moment: Moment): Date[] | undefined {
  const whole = (date: moment.Moment, unit: moment.unitOfTime.StartOf): Date[] => [
    date.startOf(unit).toDate(),
    date.endOf(unit).toDate(),
  ];
  const relative = /(last|this|next) (week|month|quarter|year)/.exec(words);
  if (relative) {
    refuseComparison(words);
    const unit = relative[2] as "week" | "month" | "quarter" | "year";
    return whole(moment().add(STEPS[relative[1]!], unit), unit === "week" ? "isoWeek" : unit);
  }
  const numbered = NUMBERED.find(([pattern]) => pattern.test(words));
  return numbered && whole(moment(words, numbered[1], "en"), numbered[2]);
}

function datesIn(words: string, keyword = ""): Date[] | undefined {
  const found = chrono.parse(`${keyword} ${words}`).slice(0, keyword ? 1 : 2);
  const skipped = found.reduce((rest, { text }) => rest.replace(text, " "), words);
  if (found.length > 0 && !keyword) refuseComparison(skipped);
  return found.length > 0 ? found.map(({ start }) => start.date()) : undefined;
}

/** Words around a date are skipped, which would turn "after" into "on". */
function refuseComparison(skipped: string): void {
  const [comparison] = COMPARISON.exec(skipped) ?? [];
  if (!comparison) return;
  throw invalid(
    `${quote(comparison)} cannot be read here. Write it as in: due after 2027-03-01. To join filters, put each in brackets.`,
  );
}
