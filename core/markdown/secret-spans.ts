import { jsonStrings, parseCanvas } from "./canvas.ts";
import { sourceMapper } from "./escapes.ts";
import { findFrontmatter, markdownStart } from "./head.ts";
import { findHighlights, type Marker, type Pairing, pairMarkers } from "./highlights.ts";
import { scanLayout } from "./layout.ts";
import { SECRET_TITLE } from "./line-patterns.ts";
import { lineEnd, lineStart, nextLine } from "./lines.ts";
import { holdsProse, type Node, proseIn } from "./nodes.ts";
import { finder, matchAt, mergeSpans, shift, spanAt } from "./spans.ts";
import type { Span, TextKind } from "./types.ts";

export interface Secret extends Span {
  readonly kind: "highlight" | "callout";
  /**
   * The part of its surroundings that decides whether the secret's own text stays hidden: a callout's enclosing
   * quotes and lists, the markers and backticks of a paragraph in which some are unpaired, and `IN_CODE`.
   * Else empty.
   */
  readonly setting: string;
}

/** The start of `setting` for a secret in text that may be code. */
export const IN_CODE = "code";

const ANY_SECRET_TITLE = new RegExp(SECRET_TITLE.source, "gi");
const SECRET_FENCE = /(?<![`~])(`{3,}|~{3,})[ \t]*ad-secret(?![\w-])/gi;
const BARE_FENCE = /\n[ \t>]*(`{3,}|~{3,})[ \t]*(?=\r?\n|$)/g;
const QUOTE_PREFIX = /^[-+*\d.)> \t]*$/;
const BLANK_LINE = /\r?\n[ \t]*(?:\r?\n|$)/g;
const UNQUOTED_LINE = /\r?\n(?![ \t]*>|[ \t]+\S)/g;
const NEXT_YAML_VALUE = /\n(?=\S|[ \t]*-\s)/g;

/** The spans of a file's secrets, in order. */
export function findSecrets(text: string, kind: TextKind): Secret[] {
  if (kind === "canvas") return inCanvas(text);
  if (!text.includes("==") && !matchAt(ANY_SECRET_TITLE, text, 0) && !/ad-secret/i.test(text)) return [];
  // An editor shows a lone carriage return as a line break.
  const lines = text.replace(/\r(?!\n)/g, "\n");
  return mergeSpans(kind === "note" ? inNote(lines) : inData(lines, kind));
}

function inNote(text: string): Secret[] {
  const frontmatter = findFrontmatter(text);
  const secrets = frontmatter ? inData(text.slice(0, frontmatter.yaml.end), "note") : [];
  const from = markdownStart(text, frontmatter);
  const { nodes, micromark } = scanLayout(text, from, true);
  const nextMarker = finder(text, "==");
  const decided: Span[] = [];
  /** Blocks in which a secret fence is only an example, or is hidden already. */
  const sealed: Span[] = [];
  let isAfterOpenFence = false;
  for (const node of nodes) {
    if (node.kind === "secret" || node.kind === "fenced") decided.push(node);
    if (node.kind === "secret") {
      secrets.push(calloutOf(text, node));
      sealed.push(node);
    }
    if (node.kind === "fenced") {
      const info = text.slice(node.start + node.size, lineEnd(text, node.start)).trim();
      // Below a fence that its list or quote cut short, the line that was meant to close it opens another.
      isAfterOpenFence = node.contentEnd >= node.end || (isAfterOpenFence && info === "");
      // The Admonition plugin shows the content of its fences as Markdown.
      if (/^ad-secret(?![\w-])/i.test(info)) secrets.push(fenceSecret(node));
      else if (isAfterOpenFence || /^ad-/i.test(info))
        for (const secret of inFence(text, node)) secrets.push(secret);
      else sealed.push(node);
    }
    // What Markdown calls indented code is, in a vault, most often an outline.
    const isIndented = node.kind === "indented";
    if (!(holdsProse(node) || node.kind === "html" || isIndented) || nextMarker(node.start) >= node.end)
      continue;
    for (const prose of proseIn(text, node)) {
      const place = isIndented && !node.parent ? IN_CODE : "";
      addHighlights(secrets, prose.source, prose.start, findHighlights(prose, micromark), place);
    }
  }
  const isCallout = (prefix: string, at: number): boolean =>
    QUOTE_PREFIX.test(prefix) && !spanAt(decided, at);
  return secrets.concat(looseCallouts(text, from, BLANK_LINE, isCallout), secretFences(text, from, sealed));
}

/** Each `ad-secret` fence up to its closing line, also where it is nested, over-indented or cut short by its list. */
function secretFences(text: string, from: number, sealed: readonly Span[]): Secret[] {
  const secrets: Secret[] = [];
  for (let at = from, opener; (opener = matchAt(SECRET_FENCE, text, at));) {
    const { index: start, 1: fence = "" } = opener;
    at = lineEnd(text, start);
    if (spanAt(sealed, start) || !QUOTE_PREFIX.test(text.slice(lineStart(text, start), start))) continue;
    let closer = matchAt(BARE_FENCE, text, at);
    while (closer && !closer[1]!.startsWith(fence)) closer = BARE_FENCE.exec(text);
    at = closer ? BARE_FENCE.lastIndex : text.trimEnd().length;
    secrets.push(fenceSecret({ start, end: at }));
  }
  return secrets;
}

function fenceSecret({ start, end }: Span): Secret {
  return { kind: "callout", start, end, setting: "" };
}

/** Reads a fence's content as Markdown in which no further fence counts. */
function inFence(text: string, { start, contentEnd }: Node): Secret[] {
  const from = nextLine(text, start) - 1;
  const content = text.slice(from, contentEnd).replace(/`{3,}|~{3,}/g, (fence) => "x".repeat(fence.length));
  return findSecrets(content, "note").map((secret) => ({
    ...secret,
    ...shift(secret, from),
    setting: IN_CODE + secret.setting,
  }));
}

