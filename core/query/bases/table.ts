import { getOrAdd } from "../../base/collections.ts";
import { MynoteError } from "../../base/errors.ts";
import { forEachInSlices, sortInSlices } from "../../base/slices.ts";
import type { VaultFile } from "../../vault/types.ts";
import { type DateValue, difference } from "./dates.ts";
import { attempt, isNumericText, quote, unsupported, ValueFault } from "../faults.ts";
import { Checker } from "./check.ts";
import { compareKeys, equals, keyOf, type SortKey, sortKeyOf } from "./compare.ts";
import type { Base, BaseView, Ordering } from "./definition.ts";
import { Evaluator } from "./evaluate.ts";
import { Filter } from "./filter.ts";
import type { QueryContext } from "./functions/arguments.ts";
import { STATISTICS, unique } from "./functions/list.ts";
import { member, parseExpression } from "./parse.ts";
import { entryOf, is, isEmpty, type Value } from "./values.ts";

export type Summary = (values: Value[]) => Value;

function datesInOrder(values: Value[]): DateValue[] {
  return values.filter((value) => is(value, "date")).sort((a, b) => a.ms - b.ms);
}

function range(values: Value[]): Value {
  const [max, min] = [STATISTICS.max(values), STATISTICS.min(values)];
  if (max !== null && min !== null) return max - min;
  const dates = datesInOrder(values);
  return dates.length > 0 ? difference(dates.at(-1)!, dates[0]!) : null;
}

function count(test: (value: Value) => boolean): Summary {
  return (values) => values.filter(test).length;
}

/** By name in lower case. */
const BUILT_IN_SUMMARIES: ReadonlyMap<string, Summary> = new Map<string, Summary>([
  ["average", STATISTICS.mean],
  ["min", STATISTICS.min],
  ["max", STATISTICS.max],
  ["sum", STATISTICS.sum],
  ["range", range],
  ["median", STATISTICS.median],
  ["stddev", STATISTICS.stddev],
  ["earliest", (values) => datesInOrder(values)[0] ?? null],
  ["latest", (values) => datesInOrder(values).at(-1) ?? null],
  ["checked", count((value) => value === true)],
  ["unchecked", count((value) => value === false)],
  ["empty", count(isEmpty)],
  ["filled", count((value) => !isEmpty(value))],
  ["unique", (values) => unique(values.filter((value) => !isEmpty(value))).length],
]);

export type Cell = Value | ValueFault;

interface Column {
  /** `file.x`, `formula.x`, or a note property's bare name. */
  readonly id: string;
  readonly cell: (row: Row) => Cell;
}

export interface Row {
  readonly file: VaultFile;
  readonly evaluator: Evaluator;
}

export interface Group {
  readonly value: Value;
  readonly rows: Row[];
}

interface Problem {
  readonly path: string;
  readonly message: string;
}

export interface Table {
  readonly columns: readonly Column[];
  /** In order, and so group by group. */
  readonly rows: readonly Row[];
  /** How many files passed the filters, before the view's limit. */
  readonly matched: number;
  /** How many excluded files would be rows too. */
  readonly excluded: number;
  readonly groups?: readonly Group[];
  readonly summaries: readonly { id: string; name: string; of: (rows: readonly Row[]) => Cell }[];
  /** Files for which a filter, a sort or a summary could not be worked out. */
  readonly problems: readonly Problem[];
  /** Why each column that cannot be worked out is empty. */
  readonly unknown: readonly string[];
}

function splitId(id: string): [owner: string, name: string] {
  const [, owner = "note", name = id] = /^(note|file|formula)\.(.*)$/s.exec(id) ?? [];
  return [owner, name];
}

/** One spelling for `x` and `note.x`. A row's own keys, `path` and `group`, stay free. */
export function columnId(id: string): string {
  const [owner, name] = splitId(id);
  const isBare = owner === "note" && !/^(?:path$|group$|(?:note|file|formula)\.)/.test(name);
  return isBare ? name : `${owner}.${name}`;
}

