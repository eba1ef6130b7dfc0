import { findFrontmatter, markdownStart } from "./head.ts";
import { scanLayout } from "./layout.ts";

const OPENERS = /```|~~~|%%|<[!?]|<(?:pre|script|style|textarea)/i;
const HTML_CLOSERS = [
  ["<!--", "-->"],
  ["<![", "]]>"],
  ["<!", ">"],
  ["<?", "?>"],
] as const;

/**
 * The line that would close the code fence, comment or HTML block that `text` leaves open,
 * and which would otherwise swallow whatever follows it.
 */
export function missingCloser(text: string): string | undefined {
  if (!OPENERS.test(text)) return undefined;
  const probe = `${text}\n\nx`;
  const { nodes, comments } = scanLayout(probe, markdownStart(probe, findFrontmatter(probe)));
  const last = nodes.at(-1);
  if (last?.kind === "fenced") return probe.slice(last.start, last.start + last.size);
  if (last?.kind === "html") {
    const opener = probe.slice(last.start, last.start + 20).trimStart();
    return HTML_CLOSERS.find(([start]) => opener.startsWith(start))?.[1] ?? `</${/\w+/.exec(opener)![0]}>`;
  }
  return (comments.at(-1)?.end ?? 0) >= probe.length ? "%%" : undefined;
}

/** Whether a later `$$` would close a formula that `text` opens. Without one, that `$$` is plain text. */
export function opensFormula(text: string): boolean {
  if (!text.includes("$$")) return false;
  const probe = `${text}\n\n$$`;
  return scanLayout(probe, 0).nodes.at(-1)?.kind === "math";
}
