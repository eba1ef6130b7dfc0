import { MynoteError } from "../base/errors.ts";
import { extensionOf } from "../base/paths.ts";
import { compileRegex, guardRegexOver } from "../base/regex.ts";
import { sortInSlices } from "../base/slices.ts";
import { clip, counted } from "../base/text.ts";
import { splitLines } from "../markdown/lines.ts";
import { COMPARE } from "../obsidian/file-order.ts";
import type { DataFile, Note, VaultFile } from "../vault/types.ts";
import type { Vault } from "../vault/vault.ts";
import { textPage } from "./text-page.ts";

const LONGEST_LINE = 500;

export const GREP_MODES = ["content", "files_with_matches", "count"] as const;

export const GREP_TYPES = ["md", "canvas", "base"] as const;

export interface GrepOptions {
  readonly pattern: string;
  /** A file or a folder. */
  readonly path?: string;
  readonly glob?: string;
  readonly type?: (typeof GREP_TYPES)[number];
  readonly mode?: (typeof GREP_MODES)[number];
  readonly includeExcluded?: boolean;
  readonly ignoreCase?: boolean;
  readonly multiline?: boolean;
  readonly lineNumbers?: boolean;
  readonly before?: number;
  readonly after?: number;
  readonly offset?: number;
  readonly limit?: number;
  readonly signal?: AbortSignal;
}

interface Hit {
  readonly file: Note | DataFile;
  /** The matching lines, from 0. */
  readonly lines: readonly number[];
}

async function filesToSearch(
  vault: Vault,
  file: VaultFile | undefined,
  { path, glob, type }: GrepOptions,
): Promise<(Note | DataFile)[]> {
  if (file?.kind === "attachment")
    throw new MynoteError("UNSUPPORTED", `${file.path} is not a note, canvas or base.`);
  if (file) return [file];
  // As in ripgrep, a glob with no slash is matched against the name at any depth.
  const anywhere = glob && !glob.includes("/") ? glob.replace(/^!?/, "$&**/") : glob;
  const files = await vault.list({ folder: path, glob: anywhere, withExcluded: true });
  return files
    .filter((each) => each.kind !== "attachment")
    .filter((each) => !type || extensionOf(each.path) === type);
}

function linesMatching(regex: RegExp, firstOnly: boolean): (text: string) => number[] {
  // Searching the whole text first saves splitting it, where a line's match must be the text's too.
  const whole = /\(\?<?!|\[\^/.test(regex.source) ? undefined : new RegExp(regex.source, `${regex.flags}m`);
  return (text) => {
    if (whole && !text.startsWith("\uFEFF") && !whole.test(text)) return [];
    const found: number[] = [];
    for (const [index, line] of splitLines(text).entries()) {
      if (regex.test(line) && found.push(index) && firstOnly) break;
    }
    return found;
  };
}

function linesSpanned(regex: RegExp): (text: string) => number[] {
  const everywhere = new RegExp(regex.source, `${regex.flags}gms`);
  return (original) => {
    const text = splitLines(original).join("\n");
    const found = new Set<number>();
    let line = 0;
    let nextBreak = text.indexOf("\n");
    for (const { index, 0: match } of text.matchAll(everywhere)) {
      const last = index + Math.max(match.length - 1, 0);
      for (; nextBreak !== -1 && nextBreak < last; nextBreak = text.indexOf("\n", nextBreak + 1), line++) {
        if (nextBreak >= index) found.add(line);
      }
      found.add(line);
    }
    return [...found];
  };
}

/** Matches as `path:line:text`, context as `path-line-text`, and `--` between groups. */
function contentPage(hits: readonly Hit[], options: GrepOptions): string {
  const { before = 0, after = 0, lineNumbers = true } = options;
  const rows: ({ file: Hit["file"]; line: number; isMatch: boolean } | undefined)[] = [];
  for (const { file, lines } of hits) {
    const matches = new Set(lines);
    const lastLine = after > 0 ? splitLines(file.text).length - 1 : Infinity;
    let next = -1;
    for (const match of lines) {
      const first = Math.max(match - before, next, 0);
      if (before + after > 0 && rows.length > 0 && first !== next) rows.push(undefined);
      for (next = first; next <= Math.min(match + after, lastLine); next++) {
        rows.push({ file, line: next, isMatch: matches.has(next) });
      }
    }
  }
  const split = new Map<Hit["file"], string[]>();
  return textPage(rows, options, (row) => {
    if (!row) return "--";
    if (!split.has(row.file)) split.set(row.file, splitLines(row.file.text));
    const text = clip(split.get(row.file)![row.line] ?? "", LONGEST_LINE);
    return [row.file.path, ...(lineNumbers ? [row.line + 1] : []), text].join(row.isMatch ? ":" : "-");
  });
}

function report(hits: readonly Hit[], mode: GrepOptions["mode"], options: GrepOptions): string {
  if (hits.length === 0) return mode === "files_with_matches" ? "No files found" : "No matches found";
  if (mode === "content") return contentPage(hits, options);
  const inFiles = counted(hits.length, "file");
  if (mode !== "count") return `Found ${inFiles}\n${textPage(hits, options, ({ file }) => file.path)}`;
  const total = hits.reduce((sum, { lines }) => sum + lines.length, 0);
  const counts = textPage(hits, options, ({ file, lines }) => `${file.path}:${lines.length}`);
  return `${counts}\n\nFound ${counted(total, "total occurrence")} across ${inFiles}.`;
}

/** Searches with a regular expression and prints the result as ripgrep would, newest file first. */
export async function grep(vault: Vault, options: GrepOptions): Promise<string> {
  const { pattern, path, mode = "files_with_matches" } = options;
  const ignoreCase = options.ignoreCase || pattern.startsWith("(?i)");
  const regex = compileRegex(pattern.replace(/^\(\?i\)/, ""), ignoreCase ? "i" : "");
  const named = path && path !== "/" && path !== "." ? await vault.file(path) : undefined;
  const files = await filesToSearch(vault, named, options);
  const search = options.multiline
    ? linesSpanned(regex)
    : linesMatching(regex, mode === "files_with_matches");
  const found = await guardRegexOver(
    regex,
    files.map(({ text }) => text),
    search,
    options.signal,
  );
  const hits: Hit[] = [];
  found.forEach((lines, index) => lines.length > 0 && hits.push({ file: files[index]!, lines }));
  const isShown = ({ file }: Hit): boolean => options.includeExcluded || !file.excluded || file === named;
  const shown = hits.filter(isShown);
  const excluded = hits.length - shown.length;
  let text = report(await sortInSlices(shown, (a, b) => COMPARE.modified(a.file, b.file)), mode, options);
  if (excluded > 0) {
    text += `\n[Also in ${counted(excluded, "file")} among the vault's "Excluded files". Set includeExcluded to see them.]`;
  }
  const skipped = await vault.skipped();
  return skipped ? `${text}\n[${skipped} could not be read and were skipped]` : text;
}