export async function runView(
  base: Base,
  view: BaseView,
  files: readonly VaultFile[],
  query: QueryContext,
  withExcluded = false,
): Promise<Table> {
  const checker = new Checker(base.formulas, query.thisFile !== undefined);
  const problems: Problem[] = [];

  const columnOf = (id: string): Column => {
    const [owner, name] = splitId(id);
    const expression = checker.check(member(owner, name));
    const [outer = "", ...keys] = owner === "note" ? name.split(".") : [];
    // A property whose own name holds the dots comes before a nested one.
    const read = ({ evaluator, file }: Row): Value =>
      evaluator.evaluate(expression) ??
      (keys.length > 0 ? query.budget.weigh(keys.reduce(entryOf, query.files.property(file, outer))) : null);
    return { id: columnId(id), cell: (row) => attempt(() => read(row)) };
  };
  const unknown: string[] = [];
  // A column that a plugin adds changes no row, so the others are still worth giving.
  const shownColumn = (id: string): Column => {
    try {
      return columnOf(id);
    } catch (error) {
      const isMissing = splitId(id)[0] === "formula" && !base.formulas.has(splitId(id)[1]);
      if (!(error instanceof MynoteError) || (error.code !== "UNSUPPORTED" && !isMissing)) throw error;
      unknown.push(`${quote(id)} is left empty: ${error.message.split(". ")[0]!.replace(/\.$/, "")}.`);
      return { id, cell: () => null };
    }
  };
  const valueOf = (column: Column, row: Row): Value => {
    const cell = column.cell(row);
    if (!(cell instanceof ValueFault)) return query.budget.weigh(cell);
    problems.push({ path: row.file.path, message: `${cell.message}, so ${column.id} counts as empty` });
    return null;
  };
  const summaryOf = (name: string): Summary => {
    const source = base.summaries.get(name);
    if (source === undefined) {
      const builtIn = BUILT_IN_SUMMARIES.get(name.toLowerCase());
      if (builtIn) return builtIn;
      const names = [...base.summaries.keys(), ...BUILT_IN_SUMMARIES.keys()].join(", ");
      throw unsupported(`The summary ${quote(name)} is not supported. There are: ${names}.`);
    }
    const expression = checker.check(parseExpression(source));
    return (values) =>
      new Evaluator(query, checker.formulas, undefined).evaluate(expression, new Map([["values", values]]));
  };
  const sorterOf = ({ property, direction }: Ordering): Sorter => {
    const column = columnOf(property);
    return { sign: direction === "DESC" ? -1 : 1, value: (row) => valueOf(column, row) };
  };

  const filter = new Filter([base.filters, view.filters], checker);
  const columns = [...new Set((view.order?.length ? view.order : ["file.name"]).map(columnId))].map(
    shownColumn,
  );
  const sorters = [...(view.sort ?? []), { property: "file.name", direction: "ASC" as const }].map(sorterOf);
  const grouper = view.groupBy && sorterOf(view.groupBy);
  const placeOf = grouper && view.groupOrder ? placesIn(view.groupOrder, query) : undefined;
  const isInShownGroup = (row: Row): boolean => !placeOf || placeOf(grouper!.value(row)) >= 0;
  const summaries = [...view.summaries].map(([id, name]) => {
    const [column, summary] = [columnOf(id), summaryOf(name)];
    const takesNumbers = Object.values<Summary>(STATISTICS).includes(summary);
    const termOf = (row: Row): Value => {
      const value = valueOf(column, row);
      if (takesNumbers && isNumericText(value))
        problems.push({
          path: row.file.path,
          message: `${column.id} is text here, so ${name} leaves it out`,
        });
      return value;
    };
    const of = (rows: readonly Row[]): Cell => attempt(() => summary(rows.map(termOf)));
    return { id: column.id, name, of };
  });

  const matches: Row[] = [];
  const heldBack: Row[] = [];
  await forEachInSlices(files, (file) => {
    const evaluator = new Evaluator(query, checker.formulas, file);
    if (file.excluded && !withExcluded) return void heldBack.push({ file, evaluator });
    const result = filter.test(evaluator);
    if (result === true) matches.push({ file, evaluator });
    else if (result !== false) problems.push({ path: file.path, message: `Left out: ${result.message}` });
  });
  filter.throwIfBroken();
  let excluded = 0;
  const ownProblems = problems.length;
  await forEachInSlices(heldBack, (row) => {
    if (filter.test(row.evaluator) === true && isInShownGroup(row)) excluded++;
  });
  problems.length = ownProblems;
  const shown: Row[] = [];
  await forEachInSlices(matches, (row) => {
    if (isInShownGroup(row)) shown.push(row);
  });

  // A limit of 0 is how Obsidian saves "show all".
  const rows = (await sortRows(shown, sorters)).slice(0, view.limit || undefined);
  const groups = grouper ? await groupRows(rows, grouper) : undefined;
  if (placeOf) groups?.sort((a, b) => placeOf(a.value) - placeOf(b.value));
  const ordered = groups?.flatMap((group) => group.rows) ?? rows;
  return { columns, rows: ordered, matched: matches.length, excluded, groups, summaries, problems, unknown };
}

/** Gives a group's place in a view's `groupOrder`, or -1 for a group that it hides. */
function placesIn(groupOrder: readonly unknown[], { files, budget }: QueryContext): (value: Value) => number {
  const listed = groupOrder.map((entry) => budget.weigh(files.literal(entry)));
  return (value) => {
    budget.spend(listed.length);
    return listed.findIndex((entry) => (isEmpty(value) ? isEmpty(entry) : equals(value, entry)));
  };
}

interface Sorter {
  readonly sign: 1 | -1;
  readonly value: (row: Row) => Value;
}

/** Empty values go last in either direction. */
function compareIn({ sign }: Sorter, left: SortKey, right: SortKey): number {
  return compareKeys(left, right) * (left === null || right === null ? 1 : sign);
}

async function sortRows(rows: readonly Row[], sorters: readonly Sorter[]): Promise<Row[]> {
  const keyed: { row: Row; keys: SortKey[] }[] = [];
  await forEachInSlices(rows, (row) => {
    keyed.push({ row, keys: sorters.map((sorter) => sortKeyOf(sorter.value(row))) });
  });
  const sorted = await sortInSlices(keyed, (a, b) => {
    for (let index = 0; index < sorters.length; index++) {
      const result = compareIn(sorters[index]!, a.keys[index]!, b.keys[index]!);
      if (result !== 0) return result;
    }
    return a.row.file.path < b.row.file.path ? -1 : 1;
  });
  return sorted.map(({ row }) => row);
}

async function groupRows(rows: readonly Row[], grouper: Sorter): Promise<Group[]> {
  const groups = new Map<string, Group & { order: SortKey }>();
  await forEachInSlices(rows, (row) => {
    const found = grouper.value(row);
    const value = isEmpty(found) ? null : found;
    // `status: done` and `status: [done]` are one group.
    const key = keyOf(Array.isArray(value) && value.length === 1 ? value[0]! : value);
    getOrAdd(groups, key, () => ({ value, rows: [], order: sortKeyOf(value) })).rows.push(row);
  });
  return sortInSlices([...groups.values()], (a, b) => compareIn(grouper, a.order, b.order));
}
