import { dateAt, dayOf, parseDuration, parseLooseDate } from "../dates.ts";
import { numberIn } from "../compare.ts";
import { fileValue } from "../files.ts";
import { is, isEmpty, isTruthy, type Markup, stringOf, toText, type Value } from "../values.ts";
import { asLink, asNumber, asText, type CallContext, expected, type Global } from "./arguments.ts";

const ENTITIES: Readonly<Record<string, string>> = {
  "&": "amp",
  "<": "lt",
  ">": "gt",
  '"': "quot",
  "'": "#39",
};

/** A missing property gives nothing, not a fault. */
function unary(run: (value: Value, call: CallContext) => Value): Global {
  return [1, 1, ([value = null], call) => (value === null ? null : run(value, call))];
}

function markup(type: Markup["type"]): Global {
  return unary((value) => ({ type, text: asText(value) }));
}

function extreme(isBetter: (next: number, best: number) => boolean): Global {
  const pick = (args: Value[]): Value => {
    const values = args.flat().filter((value) => value !== null);
    const measure = (value: Value): number => (is(value, "date") ? value.ms : asNumber(value));
    return values.reduce(
      (best, next) => (isBetter(measure(next), measure(best)) ? next : best),
      values[0] ?? null,
    );
  };
  return [1, Infinity, pick];
}

function toDate(value: Value): Value {
  if (is(value, "date")) return value;
  if (isEmpty(value)) return null;
  const date = parseLooseDate(asText(value));
  if (!date) throw expected("a date as YYYY-MM-DD HH:mm:ss", value);
  return date;
}

function toDuration(value: Value): Value {
  const duration = is(value, "duration") ? value : parseDuration(asText(value));
  if (!duration) throw expected('a duration such as "1d" or "2 weeks"', value);
  return duration;
}

function toNumber(value: Value): Value {
  const number = numberIn(stringOf(value) ?? value);
  if (number === undefined) throw expected("a number", value);
  return number;
}

function toLink([target = null, label = null]: Value[], call: CallContext): Value {
  if (target === null) return null;
  const link = asLink(target, call);
  return label === null ? link : { ...link, label: toText(label) };
}

/** `if` is not here: it evaluates only one of its branches. */
export const GLOBALS: Readonly<Record<string, Global>> = {
  date: unary(toDate),
  duration: unary(toDuration),
  escapeHTML: unary((value) => asText(value).replace(/[&<>"']/g, (sign) => `&${ENTITIES[sign]};`)),
  file: unary((value, call) => {
    const file = call.query.files.follow(asLink(value, call));
    return file ? fileValue(file) : null;
  }),
  html: markup("html"),
  icon: markup("icon"),
  image: markup("image"),
  link: [1, 2, toLink],
  list: [1, 1, ([value = null]) => (Array.isArray(value) ? value : value === null ? [] : [value])],
  max: extreme((next, best) => next > best),
  min: extreme((next, best) => next < best),
  now: [0, 0, (_, { query }) => dateAt(query.nowMs, true)],
  number: unary(toNumber),
  random: [0, 0, () => Math.random()],
  today: [0, 0, (_, { query }) => dayOf(dateAt(query.nowMs, true))],
  // Early releases of Bases wrote these two, and published vaults still hold them.
  empty: [1, 1, ([value = null]) => isEmpty(value)],
  not: [1, 1, ([value = null]) => !isTruthy(value)],
};
