import { nameKey } from "../../base/paths.ts";
import { compileRegex, guardRegexOver } from "../../base/regex.ts";
import { inSlices } from "../../base/slices.ts";
import { PRIORITIES } from "../../obsidian/tasks/fields.ts";
import { STATUS_TYPES } from "../../obsidian/tasks/settings.ts";
import { CHARACTERS_PER_STEP, type WorkBudget } from "../budget.ts";
import { invalid, quote, unsupported } from "../faults.ts";
import type { RangeReader } from "./dates.ts";
import { dayText, PROPERTIES } from "./properties.ts";
import { DATE_FIELDS, type Row } from "./rows.ts";

export interface Search {
  /** Every task, since a dependency may lie outside the result. */
  readonly all: readonly Row[];
  readonly budget: WorkBudget;
}

export interface Filter {
  readonly explanation: string;
  /** Says of each row whether it passes. */
  test(rows: readonly Row[], search: Search): Promise<boolean[]>;
}

type Test = (row: Row) => boolean;

const ROWS_PER_STEP = 256;

/** `map`, at one step of the budget for each item, letting other requests in. */
export async function mapRows<Item, Result>(
  items: readonly Item[],
  budget: WorkBudget,
  map: (item: Item) => Result,
): Promise<Result[]> {
  budget.spend(items.length);
  const results: Result[] = [];
  await inSlices(() => {
    const end = Math.min(results.length + ROWS_PER_STEP, items.length);
    while (results.length < end) results.push(map(items[results.length]!));
    return end < items.length;
  });
  return results;
}

function plain(explanation: string, test: Test): Filter {
  return { explanation, test: (rows, { budget }) => mapRows(rows, budget, test) };
}

const HAPPENS = ["start", "scheduled", "due"] as const;

/** Instructions that are one fixed phrase. */
const PHRASES = new Map<string, Test>([["exclude sub-items", ({ isSubItem }) => !isSubItem]]);

function addPhrases(yes: string, no: string, test: Test): void {
  PHRASES.set(yes, test).set(no, (row) => !test(row));
}

addPhrases("done", "not done", ({ isDone }) => isDone);
addPhrases("is recurring", "is not recurring", ({ recurrence }) => recurrence !== "");
addPhrases("has id", "no id", ({ id }) => id !== "");
addPhrases("has depends on", "no depends on", ({ dependsOn }) => dependsOn.length > 0);
addPhrases("has happens date", "no happens date", (row) => HAPPENS.some((name) => row[name] !== undefined));
for (const name of ["tag", "tags"]) addPhrases(`has ${name}`, `no ${name}`, ({ tags }) => tags.length > 0);
for (const name of DATE_FIELDS) {
  addPhrases(`has ${name} date`, `no ${name} date`, (row) => row[name] !== undefined);
  PHRASES.set(`${name} date is invalid`, (row) => Number.isNaN(row[name]));
}

export function refuseFunction(line: string): void {
  if (!/^(?:filter|sort|group) by function\b/i.test(line)) return;
  throw unsupported("`by function` is JavaScript, which is not run. Use the built-in instructions instead.");
}

/** One filter, without AND, OR or NOT. Undefined when the line is not a filter. */
export function simpleFilter(line: string, readRange: RangeReader): Filter | undefined {
  refuseFunction(line);
  const phrase = PHRASES.get(line.toLowerCase());
  if (phrase) return plain(line, phrase);
  return (
    textFilter(line) ??
    dateFilter(line, readRange) ??
    priorityFilter(line) ??
    typeFilter(line) ??
    blockFilter(line)
  );
}

function textFilter(line: string): Filter | undefined {
  const [, name = "", operator = "", operand = ""] =
    /^(\S+) (includes?|do(?:es)? not include|regex matches|regex does not match) (.*)/i.exec(line) ?? [];
  const textsOf = PROPERTIES.get(name.toLowerCase())?.text;
  if (!textsOf) return undefined;
  const isNegated = /not/i.test(operator);
  const regex = /^regex/i.test(operator) ? regexOf(operand) : undefined;
  const wanted = nameKey(operand);
  return {
    explanation: line,
    async test(rows, { budget }) {
      // Many tasks share a path, a heading or a tag, so each text is tried once.
      const verdicts = new Map<string, boolean>();
      const fits = (text: string): boolean => {
        let verdict = verdicts.get(text);
        if (verdict === undefined) {
          budget.spend(text.length / CHARACTERS_PER_STEP);
          verdicts.set(text, (verdict = !regex && nameKey(text).includes(wanted)));
        }
        return verdict;
      };
      const passes = (row: Row): boolean => {
        const value = textsOf(row);
        return (typeof value === "string" ? fits(value) : value.some(fits)) !== isNegated;
      };
      if (regex) {
        // A pattern runs only under the guard, so a first pass gathers the texts for it.
        await mapRows(rows, budget, passes);
        const texts = [...verdicts.keys()];
        const found = await guardRegexOver(regex, texts, (text) => text.search(regex) >= 0);
        texts.forEach((text, index) => verdicts.set(text, found[index]!));
      }
      return mapRows(rows, budget, passes);
    },
  };
}

