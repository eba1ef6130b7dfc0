import { MynoteError } from "../base/errors.ts";
import { joinPath, tidyPath, titleOf, withNoteExtension } from "../base/paths.ts";
import { noteFilename } from "../base/stamped-names.ts";
import { compareText, joinWarnings } from "../base/text.ts";
import { appendToNote } from "../edit/append.ts";
import { insertAtCursor } from "../edit/blanks.ts";
import type { Edited } from "../edit/place.ts";
import { joinedLists, propertyKey, setProperties, writtenProperties } from "../edit/properties.ts";
import { editTags, usableTags } from "../edit/tags.ts";
import { parseNote } from "../markdown/parse.ts";
import type { ParsedNote } from "../markdown/types.ts";
import type { VaultFiles } from "../vault/vault.ts";
import { calendarOf, nowFor } from "./daily.ts";
import { templateSettings } from "./settings.ts";
import { newTask } from "./tasknotes/create.ts";
import { automaticTemplate, chosenTemplate, type Filled, type Filling } from "./templates.ts";
import { coreVariables, takeCursor } from "./variables.ts";

export interface NoteParts {
  readonly path: string;
  readonly content: string;
  readonly template?: string;
  /** For the template's questions, in order. */
  readonly answers?: readonly string[];
  readonly tags?: readonly string[];
  /** What the template takes for now. */
  readonly date?: Date;
  /** Leaves out the template and the properties that plugins have for the note's place. */
  readonly raw?: boolean;
}

/** The text of a new note: the template filled in, `content` at its cursor or its end, and `tags` added. */
export async function composeNote(vault: VaultFiles, parts: NoteParts): Promise<Filled & { task?: true }> {
  const { path, content, template, answers, tags = [], date } = parts;
  const own = parseNote(content);
  const task = parts.raw ? undefined : await newTask(vault, path, own.properties);
  const fillingFor = async (title: string): Promise<Filling> => {
    const now = (await calendarOf(vault))(date ?? (await nowFor(vault, path)));
    const core = coreVariables(title, now, await templateSettings(vault));
    const valueOf = (name: string): string | undefined => core.valueOf(name) ?? task?.variables.get(name);
    return { now, variables: { ...core, valueOf }, content: own, mayMove: true };
  };
  let filled: Filled = { text: "" };
  if (template)
    filled = await chosenTemplate(vault, path, template, answers, await fillingFor(titleOf(path)));
  else if (!parts.raw) filled = await automaticTemplate(vault, path, answers, fillingFor, task?.template);
  const text = filled.template ? mergeInto(vault, filled.text, own) : content;
  const usable = usableTags(tags);
  return {
    ...filled,
    text: withTags(vault, task?.withDefaults(text) ?? text, usable.tags),
    ...(task && { task: true }),
    warning: joinWarnings(filled.warning, usable.warning),
  };
}

export function withTags(vault: VaultFiles, text: string, tags: readonly string[]): string {
  if (tags.length === 0) return text;
  return editTags(parseNote(text), { add: [...tags] }, vault.options.tagStyle).text;
}

/** The content's properties win over the template's, but lists are joined, as when Obsidian inserts one. */
function mergeInto(vault: VaultFiles, marked: string, own: ParsedNote): string {
  const { text: template, cursorFromEnd } = takeCursor(marked);
  if (own.yamlProblem) {
    const { line, message } = own.yamlProblem;
    throw new MynoteError(
      "INVALID_YAML",
      `The frontmatter of content is invalid at line ${line}: ${message}`,
    );
  }
  const base = parseNote(template);
  const merged = Object.entries(writtenProperties(own)).map(([key, value]): [string, unknown] => {
    const inherited = base.properties[propertyKey(base, key)];
    const isList =
      Array.isArray(inherited) && value !== null && (Array.isArray(value) || key.toLowerCase() === "tags");
    return [key, isList ? joinedLists(inherited, value) : value];
  });
  const head = merged.length > 0 ? setProperties(base, Object.fromEntries(merged)).text : template;
  const body = own.text.slice(own.bodyStart);
  const add = (parsed: ParsedNote): Edited =>
    cursorFromEnd === undefined
      ? appendToNote(parsed, body)
      : insertAtCursor(parsed, head.length - cursorFromEnd, body);
  const text = body.trim() === "" ? head : add(parseNote(head)).text;
  const lineTags = own.tags.filter(({ place }) => place === "line").map(({ name }) => name);
  return withTags(vault, text, lineTags);
}

/** Where new notes go, else at the root, else in the first writable folder. Failing all, the root's refusal says where to write. */
export async function stampedPath(vault: VaultFiles, prefix: string, date: Date): Promise<string> {
  const name = noteFilename(prefix, date);
  const usual = [joinPath(vault.options.notesDir, name), name].find((path) => vault.canWrite(path));
  if (usual) return usual;
  const takes = (folder: string): boolean => folder !== "" && vault.canWrite(`${folder}/${name}`);
  const existing = (await vault.folders()).sort(compareText);
  for (const entry of vault.options.writePaths ?? []) {
    const folder = tidyPath(entry.trim()).replace(/\/?[^/]*[*?{].*/s, "");
    if (!takes(folder)) continue;
    // An entry may name a single file, and a note without its `.md`.
    const isFile =
      /\.md$/i.test(folder) || (await vault.file(folder)) || (await vault.file(withNoteExtension(folder)));
    if (!isFile || existing.includes(folder)) return `${folder}/${name}`;
  }
  const folder = existing.find(takes);
  return folder ? `${folder}/${name}` : name;
}
