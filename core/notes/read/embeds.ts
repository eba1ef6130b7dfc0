import { unlessEmpty } from "../../collections.ts";
import { MynoteError } from "../../errors.ts";
import { fitsInJson, jsonBytes, within } from "../../json.ts";
import { FileNames } from "../../links/file-names.ts";
import { applySplices } from "../../markdown/splice.ts";
import type { Link, Span, Splice } from "../../markdown/types.ts";
import { extensionOf } from "../../paths.ts";
import { clip } from "../../text.ts";
import type { Note } from "../../vault/types.ts";
import type { Vault } from "../../vault/vault.ts";
import { baseTable } from "./base-table.ts";
import { partAt } from "./part.ts";
import type { Reading } from "./types.ts";

const MAX_DEPTH = 6;
const MAX_EMBEDS = 200;
/** A base goes through the whole vault, so it counts as this many embeds. */
const BASE_COST = 20;
const LINK_LENGTH = 120;

/** What the lists of embeds may add to a reply. */
export const EMBED_REPORT_BYTES = 1200;

/** An embed that is being expanded, by where it is written. */
interface Site {
  readonly path: string;
  readonly offset: number;
}

/** A span's text with embedded notes and bases put in their place, for as long as the whole fits in `maxBytes` of JSON. */
export async function expandEmbeds(
  vault: Vault,
  note: Note,
  span: Span,
  maxBytes: number,
): Promise<{ text: string } & Pick<Reading, "embedded" | "unexpanded">> {
  const resolver = await vault.index(FileNames);
  const embedded = new Set<string>();
  const unexpanded = new Map<string, string>();
  let spareBytes = maxBytes - jsonBytes(note.text.slice(span.start, span.end));
  let spareEmbeds = MAX_EMBEDS;

  async function expand(source: Note, { start, end }: Span, sites: readonly Site[]): Promise<string> {
    const splices: Splice[] = [];
    for (const link of source.parsed.links) {
      if (!link.embed || link.commented || link.property || link.start < start || link.end > end) continue;
      try {
        const text = await contentOf(link, source, [...sites, { path: source.path, offset: link.start }]);
        if (text !== undefined) splices.push({ start: link.start - start, end: link.end - start, text });
      } catch (error) {
        if (!(error instanceof MynoteError)) throw error;
        const written = clip(source.text.slice(link.start, link.end), LINK_LENGTH);
        if (!unexpanded.has(written)) unexpanded.set(written, error.code);
      }
      if (spareEmbeds < 0) break;
    }
    return applySplices(source.text.slice(start, end), splices);
  }

  /** Undefined for a picture or another file that is neither note nor base. */
  async function contentOf(link: Link, source: Note, sites: readonly Site[]): Promise<string | undefined> {
    const path = resolver.resolve(link.target, source.path)?.path;
    const isBase = path !== undefined && extensionOf(path) === "base";
    if (path !== undefined && extensionOf(path) !== "md" && !isBase) return undefined;
    spareEmbeds -= isBase ? BASE_COST : 1;
    if (spareEmbeds < 0) throw new MynoteError("TOO_MANY", "Too many embeds");
    if (isBase) {
      const view = link.subpath?.slice(1) || undefined;
      return admit(path, await baseTable(vault, { base: path, view, this: source.path }));
    }
    const target = path === source.path ? source : path && (await vault.file(path));
    if (!target || target.kind !== "note") throw new MynoteError("FILE_NOT_FOUND", "No such note");
    const part = partAt(target, link.subpath) ?? { start: target.parsed.bodyStart, end: target.text.length };
    if (sites.some((site) => site.path === path && part.start <= site.offset && site.offset < part.end)) {
      throw new MynoteError("CYCLE", "It embeds itself");
    }
    if (sites.length > MAX_DEPTH) throw new MynoteError("TOO_DEEP", "Embeds nest too deeply");
    admit(target.path, target.text.slice(part.start, part.end));
    return (await expand(target, part, sites)).trimEnd();
  }

  function admit(path: string, text: string): string {
    if (!fitsInJson(text, spareBytes)) throw new MynoteError("TOO_LARGE", "It does not fit in this reply");
    spareBytes -= jsonBytes(text);
    embedded.add(path);
    return text;
  }

  const text = await expand(note, span, []);
  const reasons = [...unexpanded].map(([link, reason]) => ({ link, reason }));
  return {
    text,
    embedded: unlessEmpty(within(embedded, EMBED_REPORT_BYTES / 2)),
    unexpanded: unlessEmpty(within(reasons, EMBED_REPORT_BYTES / 2)),
  };
}
