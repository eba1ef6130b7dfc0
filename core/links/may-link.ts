import { keyOf } from "./resolver.ts";

/** Beyond this many names, looking for each costs more than parsing. */
const MAX_NEEDLES = 64;

/** Escapes of YAML, JSON and HTML that can hide a letter. */
const ESCAPED_LETTER = /\\[xuU][\da-fA-F]{2}|&(?!amp;|lt;|gt;|quot;|nbsp;)#?\w{1,32};/;

/** A quick test that spares parsing. It is false only for a text that cannot link to any of the stems. */
export function mayLinkTo(stems: ReadonlySet<string>): (text: string) => boolean {
  if (stems.size > MAX_NEEDLES) return () => true;
  // Punctuation and spaces have many spellings in a link, but a run of letters has one.
  const needles = [...stems].map((stem) =>
    stem.split(/[^\p{L}\p{N}]+/u).reduce((longest, run) => (run.length > longest.length ? run : longest)),
  );
  return (text) => {
    if (ESCAPED_LETTER.test(text)) return true;
    const decoded = text.replace(/(?:%[\da-f]{2})+/gi, (run) =>
      Buffer.from(run.replaceAll("%", ""), "hex").toString(),
    );
    const folded = keyOf(decoded);
    return needles.some((needle) => folded.includes(needle));
  };
}
