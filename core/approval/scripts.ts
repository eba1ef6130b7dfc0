// Text that we save is run by Obsidian's plugins, outside every permission. This finds such code in a plan.
import { isUtf8 } from "node:buffer";
import { orNothing } from "../base/errors.ts";
import { MAX_NOTE_BYTES } from "../base/limits.ts";
import { isWithin, nameKey, tidyPath, withNoteExtension } from "../base/paths.ts";
import { guardRegex } from "../base/regex.ts";
import { forEachInSlices } from "../base/slices.ts";
import { jsonStrings } from "../markdown/canvas.ts";
import { escapeFor } from "../markdown/escapes.ts";
import { parseNote } from "../markdown/parse.ts";
import { readYaml } from "../markdown/properties.ts";
import {
  type CodeSyntax,
  comparableCode,
  filledPattern,
  quickAddScripts,
  readingsOf,
  runnableCode,
  templaterCommands,
} from "../markdown/runnable.ts";
import { maskSecrets } from "../markdown/secrets.ts";
import type { Store } from "../store/store.ts";
import type { Step } from "../store/types.ts";
import { kindOf } from "../vault/files.ts";
import { parseSetting } from "../vault/settings.ts";

/** What one plugin runs, besides script files. */
interface Runs extends CodeSyntax {
  readonly name: string;
  /** Finds code that does not follow Markdown's rules. */
  readonly anywhere?: (text: string) => string[];
  readonly property?: string;
  /** Picks the code out of a fence or property that also holds other things. */
  readonly pick?: (text: string) => string[];
  /** The notes and folders whose whole text is code. */
  readonly places?: readonly unknown[];
}

const words = (text: string): string[] => text.split(" ");

const EXECUTE_CODE = words(
  "js javascript ts typescript cs csharp latex tex lean lua python py cpp c prolog shell bash groovy r go rust java " +
    "powershell kotlin mathematica wolfram nb wl haskell hs scala swift racket fsharp dart ruby batch sql octave " +
    "maxima applescript zig ocaml php",
);

/** By plugin id. A switch that the vault does not record counts as on. */
const PLUGINS: Record<string, (settings: () => Record<string, unknown>) => Runs | undefined> = {
  "templater-obsidian": () => ({ name: "Templater", anywhere: templaterCommands }),
  dataview(settings) {
    const { enableDataviewJs, enableInlineDataviewJs, dataviewJsKeyword, inlineJsQueryPrefix } = settings();
    if (!enableDataviewJs && !enableInlineDataviewJs) return undefined;
    const keyword = typeof dataviewJsKeyword === "string" ? dataviewJsKeyword : "dataviewjs";
    const prefix = typeof inlineJsQueryPrefix === "string" ? inlineJsQueryPrefix : "$=";
    return { name: "Dataview", fences: [keyword], prefix: enableInlineDataviewJs ? prefix : undefined };
  },
  "obsidian-tasks-plugin": () => ({
    name: "Tasks",
    fences: ["tasks"],
    property: "TQ_extra_instructions",
    pick: tasksScripts,
  }),
  "obsidian-excalidraw-plugin"(settings) {
    const { scriptFolderPath, startupScriptPath } = settings();
    const places = [scriptFolderPath || "Excalidraw/Scripts", startupScriptPath];
    return { name: "Excalidraw", property: "excalidraw-onload-script", places };
  },
  "obsidian-meta-bind-plugin": (settings) =>
    settings().enableJs
      ? { name: "Meta Bind", fences: ["meta-bind-js-view", "meta-bind-button"] }
      : undefined,
  "obsidian-latex-suite"(settings) {
    const { snippetsFileLocation, snippetVariablesFileLocation } = settings();
    return { name: "Latex Suite", places: [snippetsFileLocation, snippetVariablesFileLocation] };
  },
  quickadd: (settings) => ({
    name: "QuickAdd",
    anywhere: quickAddScripts,
    places: userScriptsIn(settings()),
  }),
  "js-engine": () => ({ name: "JS Engine", fences: ["js-engine", "js-engine-debug"] }),
  datacore: () => ({
    name: "Datacore",
    fences: words("datacorejs datacorejsx datacorets datacoretsx jsx tsx"),
  }),
  "execute-code": () => ({
    name: "Execute Code",
    fences: EXECUTE_CODE.flatMap((name) => [name, `run-${name}`]),
  }),
  "fix-require-modules": () => ({ name: "CodeScript Toolkit", fences: ["code-button", "code-script"] }),
  "obsidian-react-components": () => ({ name: "React Components", fences: ["jsx", "jsx-"], prefix: "jsx:" }),
  customjs: () => ({ name: "CustomJS" }),
};

