import { addCount } from "../../base/collections.ts";
import { messageOf, MynoteError } from "../../base/errors.ts";
import { extensionOf, nameKey, nameOf, titleOf, withoutNoteExtension } from "../../base/paths.ts";
import { forEachInSlices } from "../../base/slices.ts";
import { clip } from "../../base/text.ts";
import { setProperties } from "../../edit/properties.ts";
import { FileNames } from "../../links/resolver.ts";
import { withoutBom } from "../../markdown/lines.ts";
import { parseNote } from "../../markdown/parse.ts";
import { resolveSubpath } from "../../markdown/section.ts";
import type { Link, ParsedNote, Span } from "../../markdown/types.ts";
import { spanOf } from "../../vault/find.ts";
import type { VaultFiles } from "../../vault/vault.ts";
import type { TemplaterSettings } from "../settings.ts";
import type { FileRow, Job, Question, Rendered } from "./protocol.ts";
import { Halt, type Host, runInSandbox } from "./sandbox.ts";

const MAX_LISTED_CHOICES = 100;
const MAX_LABEL_LENGTH = 200;

/** Runs a template's Templater code. Only a missing or unfit answer is an error; the rest are `problems`. */
export async function runTemplater(
  vault: VaultFiles,
  settings: TemplaterSettings,
  job: Job,
  answers: readonly string[],
): Promise<Rendered> {
  const host: Host = {
    job: () => job,
    ...interview(job.templatePath, answers),
    ...vaultReads(vault, settings),
    properties: (text) => parseNote(text).properties,
    setProperties: (text, set, remove) => setProperties(parseNote(text), set, remove).text,
    localise(kind, value, locale = job.locale, options) {
      const args = [locale, options] as [string, object];
      if (kind === "number") return Number(value).toLocaleString(...args);
      if (kind === "format") return new Intl.DateTimeFormat(...args).format(value);
      const date = new Date(value);
      if (kind === "date") return date.toLocaleDateString(...args);
      return kind === "time" ? date.toLocaleTimeString(...args) : date.toLocaleString(...args);
    },
  };
  try {
    return await runInSandbox(host);
  } catch (error) {
    if (error instanceof Halt) throw error.cause;
    return { text: job.text, problems: [`All of its code stays as written: ${messageOf(error)}`] };
  }
}

/** Hands out the answers in order. A pass that is run again gets the same answer to the same question. */
function interview(template: string, answers: readonly string[]): Pick<Host, "answer" | "choose"> {
  const given = new Map<string, string>();
  const halt = (asked: Question, advice: string): Halt => {
    const short = (text: string): string => clip(text, MAX_LABEL_LENGTH);
    const [question, choices] = [short(asked.question), asked.choices ?? []];
    const message = `Nothing was written. The template ${template} asks ${JSON.stringify(question)}. ${advice}`;
    const cause = new MynoteError("ANSWER_NEEDED", message, {
      question,
      default: asked.default && short(asked.default),
      choices: asked.choices?.slice(0, MAX_LISTED_CHOICES).map(short),
      totalChoices: choices.length > MAX_LISTED_CHOICES ? choices.length : undefined,
    });
    return new Halt(message, { cause });
  };
  const answer = (asked: Question, repeat: number): string => {
    const key = JSON.stringify([asked, repeat]);
    const text = given.get(key) ?? answers[given.size];
    if (text === undefined) throw halt(asked, `Repeat the call with item ${given.size + 1} of answers.`);
    given.set(key, text);
    return text;
  };
  return {
    answer,
    choose(asked, repeat) {
      const { choices = [] } = asked;
      const text = answer(asked, repeat);
      if (choices.includes(text)) return choices.indexOf(text);
      const key = nameKey(text.trim());
      const index = choices.findIndex((choice) => nameKey(choice.trim()) === key);
      if (index >= 0) return index;
      throw halt(asked, `Item ${given.size} of answers must be one of the choices.`);
    },
  };
}

function vaultReads(
  vault: VaultFiles,
  { scriptFolder }: TemplaterSettings,
): Pick<
  Host,
  "files" | "resolve" | "linkText" | "read" | "scriptPath" | "script" | "metadata" | "tagCounts"
> {
  const resolve = async (link: string, from: string): Promise<string | undefined> =>
    (await vault.index(FileNames)).resolve(link.normalize("NFC"), from)?.path;
  return {
    resolve,
    async files() {
      const files = (await vault.list({ withExcluded: true })).map(
        ({ path, birthtimeMs, mtimeMs, size }): FileRow => [path, birthtimeMs, mtimeMs, size],
      );
      return { files, folders: await vault.folders() };
    },
    async linkText(path, from) {
      const whole = withoutNoteExtension(path);
      const name = nameOf(whole);
      return ((await resolve(name, from)) ?? path) === path ? name : whole;
    },
    async read(path, subpath) {
      const file = await vault.file(path);
      if (!file || file.kind === "attachment") throw new Error(`there is no note ${path}`);
      if (!subpath || file.kind !== "note") return withoutBom(file.text);
      const part = resolveSubpath(file.parsed, subpath);
      if (!part) throw new Error(`${path} has no ${subpath}`);
      const { start, end } = spanOf(part);
      return file.text.slice(start, end);
    },
    async scriptPath(name) {
      if (scriptFolder === undefined || vault.hides(scriptFolder)) return undefined;
      const files = await vault.list({ folder: scriptFolder, glob: "**/*.js", withExcluded: true });
      return files.find(({ path }) => titleOf(path) === name)?.path;
    },
    async script(path) {
      // A template could copy a script's text, and any key in it, into a note.
      if (vault.options.hideSecrets) throw new Error("secret mode cannot inspect user scripts");
      if (extensionOf(path) !== "js") throw new Error(`${path} is not a script`);
      return (await vault.readBytes(path)).toString();
    },
    async metadata(path) {
      const file = await vault.file(path);
      return file?.kind === "note" ? metadataOf(file.parsed) : undefined;
    },
    async tagCounts() {
      const counts = new Map<string, number>();
      await forEachInSlices(await vault.notes(), ({ tags }) => {
        for (const tag of tags) addCount(counts, `#${tag}`, 1);
      });
      return Object.fromEntries(counts);
    },
  };
}

/** The commonly read parts of Obsidian's CachedMetadata, which leaves out empty lists. */
function metadataOf(note: ParsedNote): object {
  const point = (offset: number): object => {
    const line = note.lineAt(offset);
    return { line: line - 1, col: offset - note.lineSpan(line).start, offset };
  };
  const listed = <Item extends Span>(items: readonly Item[], fields: (item: Item) => object): unknown =>
    items.length === 0
      ? undefined
      : items.map((item) => ({
          ...fields(item),
          position: { start: point(item.start), end: point(item.end) },
        }));
  const link = ({ target, subpath = "", label, start, end }: Link): object => ({
    link: target + subpath,
    original: note.text.slice(start, end),
    displayText: label ?? target,
  });
  const links = (embeds: boolean): Link[] =>
    note.links.filter(({ embed, property }) => !property && embed === embeds);
  return {
    frontmatter: note.frontmatter && note.properties,
    headings: listed(note.headings, ({ text, level }) => ({ heading: text, level })),
    tags: listed(
      note.tags.filter(({ place }) => place !== "frontmatter"),
      ({ name }) => ({ tag: `#${name}` }),
    ),
    links: listed(links(false), link),
    embeds: listed(links(true), link),
  };
}
