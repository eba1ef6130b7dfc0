import { parseCanvas } from "../markdown/canvas.ts";
import { markdownStart } from "../markdown/head.ts";
import { roughRegions } from "../markdown/inline.ts";
import { lineCounter } from "../markdown/lines.ts";
import { withoutWebAddresses } from "../markdown/link-syntax.ts";
import { decodePath, type LooseLink, looseLinks, plainWikiTargets } from "../markdown/loose-links.ts";
import { parseNote } from "../markdown/parse.ts";
import { mayBeRun } from "../markdown/queries.ts";
import { blank, matchAt, mergeSpans } from "../markdown/spans.ts";
import { templateCode } from "../markdown/template-code.ts";
import type { ParsedNote, Region, Span, TextKind } from "../markdown/types.ts";
import { Place } from "./file-links.ts";
import { keptLinks } from "./note-links.ts";
import { type Reference, rewriteLinks } from "./rewrite.ts";

/** A line of a file, with its links blanked out. */
export interface Leftover {
  readonly text: string;
  readonly line: number;
  /** The app or a plugin acts on it, so even a bare word in it may name a note, a folder or a tag. */
  readonly isQuery: boolean;
}

/** A folder or a dot-name, which no link resolves to. */
const NOT_A_VAULT_FILE = /\/$|(?:^|\/)\.[^./]/;
const LINE = /[^\r\n]+/g;
const ENDS_AS_A_FILE = /\.\d?[a-z][a-z\d]{0,7}$/i;
const MAYBE_A_FILE = /\.\d?[a-z]|obsidian:/i;
const APP_URI = /obsidian:\/\/[^\s"]{0,300}?[?&](?:file|filepath)=([^&\s)>"]+)/g;
/** The ways in which a name is set apart: quotes, brackets, a line or a key's value, or spaces. */
const DELIMITED = [
  /"([^"]+)"/g,
  /'([^']+)'/g,
  /`([^`]+)`/g,
  /\[\[([^[\]]+)\]\]/g,
  /\(<?([^()<>]+)>?\)/g,
  /^[\s>*-]*(?![\s>*-])(?:[\w-]+::?\s|\[[^\]]*\]:)?(.+)/g,
];
const WORD = /[^\s"'`()[\]<>|,;=*，。、：（）「」]+/g;

/**
 * All that may refer to a file from a note, canvas or base, as targets for the resolver. `links` are certain, and
 * are what a move rewrites. `mentions` only look like a file's name, in a query, a property, code or prose.
 */
export function referencesIn(kind: TextKind, text: string): { links: Reference[]; mentions: string[] } {
  return { links: linksIn(kind, text), mentions: leftoversIn(kind, text).flatMap(mentionsIn) };
}

/** Every link of a file, those in comments, HTML, definitions, admonitions and bases too. */
export function linksIn(kind: TextKind, text: string): Reference[] {
  const links: Reference[] = [];
  rewriteLinks(kind, text, (link) => void links.push(link));
  return links;
}

/** Whether a link of a file passes a test. In most notes it costs far less than `linksIn`. */
export function hasLink(
  kind: TextKind,
  text: string,
  test: (target: string, isUrl?: boolean) => boolean,
): boolean {
  const plain = kind === "note" ? plainWikiTargets(text) : undefined;
  return (
    plain?.some((target) => test(target)) ??
    linksIn(kind, text).some(({ target, isUrl }) => test(target, isUrl))
  );
}

/** A note with its links blanked out. A label is left in, since it may hold an image. */
export function withoutLinks(text: string, links: readonly LooseLink[]): string {
  const spans = links
    .filter(({ target }) => !NOT_A_VAULT_FILE.test(target))
    .map((link) => (link.syntax === "markdown" ? link.targetSpan : link));
  return blank(text, mergeSpans(spans), " ");
}

