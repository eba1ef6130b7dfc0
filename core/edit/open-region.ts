import { parseNote } from "../markdown/parse.ts";

const OPENERS = /```|~~~|%%|\$\$|<!--|<(?:pre|script|style|textarea)/i;

/**
 * The line that would close the code fence, comment, formula or HTML element that `text` leaves open,
 * and which would otherwise swallow whatever follows it.
 */
export function missingCloser(text: string): string | undefined {
  if (!OPENERS.test(text)) return undefined;
  const probe = `${text}\n\nx`;
  const open = parseNote(probe).regions.find(({ start, end }) => start < text.length && end >= probe.length);
  if (!open) return undefined;
  const opener = probe.slice(open.start, open.start + 200).trimStart();
  if (opener.startsWith("<!--")) return "-->";
  const element = /^<(\w+)/.exec(opener)?.[1];
  return element ? `</${element}>` : /^(?:`+|~+|\$+|%%)/.exec(opener)?.[0];
}