/** Most of the plugins can load such a file from anywhere in the vault. */
const SCRIPT_FILE = /\.[cm]?[jt]sx?$/i;

/** A placeholder is evaluated as JavaScript, and what it gives is read as part of the query. */
function tasksScripts(query: string): string[] {
  const plain = /(?<=includes? )\{\{[\w.]+\}\}|^\s*\{\{preset\.\w+\}\}\s*$/gi;
  const lines = query.replace(/\\[ \t]*\r?\n/g, " ").split("\n");
  return lines.filter((line) => /by\s+function|\{\{/i.test(line.replace(plain, "")));
}

/** A QuickAdd macro can run the fence of a note. */
function userScriptsIn(value: unknown): unknown[] {
  if (typeof value !== "object" || value === null) return [];
  const { type, path } = value as Record<string, unknown>;
  return type === "UserScript" ? [path] : Object.values(value).flatMap(userScriptsIn);
}

/** The vault's plugins that run code. Settings that cannot be read switch nothing off. */
export function runningPlugins(store: Store): Runs[] {
  const orElse = (read: () => string | undefined, otherwise: unknown): unknown => {
    try {
      return parseSetting("", read());
    } catch {
      return otherwise;
    }
  };
  const allOn = { enableDataviewJs: true, enableInlineDataviewJs: true, enableJs: true };
  const settingsOf = (id: string): unknown => orElse(() => store.readPluginSettings(id), allOn);
  const listed = orElse(() => store.readSetting("community-plugins.json"), Object.keys(PLUGINS));
  const ids = Array.isArray(listed) ? listed : ["templater-obsidian", "dataview"].filter(settingsOf);
  // This plugin takes others off the list, and starts them later.
  const delayed = ids.includes("lazy-plugins") ? JSON.stringify(settingsOf("lazy-plugins") ?? "") : "";
  return Object.entries(PLUGINS).flatMap(([id, runs]) =>
    ids.includes(id) || delayed.includes(`"${id}"`) ? (runs(() => Object(settingsOf(id))) ?? []) : [],
  );
}

function placesOf({ places = [] }: Runs): string[] {
  return places.flatMap((place) => (typeof place === "string" && nameKey(tidyPath(place.trim()))) || []);
}

function isScriptFile(path: string, plugin: Runs): boolean {
  const key = nameKey(path);
  const isAt = (place: string): boolean => isWithin(key, place) || key === withNoteExtension(place);
  return SCRIPT_FILE.test(path) || (kindOf(path) === "note" && placesOf(plugin).some(isAt));
}

/** A new name can turn what was only text into code. */
function makesScript(from: string, to: string, plugin: Runs): boolean {
  const [old, key] = [nameKey(from), nameKey(to)];
  const enters = (place: string): boolean =>
    isWithin(place, key) || (isWithin(key, place) && !isWithin(old, place));
  return (isScriptFile(to, plugin) && !isScriptFile(from, plugin)) || placesOf(plugin).some(enters);
}

/** Each piece of code in a file, after a line that names the plugin which would run it. */
export function codeIn(path: string, bytes: Buffer, plugins: readonly Runs[]): Set<string> {
  const kind = kindOf(path);
  const loader = plugins.find((plugin) => isScriptFile(path, plugin));
  if (loader) return new Set([`${loader.name}\n${path}\n${bytes.toString()}`]);
  const found = new Set<string>();
  if (kind === "attachment" && !isUtf8(bytes)) return found;
  const text = bytes.toString();
  // Templater takes any file for a template.
  if (kind === "attachment" || kind === "base")
    return new Set(
      plugins.flatMap(({ name, anywhere }) => anywhere?.(text).map((code) => `${name}\n${code}`) ?? []),
    );
  const texts = kind === "note" ? [text] : Array.from(jsonStrings(text), ({ value }) => value);
  const notes = texts.flatMap(readingsOf).map(parseNote);
  const [{ frontmatter } = {}] = notes;
  const yaml = frontmatter ? text.slice(0, frontmatter.end) : "";
  // Plugins render a property's value, in which an escape can stand for any character.
  if (kind === "note" && frontmatter && yaml.includes("\\"))
    for (const { value } of readYaml(text, frontmatter).strings)
      notes.push(...readingsOf(value).map(parseNote));

  for (const plugin of plugins) {
    const { name, anywhere, property, pick = (code: string): string[] => [code] } = plugin;
    const pieces = notes.flatMap((note) => [...runnableCode(note, plugin), ...(anywhere?.(note.text) ?? [])]);
    if (property && (yaml.includes(property) || yaml.includes("\\"))) {
      const { properties, yamlProblem } = notes[0]!;
      const value = yamlProblem && yaml.includes(property) ? yaml : properties[property];
      if (value) pieces.push([value].flat().map(String).join("\n"));
    }
    for (const code of pieces.flatMap(pick).map(comparableCode)) if (code) found.add(`${name}\n${code}`);
  }
  return found;
}

export type Texts = readonly (readonly [path: string, bytes: Buffer])[];

interface Judging {
  readonly plugins: readonly Runs[];
  /** The files that the call read, such as a template. */
  readonly sources: Iterable<string>;
  /** What an undo brings back. */
  readonly restored: Texts;
  /** Looks at each text with its secrets masked. */
  readonly isMasked?: true;
}

/**
 * The files in which the steps add or alter code, each with the plugin that would run it. Code is the owner's own if
 * it is saved in a file that the steps change or in one of the `sources`, or is `restored`.
 */
export async function addedScripts(
  store: Store,
  steps: readonly Step[],
  { plugins, sources, restored, isMasked }: Judging,
): Promise<Record<string, string>> {
  const codeOf = (path: string, bytes: Buffer, quote?: string): Set<string> => {
    const kind = kindOf(path);
    if (kind === "attachment" || !(isMasked || quote)) return codeIn(path, bytes, plugins);
    const text = isMasked ? maskSecrets(bytes.toString(), kind).text : bytes.toString();
    return codeIn(path, Buffer.from(escapeFor(quote, text)), plugins);
  };
  // A batch can write two files under one path, with a move between them.
  const written: [path: string, pieces: Set<string>][] = [];
  const added: Record<string, string> = {};
  await forEachInSlices(steps, (step) => {
    if ("bytes" in step) written.push([step.path, codeOf(step.path, step.bytes)]);
    if (step.kind !== "move") return;
    const loader = plugins.find((plugin) => makesScript(step.path, step.to, plugin));
    if (loader) added[step.path] = loader.name;
  });
  if (written.every(([, pieces]) => pieces.size === 0)) return added;

  const known = new Set<string>();
  const learn = (...args: Parameters<typeof codeOf>): void =>
    codeOf(...args).forEach((code) => known.add(code));
  const read = new Set(sources);
  await forEachInSlices(new Set([...steps.map(({ path }) => path), ...read]), (path) => {
    const bytes =
      kindOf(path) === "attachment" ? undefined : orNothing(() => store.read(path, MAX_NOTE_BYTES).bytes);
    if (!bytes) return;
    learn(path, bytes);
    // A template's command that could not run here stays in its property, as a quoted string.
    if (read.has(path) && bytes.includes("<%")) for (const quote of `"'`) learn(path, bytes, quote);
  });
  await forEachInSlices(restored, ([path, bytes]) => learn(path, bytes));
  let patterns: RegExp[] | undefined;
  const isFilledIn = (code: string): boolean =>
    (patterns ??= [...known].flatMap((each) => filledPattern(each) ?? [])).some((pattern) =>
      guardRegex(pattern, code, (text) => pattern.test(text)),
    );
  await forEachInSlices(written, ([path, pieces]) => {
    const piece = [...pieces].find((code) => !known.has(code) && !isFilledIn(code));
    if (piece) added[path] = piece.slice(0, piece.indexOf("\n"));
  });
  return added;
}
