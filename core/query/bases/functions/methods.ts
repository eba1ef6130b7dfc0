import { getOrAdd } from "../../../base/collections.ts";
import { folderOf, isWithin, nameKey, trimSlashes } from "../../../base/paths.ts";
import { isTagWithin } from "../../../markdown/tag-names.ts";
import type { VaultFile } from "../../../vault/types.ts";
import { type DateValue, dayOf, formatDate, relativeText } from "../dates.ts";
import { ValueFault } from "../../faults.ts";
import { describe } from "../compare.ts";
import { fileValue, linkTo } from "../files.ts";
import { plainNumber } from "../operators.ts";
import {
  is,
  isEmpty,
  isTruthy,
  type LinkValue,
  type ObjectValue,
  stringOf,
  toText,
  typeOf,
  type Value,
} from "../values.ts";
import {
  asCount,
  asLink,
  asText,
  type CallContext,
  expected,
  type Method,
  type Methods,
  withRegex,
} from "./arguments.ts";
import { LIST_METHODS } from "./list.ts";
import { STRING_METHODS } from "./string.ts";

function hasLink(source: VaultFile, [other = null]: Value[], call: CallContext): boolean {
  if (other === null) return false;
  const { files, thisFile, budget } = call.query;
  const link = asLink(other, call);
  // Asking who links to the target answers for every row at once, but leaves out the target itself.
  if (link.path && link.path !== source.path && source !== thisFile) {
    return files.sources(link.path).has(source.path);
  }
  const all = files.links(source);
  budget.spend(all.length);
  if (link.path) return all.some((own) => own.path === link.path);
  return all.some((own) => !own.path && nameKey(own.target.split("#", 1)[0]!) === nameKey(link.target));
}

function hasTag(file: VaultFile, wanted: Value[], { query }: CallContext): boolean {
  const tags = file.kind === "note" ? file.tags : [];
  const parents = wanted.flat().filter((tag) => tag !== null);
  query.budget.spend(tags.length * parents.length);
  return parents.some((parent) => tags.some((tag) => isTagWithin(tag, asText(parent))));
}

function inFolder(file: VaultFile, [folder = null]: Value[]): boolean {
  if (folder === null) return false;
  const wanted = trimSlashes(asText(folder));
  return isWithin(nameKey(folderOf(file.path)), nameKey(wanted));
}

const FILE_METHODS: Methods<VaultFile> = {
  asLink: [0, 1, (file, [label = null]) => ({ ...linkTo(file.path), label: toText(label) || undefined })],
  hasLink: [1, 1, hasLink],
  hasProperty: [
    1,
    1,
    (file, [name], { query }) => query.files.propertyName(file, asText(name)) !== undefined,
  ],
  hasTag: [1, Infinity, hasTag],
  inFolder: [1, 1, inFolder],
};

function asFile(link: LinkValue, _: Value[], { query }: CallContext): Value {
  const file = query.files.follow(link);
  return file ? fileValue(file) : null;
}

function linksTo(link: LinkValue, args: Value[], call: CallContext): boolean {
  const file = call.query.files.follow(link);
  return file !== undefined && hasLink(file, args, call);
}

const LINK_METHODS: Methods<LinkValue> = { asFile: [0, 0, asFile], linksTo: [1, 1, linksTo] };

const MAX_DIGITS = 100;
const MAX_FORMAT_LENGTH = 500;

function isType(value: Value, [name]: Value[]): boolean {
  const wanted = asText(name).toLowerCase();
  return wanted === typeOf(value) || (wanted === "string" && stringOf(value) !== undefined);
}

function round(number: number, [digits = null]: Value[]): number {
  const factor = 10 ** asCount(digits ?? 0, MAX_DIGITS);
  return Math.round(number * factor) / factor;
}

function format(date: DateValue, [pattern]: Value[], { query }: CallContext): string {
  const text = asText(pattern);
  if (text.length > MAX_FORMAT_LENGTH)
    throw expected(`a format of up to ${MAX_FORMAT_LENGTH} characters`, pattern);
  query.budget.spend(text.length);
  return formatDate(date, text);
}

const ANY_METHODS: Methods<Value> = {
  isEmpty: [0, 0, isEmpty],
  isTruthy: [0, 0, isTruthy],
  isType: [1, 1, isType],
  toString: [0, 0, toText] satisfies Method<Value>,
};

const NUMBER_METHODS: Methods<number> = {
  abs: [0, 0, (number) => Math.abs(number)],
  ceil: [0, 0, (number) => Math.ceil(number)],
  floor: [0, 0, (number) => Math.floor(number)],
  round: [0, 1, round],
  toFixed: [0, 1, (number, [digits]) => number.toFixed(asCount(digits ?? 0, MAX_DIGITS))],
};

const DATE_METHODS: Methods<DateValue> = {
  date: [0, 0, dayOf],
  format: [1, 1, format],
  relative: [0, 0, (date, _, { query }) => relativeText(date, query.nowMs)],
  time: [0, 0, (date) => formatDate(date, "HH:mm:ss")],
};

const OBJECT_METHODS: Methods<ObjectValue> = {
  keys: [0, 0, ({ entries }) => [...entries.keys()]],
  values: [0, 0, ({ entries }) => [...entries.values()]],
};

const REGEX_METHODS: Methods<RegExp> = {
  matches: [
    1,
    1,
    (regex, [value], call) =>
      value !== null && withRegex(regex, asText(value), call, (it) => it.test(asText(value))),
  ],
};

/** Gives undefined when the value is not of the method's type. */
type Overload = (self: Value, args: Value[], call: CallContext) => Value | undefined;

/** Methods of one name take the same number of arguments on every type. */
export const METHODS = new Map<string, { min: number; max: number; overloads: Overload[] }>();

function addMethods<Self>(methods: Methods<Self>, narrow: (value: Value) => Self | undefined): void {
  for (const [name, [min, max, run]] of Object.entries(methods)) {
    getOrAdd(METHODS, name, () => ({ min, max, overloads: [] })).overloads.push((value, args, call) => {
      const self = narrow(value);
      return self === undefined ? undefined : run(self, args, call);
    });
  }
}

addMethods(ANY_METHODS, (value) => value);
addMethods(LIST_METHODS, (value) => (Array.isArray(value) ? value : undefined));
addMethods(STRING_METHODS, stringOf);
addMethods(NUMBER_METHODS, plainNumber);
addMethods(DATE_METHODS, (value) => (is(value, "date") ? value : undefined));
addMethods(FILE_METHODS, (value) => (is(value, "file") ? value.file : undefined));
addMethods(LINK_METHODS, (value) => (is(value, "link") ? value : undefined));
addMethods(OBJECT_METHODS, (value) => (is(value, "object") ? value : undefined));
addMethods(REGEX_METHODS, (value) => (is(value, "regexp") ? value.regex : undefined));

export function callMethod(name: string, self: Value, args: Value[], call: CallContext): Value {
  // People write a list of one as the item alone. `[[Art]]` must then not be found in `[[Artists]]`.
  const isLoneItem =
    name.startsWith("contains") &&
    (is(self, "tag") || (is(self, "link") && args.flat().some((arg) => is(arg, "link") || is(arg, "file"))));
  for (const overload of METHODS.get(name)!.overloads) {
    const result = overload(isLoneItem ? [self] : self, args, call);
    if (result !== undefined) return result;
  }
  if (self === null) return null;
  throw noMethod(name, self);
}

export function noMethod(name: string, self: Value): ValueFault {
  return new ValueFault(`${name}() does not apply to ${describe(self)}`);
}