function regexOf(operand: string): RegExp {
  const [, source, flags] = /^\/(.+)\/([a-z]*)$/.exec(operand) ?? [];
  if (!source) throw invalid("Write a regular expression as /pattern/ or /pattern/i.");
  return compileRegex(source, flags);
}

function dateFilter(line: string, readRange: RangeReader): Filter | undefined {
  const [, field, keyword = "", words = ""] =
    /^(due|scheduled|starts|created|done|cancelled|happens) +(?:((?:[oi]n or )?(?:before|after)|on|in)(?![a-z]) *)?(.*)/i.exec(
      line,
    ) ?? [];
  if (!field) return undefined;
  if (words.includes("<%")) throw invalid("This date is template code that was never filled in.");
  const range = readRange(words, keyword);
  if (!range) {
    throw invalid(`${quote(words)} is no date. Use one such as 2027-03-01, tomorrow, next week or 2027-Q1.`);
  }
  // The date parser skips the words that it does not know, so a second filter would be lost without a sign.
  const [, operator, rest = ""] = / (and|x?or) (.+)/i.exec(words) ?? [];
  if (operator && (operator === operator.toUpperCase() || simpleFilter(rest, readRange))) {
    throw invalid("To join filters, put each in brackets, as in (due today) OR (has tags).");
  }
  const [first, last] = range;
  const relation = keyword.toLowerCase().replace(/^in /, "on ");
  const relations: Record<string, [day: number, fits: (day: number) => boolean]> = {
    before: [first, (day) => day < first],
    after: [last, (day) => day > last],
    "on or before": [last, (day) => day <= last],
    "on or after": [first, (day) => day >= first],
  };
  const [limit, fits = (day: number): boolean => day >= first && day <= last] = relations[relation] ?? [];
  const days = first === last ? `on ${dayText(first)}` : `from ${dayText(first)} to ${dayText(last)}`;
  const when = limit === undefined ? days : `${relation} ${dayText(limit)}`;
  const name = field.toLowerCase();
  if (name === "starts") {
    return plain(
      `start date is ${when}, or there is none`,
      ({ start }) => start === undefined || fits(start),
    );
  }
  const names = name === "happens" ? HAPPENS : DATE_FIELDS.filter((each) => each === name);
  return plain(`${names.join(" or ")} date is ${when}`, (row) =>
    names.some((each) => fits(row[each] ?? NaN)),
  );
}

function priorityFilter(line: string): Filter | undefined {
  const [, relation, name] =
    /^priority(?:\s+is)?(?:\s+(above|below|not))?\s+(\w+)$/.exec(line.toLowerCase()) ?? [];
  if (!name) return undefined;
  const wanted = PRIORITIES.findIndex((each) => each === name);
  if (wanted < 0) throw invalid(`A priority is one of ${PRIORITIES.join(", ")}.`);
  return plain(line, ({ priority }) => {
    if (relation === "above") return priority < wanted;
    return relation === "below" ? priority > wanted : (priority === wanted) === (relation !== "not");
  });
}

function typeFilter(line: string): Filter | undefined {
  if (!/^status\.type/i.test(line)) return undefined;
  const [, not, name] = /^STATUS\.TYPE IS (NOT )?(\S+)$/.exec(line.toUpperCase()) ?? [];
  const wanted = STATUS_TYPES.find((type) => type === name);
  if (!wanted) throw invalid(`Write "status.type is" or "is not", and one of ${STATUS_TYPES.join(", ")}.`);
  return plain(line, ({ status }) => (status.type === wanted) === !not);
}

/** Only a direct dependency counts, and only while both tasks are unfinished. */
function blockFilter(line: string): Filter | undefined {
  const [, not, side] = /^is (not )?(blocked|blocking)$/.exec(line.toLowerCase()) ?? [];
  if (!side) return undefined;
  const idOf = ({ id }: Row): readonly string[] => (id ? [id] : []);
  const needsOf = ({ dependsOn }: Row): readonly string[] => dependsOn;
  const [own, others] = side === "blocked" ? [needsOf, idOf] : [idOf, needsOf];
  return {
    explanation: line,
    async test(rows, { all, budget }) {
      const ids = new Set<string>();
      await mapRows(all, budget, (row) => row.isDone || others(row).forEach((id) => ids.add(id)));
      return mapRows(rows, budget, (row) => (!row.isDone && own(row).some((id) => ids.has(id))) === !not);
    },
  };
}
