import { unlessEmpty } from "../base/collections.ts";
import { MynoteError } from "../base/errors.ts";
import { fitsInJson, jsonBytes, within } from "../base/json.ts";
import { extensionOf } from "../base/paths.ts";
import { clip } from "../base/text.ts";
import { FileNames } from "../links/resolver.ts";
import { cropsDrawing } from "../markdown/plugin-notes.ts";
import { drawingText } from "../markdown/prose.ts";
import type { WrittenQuery } from "../markdown/queries.ts";
import type { Link, Span } from "../markdown/types.ts";
import { withText } from "../vault/files.ts";
import { partAt } from "../vault/find.ts";
import type { Note } from "../vault/types.ts";
import type { VaultFiles } from "../vault/vault.ts";
import { baseTable, findQueries, isScript, resultsOf, scriptResults } from "./dashboards.ts";
import type { Expansion, Reading } from "./types.ts";

const MAX_DEPTH = 6;
const MAX_EMBEDS = 200;
/** A base or a query's block goes through the whole vault, so it counts as this many embeds. */
const QUERY_COST = 5;
/** For all the scripts of one reply. */
const SCRIPT_TIME_MS = 15_000;
const LINK_LENGTH = 120;
const ERROR_LENGTH = 300;
const MIN_SHARE_BYTES = 800;
/** Room for what stands around a block's rows. */
const CAPTION_BYTES = 250;

/** What the lists of embeds may add to a reply. */
export const EMBED_REPORT_BYTES = 1200;

type Content = Pick<Expansion, "path" | "text" | "error">;

/** An embed that is being expanded, by where it is written. */
interface Site {
  readonly path: string;
  readonly offset: number;
}

