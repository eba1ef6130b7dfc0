import type moment from "moment";
import { unlessEmpty } from "../base/collections.ts";
import { hasCode, MynoteError } from "../base/errors.ts";
import {
  isWithin,
  joinPath,
  nameKey,
  nameOf,
  tidyPath,
  titleOf,
  whyUnportable,
  withNoteExtension,
} from "../base/paths.ts";
import { compileRegex, guardRegex } from "../base/regex.ts";
import { clip, joinWarnings } from "../base/text.ts";
import { withoutBom } from "../markdown/lines.ts";
import { parseNote } from "../markdown/parse.ts";
import { PLACEHOLDER } from "../markdown/placeholder.ts";
import { codeBelowProperties, foreignSyntax, templateCode } from "../markdown/template-code.ts";
import type { ParsedNote } from "../markdown/types.ts";
import type { Note } from "../vault/types.ts";
import type { VaultFiles } from "../vault/vault.ts";
import { jobFor } from "./sandbox/app-host.ts";
import { templaterSettings, templateSettings } from "./settings.ts";
import { expandTemplate, type Variables } from "./variables.ts";

const MAX_LISTED_TEMPLATES = 30;
const MAX_LISTED_PROBLEMS = 8;
const MAX_PROBLEM_LENGTH = 300;
const WITHOUT_SECRETS =
  "The template's highlights and secret callouts were left out: secret mode cannot copy them.";
const TEMPLATER_IS_OFF = "The template's <% %> code stays as written, as Templater is not on in this vault.";

/** What a template is filled in with. */
export interface Filling {
  /** Templater's "now", in the vault's language. */
  readonly now: moment.Moment;
  readonly variables: Variables;
  readonly isTitleSafe?: boolean;
  /** The caller's own text, whose properties and tags the code can read. */
  readonly content?: ParsedNote;
  /** The template may move or rename the note. A periodic note must stay where it is looked for. */
  readonly mayMove?: boolean;
}

export interface Filled {
  readonly text: string;
  /** The template's path. */
  readonly template?: string;
  /** The free path to which the template moves the new note. */
  readonly movedTo?: string | undefined;
  readonly warning?: string | undefined;
}

/** The text of a new note at `path`, from a template that the caller chose. Template folders are tried first. */
export async function chosenTemplate(
  vault: VaultFiles,
  path: string,
  name: string,
  answers: readonly string[] | undefined,
  filling: Filling,
): Promise<Filled> {
  const folders = [...(await templateFolders(vault)), ""];
  const files = await Promise.all(
    folders.map((folder) => vault.file(joinPath(folder, withNoteExtension(name)))),
  );
  const template = await findTemplate(vault, files.find(Boolean)?.path ?? name);
  if (vault.options.hideSecrets && template.text.search(PLACEHOLDER) >= 0) {
    const message = `The template ${template.path} holds secrets, which cannot be copied.`;
    throw new MynoteError("FORBIDDEN", message, { path: template.path });
  }
  return fill(vault, path, template, answers, filling);
}

/**
 * The text that the app would give a new note at `path`: that of the template `name`, or else of the one that
 * Templater has for the place. A broken template must not cost the caller's text, so it is only a warning.
 */
export async function automaticTemplate(
  vault: VaultFiles,
  path: string,
  answers: readonly string[] | undefined,
  fillingFor: (title: string) => Promise<Filling>,
  name?: string,
): Promise<Filled> {
  try {
    const wanted = name ?? (await templateForPlace(vault, path));
    if (!wanted || (await vault.file(path))) return { text: "" };
    if (vault.hides(withNoteExtension(wanted)))
      throw new MynoteError("FORBIDDEN", "It is closed to this client.");
    const template = await findTemplate(vault, withNoteExtension(wanted));
    return await fill(vault, path, template, answers, await fillingFor(titleOf(path)));
  } catch (error) {
    if (!(error instanceof MynoteError) || error.code === "ANSWER_NEEDED") throw error;
    return { text: "", warning: `The note was made without its template. ${error.message}` };
  }
}

/** The deepest folder's rule, or the first pattern that fits. */
async function templateForPlace(vault: VaultFiles, path: string): Promise<string | undefined> {
  const settings = await templaterSettings(vault);
  if (!settings?.rules.length) return undefined;
  const isIn = (folder?: string): boolean =>
    folder !== undefined && isWithin(nameKey(tidyPath(path)), nameKey(folder));
  if ([settings.folder, ...settings.ignored].some(isIn)) return undefined;
  const fits = (source: string): boolean => {
    const pattern = compileRegex(source);
    return guardRegex(pattern, path, (text) => pattern.test(text));
  };
  return settings.rules
    .filter(({ folder, pattern }) => (pattern ? fits(pattern) : isIn(folder)))
    .sort((a, b) => (b.folder?.length ?? 0) - (a.folder?.length ?? 0))[0]?.template;
}

