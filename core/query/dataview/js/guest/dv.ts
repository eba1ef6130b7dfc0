// The `dv` object, as Dataview's manual describes it.
import * as luxon from "luxon";
import { messageOf } from "../../../../base/errors.ts";
import { app } from "../../../../obsidian/sandbox/guest/app.ts";
import { only, refuse, watch } from "../../../../obsidian/sandbox/guest/host.ts";
import { DataArray, isGroup } from "./data-array.ts";
import { type Child, Element, type Options } from "./dom.ts";
import { bullet, inline, tableHead, tableRow, type Task, taskLines, view } from "./markdown.ts";
import { decode, encode, remote } from "./remote.ts";
import { ask, clone, compare, isEqual, job, Link, Pair, textOf, typeOf } from "./values.ts";

type List = Iterable<unknown>;
type Path = string | Link;
type QueryResult = { type: string; headers?: string[]; values: unknown[] };

const AsyncFunction = (async () => {}).constructor as FunctionConstructor;
const TYPES = "String Number Boolean Date Duration Null Array Link Object Function Html".split(" ");

/** It stays set, since a later script may call what an earlier one has defined. */
let usesPromises = false;

function watched(code: string): string {
  usesPromises ||= /\b(?:async|then|Promise)\b|\.(?:catch|finally)\b/.test(code);
  return usesPromises ? ask("watched", code) : code;
}

