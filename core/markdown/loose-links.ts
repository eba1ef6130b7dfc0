import { decodeString } from "micromark-util-decode-string";
import { withoutMargin } from "./block-text.ts";
import { Micromark } from "./constructs.ts";
import { findFrontmatter, markdownStart } from "./head.ts";
import { bodyLinks, bodyRegions, type Inline, scanInline } from "./inline.ts";
import { scanLayout } from "./layout.ts";
import { cleanTarget, readMarkdownLink } from "./link-syntax.ts";
import { holdsProse, proseIn } from "./nodes.ts";
import { blank, matchAt, mergeSpans, shift, spanAt } from "./spans.ts";
import type { Link, Region, Span } from "./types.ts";

/** A link, whether or not Obsidian indexes it. The span of an HTML attribute is its value. */
export interface LooseLink extends Omit<Link, "syntax" | "line" | "commented"> {
  readonly syntax: Link["syntax"] | "definition" | "html";
  /** An HTML attribute in which a space is written as it is. */
  readonly keepsSpaces?: boolean;
}

/** Admonitions nest this deep; those further in are code. */
const MAX_NESTING = 8;
const PATH_ATTRIBUTE = "(?:src|srcset|href|poster|data)";
const LOCAL_ATTRIBUTE = String.raw`=(?<=${PATH_ATTRIBUTE}\s*=)(?!\s*["']?https?:(?<!srcset\W+https?:))`;
const MAYBE_LOOSE = /<[a-z!/]|[`~][ \t]*ad-/i;
const MAYBE_IN_PROSE = new RegExp(`<[!?]|${LOCAL_ATTRIBUTE}`, "gi");
const MAYBE_IN_HTML = new RegExp(String.raw`${LOCAL_ATTRIBUTE}|\[\[|\]\((?!https?:)`, "i");
const MAYBE_DEFINITION = /\]:(?<!\]\]:)(?!\s*<?https?:)/;
const MAYBE_NOT_WIKI = new RegExp(String.raw`${LOCAL_ATTRIBUTE}|\]\((?!https?:)|\\|[\x60~][ \t]*base`, "i");
const PLAIN_WIKILINK = /\[\[(?:([^[\]|#'\r\n]*)(?=[|#]|\]\]))?/g;
const DEFINITION =
  /^[ \t]*\[(?!\^)([^[\]\n]{1,999})\]:\s*(?:<([^<>[\n]+)>|([^\s<[][^\s[]*))(?:[ \t]+(?:".*"|'.*'|\(.*\)))?[ \t]*$/dgm;
const TAG_START = /<!--|-->|<(\/?)([a-z][a-z\d-]*)(?=[\s/>])/gi;
const ATTRIBUTE = /\s*([^\s"'<>/=]+)(?:\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s"'<>]+)))?/dy;
const TAKES_A_PATH = new RegExp(`^(?:${PATH_ATTRIBUTE}|data-href)$`, "i");
/** An address in a `srcset`, and the size after it. */
const SOURCE = /([^\s,](?:\S*[^\s,])?)[^,]*/g;
const SHOWS_CODE = /^(?:pre|code|script|style|textarea)$/i;
const EXTERNAL = /^(?:[a-z][a-z\d+.-]*:|\/\/)/i;
const LINK_PATH = new RegExp(
  String.raw`\[\[[^\]|]*|\]\([^)]*|\]:(?<!\[\^[^\]]{0,99}\]:)\s*(?:<[^>]*|\S*)|\b${PATH_ATTRIBUTE}\s*=\s*(?:"[^"]*|'[^']*|[^\s>]*)`,
  "i",
);

/**
 * The links that `ParsedNote.links` leaves out because Obsidian does not index them: HTML attributes, link
 * definitions, and whatever is written as a link in an HTML block or in the Admonition plugin's `ad-` fence.
 */
export function looseLinks(text: string): LooseLink[] {
  return looseFrom(text, markdownStart(text, findFrontmatter(text)), 0);
}

/**
 * Without parsing, the targets of all that looks like a wikilink, even in code. Undefined when the note may
 * hold any other kind of link, a base, or a wikilink that is escaped, nested or wrapped.
 */
export function plainWikiTargets(text: string): string[] | undefined {
  if (MAYBE_NOT_WIKI.test(text) || MAYBE_DEFINITION.test(text)) return undefined;
  const targets: string[] = [];
  for (const [, target] of text.matchAll(PLAIN_WIKILINK)) {
    if (target === undefined) return undefined;
    targets.push(cleanTarget(target));
  }
  return targets;
}

function looseFrom(text: string, from: number, depth: number): LooseLink[] {
  const regions = MAYBE_LOOSE.test(text) ? bodyRegions(text, from, MAYBE_IN_PROSE) : [];
  const micromark = new Micromark();
  const inRegions = regions.flatMap((region) => {
    if (region.kind === "html") return inHtml(text, region, micromark);
    const isAdmonition = depth < MAX_NESTING && /^ad-/i.test(region.fence?.info ?? "");
    return isAdmonition ? inAdmonition(text, region, depth + 1) : [];
  });
  return [...inRegions, ...definitions(text, from)].sort((a, b) => a.start - b.start);
}

function inAdmonition(text: string, { start, fence }: Region, depth: number): LooseLink[] {
  const { text: content, placed } = withoutMargin(text, start, fence!.content);
  return [...bodyLinks(content, 0).links, ...looseFrom(content, 0, depth)].map((link) => ({
    ...link,
    ...placed(link),
    targetSpan: placed(link.targetSpan),
    subpathSpan: link.subpathSpan && placed(link.subpathSpan),
  }));
}

function inHtml(text: string, { start: base, end }: Span, micromark: Micromark): LooseLink[] {
  const source = text.slice(base, end);
  if (!MAYBE_IN_HTML.test(source)) return [];
  const links: LooseLink[] = [];
  const markup: Span[] = [];
  let codeName: string | undefined;
  for (let at = 0, tag; (tag = matchAt(TAG_START, source, at));) {
    const [opener, closing, name = ""] = tag;
    at = tag.index + opener.length;
    const attributes: RegExpExecArray[] = [];
    for (let next; name && (next = matchAt(ATTRIBUTE, source, at)); at += next[0].length)
      attributes.push(next);
    if (codeName !== undefined) {
      if (!closing || name.toLowerCase() !== codeName) continue;
      markup.push({ start: markup.pop()!.start, end: at });
      codeName = undefined;
      continue;
    }
    if (!closing && SHOWS_CODE.test(name)) codeName = name.toLowerCase();
    markup.push({ start: tag.index, end: codeName ? source.length : at });
    // Obsidian reads the `href` of its own class of link as it would a wikilink.
    const isInternal = /internal-(?:link|embed)/.test(source.slice(tag.index, at));
    for (const attribute of attributes)
      for (const link of readAttribute(attribute, base, isInternal)) links.push(link);
  }
  const found: Inline = { links: [], tags: [], regions: [] };
  scanInline({ start: base, source: blank(source, markup, " "), isRow: false }, micromark, [], found);
  return [...links, ...found.links];
}

function readAttribute(attribute: RegExpExecArray, base: number, isInternal: boolean): LooseLink[] {
  const [, name, doubleQuoted, singleQuoted, bare] = attribute;
  const value = doubleQuoted ?? singleQuoted ?? bare;
  if (!value || !TAKES_A_PATH.test(name!)) return [];
  const [start, end] = attribute.indices!.findLast((range) => range !== undefined)!;
  const isSet = name!.toLowerCase() === "srcset";
  const addresses = isSet ? [...value.matchAll(SOURCE)] : [{ 1: value, index: 0 }];
  return addresses.flatMap(({ 1: address, index }): LooseLink | [] => {
    // The `#` of `&#39;` starts no fragment.
    const path = address.split(/\?|(?<!&)#/, 1)[0]!;
    const written = path.trim();
    const target = !EXTERNAL.test(written) && decodePath(decodeString(written.replaceAll("\\", "/")));
    if (!target) return [];
    const targetStart = base + start + index + path.indexOf(written);
    const hasSpaces = written.includes(" ") || (isInternal && !written.includes("%20"));
    return {
      ...shift({ start, end }, base),
      syntax: "html",
      embed: !/href/i.test(name!),
      target,
      targetSpan: { start: targetStart, end: targetStart + written.length },
      keepsSpaces: bare === undefined && !isSet && hasSpaces,
    };
  });
}

