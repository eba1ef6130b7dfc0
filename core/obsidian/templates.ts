import type moment from "moment";
import { unlessEmpty } from "../base/collections.ts";
import { hasCode, MynoteError } from "../base/errors.ts";
import { joinPath, nameOf, withNoteExtension } from "../base/paths.ts";
import { escapeFor } from "../markdown/escapes.ts";
import { withoutBom } from "../markdown/lines.ts";
import { parseNote } from "../markdown/parse.ts";
import { PLACEHOLDER } from "../markdown/placeholder.ts";
import { applySplices } from "../markdown/spans.ts";
import type { Splice } from "../markdown/types.ts";
import type { Note } from "../vault/types.ts";
import type { Vault } from "../vault/vault.ts";
import { calendarFor, WEEKDAYS } from "./calendar.ts";
import { type Period, templateSettings } from "./settings.ts";

/** Templater's `<% %>` comes first, so that what looks like a variable inside it is passed over. */
const CODE_OR_VARIABLE = /<%(?:(?!<%)[^])*?%>|\{\{([^{}\r\n]{1,200})\}\}/g;
const CORE_VARIABLE = /^(date|time)(?::(.+))?$/i;
const PERIODIC_VARIABLE = /^\s*([a-z]+)\s*(?:([+-]\d{1,5})([yqmwdhs]))?\s*(?::(.+))?$/i;
const MAX_LISTED_TEMPLATES = 30;
/** Stands for the title while the YAML around it is parsed. Private-use characters are plain text to YAML. */
const TITLE_MARK = "\u{f8f0}title\u{f8f1}";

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
    title: start.format(noteFormat),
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

export async function expandTemplate(text: string, variables: Variables): Promise<string> {
  const expand = (part: string, title: string): string =>
    part.replace(CODE_OR_VARIABLE, (whole, variable?: string) => {
      if (variable === undefined) return whole;
      return variables.titlePattern.test(variable) ? title : (variables.valueOf(variable) ?? whole);
    });
  const { start, end } = parseNote(text).frontmatter?.yaml ?? { start: 0, end: 0 };
  const yaml = await putTitleInYaml(expand(text.slice(start, end), TITLE_MARK), variables.title);
  return text.slice(0, start) + yaml + expand(text.slice(end), variables.title);
}

/** A template's text, by path, name or alias. Secrets cannot be copied, so they are left out. */
export async function readTemplate(
  vault: Vault,
  name: string,
): Promise<{ path: string; text: string; hadSecrets: boolean }> {
  const { path, text: masked, isUtf8 } = await findTemplate(vault, name);
  if (!isUtf8) throw new MynoteError("NOT_UTF8", `The template ${path} is not UTF-8 text.`, { path });
  const text = vault.options.hideSecrets ? masked.replace(PLACEHOLDER, "") : masked;
  return { path, text: withoutBom(text), hadSecrets: text !== masked };
}

/** A template filled in as Obsidian's Templates plugin would. Its name is tried in the template folder first. */
export async function fromTemplate(
  vault: Vault,
  template: string,
  { title, date = new Date() }: { title: string; date?: Date },
): Promise<string> {
  const settings = await templateSettings(vault);
  const inFolder = await vault.file(joinPath(settings.folder ?? "", withNoteExtension(template)));
  const { path, text, hadSecrets } = await readTemplate(vault, inFolder?.path ?? template);
  if (hadSecrets) {
    throw new MynoteError("FORBIDDEN", `The template ${path} holds secrets, which cannot be copied.`, {
      path,
    });
  }
  const calendar = await calendarFor(vault.options.daily.locale);
  return expandTemplate(text, coreVariables(title, calendar(date), settings));
}

/** The notes in the vault's template folder, by the names that `fromTemplate` takes. */
export async function listTemplates(vault: Vault): Promise<{ folder: string; names: string[] } | undefined> {
  const setting = (await templateSettings(vault)).folder;
  const folder = setting && (await vault.folder(setting).catch(() => undefined));
  if (!folder) return undefined;
  const notes = await vault.notes({ folder, withExcluded: true });
  return { folder, names: notes.map(({ path }) => path.slice(folder.length + 1, -".md".length)).sort() };
}

async function findTemplate(vault: Vault, name: string): Promise<Note> {
  try {
    // A template is copied into the vault, so a name that fits several notes is refused as for a write.
    return await vault.read((await vault.find(name, { forWrite: true })).path);
  } catch (error) {
    if (!hasCode(error, "FILE_NOT_FOUND")) throw error;
    const names = (await listTemplates(vault))?.names ?? [];
    const isSimilar = (other: string): number =>
      Number(other.toLowerCase().includes(nameOf(name).toLowerCase()));
    const templates = names.sort((a, b) => isSimilar(b) - isSimilar(a)).slice(0, MAX_LISTED_TEMPLATES);
    throw new MynoteError("FILE_NOT_FOUND", `There is no template "${name}". Give its name or path.`, {
      templates: unlessEmpty(templates),
    });
  }
}

/** Replaces each TITLE_MARK so that the title reads back as text, quoting a value only where it must. */
async function putTitleInYaml(yaml: string, title: string): Promise<string> {
  if (!yaml.includes(TITLE_MARK)) return yaml;
  const { parseDocument, visit } = await import("yaml");
  const fill = (text: string, filling: string): string => text.split(TITLE_MARK).join(filling);
  const readsBack = (text: string): boolean => {
    const document = parseDocument(`key: ${text}`);
    return document.errors.length === 0 && document.get("key") === text;
  };
  const splices: Splice[] = [];
  visit(parseDocument(yaml), {
    Scalar(_key, { range, type, value }, ancestors) {
      if (!range || typeof value !== "string" || !value.includes(TITLE_MARK)) return;
      const [start, end] = range;
      const source = yaml.slice(start, end);
      const filled = fill(value, title);
      const inBrackets = ancestors.some((node) => "flow" in node && node.flow);
      if (type === "QUOTE_SINGLE") {
        splices.push({ start, end, text: fill(source, escapeFor("'", title)) });
      } else if (type === "QUOTE_DOUBLE") {
        splices.push({ start, end, text: fill(source, escapeFor('"', title)) });
      } else if (type === "PLAIN" && (!readsBack(filled) || (inBrackets && /[,[\]{}]/.test(filled)))) {
        splices.push({ start, end, text: JSON.stringify(filled) });
      }
    },
  });
  return fill(applySplices(yaml, splices), title);
}
