import type moment from "moment";
import { parseDocument, visit } from "yaml";
import { nameOf } from "../base/paths.ts";
import { escapeFor } from "../markdown/escapes.ts";
import { parseNote } from "../markdown/parse.ts";
import { applySplices, spanAt } from "../markdown/spans.ts";
import { templateCode } from "../markdown/template-code.ts";
import type { Splice } from "../markdown/types.ts";
import { WEEKDAYS } from "./calendar.ts";
import type { Period } from "./settings.ts";

const VARIABLE = /\{\{([^{}\r\n]{1,200})\}\}/g;
const CORE_VARIABLE = /^(date|time)(?::(.+))?$/i;
const PERIODIC_VARIABLE = /^\s*([a-z]+)\s*(?:([+-]\d{1,5})([yqmwdhs]))?\s*(?::(.+))?$/i;
/** Stands for a caller's text while code runs and YAML is parsed. To both, private-use characters are plain text. */
const MARK = /\u{f8f0}(\d+)\u{f8f1}/gu;
/** Stands where a template leaves a cursor, until `takeCursor`. The lowest number is visited first. */
const CURSOR = /\u{f8f4}(\d*)\u{f8f5}/gu;
export const FIRST_CURSOR = "\u{f8f4}\u{f8f5}";
/** A title that can do nothing as code. */
const DATE_LIKE = /^\d[\d\-_WQ]*$/;
/** Text that YAML would take for more than text. A number or a list of words may be meant as one. */
const YAML_SYNTAX = /^(?:[#&*!|>@`%{[]|[-?] )|:(?:\s|$)|\s#|["'\\\n]/;

/** How one plugin fills in a template. */
export interface Variables {
  readonly title: string;
  readonly titlePattern: RegExp;
  /** The value for the text between `{{` and `}}`; undefined leaves it as it is. */
  valueOf(variable: string): string | undefined;
}

/** The Templates and Daily Notes plugins: names ignore case and allow no padding. */
export function coreVariables(
  title: string,
  now: moment.Moment,
  { dateFormat = "YYYY-MM-DD", timeFormat = "HH:mm" }: { dateFormat?: string; timeFormat?: string } = {},
): Variables {
  return {
    title,
    titlePattern: /^title$/i,
    valueOf(variable) {
      const [, name, format] = CORE_VARIABLE.exec(variable) ?? [];
      return name && now.format(format ?? (name.toLowerCase() === "date" ? dateFormat : timeFormat));
    },
  };
}

/** The Periodic Notes plugin: dates count from `start`, the note's own first day, with the time of `now`. */
export function periodicVariables(
  period: Period,
  start: moment.Moment,
  noteFormat: string,
  now: moment.Moment,
): Variables {
  const dateOf = (name: string): moment.Moment | undefined => {
    const date = start.clone().set({ hour: now.hour(), minute: now.minute(), second: now.second() });
    if (name === "date" || name === "time" || name === period) return date;
    if (period === "day" && name === "yesterday") return date.subtract(1, "day");
    if (period === "day" && name === "tomorrow") return date.add(1, "day");
    const weekday = period === "week" ? WEEKDAYS.indexOf(name) : -1;
    return weekday < 0 ? undefined : date.add((weekday - date.day() + 7) % 7, "days");
  };
  return {
    title: nameOf(start.format(noteFormat)),
    titlePattern: /^\s*title\s*$/i,
    valueOf(variable) {
      const [, written = "", amount = 0, unit = "d", format] = PERIODIC_VARIABLE.exec(variable) ?? [];
      const name = written.toLowerCase();
      // Only `m` and `M` differ by case: minutes and months.
      const momentUnit = unit === "M" ? unit : unit.toLowerCase().replace("q", "Q");
      const date = dateOf(name)?.add(Number(amount), momentUnit as moment.DurationInputArg2);
      const defaultFormat = name === "time" ? "HH:mm" : WEEKDAYS.includes(name) ? "YYYY-MM-DD" : noteFormat;
      return date?.format(format?.trim() || defaultFormat);
    },
  };
}

/** How a template's code is run. */
export interface Code {
  readonly run: (text: string) => Promise<string>;
  readonly answers: readonly string[];
  /** The title comes from the vault's settings and not from a caller, so it may stand inside code. */
  readonly isTitleSafe?: boolean | undefined;
}

/** As in the app, `{{variables}}` are filled in first, and then the code runs. */
export async function expandTemplate(text: string, variables: Variables, code?: Code): Promise<string> {
  const { title } = variables;
  const commands = templateCode(text);
  let output = text.replace(VARIABLE, (whole, variable: string, offset: number) => {
    const isInCode = spanAt(commands, offset) !== undefined;
    if (isInCode && !code) return whole;
    if (!variables.titlePattern.test(variable)) return variables.valueOf(variable) ?? whole;
    return isInCode && (code?.isTitleSafe || DATE_LIKE.test(title)) ? title : markFor(0);
  });
  if (!code) return fillMarks(output, [title]);
  output = await code.run(output);
  const isRisky = (given: string): boolean =>
    YAML_SYNTAX.test(given) && /[\p{L}\p{N}]/u.test(given) && !text.includes(given);
  const risky = [title, ...code.answers].filter(isRisky).sort((a, b) => b.length - a.length);
  const texts = [title];
  const mark = (given: string): void => {
    output = output.replaceAll(given, markFor(texts.push(given) - 1));
  };
  risky.forEach(mark);
  // Code that stays as written must not spoil the other properties.
  const { frontmatter, yamlProblem } = parseNote(output);
  const yaml = frontmatter && yamlProblem ? output.slice(0, frontmatter.end) : "";
  for (const { start, end } of templateCode(yaml)) mark(yaml.slice(start, end));
  return fillMarks(output, texts);
}

/** Takes the marks out of a filled template. The place counts from the end, so that the note's head may still change. */
export function takeCursor(marked: string): { text: string; cursorFromEnd?: number } {
  const text = marked.replace(CURSOR, "");
  const { bodyStart } = parseNote(marked);
  const [first] = [...marked.matchAll(CURSOR)]
    .filter(({ index }) => index >= bodyStart)
    .sort((a, b) => Number(a[1]) - Number(b[1]));
  return { text, cursorFromEnd: first && marked.slice(first.index).replace(CURSOR, "").length };
}

function markFor(index: number): string {
  return `\u{f8f0}${index}\u{f8f1}`;
}

/** Puts each text in place of its mark. In frontmatter it reads back as text, and is quoted only where it must. */
function fillMarks(text: string, texts: readonly string[]): string {
  const fill = (part: string, escape = (given: string): string => given): string =>
    part.replace(MARK, (whole, index: string) => escape(texts[Number(index)] ?? whole));
  const { start: base, end: yamlEnd } = parseNote(text).frontmatter?.yaml ?? { start: 0, end: 0 };
  const yaml = text.slice(base, yamlEnd);
  if (yaml.search(MARK) < 0) return fill(text);
  const readsBack = (value: string): boolean => {
    const document = parseDocument(`key: ${value}`);
    return document.errors.length === 0 && document.get("key") === value;
  };
  const splices: Splice[] = [];
  visit(parseDocument(yaml), {
    Scalar(_key, { range, type, value }, ancestors) {
      if (!range || typeof value !== "string" || value.search(MARK) < 0) return;
      const source = yaml.slice(range[0], range[1]);
      const put = (text: string): void =>
        void splices.push({ start: base + range[0], end: base + range[1], text });
      const filled = fill(value);
      const inBrackets = ancestors.some((node) => "flow" in node && node.flow);
      if (type === "BLOCK_LITERAL" || type === "BLOCK_FOLDED") {
        put(fill(source, (given) => given.replaceAll("\n", /\n +/.exec(source)?.[0] ?? "\n")));
      } else if (type === "QUOTE_DOUBLE") {
        put(fill(source, (given) => escapeFor('"', given)));
      } else if (type === "QUOTE_SINGLE" && !filled.includes("\n")) {
        put(fill(source, (given) => escapeFor("'", given)));
      } else if (!readsBack(filled) || (inBrackets && /[,[\]{}]/.test(filled))) {
        put(JSON.stringify(filled));
      }
    },
  });
  return fill(applySplices(text, splices));
}