/** The references of a file that the graph leaves out: loose links, and the mentions in each line that `mayLink`. */
export function unindexedIn(
  kind: TextKind,
  path: string,
  text: string,
  mayLink: (line: string) => boolean,
): { place: Place; targets: string[] }[] {
  if (kind === "canvas") {
    const lineAt = lineCounter(text);
    return parseCanvas(text).nodes.flatMap(({ text: card }) =>
      card
        ? unindexedIn("note", path, card.value, mayLink).map(({ place, targets }) => ({
            place: new Place(path, lineAt(card.start), place.text, 0),
            targets,
          }))
        : [],
    );
  }
  const note = parseNote(text);
  const at = (offset: number): Place => new Place(path, note.lineAt(offset), text, offset);
  return [
    ...(kind === "note" ? looseLinks(text) : []).map(({ start, target }) => ({
      place: at(start),
      targets: [target],
    })),
    ...leftoversIn(kind, text, (each) => mayLink(each.text)).map((each) => {
      const { start } = note.lineSpan(each.line);
      // Nothing acts on a bare name in prose, and it is often a word such as `Node.js`.
      const isProse = !each.isQuery && start >= (note.frontmatter?.end ?? 0);
      return {
        place: at(start),
        targets: mentionsIn(each).filter((target) => !isProse || target.includes("/")),
      };
    }),
  ];
}

/** The lines that rewriting a file's links leaves alone and that `isWanted` accepts. All of a base counts. */
export function leftoversIn(
  kind: TextKind,
  text: string,
  isWanted: (leftover: Leftover) => boolean = () => true,
): Leftover[] {
  if (kind === "canvas") {
    const lineAt = lineCounter(text);
    return parseCanvas(text).nodes.flatMap(({ text: card }) =>
      card
        ? leftoversIn("note", card.value, isWanted).map((each) => ({ ...each, line: lineAt(card.start) }))
        : [],
    );
  }
  if (kind === "base") return splitAt(text, [{ start: 0, end: text.length }]).filter(isWanted);
  const note = parseNote(text);
  // Most notes have no such line even with their links left in, which spares finding those.
  const rough = roughRegions(text, markdownStart(text, note.frontmatter));
  if (!splitAt(text, queriesOf(note, rough)).some(isWanted)) return [];
  const links = keptLinks(text) ?? [...note.links, ...looseLinks(text)];
  return splitAt(withoutLinks(text, links), queriesOf(note, note.regions)).filter(isWanted);
}

function splitAt(text: string, queries: readonly Span[]): Leftover[] {
  const lineAt = lineCounter(text);
  const leftovers: Leftover[] = [];
  const add = (start: number, end: number, isQuery: boolean): void => {
    const part = text.slice(start, end);
    for (let found = matchAt(LINE, part, 0); found; found = LINE.exec(part)) {
      const line = withoutWebAddresses(found[0]);
      if (!isQuery && !MAYBE_A_FILE.test(line)) continue;
      leftovers.push({ text: line.normalize("NFC"), line: lineAt(start + found.index), isQuery });
    }
  };
  let at = 0;
  for (const { start, end } of queries) {
    add(at, start, false);
    add(start, (at = end), true);
  }
  add(at, text.length, false);
  return leftovers;
}

/** What may be a file's name or path in a line. Outside a query, it must have its extension. */
export function mentionsIn({ text, isQuery }: Leftover): string[] {
  const captured = (pattern: RegExp): string[] => {
    const targets: string[] = [];
    for (let found = matchAt(pattern, text, 0); found; found = pattern.exec(text))
      targets.push(asTarget(found[1]!));
    return targets;
  };
  const words = (text.match(WORD) ?? []).filter((word) => /[./]./.test(word)).map(asTarget);
  return [
    ...captured(APP_URI),
    ...DELIMITED.flatMap(captured).filter((target) => isQuery || ENDS_AS_A_FILE.test(target)),
    ...words.filter((target) => (isQuery && target.includes("/")) || ENDS_AS_A_FILE.test(target)),
  ].filter((target) => target !== "" && !target.includes("://"));
}

function asTarget(written: string): string {
  const path = written.split(/\\?\||[#?]/, 1)[0]!.trim();
  // Plugins that embed code write the vault's root as `@/` or `vault://`.
  return decodePath(path.replaceAll("\\", "/").replace(/^(?:@|vault:\/)(?=\/)|[.:]$/g, ""));
}

function queriesOf({ text, frontmatter, yamlProblem }: ParsedNote, regions: readonly Region[]): Span[] {
  const head = frontmatter && yamlProblem ? [frontmatter] : [];
  return mergeSpans<Span>([
    ...regions.filter((region) => mayBeRun(text, region)),
    ...templateCode(text),
    ...head,
  ]);
}
