import { DateTime, Duration } from "luxon";
import { addItem } from "../../base/collections.ts";
import { EMOJI, type InlineField } from "../../markdown/inline-fields.ts";
import { matchAt } from "../../markdown/spans.ts";
import { TAG_CHARACTER } from "../../markdown/tag-names.ts";
import type { Link as WrittenLink } from "../../markdown/types.ts";
import { MAX_NESTING } from "../budget.ts";
import { carried, Link, type LinkParts, type Site, type Value } from "./values.ts";

const NUMBER = /-?\d+(?:\.\d+)?/y;
const STRING = /"([^"\\]*(?:\\[^][^"\\]*)*)"/y;
const TAG = new RegExp(`#${TAG_CHARACTER}*`, "y");
const LINK = /(!?)\[\[([^[\]]*)\]\]/y;
const CONSTANT = /[Tt]rue|[Ff]alse|null/y;
const COMMA = /\s*,\s*/y;
const DATE =
  /(\d{4})-(\d\d)(?:-(\d\d)(?:T(\d\d)(?::(\d\d)(?::(\d\d)(?:\.(\d{3}))?(?:(Z|[+-]\d\d?(?::\d\d)?)|\[([\w+/-]+)\])?)?)?)?)?/y;
const DATE_WORD = /now|today|yesterday|tomorrow|([se])o([wmy])|(s|e)(?:tart|nd)-of-(w|m|y)(?:eek|onth|ear)/y;
const AMOUNT =
  /(-?\d+(?:\.\d+)?)\s*(?:(years?|yrs?)|(months?|mos?)|(weeks?|wks?|w)|(days?|d)|(hours?|hrs?|h)|(minutes?|mins?|m)|(seconds?|secs?|s))/y;
const BEFORE_AMOUNT = /\s*(?:,\s*)?/y;
const UNITS = ["years", "months", "weeks", "days", "hours", "minutes", "seconds"] as const;
const PERIODS = { w: "week", m: "month", y: "year" } as const;
const NOT_IN_HEADING = new RegExp(String.raw`[^\w\p{L}${EMOJI}-]+`, "gu");
/** A longer value is text: no one writes such a date, link or list. */
const MAX_LITERAL_LENGTH = 32_768;

/** Reads the values that queries and fields spell alike. A method that finds none stays where it was. */
export class Literals {
  readonly text: string;
  at = 0;

  constructor(text: string) {
    this.text = text;
  }

  /** What `read` finds, if that is all of the text. */
  static whole<Found>(text: string, read: (literals: Literals) => Found | undefined): Found | undefined {
    if (text.length > MAX_LITERAL_LENGTH) return undefined;
    const literals = new Literals(text);
    const found = read(literals);
    return literals.at === text.length ? found : undefined;
  }

  take(pattern: RegExp): RegExpExecArray | undefined {
    const match = matchAt(pattern, this.text, this.at) ?? undefined;
    if (match) this.at += match[0].length;
    return match;
  }

  number(): number | undefined {
    const match = this.take(NUMBER);
    return match && Number(match[0]);
  }

  /** Other escapes keep their backslash, for regular expressions. */
  string(): string | undefined {
    return this.take(STRING)?.[1]!.replace(/\\(["\\])/g, "$1");
  }

  tag(): string | undefined {
    return this.take(TAG)?.[0];
  }

  link(site: Site): Link | undefined {
    const [, mark, inside] = this.take(LINK) ?? [];
    if (inside === undefined) return undefined;
    const bar = inside.search(/(?<!\\)\|/);
    const parts = linkParts((bar < 0 ? inside : inside.slice(0, bar)).replaceAll("\\|", "|"));
    return new Link(
      { ...parts, display: bar < 0 ? undefined : inside.slice(bar + 1), embed: mark === "!" },
      site,
    );
  }

  /** As in Dataview, a day past the month's end runs on into the next. */
  date(): DateTime | undefined {
    const match = matchAt(DATE, this.text, this.at);
    if (!match) return undefined;
    const [year, month, day = 1, hour, minute, second, millisecond] = match
      .slice(1, 8)
      .map((digits) => (digits ? Number(digits) : undefined));
    const zone = match[9] ?? (match[8] && `UTC${match[8].replace("Z", "")}`);
    const date = DateTime.fromObject({ year, month }, { zone }).set({
      day,
      hour,
      minute,
      second,
      millisecond,
    });
    if (!date.isValid) return undefined;
    this.at += match[0].length;
    return date;
  }

  /** Also takes `today`, `sow` and their like. */
  dateOrWord(): DateTime | undefined {
    const match = this.take(DATE_WORD);
    if (!match) return this.date();
    const [word, edge = match[3], period = match[4]] = match;
    const now = DateTime.now();
    if (edge) return now[edge === "s" ? "startOf" : "endOf"](PERIODS[period as keyof typeof PERIODS]);
    if (word === "now") return now;
    return now.startOf("day").plus({ days: word === "today" ? 0 : word === "tomorrow" ? 1 : -1 });
  }

  duration(): Duration | undefined {
    const amounts: Partial<Record<(typeof UNITS)[number], number>> = {};
    const start = this.at;
    let end = start;
    for (
      let match;
      (match = this.take(AMOUNT)) && Math.abs(Number(match[1])) <= Number.MAX_SAFE_INTEGER;
      this.take(BEFORE_AMOUNT)
    ) {
      const unit = UNITS[match.slice(2).findIndex(Boolean)]!;
      amounts[unit] = (amounts[unit] ?? 0) + Number(match[1]);
      end = this.at;
    }
    this.at = end;
    return end > start ? Duration.fromObject(amounts) : undefined;
  }

  /** One part of an inline field's value. */
  item(site: Site): Value | undefined {
    const time = this.date() ?? this.duration();
    if (time) return time instanceof Duration ? carried(time) : time;
    const found = this.string() ?? this.tag() ?? this.link(site) ?? this.number();
    if (found !== undefined) return found;
    const word = this.take(CONSTANT)?.[0];
    // Dataview keeps `null` as that word.
    return word === undefined || word === "null" ? word : /^t/i.test(word);
  }
}

export function headingInLink(heading: string): string {
  return heading.replace(NOT_IN_HEADING, " ").trim();
}

/** Splits `Note#Heading` or `Note#^id`. */
function linkParts(text: string): LinkParts {
  const kind = text.includes("#^") ? "block" : text.includes("#") ? "header" : undefined;
  if (!kind) return { target: text };
  const [target = "", subpath = ""] = text.split(kind === "block" ? "#^" : "#", 2);
  return { target, kind, subpath: kind === "block" ? subpath : headingInLink(subpath) };
}

/** `"a", "b"` and `1, 2` are lists, but `a, b` is text. */
export function inlineValue(written: string, site: Site): Value {
  if (written === "") return null;
  const text = written.normalize();
  const value = Literals.whole(text, (literals) => {
    const first = literals.item(site);
    if (first === undefined || !literals.take(COMMA)) return first;
    const items = [first];
    if (literals.at === text.length) return items;
    do {
      const item = literals.item(site);
      if (item === undefined) return undefined;
      items.push(item);
    } while (literals.take(COMMA));
    return items;
  });
  return value === undefined ? text : value;
}

/** A property or a CSV cell. With a `site`, text that spells a date, a duration or a link becomes one. */
export function dataValue(data: unknown, site: Site | undefined, depth = 0): Value {
  if (typeof data === "string") {
    const text = data.normalize();
    return (site && Literals.whole(text, (it) => it.date() ?? it.duration() ?? it.link(site))) ?? text;
  }
  if (typeof data === "number" || typeof data === "boolean") return data;
  if (typeof data !== "object" || data === null || depth >= MAX_NESTING) return null;
  if (data instanceof Date) return DateTime.fromJSDate(data);
  if (Array.isArray(data)) return data.map((item) => dataValue(item, site, depth + 1));
  return new Map(
    Object.entries(data).map(([key, item]) => [key.normalize(), dataValue(item, site, depth + 1)]),
  );
}

/** Every value of each key, in order. */
export function gather(
  fields: readonly InlineField[],
  site: Site,
  into = new Map<string, Value[]>(),
): Map<string, Value[]> {
  for (const { key, value } of fields) addItem(into, key.normalize(), inlineValue(value, site));
  return into;
}

export function oneOrAll(values: readonly Value[]): Value {
  return values.length === 1 ? values[0]! : values;
}

/** Embeds come after the other links: of the whole note or, in a list item, of their line. */
export function linksOf(links: readonly WrittenLink[], site: Site, isByLine = false): Link[] {
  const isEmbed = ({ embed, property }: WrittenLink): boolean => embed && property === undefined;
  const order = (a: WrittenLink, b: WrittenLink): number =>
    (isByLine ? a.line - b.line : 0) || Number(isEmbed(a)) - Number(isEmbed(b));
  return links.toSorted(order).map((link) => {
    const text = link.target + (link.subpath ?? "");
    const display = link.label ?? text.split("#").filter(Boolean).join(" > ");
    return new Link({ ...linkParts(text), display, embed: isEmbed(link) }, site);
  });
}
