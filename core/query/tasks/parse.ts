import type { TasksSettings } from "../../obsidian/tasks/settings.ts";
import type { Note } from "../../vault/types.ts";
import { invalid } from "../faults.ts";
import { booleanFilter } from "./boolean.ts";
import type { RangeReader } from "./dates.ts";
import { type Filter, refuseFunction, simpleFilter } from "./filters.ts";
import { type Grouping, PROPERTIES, type SortKey } from "./properties.ts";
import { at, propertyOf, type Statement, statementsOf } from "./statements.ts";

/** 1, or -1 for `reverse`. */
type Directed<Way> = Way & { readonly direction: number };

export interface Query {
  /** Those of the global query. */
  globalFilters: Filter[];
  readonly filters: Filter[];
  readonly sorts: Directed<{ key: SortKey }>[];
  readonly groups: Directed<Grouping>[];
  /** `view columns` groups before any `group by`. */
  columns?: Directed<Grouping>;
  limit?: number;
  groupLimit?: number;
  showsUrgency: boolean;
  isExplained: boolean;
  readonly explanation: string[];
}

const IGNORE_GLOBAL = /^ignore global query/i;
const LAYOUT =
  /^(?:short|full|view +list$|(?:hide|show) +(?:(?:cancelled|created|done|due|scheduled|start) date|(?:edit|postpone) button|(?:task|group) count|(?:nested )?backlink|depends on|id|on completion|priority|recurrence rule|tags|toolbar|tree))/i;

/** What runs is the global query, then the note's `TQ_` properties, then the block. */
export function parseQuery(
  source: string,
  note: Note | undefined,
  settings: TasksSettings,
  readRange: RangeReader,
): Query {
  const property = (name: string): unknown => note && propertyOf(note, `TQ_${name}`);
  const extra = property("extra_instructions");
  const own = [
    ...(typeof extra === "string" ? statementsOf(extra, "TQ_extra_instructions", settings, note) : []),
    ...statementsOf(source, "the query", settings, note),
  ];
  const global = own.some(({ text }) => IGNORE_GLOBAL.test(text))
    ? []
    : statementsOf(settings.globalQuery, "the global query", settings, note);
  const query: Query = {
    globalFilters: [],
    filters: [],
    sorts: [],
    groups: [],
    showsUrgency: Boolean(property("show_urgency")),
    isExplained: Boolean(property("explain")),
    explanation: settings.globalFilter ? [`global filter: the task holds ${settings.globalFilter}`] : [],
  };
  const add = (statement: Statement): void => {
    const meaning = at(statement, () => addInstruction(query, statement.text, readRange));
    if (meaning) query.explanation.push(`${statement.place}: ${meaning}`);
  };
  global.forEach(add);
  query.globalFilters = query.filters.splice(0);
  own.forEach(add);
  return query;
}

/** Returns the instruction's meaning, if it bears on which tasks are shown, or on their order. */
function addInstruction(query: Query, line: string, readRange: RangeReader): string | undefined {
  refuseFunction(line);
  const [, urgency] = /^(hide|show) +urgency/i.exec(line) ?? [];
  const [, ofGroups, limit] = /^limit (groups )?(?:to )?(\d+)/i.exec(line) ?? [];
  const [, verb = "", by = ""] = /^(sort|group|view +columns) +by (.*)/.exec(line.toLowerCase()) ?? [];
  if (limit) query[ofGroups ? "groupLimit" : "limit"] = Number(limit);
  else if (verb === "sort") query.sorts.push(...sortsOf(by));
  else if (verb === "group") query.groups.push(groupOf(by));
  else if (verb) query.columns = groupOf(by);
  else if (urgency || /^explain/i.test(line) || LAYOUT.test(line) || IGNORE_GLOBAL.test(line)) {
    if (urgency) query.showsUrgency = urgency.toLowerCase() === "show";
    if (/^view/i.test(line)) query.columns = undefined;
    query.isExplained ||= /^explain/i.test(line);
    return undefined;
  } else {
    const filter = simpleFilter(line, readRange) ?? booleanFilter(line, readRange);
    if (!filter) {
      throw invalid(
        "This is no instruction. Write one on each line, such as: not done; due before tomorrow; tags include #work; " +
          "description includes rent; (has tags) OR (priority is high); sort by due; group by heading; limit 10.",
      );
    }
    query.filters.push(filter);
    return filter.explanation;
  }
  return line;
}

function sortsOf(words: string): Query["sorts"] {
  const tag = /^tag( reverse)?\s*(\d+)?/.exec(words);
  if (tag) {
    // Tasks with too few tags come after the others, and those with none come last.
    const position = Number(tag[2] ?? 1);
    const keys: SortKey[] = [
      ({ tags }) => Number(tags.length < position) + Number(tags.length === 0),
      ({ tags }) => tags[position - 1] ?? "",
    ];
    return keys.map((key) => ({ key, direction: tag[1] ? -1 : 1 }));
  }
  for (const [name, { sort }] of PROPERTIES) {
    if (sort && words.startsWith(name))
      return [{ key: sort, direction: words.startsWith(`${name} reverse`) ? -1 : 1 }];
  }
  throw invalid(`Tasks sort by tag, ${namesWith("sort")}.`);
}

function groupOf(words: string): Directed<Grouping> {
  refuseFunction(`group by ${words}`);
  const name = words.replace(/ reverse$/, "");
  const group = PROPERTIES.get(name)?.group;
  if (!group) throw invalid(`Tasks group by ${namesWith("group")}.`);
  return { ...group, direction: (name === words ? 1 : -1) * (group.isDescending ? -1 : 1) };
}

function namesWith(use: "sort" | "group"): string {
  return [...PROPERTIES].flatMap(([name, property]) => (property[use] ? name : [])).join(", ");
}