/** The parts of a text that rewriting the paths of its links, of any kind, leaves as they are. */
export function aroundLinkPaths(text: string): string[] {
  return text.split(LINK_PATH);
}

/** What must stay out of stored changes. Of a secret whose links are mended, both versions hold all but the paths. */
export function partsOfSecrets(secrets: readonly string[]): string[] {
  return secrets.flatMap((secret) => [secret, ...aroundLinkPaths(secret)]);
}

/** Equal for two texts that differ only in the paths of their links. */
export function withoutLinkPaths(text: string): string {
  return aroundLinkPaths(text).join("\0");
}

/** What `aroundLinkPaths` leaves out. */
export function linkPathsIn(text: string): string[] {
  return text.match(new RegExp(LINK_PATH, "gi")) ?? [];
}

/** Undoes a URL's percent-encoding. A `%` that starts no escape is itself. */
export function decodePath(path: string): string {
  const decodeRun = (run: string): string => Buffer.from(run.replaceAll("%", ""), "hex").toString();
  return path.replace(/(?:%[\da-f]{2})+/gi, decodeRun).normalize("NFC");
}

function definitions(text: string, from: number): LooseLink[] {
  if (!MAYBE_DEFINITION.test(text)) return [];
  let verbatim: Span[] | undefined;
  let labels: Set<string> | undefined;
  return scanLayout(text, from)
    .nodes.filter(holdsProse)
    .flatMap((node) => proseIn(text, node))
    .flatMap(({ start: base, source }) =>
      [...source.matchAll(DEFINITION)].flatMap((match): LooseLink[] => {
        const [start, end] = match.indices![2] ?? match.indices![3]!;
        const link = readMarkdownLink(
          source,
          { kind: "link", start, end, destination: { start, end } },
          base,
        );
        if (!link) return [];
        verbatim ??= mergeSpans(bodyRegions(text, from).filter(({ kind }) => kind !== "comment"));
        labels ??= new Set(text.toLowerCase().match(/\[[^[\]\n]+\](?!:)/g));
        // `[Ann]: Yes` is a line of dialogue, unless some link uses that label.
        const isMeant = /[./]\S/.test(source.slice(start, end)) || labels.has(`[${match[1]!.toLowerCase()}]`);
        if (!isMeant || spanAt(verbatim, base + match.index)) return [];
        return [{ ...link, label: undefined, syntax: "definition" }];
      }),
    );
}
