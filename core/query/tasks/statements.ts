import { MynoteError } from "../../base/errors.ts";
import { withoutNoteExtension } from "../../base/paths.ts";
import type { TasksSettings } from "../../obsidian/tasks/settings.ts";
import type { Note } from "../../vault/types.ts";
import { MAX_EXPRESSION_LENGTH, tooLarge } from "../budget.ts";
import { invalid, quote, unsupported } from "../faults.ts";
import { folderText, rootText } from "./properties.ts";

/** One instruction, with its presets and placeholders filled in. */
export interface Statement {
  readonly text: string;
  /** Where it was written, such as `line 2 of the query`. */
  readonly place: string;
}

const MAX_EXPANSIONS = 10;

/** The presets of a new installation. Those that only hide parts of the display do nothing here. */
const USUAL_PRESETS: Readonly<Record<string, string>> = {
  this_file: "path includes {{query.file.path}}",
  this_folder: "folder includes {{query.file.folder}}",
  this_folder_only: "filter by function task.file.folder === query.file.folder",
  this_root: "root includes {{query.file.root}}",
  hide_date_fields: "",
  hide_non_date_fields: "",
  hide_query_elements: "",
  hide_everything: "",
};

const FILE_VALUES = new Map<string, (note: Note) => string>([
  ["path", ({ path }) => path],
  ["pathWithoutExtension", ({ path }) => withoutNoteExtension(path)],
  ["root", ({ path }) => rootText(path)],
  ["folder", ({ path }) => folderText(path)],
  ["filename", ({ name }) => name],
  ["filenameWithoutExtension", ({ title }) => title],
]);

/** Runs work on one statement, and adds its place to any error. */
export function at<Result>({ text, place }: Statement, work: () => Result): Result {
  try {
    return work();
  } catch (error) {
    if (!(error instanceof MynoteError)) throw error;
    throw new MynoteError(error.code, `In ${place}, ${quote(text)}: ${error.message}`);
  }
}

/** The plugin finds a property whatever its letter case. */
export function propertyOf(note: Note, name: string): unknown {
  const key = Object.keys(note.properties).find((each) => each.toLowerCase() === name.toLowerCase());
  return (key === undefined ? undefined : note.properties[key]) ?? undefined;
}

/** `origin` names the source in errors. */
export function statementsOf(
  source: string,
  origin: string,
  settings: TasksSettings,
  note?: Note,
): Statement[] {
  const presets = settings.presets ?? USUAL_PRESETS;
  let room = MAX_EXPRESSION_LENGTH;
  const counted = (text: string): string => {
    room -= text.length + 1;
    if (room >= 0) return text;
    throw tooLarge(
      `A query may have ${MAX_EXPRESSION_LENGTH} characters, with its presets and placeholders.`,
    );
  };
  const preset = (name: string): string => {
    if (Object.hasOwn(presets, name)) return presets[name]!;
    throw invalid(
      `There is no preset ${quote(name)}. The vault has: ${Object.keys(presets).join(", ") || "none"}.`,
    );
  };
  const valueOf = (name: string): string =>
    name.startsWith("!")
      ? ""
      : name.startsWith("preset.")
        ? preset(name.slice("preset.".length))
        : fileValue(name, note);

  const expand = (text: string, depth: number): string[] => {
    if (text.startsWith("#")) return [];
    if (depth > MAX_EXPANSIONS) throw tooLarge(`Presets and placeholders may nest ${MAX_EXPANSIONS} deep.`);
    const filled = text.replace(/\{\{([^{}]*)\}\}/g, (_, name: string) => counted(valueOf(name.trim())));
    const name = /^preset +(.*)/i.exec(text)?.[1];
    if (filled === text && name === undefined) return [text];
    const inner = filled === text ? counted(preset(name!)) : filled;
    return joinedLines(inner).flatMap((line) => expand(line.text, depth + 1));
  };

  return joinedLines(counted(source)).flatMap(({ text, line }) => {
    const place = `line ${line} of ${origin}`;
    return at({ text, place }, () => expand(text, 0)).map((each) => ({ text: each, place }));
  });
}

function fileValue(placeholder: string, note: Note | undefined): string {
  const [, field = "", , property] = /^query\.file\.(\w+)(?:\((['"])([^'"]*)\2\))?$/.exec(placeholder) ?? [];
  const isKnown =
    property === undefined ? FILE_VALUES.has(field) : field === "property" || field === "hasProperty";
  if (!isKnown) {
    const known = [...FILE_VALUES.keys(), "property('name')"].join(", ");
    throw unsupported(
      `JavaScript in a placeholder is not run. Use preset.NAME, or query.file. and one of ${known}.`,
    );
  }
  if (!note) throw invalid("This placeholder needs the note that holds the query. Give it as `this`.");
  if (property === undefined) return FILE_VALUES.get(field)!(note);
  const value = propertyOf(note, property);
  if (field === "hasProperty") return String(value !== undefined);
  if (value === undefined) throw invalid(`${note.path} has no property ${quote(property)}.`);
  return typeof value === "string" ? value : JSON.stringify(value);
}

/** A backslash at the end joins a line with the next, and two stand for one that is meant. */
function joinedLines(source: string): { text: string; line: number }[] {
  const lines: { text: string; line: number }[] = [];
  let goesOn = false;
  for (const [index, raw] of source.split(/\r?\n/).entries()) {
    const text = (raw.endsWith("\\") ? raw.slice(0, -1) : raw).trim();
    if (goesOn) lines.at(-1)!.text = `${lines.at(-1)!.text} ${text}`.trim();
    else lines.push({ text, line: index + 1 });
    goesOn = raw.endsWith("\\") && !raw.endsWith("\\\\");
  }
  return lines.filter(({ text }) => text !== "");
}
