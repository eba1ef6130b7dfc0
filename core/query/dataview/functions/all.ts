import { DateTime } from "luxon";
import { memo } from "../../../base/collections.ts";
import { quote, ValueFault } from "../../faults.ts";
import { Literals } from "../literals.ts";
import { type Context, indexInto } from "../operators.ts";
import { ExternalLink, isTruthy, Link, typeOf, type Value } from "../values.ts";
import { MICROSECONDS } from "../work.ts";
import { LIST_FUNCTIONS } from "./lists.ts";
import { anyNull, each, either, firstNull, on, type Overload } from "./overloads.ts";
import { TEXT_FUNCTIONS } from "./text.ts";

const NUMBER = /-?\d+(?:\.\d+)?/;
const MAX_FORMAT_LENGTH = 500;

/** Pays for a call of Luxon or Intl, which refuse a format by throwing. */
function formatting(overload: Overload): Overload {
  return (args, context) => {
    const format = typeof args[1] === "string" ? args[1] : "";
    if (format.length > MAX_FORMAT_LENGTH)
      throw new ValueFault(`A format may have ${MAX_FORMAT_LENGTH} characters`);
    context.work.spendTime(MICROSECONDS.date + format.length);
    try {
      return overload(args, context);
    } catch (error) {
      if (!(error instanceof Error) || error.name === "MynoteError") throw error;
      throw new ValueFault(error.message);
    }
  };
}

function dateByFormat(text: string, format: string): DateTime {
  const date = /^x$/i.test(format)
    ? DateTime.fromMillis(Number.parseInt(NUMBER.exec(text)?.[0] ?? "", 10) * (format === "X" ? 1000 : 1))
    : DateTime.fromFormat(text, format);
  if (!date.isValid) throw new ValueFault(`${quote(text)} is no date in the format ${quote(format)}`);
  return date;
}

function dateOfLink(link: Link, context: Context): Value {
  const spelled = (text = ""): Value | undefined => Literals.whole(text, (it) => it.date());
  return (
    spelled(link.parts.display) ??
    spelled(link.path) ??
    indexInto(indexInto(link, "file", context), "day", context)
  );
}

function linkTo(target: string, display: string | undefined, embed: boolean, { site }: Context): Link {
  return new Link({ target, display, embed }, site);
}

function rounding(round: (value: number) => number, ...others: Overload[]): Overload {
  return each([0], on("number", round), ...others, firstNull);
}

/** Making a format takes far longer than using it. There are only so many codes of three letters. */
const currencyFormat = memo((currency) => new Intl.NumberFormat(undefined, { style: "currency", currency }));

function money(amount: number, code: string): string {
  return currencyFormat(code.toUpperCase()).format(amount);
}

const fallback = on("any any", (value, other) => value ?? other);

const OVERLOADS: Record<string, Overload> = {
  ...LIST_FUNCTIONS,
  ...TEXT_FUNCTIONS,
  typeof: on("any", typeOf),
  default: each([0, 1], fallback),
  ldefault: fallback,
  choice: each(
    [0],
    on("any any any", (test, yes, no) => (isTruthy(test) ? yes : no)),
  ),

  number: each(
    [0],
    on("number", (value) => value),
    on("string", (text) => (NUMBER.test(text) ? Number(NUMBER.exec(text)![0]) : null)),
    firstNull,
  ),
  round: rounding(
    Math.round,
    on("number number", (value, digits) =>
      digits > 0 ? Number(value.toFixed(Math.min(digits, 100))) : Math.round(value),
    ),
    on("number null", Math.round),
  ),
  trunc: rounding(Math.trunc),
  floor: rounding(Math.floor),
  ceil: rounding(Math.ceil),
  currencyformat: each(
    [0],
    formatting(
      either(
        on("number string", money),
        on("number", (amount) => money(amount, "USD")),
      ),
    ),
    firstNull,
  ),

  date: each(
    [0],
    on("date", (date) => date),
    firstNull,
    formatting(
      either(
        on("string", (text) => Literals.whole(text, (it) => it.dateOrWord()) ?? null),
        on("link", dateOfLink),
        on("string string", dateByFormat),
      ),
    ),
  ),
  dur: each(
    [0],
    on("duration", (duration) => duration),
    firstNull,
    formatting(on("string", (text) => Literals.whole(text.trim(), (it) => it.duration()) ?? null)),
  ),
  dateformat: each([0], firstNull, formatting(on("date string", (date, format) => date.toFormat(format)))),
  durationformat: each(
    [0],
    firstNull,
    formatting(on("duration string", (length, format) => length.toFormat(format))),
  ),
  localtime: each([0], firstNull, formatting(on("date", (date) => date.toLocal()))),
  striptime: each(
    [0],
    firstNull,
    formatting(on("date", ({ year, month, day }) => DateTime.local(year, month, day))),
  ),

  link: each(
    [0, 1],
    on("string", (target, context) => linkTo(target, undefined, false, context)),
    on("string null", (target, _none, context) => linkTo(target, undefined, false, context)),
    on("string string", (target, display, context) => linkTo(target, display, false, context)),
    on("string string boolean", linkTo),
    on("link", (link) => link),
    on("link null", (link) => link),
    on("link string", (link, display) => link.with({ display })),
    firstNull,
  ),
  embed: each(
    [0, 1],
    on("link", (link) => link.with({ embed: true })),
    on("link boolean", (link, embed) => link.with({ embed })),
    anyNull,
  ),
  elink: each(
    [0],
    on("string", (url) => new ExternalLink(url, url)),
    on("string null", (url) => new ExternalLink(url, url)),
    on("string string", (url, label) => new ExternalLink(url, label)),
    firstNull,
  ),
  meta: on(
    "link",
    ({ path, parts: { display = null, embed = false, subpath = null, kind = "file" } }) =>
      new Map(Object.entries({ display, embed, path, subpath, type: kind })),
  ),
};

export const FUNCTIONS: ReadonlyMap<string, (args: readonly Value[], context: Context) => Value> = new Map(
  Object.entries(OVERLOADS).map(([name, overload]) => [
    name,
    (args, context) => {
      const result = overload(args, context);
      if (result === undefined)
        throw new ValueFault(`${name}() cannot take (${args.map(typeOf).join(", ")})`);
      return result;
    },
  ]),
);
