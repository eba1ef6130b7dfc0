import type { RRule } from "rrule";
import { DAY_MS } from "../../base/dates.ts";
import { orNothing } from "../../base/errors.ts";

/** The calendar, weekdays included, repeats every 400 years. */
const CYCLE_MS = 146_097 * DAY_MS;
/** The years from 1985 to 2083 have the same calendar as those from 9901 to 9999. */
const OUR_TIME = {
  from: Date.UTC(1985, 0),
  to: Date.UTC(2050, 0),
  shift: Date.UTC(9901, 0) - Date.UTC(1985, 0),
};

export type Rules = typeof RRule;

export async function loadRules(): Promise<Rules> {
  // Node loads the package's CommonJS build, whose names show only on the default export.
  const loaded: { RRule?: Rules; default?: { RRule: Rules } } = await import("rrule");
  return loaded.RRule ?? loaded.default!.RRule;
}

/** The time of a `YYYY-MM-DD` day's start in UTC, or NaN when the calendar has no such day. */
export function timeOf(day: string): number {
  const time = Date.parse(`${day}T00:00:00Z`);
  return !Number.isNaN(time) && dayOf(time) === day ? time : Number.NaN;
}

export function dayOf(time: number): string {
  return new Date(time).toISOString().slice(0, 10);
}

/** The first day after `from` that a rule such as `every 2 weeks on Monday` names, if it names one. */
export function nextDay(rules: Rules, rule: string, from: number): number | undefined {
  const dtstart = new Date(from);
  try {
    const options = rules.parseText(rule);
    // Tasks have no time of day, so hourly and finer rules name no day.
    if (options?.freq === undefined || options.freq > rules.DAILY) return undefined;
    const namesDays = Object.keys(options).some((option) => option.startsWith("by"));
    if (!namesDays && (options.freq === rules.MONTHLY || options.freq === rules.YEARLY)) {
      // A month that lacks the day gives its last one, where the bare rule would skip that month.
      options.bymonthday = [dtstart.getUTCDate(), -1];
      options.bysetpos = 1;
      if (options.freq === rules.YEARLY) options.bymonth = dtstart.getUTCMonth() + 1;
    }
    return firstDay(rules, options, from, (day) => day > from);
  } catch {
    // The parser throws on words that it does not know.
    return undefined;
  }
}

/** The first day that is wanted, among those that a rule names from `start` on. */
export function firstDay(
  rules: Rules,
  options: ReturnType<Rules["parseString"]>,
  start: number,
  isWanted: (day: number) => boolean,
): number | undefined {
  // A rule that no day meets is tried until the year 9999, for seconds. So it starts close to that year.
  const isDailyNow = options.freq === rules.DAILY && start >= OUR_TIME.from && start < OUR_TIME.to;
  const shift = isDailyNow ? OUR_TIME.shift : Math.floor((Date.UTC(9900, 0) - start) / CYCLE_MS) * CYCLE_MS;
  const until = options.until ? new Date(options.until.getTime() + shift) : null;
  let found: number | undefined;
  new rules({ ...options, dtstart: new Date(start + shift), until }, true).all((date) => {
    const day = timeOf(dayOf(date.getTime() - shift));
    if (isWanted(day)) found = day;
    return found === undefined;
  });
  return found;
}

/** A rule in the plugin's own words, such as `every week on Monday`. Undefined when it is not understood. */
export function spellRule(rules: Rules, rule: string): string | undefined {
  const bare = withoutWhenDone(rule);
  const options = orNothing(() => rules.parseText(bare));
  if (!options) return undefined;
  return orNothing(() => new rules(options).toText() + (bare === rule ? "" : " when done"));
}

export function withoutWhenDone(rule: string): string {
  return rule.replace(/ when done$/i, "");
}