function calloutOf(text: string, node: Node): Secret {
  const quote = node.parent!;
  let setting = "";
  for (let outer = quote.parent; outer; outer = outer.parent) setting += `${outer.kind}${outer.size}`;
  return { kind: "callout", start: text.lastIndexOf(">", node.start), end: quote.end, setting };
}

/** What looks like a secret callout where Markdown sees no quote, as in HTML, YAML or an over-indented list. */
function looseCallouts(
  text: string,
  from: number,
  ending: RegExp,
  isCallout: (prefix: string, at: number) => boolean,
): Secret[] {
  const secrets: Secret[] = [];
  for (let at = from, title; (title = matchAt(ANY_SECRET_TITLE, text, at));) {
    const line = lineStart(text, title.index);
    const prefix = text.slice(line, title.index).trimEnd();
    at = lineEnd(text, title.index);
    if (!prefix.endsWith(">") || !isCallout(prefix, title.index)) continue;
    at = matchAt(ending, text, at)?.index ?? text.length;
    secrets.push({
      kind: "callout",
      start: line + prefix.length - 1,
      end: at,
      setting: `loose${ending.source}`,
    });
  }
  return secrets;
}

/** YAML or broken JSON, where backticks make no code and a highlight stays within one value. */
function inData(text: string, kind: TextKind): Secret[] {
  const secrets = looseCallouts(text, 0, UNQUOTED_LINE, () => true);
  let start = 0;
  for (const source of text.split(NEXT_YAML_VALUE)) {
    const isOperator = kind === "base" ? (marker: Marker) => isComparison(source, marker) : undefined;
    if (source.includes("==")) addHighlights(secrets, source, start, pairMarkers(source, { isOperator }));
    start += source.length + 1;
  }
  return secrets;
}

/** In a base, `status=="done"` and `a==1 && b==2` are expressions. */
function isComparison(source: string, { start, end }: Marker): boolean {
  if (!/[^\s"'(]/.test(source[start - 1] ?? " ")) return false;
  return matchAt(/["']|[\w.]+\)* *(?:&&|\|\||, *["'])/y, source, end) !== null;
}

function inCanvas(text: string): Secret[] {
  const secrets: Secret[] = [];
  for (const string of jsonStrings(text)) {
    const inner = findSecrets(string.value, "note");
    if (inner.length === 0) continue;
    const toSource = sourceMapper(text, string);
    for (const secret of inner) secrets.push({ ...secret, ...toSource(secret) });
  }
  return parseCanvas(text).problem ? mergeSpans(secrets.concat(inData(text, "canvas"))) : secrets;
}

function addHighlights(
  secrets: Secret[],
  source: string,
  base: number,
  { spans, doubtful }: Pairing,
  place = "",
): void {
  spans.forEach((span, index) => {
    const marks = doubtful && index === 0 ? source.match(/`+|={2,}/g)!.join(" ") : "";
    secrets.push({ kind: "highlight", ...shift(span, base), setting: place + marks });
  });
}
