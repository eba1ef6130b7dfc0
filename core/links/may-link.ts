import { lineStart, nextLine } from "../markdown/lines.ts";
import { withoutWebAddresses } from "../markdown/link-syntax.ts";
import { decodePath } from "../markdown/loose-links.ts";
import { matchAt } from "../markdown/spans.ts";
import type { Span } from "../markdown/types.ts";
import { keptLinks } from "./note-links.ts";

/** Beyond this many names, looking for each costs more than parsing. */
const MAX_STEMS = 64;
const MAX_PATH_STARTS = 512;
const MAX_WORDS = 4;
const FIRST_WORD = /[\p{L}\p{N}]{1,32}/u;

/** Escapes of YAML, JSON and HTML that can hide a letter or split a word. */
const ESCAPED_LETTER = /\\(?:[xuU][\da-fA-F]{2}|\r?\n)|&(?!amp;|lt;|gt;|quot;|nbsp;)#?\w{1,32};/y;

/** The percent-encoding of a digit, of a letter, or of any byte beyond ASCII. */
const ENCODED_LETTER = /%(?:3\d|[46][1-9a-f]|[57][\da]|[89a-f][\da-f])/iy;

/** A name ends where its last word does, so `obsidian-git` and `obsidian://` are not `obsidian`. */
const NAME_END = "(?![a-z\\d-]|://)";
/** A link or a quoted name never begins just after a word, but it may after an escape such as `\n`. */
const NAME_START = String.raw`(?<!(?<!\\)[a-z\d][ -]?)`;

/**
 * A quick test that spares parsing. It is false only for a text that cannot link to any of the stems, nor to one of
 * `byPath` with a folder before the name.
 */
export function mayLinkTo(
  stems: ReadonlySet<string>,
  byPath: readonly string[] = [],
): (text: string) => boolean {
  const starts = [...new Set(byPath.map((stem) => wordSource(FIRST_WORD.exec(stem)?.[0] ?? "")))];
  if (stems.size > MAX_STEMS || starts.length > MAX_PATH_STARTS) return () => true;
  const tests = [...stems].map(mayName);
  // One pass for all the names leaves few texts to search for each.
  const sources = [...stems].map(longestWord);
  if (starts.length > 0) {
    // What stands between the slash and the word may be escaped or percent-encoded.
    const afterSlash = new RegExp(
      String.raw`(?:[/\\]|%2f|%5c)(?:[^\p{L}\p{N}/\\]|%[\da-f]{2}|&[a-z]{2,4}){0,255}(?:${starts.join("|")})`,
      "iu",
    );
    tests.push((text) => afterSlash.test(text));
    sources.push(afterSlash.source);
  }
  const any = new RegExp(sources.join("|"), "iu");
  return (whole) => {
    // Its links are parsed already, so this test would save nothing.
    if (keptLinks(whole)) return true;
    if (!hasEscape(whole) && !hasEncoding(whole) && !any.test(whole.normalize("NFC"))) return false;
    const text = withoutWebAddresses(whole);
    if (hasEscape(text)) return true;
    // A wikilink's `%` is itself, so the text counts both as it is and decoded.
    const decoded = text.includes("%") ? decodePath(text) : text;
    return (decoded === text ? [text] : [text, decoded]).some((each) => {
      const composed = each.normalize("NFC");
      return any.test(composed) && tests.some((names) => names(composed));
    });
  };
}

/** A quicker and looser test than `mayLinkTo`. It is false only for a text that lacks a word of every stem. */
export function mayMention(stems: readonly string[]): (text: string) => boolean {
  // An alternative that never matches would stop the engine from skipping ahead, and cost seven times as much.
  const any = new RegExp(stems.length > 0 ? stems.map(longestWord).join("|") : "(?!)", "iu");
  const isAscii = stems.every((stem) => /^[\0-\x7f]*$/.test(wordsOf(stem)[0] ?? ""));
  return (text) => any.test(isAscii ? text : text.normalize("NFC")) || hasEscape(text) || hasEncoding(text);
}

/** Finds the lines of a text that may give one of the stems, plainly or percent-encoded. */
export function linesMentioning(stems: readonly string[]): (text: string) => Span[] {
  const any = new RegExp([...stems.map(longestWord), ENCODED_LETTER.source].join("|"), "giu");
  return (text) => {
    if (text.normalize("NFC") !== text) return [{ start: 0, end: text.length }];
    const lines: Span[] = [];
    for (let at = 0, found; at < text.length && (found = matchAt(any, text, at));) {
      at = nextLine(text, found.index);
      lines.push({ start: lineStart(text, found.index), end: at });
    }
    return lines;
  };
}

function hasEscape(text: string): boolean {
  return holdsAt(text, "\\", ESCAPED_LETTER) || holdsAt(text, "&", ESCAPED_LETTER);
}

function hasEncoding(text: string): boolean {
  return holdsAt(text, "%", ENCODED_LETTER);
}

/** Finding a rare mark and trying the pattern there is many times quicker than a search with the pattern. */
function holdsAt(text: string, mark: string, pattern: RegExp): boolean {
  for (let at = text.indexOf(mark); at >= 0; at = text.indexOf(mark, at + 1)) {
    pattern.lastIndex = at;
    if (pattern.test(text)) return true;
  }
  return false;
}

function longestWord(stem: string): string {
  return wordSource(wordsOf(stem)[0] ?? "");
}

/** Most notes that hold a common name have it in a sentence, where only its extension could make it a file's. */
function mayName(stem: string): (text: string) => boolean {
  const holds = mayHold(stem);
  const first = stem.includes(".") ? undefined : FIRST_WORD.exec(stem)?.[0];
  const last = /[\p{L}\p{N}]{1,32}$/u.exec(stem)?.[0];
  const start =
    first && last && new RegExp(`${NAME_START}${wordSource(first)}|${wordSource(last)}\\.md`, "iu");
  const end = last && new RegExp(wordSource(last) + NAME_END, "iu");
  return (text) => holds(text) && (!end || end.test(text)) && (!start || start.test(text));
}

/** False only for an NFC text whose lower case cannot hold `key`. Making that lower case would cost more. */
export function mayHold(key: string): (text: string) => boolean {
  const words = wordsOf(key).map((word) => new RegExp(wordSource(word), "iu"));
  return (text) => words.every((word) => word.test(text));
}

/** The longest first. Punctuation and spaces have many spellings in a link, but a run of letters has one. */
function wordsOf(key: string): string[] {
  return (key.match(/[\p{L}\p{N}]{1,32}/gu) ?? []).sort((a, b) => b.length - a.length).slice(0, MAX_WORDS);
}

function wordSource(word: string): string {
  // İ is the one letter that a pattern does not match with its lower case, which is i and a dot.
  return word.replace(/i$/, "[iİ]");
}