async function fill(
  vault: VaultFiles,
  path: string,
  template: Note,
  answers: readonly string[] = [],
  { now, variables, isTitleSafe, content, mayMove }: Filling,
): Promise<Filled> {
  if (!template.isUtf8) {
    throw new MynoteError("NOT_UTF8", `The template ${template.path} is not UTF-8 text.`, {
      path: template.path,
    });
  }
  const warnings = new Set<string>();
  const withoutSecrets = (text: string): string => {
    const rest = vault.options.hideSecrets ? text.replace(PLACEHOLDER, "") : text;
    if (rest !== text) warnings.add(WITHOUT_SECRETS);
    return rest;
  };
  const source = withoutSecrets(withoutBom(template.text));
  const isCoded = templateCode(source).length > 0;
  const settings = isCoded ? await templaterSettings(vault) : undefined;
  if (isCoded && !settings) warnings.add(TEMPLATER_IS_OFF);
  let movedTo: string | undefined;
  const run = async (text: string): Promise<string> => {
    const { runTemplater } = await import("./templater/run.ts");
    const job = {
      text,
      templatePath: template.path,
      ...jobFor(vault, tidyPath(path.normalize("NFC")), now),
      properties: { ...plainProperties(source), ...content?.properties },
      tags: [...new Set([...template.tags, ...(content?.tagNames ?? [])])],
    };
    const {
      text: output,
      path: to = job.path,
      ...rendered
    } = await runTemplater(vault, settings!, job, answers);
    const problems = [...rendered.problems];
    if (to !== job.path) {
      const obstacle = mayMove ? await obstacleToMove(vault, path, to) : "a periodic note keeps its place";
      if (obstacle) problems.unshift(`It would move the note to ${to}, but ${obstacle}`);
      else movedTo = to;
    }
    if (problems.length > 0) warnings.add(describe(problems));
    return codeBelowProperties(withoutSecrets(output));
  };
  const text = settings
    ? await expandTemplate(source, variables, { run, answers, isTitleSafe })
    : await expandTemplate(codeBelowProperties(source), variables);
  const unfilled = foreignSyntax(parseNote(source)).filter((written) => text.includes(written));
  if (unfilled.length > 0) {
    const listed = clip(unfilled.join(" "), MAX_PROBLEM_LENGTH);
    warnings.add(`The template has another plugin's syntax, which stays as written: ${listed}`);
  }
  return { text, template: template.path, movedTo, warning: joinWarnings(...warnings) };
}

async function obstacleToMove(vault: VaultFiles, from: string, to: string): Promise<string | undefined> {
  if (await vault.file(from)) return "only a new note is moved";
  // A script that got no answer, or an empty one, comes to such a name.
  if (!/\.md$/.test(to) || /^(?:null|undefined|\s*\.md|\s*)$/.test(titleOf(to))) return "that is no name";
  if (to.search(PLACEHOLDER) >= 0 || !vault.canWrite(to)) return "this client may not write there";
  return (await vault.file(to)) ? "that note exists" : to.split("/").map(whyUnportable).find(Boolean);
}

/** The template's own properties that need no filling in. */
function plainProperties(template: string): Record<string, unknown> {
  const entries = Object.entries(parseNote(template).properties);
  return Object.fromEntries(entries.filter(([, value]) => !/<%|\{\{/.test(JSON.stringify(value))));
}

function describe(problems: readonly string[]): string {
  const listed = problems.slice(0, MAX_LISTED_PROBLEMS).map((problem) => clip(problem, MAX_PROBLEM_LENGTH));
  if (problems.length > listed.length) listed.push(`And ${problems.length - listed.length} more`);
  return `The Templater template did not run in full. ${listed.join(". ")}.`;
}

/** The folders of Templates and of Templater, as far as they exist. */
async function templateFolders(vault: VaultFiles): Promise<string[]> {
  const settings = [(await templateSettings(vault)).folder, (await templaterSettings(vault))?.folder];
  const folders = await Promise.all(settings.map((name) => vault.folder(name).catch(() => "")));
  return [...new Set(folders)].filter(Boolean);
}

/** The notes in the template folders, by names that `chosenTemplate` takes: in full, if outside `folder`. */
export async function listTemplates(
  vault: VaultFiles,
): Promise<{ folder: string; names: string[] } | undefined> {
  const folders = await templateFolders(vault);
  const [folder] = folders;
  if (!folder) return undefined;
  const notes = await Promise.all(folders.map((folder) => vault.notes({ folder, withExcluded: true })));
  const names = notes
    .flat()
    .map(({ path }) => path.slice(isWithin(path, folder) ? folder.length + 1 : 0, -3));
  return { folder, names: [...new Set(names)].sort() };
}

async function findTemplate(vault: VaultFiles, name: string): Promise<Note> {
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