/** What a span embeds and what its queries find, and the same within those embeds, for as long as they fit in `maxBytes` of JSON. */
export async function expandEmbeds(
  vault: VaultFiles,
  note: Note,
  span: Span,
  maxBytes: number,
): Promise<Pick<Reading, "expansions" | "embedded" | "unexpanded" | "totalUnexpanded">> {
  const resolver = await vault.index(FileNames);
  const expansions: Expansion[] = [];
  const unexpanded = new Map<string, string>();
  let spareBytes = maxBytes;
  let spareEmbeds = MAX_EMBEDS;
  let stopAt: number | undefined;

  async function expand(source: Note, part: Span, sites: readonly Site[]): Promise<void> {
    const links = source.parsed.links.filter(
      (link) =>
        link.embed && !link.commented && !link.property && link.start >= part.start && link.end <= part.end,
    );
    const queries = await findQueries(vault, source, part);
    let blocksLeft = queries.filter(isBlock).length;
    let scripts: ReturnType<typeof scriptResults> | undefined;
    /** The first script runs them all, so each gets the share of a block at that point. */
    const resultOf = async (query: WrittenQuery): Promise<string> => {
      if (!isScript(query))
        return resultsOf(vault, query, source.path, shareOf(isBlock(query) ? blocksLeft : 1));
      stopAt ??= Date.now() + SCRIPT_TIME_MS;
      const limits = { maxBytes: shareOf(blocksLeft || 1), stopAt };
      scripts ??= scriptResults(vault, queries.filter(isScript).slice(0, MAX_EMBEDS), source.path, limits);
      return (await scripts)(query);
    };
    for (const it of [...links, ...queries].sort((a, b) => a.start - b.start)) {
      const isLink = "target" in it;
      const written = isLink ? writtenAs(it, source) : labelOf(it);
      try {
        if (isLink) await follow(it, source, [...sites, { path: source.path, offset: it.start }]);
        else admit(it, written, source, await run(it, resultOf));
      } catch (error) {
        if (!(error instanceof MynoteError)) throw error;
        const name = isLink ? written : `${written}, line ${source.parsed.lineAt(it.start)}`;
        if (!unexpanded.has(name)) unexpanded.set(name, error.code);
      }
      if (!isLink && isBlock(it)) blocksLeft--;
      if (spareEmbeds < 0) break;
    }
  }

  function spend(cost: number): void {
    if ((spareEmbeds -= cost) < 0) throw new MynoteError("TOO_MANY", "Too many embeds");
  }

  /** The note's blocks that are still to run share what is left of the reply. */
  function shareOf(sharers: number): number {
    return Math.min(Math.max(spareBytes / sharers, MIN_SHARE_BYTES), spareBytes) - CAPTION_BYTES;
  }

  async function run(
    query: WrittenQuery,
    resultOf: (query: WrittenQuery) => Promise<string>,
  ): Promise<Content> {
    spend(isBlock(query) ? QUERY_COST : 1);
    try {
      return { text: await resultOf(query) };
    } catch (error) {
      if (!(error instanceof MynoteError)) throw error;
      return { error: clip(error.message, ERROR_LENGTH) };
    }
  }

  /** Passes over a picture or another file that is neither note nor base. */
  async function follow(link: Link, source: Note, sites: readonly Site[]): Promise<void> {
    const path = resolver.pathOf(link.target, source.path);
    const isBase = path !== undefined && extensionOf(path) === "base";
    if (path !== undefined && extensionOf(path) !== "md" && !isBase) return;
    spend(isBase ? QUERY_COST : 1);
    const written = writtenAs(link, source);
    if (isBase) {
      const view = link.subpath?.slice(1) || undefined;
      const text = await baseTable(vault, { base: path, view, this: source.path });
      return admit(link, written, source, { path, text });
    }
    const file = path === source.path ? source : path && (await vault.file(path));
    if (!file || file.kind !== "note") throw new MynoteError("FILE_NOT_FOUND", "No such note");
    const { target, part } = embeddedPart(file, link.subpath);
    if (sites.some((site) => site.path === path && part.start <= site.offset && site.offset < part.end)) {
      throw new MynoteError("CYCLE", "It embeds itself");
    }
    if (sites.length > MAX_DEPTH) throw new MynoteError("TOO_DEEP", "Embeds nest too deeply");
    admit(link, written, source, { path: target.path, text: target.text.slice(part.start, part.end) });
    await expand(target, part, sites);
  }

  function admit({ start }: Pick<Span, "start">, source: string, host: Note, content: Content): void {
    const place = { in: host === note ? undefined : host.path, line: host.parsed.lineAt(start) };
    const expansion = { source, ...place, ...content };
    const bytes = fitsInJson(content.text ?? "", spareBytes) ? jsonBytes(expansion) + 1 : Infinity;
    if (bytes > spareBytes) throw new MynoteError("TOO_LARGE", "It does not fit in this reply");
    spareBytes -= bytes;
    expansions.push(expansion);
  }

  await expand(note, span, []);
  const reasons = [...unexpanded].map(([link, reason]) => ({ link, reason }));
  const listed = within(reasons, EMBED_REPORT_BYTES / 2);
  const embedded = new Set(expansions.flatMap(({ path }) => path ?? []));
  return {
    expansions: unlessEmpty(expansions),
    embedded: unlessEmpty(within(embedded, EMBED_REPORT_BYTES / 2)),
    unexpanded: unlessEmpty(listed),
    totalUnexpanded: listed.length < reasons.length ? reasons.length : undefined,
  };
}

export function namesPart(note: Note, subpath: string | undefined): boolean {
  return subpath !== undefined && !cropsDrawing(note.parsed, subpath);
}

/** Of a drawing, the same lines of its labels and links. */
function embeddedPart(note: Note, subpath: string | undefined): { target: Note; part: Span } {
  const part = namesPart(note, subpath) ? partAt(note, subpath) : undefined;
  const words = drawingText(note.parsed);
  const target = words === undefined ? note : withText(note, words);
  const { parsed, text } = target;
  if (!part || target === note)
    return { target, part: part ?? { start: parsed.bodyStart, end: text.length } };
  const lineOf = (offset: number): Span => parsed.lineSpan(note.parsed.lineAt(offset));
  return { target, part: { start: lineOf(part.start).start, end: lineOf(part.end - 1).end } };
}

function writtenAs({ start, end }: Link, { text }: Note): string {
  return clip(text.slice(start, end), LINK_LENGTH);
}

function isBlock({ language }: WrittenQuery): boolean {
  return !language.startsWith("inline");
}

/** A block's own text is in the reply already. */
function labelOf({ language, text }: WrittenQuery): string {
  if (!language.startsWith("inline")) return `\`\`\`${language}`;
  return `\`${language === "inline" ? "=" : "$="} ${clip(text, LINK_LENGTH)}\``;
}