/** Runs a script, and gives the value of its last statement. */
export async function execute(source: string, dv: object): Promise<unknown> {
  const code = watched(source);
  let hasBegun = false;
  try {
    // Outside an async function, `await (x)` would be taken for a call.
    if (!/\bawait\s*[([`\n]/.test(code)) {
      // oxlint-disable-next-line typescript/no-implied-eval -- this is the sandbox
      const run = new Function("dv", "dataview", "return eval(arguments[2])");
      return await run.call(dv, dv, dv, `void arguments[3]();${code}`, () => (hasBegun = true));
    }
  } catch (error) {
    if (hasBegun) throw error;
  }
  return new AsyncFunction("dv", "dataview", `{${code}\n}`).call(dv, dv, dv);
}

/** An element that is given to a view, as from `dv.span()`, leaves the place where it was. */
function taken(items: List, depth = 0): unknown[] {
  const all = Array.from(items);
  for (const item of all) {
    if (typeof item !== "object") continue;
    if (item instanceof Element) item.remove();
    else if (depth < 2 && Array.isArray(item)) taken(item, depth + 1);
  }
  return all;
}

function render(value: unknown, into: Element): void {
  if (value instanceof Element) into.append(value);
  else if (Array.isArray(value)) into.createSpan().nodes.push(view(taken(value), bullet));
  else into.createSpan({ text: inline(value) });
}

function result<Value>(work: () => Value): object {
  try {
    const value = work();
    return { successful: true, value, orElse: () => value, orElseThrow: () => value };
  } catch (error) {
    const orElseThrow = (): never => {
      throw error;
    };
    return { successful: false, error: messageOf(error), orElse: (other: unknown) => other, orElseThrow };
  }
}

/** Each row of a TASK query has its groups' keys before its task. */
function nested(rows: unknown[][]): unknown[] {
  if (rows.every((row) => row.length === 1)) return rows.map(([task]) => task);
  const groups: { key: unknown; rows: unknown[][] }[] = [];
  for (const [key, ...rest] of rows) {
    if (groups.length === 0 || !isEqual(groups.at(-1)!.key, key)) groups.push({ key, rows: [] });
    groups.at(-1)!.rows.push(rest);
  }
  return groups.map(({ key, rows }) => ({ key, rows: nested(rows) }));
}

function query(text: string, from = job.path): QueryResult {
  const { type, columns, rows: encoded } = ask("query", text, from);
  const rows = decode(encoded) as unknown[][];
  if (type === "table") return { type, headers: columns, values: rows };
  if (type === "task") return { type, values: nested(rows) };
  if (type === "calendar") return { type, values: rows.map(([link, date]) => ({ link, date })) };
  return { type, values: rows.map((row) => (row.length > 1 ? new Pair(row[0], row[1]) : row[0])) };
}

const lines = (all: string[]): string => all.map((line) => `${line}\n`).join("");
const markdown = {
  markdownTable: (headers: List = [], rows: Iterable<List> = []) =>
    lines([...tableHead(headers), ...Array.from(rows, (row) => tableRow(row, textOf))]),
  markdownList: (items: List = []) => lines(Array.from(items, (item) => bullet(item))),
  markdownTaskList: (tasks: List = []) => lines(taskLines(tasks, 1, false).map((write) => write())),
};

function queryMarkdown(text: string, from?: string): string {
  const { type, headers, values } = query(text, from);
  if (type === "calendar") throw new Error("A calendar cannot be written as Markdown");
  if (type === "table") return markdown.markdownTable(headers, values as List[]);
  return type === "task" ? markdown.markdownTaskList(values) : markdown.markdownList(values);
}

const pathOf = (path: Path): string => (path instanceof Link ? path.path : path);
const evaluate = (expression: string, variables = {}): unknown =>
  decode(ask("evaluate", expression, encode(variables)));
const func = Object.fromEntries(
  job.functions.map((name) => [name, (...args: unknown[]) => decode(ask("call", name, encode(args)))]),
);

function page(path: Path, from = job.path): object | undefined {
  if (typeof pathOf(path) !== "string")
    throw new Error(`dv.page takes a text or a link, not ${typeOf(path)}`);
  const id = ask("page", pathOf(path), typeof from === "string" ? from : job.path);
  return id === undefined ? undefined : remote(id);
}

const pages = (source?: string): DataArray => new DataArray(ask("pages", source?.trim() || '""').map(remote));

/** All that needs no place on the page. */
const data = {
  ...markdown,
  app,
  luxon,
  func,
  page,
  pages,
  compare,
  clone,
  equal: isEqual,
  settings: job.settings,
  currentFilePath: job.path,
  current: () => page(job.path),
  pagePaths: (source?: string) => pages(source).to("file").to("path"),
  array: (value: unknown) =>
    value instanceof DataArray ? value : new DataArray(Array.isArray(value) ? value : [value]),
  isArray: (value: unknown) => Array.isArray(value),
  isDataArray: (value: unknown) => value instanceof DataArray,
  fileLink: Link.file,
  sectionLink: Link.header,
  blockLink: Link.block,
  date: (value: unknown) => (value instanceof luxon.DateTime ? value : func.date!(value)),
  duration: (value: unknown) => func.dur!(value),
  parse: (text: string) => decode(ask("parse", text)),
  literal: (value: unknown) => decode(ask("literal", value)),
  evaluate: (expression: string, variables?: object) => result(() => evaluate(expression, variables)),
  tryEvaluate: evaluate,
  query: async (text: string, from?: string) => result(() => query(text, from)),
  tryQuery: async (text: string, from?: string) => query(text, from),
  queryMarkdown: async (text: string, from?: string) => result(() => queryMarkdown(text, from)),
  tryQueryMarkdown: async (text: string, from?: string) => queryMarkdown(text, from),
  value: only("dv.value", {
    ...Object.fromEntries(
      TYPES.map((type) => [`is${type}`, (value: unknown) => typeOf(value) === type.toLowerCase()]),
    ),
    typeOf,
    compareValue: compare,
    deepCopy: clone,
    toString: (value: unknown) => textOf(value),
  }),
  io: {
    normalize: (path: Path, from = job.path) => ask("locate", pathOf(path), from) ?? pathOf(path),
    async load(path: Path, from = job.path) {
      const found = ask("locate", pathOf(path), from);
      return found && ask("read", found);
    },
    async csv(path: Path, from = job.path) {
      const found = ask("locate", pathOf(path), from);
      return found && decode(ask("csv", found));
    },
  },
  component: new Proxy({}, { get: () => () => {} }),
};

/** The `dv` of one block. It also stands for the plugin's own API, whose views take the element to render into. */
export function dvFor(root: Element): object {
  const place = (given: unknown): Element => (given instanceof Element ? given : dv.container);
  const addView = (into: unknown, child: Child): void => void place(into).createDiv().nodes.push(child);
  const dv = {
    ...data,
    container: root,
    get api(): object {
      return whole;
    },
    el(tag: string, value: unknown, options?: Options): Element {
      const element = place(options?.container).createEl(tag, options);
      render(value, element);
      return element;
    },
    header(level: number, value: unknown, options?: Options): Element {
      if (!/^[1-6]$/.test(String(level))) throw new Error(`A heading has a level from 1 to 6, not ${level}`);
      return dv.el(`h${level}`, value, options);
    },
    paragraph: (value: unknown, options?: Options): Element => dv.el("p", value, options),
    span: (value: unknown, options?: Options): Element => dv.el("span", value, options),
    list(items?: List, into?: Element): void {
      if (items) addView(into, view(taken(items), bullet));
    },
    table(headers?: List, rows?: Iterable<List>, into?: Element): void {
      addView(into, view(taken(rows ?? []) as List[], tableRow, tableHead(taken(headers || []))));
    },
    taskList(tasks: List, byFile = true, into?: Element): void {
      const all = new DataArray([...tasks]);
      const grouped =
        byFile && !all.values.every(isGroup) ? all.groupBy((task) => Link.file((task as Task).path)) : all;
      const rows = taskLines(grouped, 4, true);
      addView(
        into,
        view(rows, (write) => write()),
      );
    },
    /** The host runs the queries that a script renders. */
    execute: async (text: string, into?: Element) =>
      void place(into).createDiv({ text: `~~~~dataview\n${text}\n~~~~` }),
    executeJs: (code: string, into?: Element) => watch(execute(code, dvFor(place(into).createDiv()))),
    view: (name: string, input?: unknown) => watch(runView(name, input)),
  };
  async function runView(name: string, input: unknown): Promise<void> {
    const path = ask("resolve", `${name}.js`, job.path) ?? ask("resolve", `${name}/view.js`, job.path);
    if (!path) throw new Error(`There is no view ${name}.js or ${name}/view.js`);
    const code = watched(ask("read", path));
    const shown: unknown = await new AsyncFunction("dv", "input", `{${code}\n}`)(whole, input);
    if (shown) render(shown, dv.container);
  }
  const whole = new Proxy(dv, {
    // Scripts keep things of their own on `this`, so only what Dataview has and we lack is refused.
    get: (target, key) =>
      /^(?:index|widget|version|evaluationContext|renderValue|evaluateInline)$/.test(String(key))
        ? refuse(`dv.${String(key)}`)
        : Reflect.get(target, key),
  });
  return whole;
}
