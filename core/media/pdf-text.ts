import { MynoteError } from "../base/errors.ts";
import { counted } from "../base/text.ts";
import { type Extract, type Job, MAX_EXTRACT_CHARS, tooMuchText } from "./extractors.ts";

const MAX_PAGES = 10_000;
/** The engine keeps every page that it has opened, so a long book gets a new one from time to time. */
const PAGES_PER_JOB = 300;
const HEADER_BYTES = 1024;

const UNSPACED = String.raw`[\u2e80-\u2eff\u3005\u3041-\u30ff\u3400-\u9fff\uf900-\ufaff]`;
const GAP_IN_WORD = new RegExp(`(?<=${UNSPACED}) (?=${UNSPACED})`, "g");
const WIDE = String.raw`(?:${UNSPACED}|[\u3001-\u301f\uff01-\uff60])`;
const UNSPACED_BREAK = new RegExp(`(?<=${WIDE}) ?\\n| ?\\n(?=${WIDE})`, "g");
/** A hyphen that ends a line, between letters, with the words on both sides. */
const BROKEN_WORD = /- ?\n(?<=(\p{L}{1,40})- ?\n)(?=(\p{L}{1,40}))/gu;
const CONTEXT_LENGTH = 30;
const MAX_LISTED_PAGES = 10;

/** The text of a PDF's pages, with the lines as they are laid out. */
export async function extractPdf(bytes: Buffer, { decoder, signal, range }: Job): Promise<Extract> {
  if (!bytes.subarray(0, HEADER_BYTES).includes("%PDF"))
    throw new MynoteError("UNSUPPORTED", "The PDF could not be read: it is not a PDF.");
  if (range) {
    const { totalPages, texts, garbled, isXfa } = await decoder.run("pdfText", bytes, range);
    return { format: "pages", totalPages, texts, warning: warningOf(garbled, isXfa) };
  }
  const pages: string[] = [];
  const allGarbled: number[] = [];
  for (let chars = 0; ;) {
    signal.throwIfAborted();
    const request = { first: pages.length + 1, count: PAGES_PER_JOB, enough: MAX_EXTRACT_CHARS };
    const { totalPages, texts, garbled, isXfa } = await decoder.run("pdfText", bytes, request);
    for (const text of texts) chars += text.length;
    if (chars > MAX_EXTRACT_CHARS) throw tooMuchText();
    if (totalPages > MAX_PAGES) throw new MynoteError("TOO_LARGE", `The PDF has over ${MAX_PAGES} pages.`);
    pages.push(...texts);
    allGarbled.push(...garbled);
    if (pages.length >= totalPages)
      return { format: "pages", texts: pages, warning: warningOf(allGarbled, isXfa) };
  }
}

function warningOf(garbled: readonly number[], isXfa: boolean): string | undefined {
  if (isXfa) return "This is an XFA form, whose content cannot be read.";
  if (garbled.length === 0) return undefined;
  const listed =
    garbled.slice(0, MAX_LISTED_PAGES).join(", ") + (garbled.length > MAX_LISTED_PAGES ? ", …" : "");
  return `Text may be missing or garbled on ${counted(garbled.length, "page")} (${listed}), whose fonts do not say what their characters mean.`;
}

/**
 * A page as search sees it. The lines that the layout broke are joined, so that a phrase is found across them.
 * A hyphen at a line's end may or may not belong to its word, so the other spelling follows the page, in context.
 */
export function unwrap(page: string): string {
  const text = `\n${page}\n`.replace(/[^\n\P{Cc}]/gu, " ").replace(GAP_IN_WORD, "");
  const others: string[] = [];
  const whole = text.replace(BROKEN_WORD, (hyphen, head: string, tail: string, at: number) => {
    const before = text
      .slice(Math.max(at - head.length - CONTEXT_LENGTH, 0), at)
      .replace(/^[^]*\n|^\S*\s/, "");
    const from = at + hyphen.length;
    const after = text.slice(from, from + tail.length + CONTEXT_LENGTH).replace(/\n[^]*|\s\S*$/, "");
    const [likely, other] = /^\p{Ll}/u.test(tail) ? ["", "-"] : ["-", ""];
    others.push(before + other + after);
    return likely;
  });
  return [...paragraphsOf(whole.trim().replace(/(?<=\S-) ?\n(?=\d)/g, "")), ...others].join("\n").trim();
}

/** A paragraph ends at a blank line, or where a sentence leaves its line short. */
function paragraphsOf(text: string): string[] {
  const lengths = text.split("\n").map(({ length }) => length);
  const full = lengths.sort((a, b) => a - b)[Math.floor(lengths.length * 0.9)]!;
  const ended = text.replace(/^.*[.!?:。！？] ?$/gm, (line) =>
    line.length < full * 0.8 ? `${line}\n` : line,
  );
  return ended
    .split(/\n{2,}|\n(?=\[(?:Note|Field|Furigana)\] )/)
    .map((lines) => lines.replace(UNSPACED_BREAK, "").replace(/ ?\n/g, " "));
}
