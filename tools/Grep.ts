import {
  clip,
  compileRegex,
  type DataFile,
  defineTool,
  extensionOf,
  guardRegexOver,
  MynoteError,
  type Note,
  sortInSlices,
  type Vault,
  type VaultFile,
  z,
} from "mynote-mcp";
import { counted, sceneLine, splitLines } from "mynote-mcp/unstable";
import { offset } from "./_arguments.ts";
import { includeExcluded } from "./_excluded.ts";
import { COMPARE } from "./_files.ts";
import { textPage } from "./_plain.ts";

const LONGEST_LINE = 500;

const lineCount = z.int().min(0).optional();

const input = {
  pattern: z.string(),
  path: z.string().optional().describe("File or folder"),
  glob: z.string().optional(),
  type: z.enum(["md", "canvas", "base"]).optional(),
  output_mode: z
    .enum(["content", "files_with_matches", "count"])
    .optional()
    .describe("Default: files_with_matches"),
  "-i": z.boolean().optional().describe("Ignore case"),
  "-n": z.boolean().optional().describe("Line numbers; on by default"),
  "-A": lineCount.describe("Lines after"),
  "-B": lineCount.describe("Lines before"),
  "-C": lineCount.describe("Lines around"),
  multiline: z.boolean().optional(),
  includeExcluded,
  head_limit: lineCount,
  offset,
};

type GrepOptions = z.output<z.ZodObject<typeof input>>;

interface Hit {
  readonly file: Note | DataFile;
  /** What was searched of it. */
  readonly text: string;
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

function withoutScene(file: Note | DataFile): string {
  const line = file.kind === "note" && sceneLine(file.parsed);
  return line ? file.text.slice(0, file.parsed.lineSpan(line).start) : file.text;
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

function paging({ offset, head_limit }: GrepOptions): { offset?: number; limit?: number } {
  return { offset, limit: head_limit || undefined };
}

/** Matches as `path:line:text`, context as `path-line-text`, and `--` between groups. */
function contentPage(hits: readonly Hit[], options: GrepOptions): string {
  const { "-C": around = 0, "-B": before = around, "-A": after = around, "-n": lineNumbers = true } = options;
  const rows: ({ file: Hit["file"]; line: number; isMatch: boolean } | undefined)[] = [];
  for (const { file, text, lines } of hits) {
    const matches = new Set(lines);
    const lastLine = after > 0 ? splitLines(text).length - 1 : Infinity;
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
  return textPage(rows, paging(options), (row) => {
    if (!row) return "--";
    if (!split.has(row.file)) split.set(row.file, splitLines(row.file.text));
    const text = clip(split.get(row.file)![row.line] ?? "", LONGEST_LINE);
    return [row.file.path, ...(lineNumbers ? [row.line + 1] : []), text].join(row.isMatch ? ":" : "-");
  });
}

function report(hits: readonly Hit[], mode: GrepOptions["output_mode"], options: GrepOptions): string {
  if (hits.length === 0) return mode === "files_with_matches" ? "No files found" : "No matches found";
  if (mode === "content") return contentPage(hits, options);
  const inFiles = counted(hits.length, "file");
  if (mode !== "count")
    return `Found ${inFiles}\n${textPage(hits, paging(options), ({ file }) => file.path)}`;
  const total = hits.reduce((sum, { lines }) => sum + lines.length, 0);
  const counts = textPage(hits, paging(options), ({ file, lines }) => `${file.path}:${lines.length}`);
  return `${counts}\n\nFound ${counted(total, "total occurrence")} across ${inFiles}.`;
}

export default defineTool({
  name: "Grep",
  description: "Search the text of the vault's notes, canvases and bases with a regular expression.",
  toolset: "claude-code",
  effect: "read",
  input,
  aliases: { context: "-C" },
  /** Prints the result as ripgrep would, newest file first. */
  async run(options, { vault, signal }) {
    const { pattern, path, output_mode: mode = "files_with_matches" } = options;
    const ignoreCase = options["-i"] || pattern.startsWith("(?i)");
    const regex = compileRegex(pattern.replace(/^\(\?i\)/, ""), ignoreCase ? "i" : "");
    const named = path && path !== "/" && path !== "." ? await vault.file(path) : undefined;
    const files = await filesToSearch(vault, named, options);
    const search = options.multiline
      ? linesSpanned(regex)
      : linesMatching(regex, mode === "files_with_matches");
    const texts = files.map((file) => (file === named ? file.text : withoutScene(file)));
    const found = await guardRegexOver(regex, texts, search, signal);
    const hits: Hit[] = [];
    found.forEach(
      (lines, index) => lines.length > 0 && hits.push({ file: files[index]!, text: texts[index]!, lines }),
    );
    const isShown = ({ file }: Hit): boolean => options.includeExcluded || !file.excluded || file === named;
    const shown = hits.filter(isShown);
    const excluded = hits.length - shown.length;
    let text = report(await sortInSlices(shown, (a, b) => COMPARE.modified(a.file, b.file)), mode, options);
    if (excluded > 0) {
      text += `\n[Also in ${counted(excluded, "file")} among the vault's "Excluded files". Set includeExcluded to see them.]`;
    }
    const skipped = await vault.skipped();
    return skipped ? `${text}\n[${skipped} could not be read and were skipped]` : text;
  },
});
