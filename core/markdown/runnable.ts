// Finds the code that plugins would run. Where the app may read a text in another way than we do, more is found.
import { decodeString } from "micromark-util-decode-string";
import { escapeRegExp } from "../base/text.ts";
import { fenceText } from "./block-text.ts";
import { lineStart } from "./lines.ts";
import { parseNote } from "./parse.ts";
import { mayBeRun } from "./queries.ts";
import { blank } from "./spans.ts";
import type { ParsedNote, Region } from "./types.ts";

/** A fence below this many others is not looked into, and counts as a whole. */
const MAX_NESTING = 8;
/** So does the rest of a note after this many quoted fences with unmarked lines. */
const MAX_READINGS = 40;
/** From a comment, a formula, HTML, or a fence in a quote or list on, the app's two renderers pair fences differently. */
const UNCLEAR = /%%|\$\$|^[ \t>*+.)\d-]*<|^[ \t>*+.)\d-]+(?:```|~~~)/m;
const MAY_BE_DISGUISED = /<code\b|(?:```|~~~)[ \t]*[\w-]{0,40}[&\\]/i;

export interface CodeSyntax {
  /** The languages of the fences that run, in lower case. */
  readonly fences?: readonly string[];
  /** What marks other code, inline or not, as code to run. */
  readonly prefix?: string | undefined;
}

/** A text, and what a renderer may make of it: a lone CR ends a line, and a comment's two sides join. */
export function readingsOf(text: string): string[] {
  const lines = text.replace(/\r(?!\n)/g, "\n");
  return [...new Set([text, lines, lines.replace(/%%[^]*?%%/g, "")])];
}

