import { decodePath } from "../markdown/loose-links.ts";

/** Beyond this many names, looking for each costs more than parsing. */
const MAX_STEMS = 64;
const MAX_WORDS = 4;

/** Escapes of YAML, JSON and HTML that can hide a letter or split a word. */
const ESCAPED_LETTER = /\\(?:[xuU][\da-fA-F]{2}|\r?\n)|&(?!amp;|lt;|gt;|quot;|nbsp;)#?\w{1,32};/;

/** It ends before anything that could open a link, a string or an escape. */
const WEB_ADDRESS = /https?:\/\/[^\s"'`<>()[\]\\]*/g;

/** An address names no file of the vault, and often holds a common name. */
export function withoutWebAddresses(text: string): string {
  return text.replace(WEB_ADDRESS, "");
}

/** A quick test that spares parsing. It is false only for a text that cannot link to any of the stems. */
export function mayLinkTo(stems: ReadonlySet<string>): (text: string) => boolean {
  if (stems.size > MAX_STEMS) return () => true;
  const tests = [...stems].map((stem) => {
    // A name ends where its last word does, so `obsidian-git` and `obsidian://` are not `obsidian`.
    const last = /[\p{L}\p{N}]{1,32}$/u.exec(stem)?.[0];
    const ending = last && wordPattern(last, "(?![a-z\\d-]|://)");
    const holds = mayHold(stem);
    return (text: string) => holds(text) && (!ending || ending.test(text));
  });
  return (whole) => {
    const text = withoutWebAddresses(whole);
    if ((text.includes("\\") || text.includes("&")) && ESCAPED_LETTER.test(text)) return true;
    // A wikilink's `%` is itself, so the text counts both as it is and decoded.
    const decoded = text.includes("%") ? decodePath(text) : text;
    const composed = (decoded === text ? text : `${text} ${decoded}`).normalize("NFC");
    return tests.some((holds) => holds(composed));
  };
}

/** False only for an NFC text whose lower case cannot hold `key`. Making that lower case would cost more. */
export function mayHold(key: string): (text: string) => boolean {
  // Punctuation and spaces have many spellings in a link, but a run of letters has one.
  const words = (key.match(/[\p{L}\p{N}]{1,32}/gu) ?? [])
    .sort((a, b) => b.length - a.length)
    .slice(0, MAX_WORDS)
    .map((word) => wordPattern(word));
  return (text) => words.every((word) => word.test(text));
}

function wordPattern(word: string, after = ""): RegExp {
  // İ is the one letter that a pattern does not match with its lower case, which is i and a dot.
  return new RegExp(word.replace(/i$/, "[iİ]") + after, "iu");
}