/** In HTML, a browser also reads a character reference that has no `;`, or any number of zeros. */
function decoded(text: string): string {
  return decodeString(text.replace(/&(?:(lt|gt)|(#)0*(\d+)|(#x)0*([\da-f]+));?/gi, "&$1$2$3$4$5;"));
}

/** The code in a note's fences, inline code and `<code>` elements, and in the fences that plugins render as notes. */
export function runnableCode(parsed: ParsedNote, syntax: CodeSyntax): string[] {
  const found: string[][] = [];
  for (let note = parsed; mayHoldCode(note.text, syntax);) {
    if (found.length === MAX_READINGS) return [...found.flat(), note.text];
    found.push(codeIn(note, syntax, 0, false));
    // Reading view lets a quoted fence go on in an unmarked line. The editor may end it there, and read on.
    const unmarked = firstUnmarkedLine(note);
    if (unmarked === undefined) break;
    note = parseNote(`\n${note.text.slice(unmarked)}`);
  }
  return found.flat();
}

function firstUnmarkedLine({ text, regions }: ParsedNote): number | undefined {
  for (const { fence, start, end } of regions) {
    const depth = fence ? text.slice(lineStart(text, start), start).split(">").length - 1 : 0;
    if (depth === 0) continue;
    const at = text.slice(start, end).search(new RegExp(`\\n(?!(?:[ \\t]*>){${depth}})`));
    if (at >= 0) return start + at + 1;
  }
  return undefined;
}

function languagesOf({ fences = [] }: CodeSyntax): string {
  return fences.length > 0 ? `(?:${fences.map(escapeRegExp).join("|")})(?![\\w+#-])` : "(?!)";
}

function openerOf(syntax: CodeSyntax): RegExp {
  return new RegExp(`(?:\`\`\`|~~~)[ \\t]*${languagesOf(syntax)}`, "i");
}

function mayHoldCode(text: string, syntax: CodeSyntax): boolean {
  const { fences, prefix } = syntax;
  if (!fences && !prefix) return false;
  return openerOf(syntax).test(text) || (!!prefix && text.includes(prefix)) || MAY_BE_DISGUISED.test(text);
}

function codeIn(parsed: ParsedNote, syntax: CodeSyntax, depth: number, isUnclear: boolean): string[] {
  const { prefix } = syntax;
  const { text } = parsed;
  const [language, marked] = [languagesOf(syntax), prefix ? escapeRegExp(prefix) : "(?!)"];
  if (!mayHoldCode(text, syntax)) return [];
  if (depth > MAX_NESTING) return [text];

  const found: string[] = [];
  const read: Region[] = [];
  const blocks: Region[] = [];
  const unclearFrom = isUnclear ? 0 : (UNCLEAR.exec(text)?.index ?? Infinity);
  const runs = new RegExp(`^${language}`, "i");
  for (const region of parsed.regions) {
    if (region.kind !== "code") continue;
    const { fence, start, end } = region;
    const code = fence ? fenceText(text, region).text : text.slice(start, end);
    // Renderers differ on where one block of indented code ends and the next starts.
    const starts = fence ? [code.trimStart()] : code.split("\n").map((line) => line.replace(/^[`>\s]+/, ""));
    const isMarked = !!prefix && starts.some((each) => each.startsWith(prefix));
    if (isMarked || (fence && runs.test(decodeString(fence.info)))) found.push(code);
    else if (fence && (start > unclearFrom || mayBeRun(text, region)))
      for (const inner of codeIn(parseNote(`\n${code}`), syntax, depth + 1, start > unclearFrom))
        found.push(inner);
    else if (!fence && start > unclearFrom && (text[start] !== "`" || code.includes("\n"))) continue;
    read.push(region);
    if (fence || text[start] !== "`") blocks.push(region);
  }

  // What is left lies in properties, HTML or comments, whose Markdown some plugins render all the same.
  const strayFence = blank(text, read, " ").search(openerOf(syntax));
  if (strayFence >= 0) found.push(text.slice(strayFence));
  // A link, a formula or a table's cell can swallow a backtick, so any other may be the one that opens code.
  const rest = blank(text, blocks, " ");
  const inline = new RegExp(`(?<!\`)(\`+)[\\s>]*${marked}[^]*?(?:(?<!\`)\\1(?!\`)|$)`, "g");
  for (const [code] of rest.matchAll(inline)) found.push(code);
  // With another tag inside it, an element's end is uncertain.
  for (const { 0: element, index } of rest.matchAll(/<code\b(?!>`)(?:[^<]*<\/code>|[^]*)/gi)) {
    const written = text.slice(index, index + element.length);
    const shown = decoded(written);
    if (new RegExp(`language-${language}`, "i").test(shown) || (prefix && shown.includes(prefix[0]!)))
      found.push(written);
  }
  return found;
}

/** Every command that Templater would take for one, even in code. It finds `<%+ %>` in the rendered text. */
export function templaterCommands(text: string): string[] {
  const commandsIn = (source: string, pattern: RegExp): string[] =>
    source.slice(0, source.lastIndexOf("%>") + 2).match(pattern) ?? [];
  const commands = commandsIn(text, /<%[^]*?%>/g);
  if (!/[&\\]/.test(text)) return commands;
  return [...commands, ...commandsIn(decoded(text), /<%[-_]?\s*[*~]?\+[^]*?%>/g)];
}

/** QuickAdd looks for its fence as plain text, wherever it stands. */
export function quickAddScripts(text: string): string[] {
  return text.match(/```js quickadd[^]*?(?:```|$)/g) ?? [];
}

/** What a name, a date or a number needs. It can neither end a string nor call a function. */
const HARMLESS = "[\\p{L}\\p{N}\\p{M} _:.,/#+-]{0,255}";
const LINK = new RegExp(`\\[\\[${HARMLESS}\\]\\]`, "gu");

/**
 * A form of code that stays equal when it is indented, quoted or saved with CRLF, or a move mends its links. A link
 * keeps its extension, since a command that includes a picture runs whatever hides in it.
 */
export function comparableCode(code: string): string {
  return code
    .replace(/^[ \t>]+|\r(?=\n)/gm, "")
    .replace(LINK, (link) => `[[${link.match(/\.[^./#\]]+/g)?.join("") ?? ""}]]`)
    .trim();
}

/** Matches a template's code once its variables and commands have been filled in with harmless text. */
export function filledPattern(code: string): RegExp | undefined {
  const parts = code.split(/(?:<%[^]*?%>|\{\{[^{}\n]*\}\})+/);
  // The first line names the plugin.
  if (parts.length === 1 || /^.*\n$/.test(parts.join(""))) return undefined;
  return new RegExp(`^${parts.map(escapeRegExp).join(HARMLESS)}$`, "u");
}
